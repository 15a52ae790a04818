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
  type Unstructured,
  withField,
} from '../api/object.ts';
import { each } from '../base/each.ts';
import { sameJson } from '../base/json.ts';
import { type ApiError, hasStatus, unless } from '../kube/api-error.ts';
import type { KubeClient } from '../kube/client.ts';
import { attempt, InputError } from '../problems/errors.ts';
import { withLiveSecretValues } from './apply-object.ts';
import { type Breach, breachesOf, frozenField, isReplaceable } from './decide/immutable.ts';
import { placed, type Target } from './decide/plan.ts';
import { type Failure, isInvalidChange, isRefusal, isWebhookDown } from './failure.ts';
import { checkSchemas, findSchemaChanges } from './schema-preflight.ts';

const DRY_RUN = { dryRun: true, fieldManager: FIELD_MANAGER.applier, strict: true };

/** A valid object that cannot be applied over the live one, because an immutable field differs. */
export interface BlockedUpdate {
  ref: InventoryEntry;
  breaches: Breach[];
  replaceable: boolean;
}

export interface Preflight {
  /** Objects that the API server refuses, whatever is in the cluster. */
  refusals: Failure[];
  blockedUpdates: BlockedUpdate[];
  misfits: Misfit[];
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
  const known = breachesOf(live, object, 'live');
  const replaceable = isReplaceable(live);
  const refusal = known.length > 0 && !replaceable ? undefined : await refusalToCreate(client, target, live);
  if (refusal) return { ref, error: refusal };
  const breaches =
    known.length > 0
      ? known
      : error.fields.map((field) =>
          frozenField(live, field.replace('strategy.rollingUpdate', 'strategy.type')),
        );
  return { ref, breaches, replaceable };
}

async function dryRun(
  client: KubeClient,
  target: Target,
  newNamespaces: ReadonlySet<string>,
): Promise<DryRunResult> {
  const { resource, ref } = target;
  try {
    await client.apply(resource, await withLiveSecretValues(client, target), DRY_RUN);
    return undefined;
  } catch (error) {
    const noNamespace = hasStatus(error, 404) && error.objectName === ref.namespace;
    if (noNamespace && newNamespaces.has(ref.namespace)) return dryRunElsewhere(client, target);
    if (isInvalidChange(error)) return explainInvalid(client, target, error);
    if (noNamespace || isRefusal(error)) return { ref, error };
    // The upgrade may be the very thing that repairs a dead webhook.
    if (isWebhookDown(error)) return undefined;
    throw error;
  }
}

/** Whether someone has installed any of this already, so that installing it is an upgrade. */
export async function isAnyPresent(client: KubeClient, targets: readonly Target[]): Promise<boolean> {
  const present = await each(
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
  const newNamespaces = new Set([
    MODULE_NAMESPACE,
    ...targets.filter((t) => isNamespace(t.ref)).map((t) => t.ref.name),
  ]);
  const schemaChanges = await findSchemaChanges(client, changed);
  // The API server would judge these by the schema that is about to be replaced.
  const redefined = new Set<string | undefined>(schemaChanges.map(({ crd }) => crd.metadata.name));
  const results = await each(
    changed.filter(({ crdName }) => !redefined.has(crdName)),
    (target) => dryRun(client, target, newNamespaces),
  );
  const refusals = results.filter((result) => result !== undefined && 'error' in result);
  const blockedUpdates = results.filter((result) => result !== undefined && 'breaches' in result);
  if (refusals.length > 0 || blockedUpdates.some(({ ref }) => isCrd(ref)))
    return { refusals, blockedUpdates, misfits: [], doubts: [] };

  const { invalid, misfits, unchecked } = await checkSchemas(client, schemaChanges, targets);
  const unfit = invalid.map(({ target, message }) => ({
    ref: target.ref,
    error: new InputError(`it does not fit its own CRD: ${message}`),
  }));
  return { refusals: unfit, blockedUpdates, misfits, doubts: unchecked };
}
