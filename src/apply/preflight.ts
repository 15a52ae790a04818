// Finds out, changing nothing, whether all of a release would go in.
import { isCrd, isNamespace } from '../api/inventory.ts';
import type { InventoryEntry } from '../api/kinds.ts';
import { FIELD_MANAGER } from '../api/names.ts';
import {
  fieldAt,
  type FieldPath,
  kindKey,
  kindOf,
  type KubeObject,
  listAt,
  type Unstructured,
  withField,
} from '../api/object.ts';
import type { Crd } from '../api/resources.ts';
import { sameJson } from '../base/json.ts';
import { mapParallel } from '../base/map-parallel.ts';
import { type ApiError, hasStatus, unless } from '../kube/api-error.ts';
import type { KubeClient } from '../kube/client.ts';
import { attempt } from '../problems/errors.ts';
import { objectToSend } from './apply-object.ts';
import { withoutConflictingFields } from './conflicting-fields.ts';
import {
  type BlockedChange,
  blockedChangesOf,
  immutableFieldChange,
  isReplaceable,
  isSpentJob,
} from './decide/immutable.ts';
import { droppedStoredVersions, keepingStoredVersions } from './decide/migration.ts';
import { placed, type Target } from './decide/plan.ts';
import {
  admissionSourceOf,
  exceededQuotaOf,
  type Failure,
  isInvalidChange,
  isRefusal,
  isWebhookDown,
  namesDroppedVersion,
} from './failure.ts';
import { checkSchemas, findSchemaChanges, type SchemaChange, type SchemaFindings } from './schema-checks.ts';

const DRY_RUN = { dryRun: true, fieldManager: FIELD_MANAGER.applier, strict: true };

/** A valid object that cannot be applied over the live one, because an immutable field differs. */
export interface BlockedUpdate {
  ref: InventoryEntry;
  changes: BlockedChange[];
  replaceable: boolean;
  /** It is replaced without `allow-replace`. */
  spent?: boolean;
}

export interface Preflight extends SchemaFindings {
  blockedUpdates: BlockedUpdate[];
  /** Objects that cannot be applied while someone else's webhook is down. */
  outages: Failure[];
  schemaChanges: SchemaChange[];
}

type DryRunResult = Failure | BlockedUpdate | undefined;

// Its Namespace does not exist yet, so it is tried as a new object in one that does. Only an error in
// the object itself counts, or a webhook that is down: that Namespace's quota and policies are not the ones it will meet.
async function dryRunElsewhere(
  client: KubeClient,
  { resource, object, ref }: Target,
  isExcused: Excuse,
): Promise<DryRunResult> {
  try {
    await client.create(resource, placed(object, { ...ref, namespace: 'default' }), DRY_RUN);
    return undefined;
  } catch (error) {
    const counts = isWebhookDown(error) ? !(await isExcused({ ref, error })) : hasStatus(error, 400, 422);
    return counts ? { ref, error } : undefined;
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
    // The live object makes room for its replacement.
    if (isWebhookDown(error) || exceededQuotaOf(error) !== undefined) return undefined;
    if (hasStatus(error, 400, 403, 422)) return error;
    throw error;
  }
}

/** What our own table knows to be immutable. Stored versions are not: they are migrated. */
function knownBlock(
  live: KubeObject,
  { ref, object }: Target,
  changes: BlockedChange[] = blockedChangesOf(live, object, 'live'),
): BlockedUpdate | undefined {
  const immutable = changes.filter(({ id }) => id !== 'stored-version');
  return immutable.length === 0
    ? undefined
    : { ref, changes: immutable, replaceable: isReplaceable(live), spent: isSpentJob(live) };
}

/** A field is immutable if the update is refused even without other managers' fields, and a create would be accepted. */
async function explainInvalid(client: KubeClient, sent: Target, error: ApiError): Promise<DryRunResult> {
  const { resource, ref, object } = sent;
  const live: KubeObject | undefined = await client.get(resource, ref);
  if (!live) return { ref, error };
  const known = knownBlock(live, sent);
  if (known && !known.replaceable) return known;
  if (isCrd(ref) && droppedStoredVersions(live as Crd, object as KubeObject as Crd).length > 0)
    return tryApply(client, {
      ...sent,
      object: { ...keepingStoredVersions(live as Crd, object as KubeObject as Crd) },
    });
  const refusal = await refusalToCreate(
    client,
    { ...sent, object: withField(object, ['metadata', 'resourceVersion'], undefined) },
    live,
  );
  if (refusal) return { ref, error: refusal };
  if (known || (await withoutConflictingFields(client, resource, object, live))) return known;
  return knownBlock(
    live,
    sent,
    error.fields.map((field) => immutableFieldChange(live, field)),
  );
}

async function tryApply(client: KubeClient, sent: Target): Promise<DryRunResult> {
  try {
    await client.apply(
      sent.resource,
      withField(sent.object, ['metadata', 'resourceVersion'], undefined),
      DRY_RUN,
    );
    return undefined;
  } catch (error) {
    if (isInvalidChange(error)) return explainInvalid(client, sent, error);
    throw error;
  }
}

/** Tells whether a failed dry run says nothing about the release. `isRedefined` where the object's CRD changes too. */
export type Excuse = (failure: Failure, isRedefined?: boolean) => Promise<boolean>;

async function dryRun(
  client: KubeClient,
  target: Target,
  newNamespaces: string[],
  isExcused: Excuse,
): Promise<DryRunResult> {
  const { resource, ref } = target;
  let object: Unstructured | undefined = target.object;
  try {
    object = await objectToSend(client, target);
    return object && (await tryApply(client, { ...target, object }));
  } catch (error) {
    const noNamespace = hasStatus(error, 404) && error.objectName === ref.namespace;
    if (noNamespace && (target.isInTargetNamespace || newNamespaces.includes(ref.namespace)))
      return dryRunElsewhere(client, target, isExcused);
    if (namesDroppedVersion(error) || (await isExcused({ ref, error }))) {
      const live = await client.get(resource, ref).catch(() => undefined);
      return live && object && knownBlock(live, { ...target, object });
    }
    if (noNamespace || isRefusal(error) || isWebhookDown(error)) return { ref, error };
    throw error;
  }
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
  isExcused: Excuse,
): Promise<Preflight> {
  const namespaces = targets.filter(({ ref }) => isNamespace(ref));
  const newNamespaces = namespaces.map(({ ref }) => ref.name);
  const schemaChanges = await findSchemaChanges(client, changed);
  const redefined = new Set<string | undefined>(schemaChanges.map(({ crd }) => crd.metadata.name));
  const results = await mapParallel(changed, async (target) => {
    const isRedefined = redefined.has(target.crdName);
    const tried = dryRun(client, target, newNamespaces, (failure) => isExcused(failure, isRedefined));
    if (!isRedefined) return tried;
    // The API server judges it by the schema that is about to be replaced, so only webhooks and policies count.
    const result = await tried.catch(() => undefined);
    const error = result && 'error' in result ? result.error : undefined;
    return isWebhookDown(error) || admissionSourceOf(error) ? result : undefined;
  });
  const failures = results.filter((result) => result !== undefined && 'error' in result);
  const blockedUpdates = results.filter((result) => result !== undefined && 'changes' in result);
  const [outages, refusals] = [true, false].map((down) =>
    failures.filter(({ error }) => isWebhookDown(error) === down),
  );
  const found = {
    refusals: refusals ?? [],
    outages: outages ?? [],
    blockedUpdates,
    schemaChanges,
    misfits: [],
    doubts: [],
  };
  if (failures.length > 0 || blockedUpdates.some(({ ref }) => isCrd(ref))) return found;
  return { ...found, ...(await checkSchemas(client, schemaChanges, targets)) };
}
