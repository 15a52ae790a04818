// What the CRDs of a release mean for the objects that it ships, and for those that are in the cluster.
import { isCrd } from '../api/inventory.ts';
import type { Misfit } from '../api/kinds.ts';
import { type KubeObject, objectKey, refKey, refOf, splitApiVersion } from '../api/object.ts';
import { type Crd, CRDS, servedBy } from '../api/resources.ts';
import type { SchemaError } from '../api/validation/validate.ts';
import { each } from '../base/each.ts';
import { sameJson } from '../base/json.ts';
import { onThread } from '../controller/thread.ts';
import type { KubeClient } from '../kube/client.ts';
import { attempt } from '../problems/errors.ts';
import type { Target } from './decide/plan.ts';
import type { CrdValidation } from './schema/crd-fit.ts';

export interface SchemaChange {
  crd: Crd;
  live?: Crd;
}

export interface SchemaFindings {
  /** Objects of the manifest that its own CRDs would refuse. */
  invalid: { target: Target; message: string }[];
  /** Objects in the cluster that no longer fit. */
  misfits: Misfit[];
  /** Why some objects could not be checked. */
  unchecked: string[];
}

function schemasOf({ spec }: Crd): unknown {
  return spec.versions?.map(({ name, served, storage, schema }) => [name, served, storage, schema]);
}

/** The CRDs among these that are new, or whose versions differ from the cluster's. */
export async function findSchemaChanges(
  client: KubeClient,
  targets: readonly Target[],
): Promise<SchemaChange[]> {
  const pairs = await each(
    targets.filter(({ ref }) => isCrd(ref)),
    async ({ ref, object }) => ({ crd: object as KubeObject as Crd, live: await client.get<Crd>(CRDS, ref) }),
  );
  return pairs.filter(({ crd, live }) => !live || !sameJson(schemasOf(crd), schemasOf(live)));
}

// Compiling one large schema takes seconds.
async function validateOnThread(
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
  return {
    ...refOf(object),
    version: splitApiVersion(object.apiVersion).version,
    uid,
    generation,
    fault: message,
  };
}

/** It must run before the CRDs are applied: from then on, the API server hides the fields that they dropped. */
export async function checkSchemas(
  client: KubeClient,
  changes: readonly SchemaChange[],
  targets: readonly Target[],
): Promise<SchemaFindings> {
  const shipped = new Set(targets.map(({ ref }) => refKey(ref)));
  const unchecked: string[] = [];
  const stored = await each(changes, async ({ crd, live }): Promise<CrdValidation> => {
    const [resource] = live ? servedBy(live) : [];
    const list = await attempt(async () => (resource ? (await client.list(resource)).items : []));
    if (!list.known) unchecked.push(`the objects of ${crd.metadata.name} cannot be listed: ${list.reason}`);
    return {
      crd,
      stored: true,
      objects: list.known ? list.value.filter((o) => !shipped.has(objectKey(o))) : [],
    };
  });
  const own = changes.map(({ crd }) => ({
    crd,
    stored: false,
    objects: targets.filter(({ crdName }) => crdName === crd.metadata.name).map(({ object }) => object),
  }));

  const errors = await attempt(() => validateOnThread([...own, ...stored]));
  if (!errors.known) return { invalid: [], misfits: [], unchecked: [...unchecked, errors.reason] };
  const invalid = targets.flatMap((target) => {
    const error = errors.value.get(target.object);
    return error ? [{ target, message: error.message }] : [];
  });
  const misfits = stored
    .flatMap(({ objects }) => objects)
    .flatMap((object) => {
      const error = errors.value.get(object);
      return error ? [misfitOf(object, error)] : [];
    });
  return { invalid, misfits, unchecked };
}
