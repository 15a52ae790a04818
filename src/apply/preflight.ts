// Finds out, changing nothing, whether all of a release would go in.
import { isCrd, isNamespace } from '../api/inventory.ts';
import type { InventoryEntry, Misfit } from '../api/kinds.ts';
import { FIELD_MANAGER, MODULE_NAMESPACE } from '../api/names.ts';
import {
  fieldAt,
  type FieldPath,
  kindKey,
  kindOf,
  type KubeObject,
  listAt,
  objectKey,
  refKey,
  refOf,
  splitApiVersion,
  type Unstructured,
  withField,
} from '../api/object.ts';
import { type Crd, CRDS, schemasOf, servedBy } from '../api/resources.ts';
import type { SchemaError } from '../api/validation/validate.ts';
import { sameJson } from '../base/json.ts';
import { mapParallel } from '../base/map-parallel.ts';
import { onThread } from '../controller/thread.ts';
import { type ApiError, hasStatus, unless } from '../kube/api-error.ts';
import type { KubeClient } from '../kube/client.ts';
import { attempt, InputError } from '../problems/errors.ts';
import { objectToSend } from './apply-object.ts';
import {
  type BlockedChange,
  blockedChangesOf,
  immutableFieldChange,
  isReplaceable,
} from './decide/immutable.ts';
import { placed, type Target } from './decide/plan.ts';
import { type Failure, isInvalidChange, isRefusal, isWebhookDown } from './failure.ts';
import type { CrdValidation } from './schema/crd-fit.ts';

const DRY_RUN = { dryRun: true, fieldManager: FIELD_MANAGER.applier, strict: true };

/** A valid object that cannot be applied over the live one, because an immutable field differs. */
export interface BlockedUpdate {
  ref: InventoryEntry;
  changes: BlockedChange[];
  replaceable: boolean;
}

export interface Preflight {
  /** Objects that the API server refuses, whatever is in the cluster. */
  refusals: Failure[];
  blockedUpdates: BlockedUpdate[];
  /** Objects in the cluster that no longer fit their CRD. */
  misfits: Misfit[];
  /** Why some objects could not be checked. */
  doubts: string[];
}

type DryRunResult = Failure | BlockedUpdate | undefined;

// Its Namespace does not exist yet, so it is tried as a new object in one that does. Only an error in
// the object itself counts: that Namespace's quota and policies are not the ones it will meet.
async function dryRunElsewhere(client: KubeClient, { resource, object, ref }: Target): Promise<DryRunResult> {
  try {
    await client.create(resource, placed(object, { ...ref, namespace: 'default' }), DRY_RUN);
    return undefined;
  } catch (error) {
    return hasStatus(error, 400, 422) ? { ref, error } : undefined;
  }
}

/** A Service without the address and ports that are free once the live one has gone. */
function asReplacement(live: KubeObject, object: Unstructured): Unstructured {
  if (kindKey(kindOf(object)) !== 'Service') return object;
  const claims = (service: KubeObject): FieldPath[] => [
    ['spec', 'clusterIP'],
    ['spec', 'clusterIPs'],
    ['spec', 'healthCheckNodePort'],
    ...listAt(service, ['spec', 'ports']).map((_, index) => ['spec', 'ports', index, 'nodePort']),
  ];
  const held = claims(live)
    .map((path) => fieldAt(live, path))
    .filter((value) => value !== undefined);
  return claims(object)
    .filter((path) => held.some((value) => sameJson(value, fieldAt(object, path))))
    .reduce((rest, path) => withField(rest, path, undefined), object);
}

// The API server answers 409 only after validation and admission have passed, so 409 means that it is valid.
async function refusalToCreate(
  client: KubeClient,
  { resource, object }: Target,
  live: KubeObject,
): Promise<ApiError | undefined> {
  try {
    await unless([409], client.create(resource, asReplacement(live, object), DRY_RUN));
    return undefined;
  } catch (error) {
    if (hasStatus(error, 400, 403, 422)) return error;
    if (isWebhookDown(error)) return undefined;
    throw error;
  }
}

/** If the update is refused and a create would be accepted, an immutable field is the cause. */
async function explainInvalid(client: KubeClient, target: Target, error: ApiError): Promise<DryRunResult> {
  const { resource, ref, object } = target;
  const live: KubeObject | undefined = await client.get(resource, ref);
  if (!live) return { ref, error };
  const known = blockedChangesOf(live, object, 'live');
  const replaceable = isReplaceable(live);
  const refusal = known.length > 0 && !replaceable ? undefined : await refusalToCreate(client, target, live);
  if (refusal) return { ref, error: refusal };
  if (known.length > 0) return { ref, changes: known, replaceable };
  const fields = error.fields.map((field) => field.replace('strategy.rollingUpdate', 'strategy.type'));
  return { ref, changes: fields.map((field) => immutableFieldChange(live, field)), replaceable };
}

async function dryRun(client: KubeClient, target: Target, newNamespaces: string[]): Promise<DryRunResult> {
  const { resource, ref } = target;
  try {
    const object = await objectToSend(client, target);
    if (object) await client.apply(resource, object, DRY_RUN);
    return undefined;
  } catch (error) {
    const noNamespace = hasStatus(error, 404) && error.objectName === ref.namespace;
    if (noNamespace && newNamespaces.includes(ref.namespace)) return dryRunElsewhere(client, target);
    if (isInvalidChange(error)) return explainInvalid(client, target, error);
    if (noNamespace || isRefusal(error)) return { ref, error };
    // The upgrade may be the very thing that repairs a dead webhook.
    if (isWebhookDown(error)) return undefined;
    throw error;
  }
}

interface SchemaChange {
  crd: Crd;
  live?: Crd;
}

/** The CRDs among these that are new, or whose versions differ from the cluster's. */
async function findSchemaChanges(client: KubeClient, targets: readonly Target[]): Promise<SchemaChange[]> {
  const definitions = targets.filter(({ ref }) => isCrd(ref));
  const pairs = await mapParallel(definitions, async ({ ref, object }) => ({
    crd: object as KubeObject as Crd,
    live: await client.get<Crd>(CRDS, ref),
  }));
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
  const { version } = splitApiVersion(object.apiVersion);
  return { ...refOf(object), version, uid, generation, fault: message };
}

/** It must run before the CRDs are applied: from then on, the API server hides the fields that they dropped. */
async function checkSchemas(
  client: KubeClient,
  changes: readonly SchemaChange[],
  targets: readonly Target[],
): Promise<Omit<Preflight, 'blockedUpdates'>> {
  const shipped = new Set(targets.map(({ ref }) => refKey(ref)));
  const doubts: string[] = [];
  const stored = await mapParallel(changes, async ({ crd, live }): Promise<CrdValidation> => {
    const [resource] = live ? servedBy(live) : [];
    const list = await attempt(async () => (resource ? (await client.list(resource)).items : []));
    if (!list.known) doubts.push(`the objects of ${crd.metadata.name} cannot be listed: ${list.reason}`);
    const objects = list.known ? list.value.filter((object) => !shipped.has(objectKey(object))) : [];
    return { crd, stored: true, objects };
  });
  const own = changes.map(({ crd }) => ({
    crd,
    stored: false,
    objects: targets.filter(({ crdName }) => crdName === crd.metadata.name).map(({ object }) => object),
  }));

  const errors = await attempt(() => validateOnThread([...own, ...stored]));
  if (!errors.known) return { refusals: [], misfits: [], doubts: [...doubts, errors.reason] };
  const refusals = targets.flatMap(({ ref, object }) => {
    const error = errors.value.get(object);
    return error ? [{ ref, error: new InputError(`it does not fit its own CRD: ${error.message}`) }] : [];
  });
  const misfits = stored
    .flatMap(({ objects }) => objects)
    .flatMap((object) => {
      const error = errors.value.get(object);
      return error ? [misfitOf(object, error)] : [];
    });
  return { refusals, misfits, doubts };
}

/** Whether someone has installed any of this already, so that installing it is an upgrade. */
export async function isAnyPresent(client: KubeClient, targets: readonly Target[]): Promise<boolean> {
  const present = await mapParallel(
    targets.filter(({ ref, stage }) => stage !== 'instances' && !isNamespace(ref)),
    ({ resource, ref }) => attempt(() => client.get(resource, ref, { metadataOnly: true })),
  );
  return present.some((found) => !found.known || found.value !== undefined);
}

/** `changed` are those of the targets that may differ from what is in the cluster. */
export async function preflight(
  client: KubeClient,
  targets: readonly Target[],
  changed: readonly Target[],
): Promise<Preflight> {
  const namespaces = targets.filter(({ ref }) => isNamespace(ref));
  const newNamespaces = [MODULE_NAMESPACE, ...namespaces.map(({ ref }) => ref.name)];
  const schemaChanges = await findSchemaChanges(client, changed);
  // The API server would judge these by the schema that is about to be replaced.
  const redefined = new Set<string | undefined>(schemaChanges.map(({ crd }) => crd.metadata.name));
  const testable = changed.filter(({ crdName }) => !redefined.has(crdName));
  const results = await mapParallel(testable, (target) => dryRun(client, target, newNamespaces));
  const refusals = results.filter((result) => result !== undefined && 'error' in result);
  const blockedUpdates = results.filter((result) => result !== undefined && 'changes' in result);
  if (refusals.length > 0 || blockedUpdates.some(({ ref }) => isCrd(ref)))
    return { refusals, blockedUpdates, misfits: [], doubts: [] };

  return { ...(await checkSchemas(client, schemaChanges, targets)), blockedUpdates };
}
