// Judges a release's objects, and those in the cluster, against the CRDs that the release brings.
import { describePath, describeRef } from '../api/describe.ts';
import { isCrd } from '../api/inventory.ts';
import type { Misfit } from '../api/kinds.ts';
import { type KubeObject, objectKey, refKey, refOf, splitApiVersion } from '../api/object.ts';
import { type Crd, CRDS, schemasOf, servedBy } from '../api/resources.ts';
import type { SchemaError } from '../api/validation/validate.ts';
import { sameJson } from '../base/json.ts';
import { mapParallel } from '../base/map-parallel.ts';
import { onThread } from '../controller/thread.ts';
import { hasStatus } from '../kube/api-error.ts';
import { KubeClient } from '../kube/client.ts';
import { attempt, InputError } from '../problems/errors.ts';
import { firstFew, oneLine } from '../text/wording.ts';
import { droppedStoredVersions } from './decide/migration.ts';
import type { Target } from './decide/plan.ts';
import type { Failure } from './failure.ts';
import type { CrdValidation } from './schema/crd-fit.ts';
import { PROBED_FIELD, probeFor } from './schema/rule-probe.ts';

export interface SchemaChange {
  crd: Crd;
  live?: Crd;
}

export interface SchemaFindings {
  /** Shipped objects that do not fit. */
  refusals: Failure[];
  /** Objects in the cluster that no longer fit their CRD. */
  misfits: Misfit[];
  /** Why some objects could not be checked. */
  doubts: string[];
}

/** The CRDs among these that are new, or whose versions differ from the cluster's. */
export async function findSchemaChanges(
  client: KubeClient,
  targets: readonly Target[],
): Promise<SchemaChange[]> {
  const definitions = targets.filter(({ ref }) => isCrd(ref));
  const pairs = await mapParallel(definitions, async ({ ref, object }) => ({
    crd: object as KubeObject as Crd,
    live: await client.get<Crd>(CRDS, ref),
  }));
  return pairs.filter(({ crd, live }) => !live || !sameJson(schemasOf(crd), schemasOf(live)));
}

// Compiling one large schema takes seconds.
export async function validateOnThread(
  validations: readonly CrdValidation[],
): Promise<Map<KubeObject, SchemaError | undefined>> {
  const needed = validations.filter(({ objects }) => objects.length > 0);
  const script = new URL('crd-fit-worker.js', import.meta.url);
  const errors = needed.length === 0 ? [] : await onThread<(SchemaError | undefined)[][]>(script, needed);
  return new Map(
    needed.flatMap(({ objects }, at) => objects.map((object, index) => [object, errors[at]?.[index]])),
  );
}

function misfitOf(object: KubeObject, { message }: SchemaError): Misfit {
  const { uid, generation } = object.metadata;
  const { version } = splitApiVersion(object.apiVersion);
  return { ...refOf(object), version, uid, generation, fault: message };
}

function unfit(why: string): InputError {
  return new InputError(`it does not fit its own CRD: ${why}`);
}

/** The API server's verdict on the CEL rules and formats, which only it can evaluate. Rejects where there is none. */
async function breaksRule(
  client: KubeClient,
  { crd, live }: SchemaChange,
  { resource, ref, object }: Target,
): Promise<InputError | undefined> {
  const isServed = live && servedBy(live).some(({ version }) => version === resource.version);
  const old = isServed ? await client.get(resource, ref).catch(() => undefined) : undefined;
  const probe = probeFor(crd, object, old);
  try {
    if (probe) await client.create(CRDS, probe.crd, { dryRun: true });
    return undefined;
  } catch (error) {
    const broken = (hasStatus(error, 422) ? error.causes : []).flatMap(({ field, message }) => {
      const [, part = '', inner] = PROBED_FIELD.exec(field) ?? [];
      const path = probe?.paths.get(part);
      // The message starts with the value, which may be long or secret.
      const rule = message.replace(/^Invalid value: (".*"|\{.*\}|\[.*\]|[^:]*): /s, '');
      return path
        ? [`${[describePath(path), inner].filter(Boolean).join('.') || 'the object'}: ${rule}`]
        : [];
    });
    if (broken.length === 0) throw error;
    return unfit(oneLine(firstFew(broken), 400));
  }
}

/** It must run before the CRDs are applied: from then on, the API server hides the fields that they dropped. */
export async function checkSchemas(
  client: KubeClient,
  changes: readonly SchemaChange[],
  targets: readonly Target[],
): Promise<SchemaFindings> {
  const shipped = new Set(targets.map(({ ref }) => refKey(ref)));
  const doubts: string[] = [];
  const stored = await mapParallel(changes, async ({ crd, live }): Promise<CrdValidation> => {
    // Objects that are yet to be migrated are checked after that.
    const [resource] = live && droppedStoredVersions(live, crd).length === 0 ? servedBy(live) : [];
    const list = await attempt(async () => (resource ? (await client.list(resource)).items : []));
    if (!list.known) doubts.push(`the objects of ${crd.metadata.name} cannot be listed: ${list.reason}`);
    const objects = list.known ? list.value.filter((object) => !shipped.has(objectKey(object))) : [];
    return { crd, stored: true, objects };
  });
  const instancesOf = ({ crd }: SchemaChange): Target[] =>
    targets.filter(({ crdName }) => crdName === crd.metadata.name);
  const own = changes.map((change) => ({
    crd: change.crd,
    stored: false,
    objects: instancesOf(change).map(({ object }) => object),
  }));

  const errors = await attempt(() => validateOnThread([...own, ...stored]));
  if (!errors.known) return { refusals: [], misfits: [], doubts: [...doubts, errors.reason] };
  const instances = changes.flatMap((change) => instancesOf(change).map((target) => ({ change, target })));
  const refusals = await mapParallel(instances, async ({ change, target }): Promise<Failure[]> => {
    const { ref, object } = target;
    const found = errors.value.get(object);
    const judged = await attempt(async () =>
      found ? unfit(found.message) : breaksRule(client, change, target),
    );
    if (!judged.known)
      doubts.push(`the CEL rules were not tried on ${describeRef(ref)}: ${oneLine(judged.reason, 200)}`);
    return judged.known && judged.value ? [{ ref, error: judged.value }] : [];
  });
  const misfits = stored
    .flatMap(({ objects }) => objects)
    .flatMap((object) => {
      const error = errors.value.get(object);
      return error ? [misfitOf(object, error)] : [];
    });
  return { refusals: refusals.flat(), misfits, doubts };
}
