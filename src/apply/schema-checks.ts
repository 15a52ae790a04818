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

// Each holds a page of objects, and the thread keeps this many compiled schemas.
const CRDS_AT_ONCE = 4;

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

/** The first error of each object. Compiling one large schema takes seconds, so it gets a thread. */
export async function validateOnThread(validation: CrdValidation): Promise<(SchemaError | undefined)[]> {
  const script = new URL('crd-fit-worker.js', import.meta.url);
  return validation.objects.length === 0 ? [] : onThread(script, validation);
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

/** It reads them a page at a time. Where that fails, it gives those that were found until then. */
async function checkStored(
  client: KubeClient,
  { crd, live }: SchemaChange,
  shipped: ReadonlySet<string>,
): Promise<Omit<SchemaFindings, 'refusals'>> {
  // Objects that are yet to be migrated are checked after that.
  const [resource] = live && droppedStoredVersions(live, crd).length === 0 ? servedBy(live) : [];
  const misfits: Misfit[] = [];
  const checked = await attempt(async () => {
    for await (const page of resource ? client.pages(resource) : []) {
      const objects = page.objects.filter((object) => !shipped.has(objectKey(object)));
      const errors = await validateOnThread({ crd, stored: true, objects });
      misfits.push(...objects.flatMap((object, at) => (errors[at] ? [misfitOf(object, errors[at])] : [])));
    }
  });
  const doubts = checked.known
    ? []
    : [`the objects of ${crd.metadata.name} cannot be listed and checked: ${checked.reason}`];
  return { misfits, doubts };
}

async function checkShipped(
  client: KubeClient,
  change: SchemaChange,
  targets: readonly Target[],
): Promise<Omit<SchemaFindings, 'misfits'>> {
  const { crd } = change;
  const instances = targets.filter(({ crdName }) => crdName === crd.metadata.name);
  const objects = instances.map(({ object }) => object);
  const errors = await attempt(() => validateOnThread({ crd, stored: false, objects }));
  if (!errors.known)
    return { refusals: [], doubts: [`the schema of ${crd.metadata.name} cannot be used: ${errors.reason}`] };
  const doubts: string[] = [];
  const refusals = await mapParallel([...instances.entries()], async ([at, target]): Promise<Failure[]> => {
    const [{ ref }, found] = [target, errors.value[at]];
    const judged = await attempt(async () =>
      found ? unfit(found.message) : breaksRule(client, change, target),
    );
    if (!judged.known)
      doubts.push(`the CEL rules were not tried on ${describeRef(ref)}: ${oneLine(judged.reason, 200)}`);
    return judged.known && judged.value ? [{ ref, error: judged.value }] : [];
  });
  return { refusals: refusals.flat(), doubts };
}

/** It must run before the CRDs are applied: from then on, the API server hides the fields that they dropped. */
export async function checkSchemas(
  client: KubeClient,
  changes: readonly SchemaChange[],
  targets: readonly Target[],
): Promise<SchemaFindings> {
  const shipped = new Set(targets.map(({ ref }) => refKey(ref)));
  const stored = await mapParallel(changes, (change) => checkStored(client, change, shipped), CRDS_AT_ONCE);
  const own = await mapParallel(changes, (change) => checkShipped(client, change, targets));
  return {
    refusals: own.flatMap(({ refusals }) => refusals),
    misfits: stored.flatMap(({ misfits }) => misfits),
    doubts: [...stored, ...own].flatMap(({ doubts }) => doubts),
  };
}
