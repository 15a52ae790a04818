// Writes one object of a module.
import { isCrd, isWebhookConfiguration } from '../api/inventory.ts';
import { ANNOTATION, FIELD_MANAGER, LABEL } from '../api/names.ts';
import { isTerminating, type KubeObject, type Unstructured } from '../api/object.ts';
import { AUTOSCALERS } from '../api/resources.ts';
import { sameJson } from '../base/json.ts';
import { retryOnConflict, unless } from '../kube/api-error.ts';
import { KubeClient } from '../kube/client.ts';
import { isCreateOnce } from '../protection/retention.ts';
import { withoutConflictingFields } from './conflicting-fields.ts';
import { settledOwners } from './decide/field-owners.ts';
import { blockedChangesOf, isReplaceable } from './decide/immutable.ts';
import { isMovedFrom, relabelledOwners } from './decide/migration.ts';
import { filledPlaceholders, hasPlaceholders } from './decide/placeholders.ts';
import { scales, type Target } from './decide/plan.ts';
import { mayYield, wouldScale, yielding } from './decide/yielding.ts';
import { isInvalidChange, namesDroppedVersion } from './failure.ts';
import { resumeWebhooks } from './own-hooks.ts';

const ATTEMPTS = 5;

/** The object as it is to be applied over this live one, with what is rightly someone else's left alone. */
export async function objectOver(
  client: KubeClient,
  target: Target,
  live: KubeObject,
): Promise<Unstructured> {
  const { ref, object, autoscalers: shipped = [] } = target;
  if (!wouldScale(object, live)) return yielding(target, live, []);
  const listed =
    shipped.length > 0
      ? undefined
      : await unless(
          [403],
          client.list(AUTOSCALERS, {
            namespace: ref.namespace,
            keeps: (autoscaler) => scales(autoscaler, ref),
          }),
        );
  return yielding(target, live, [...shipped, ...(listed?.items ?? [])]);
}

/** The same, reading the live object only where it can matter. Undefined where the object is not to be changed. */
export async function objectToSend(client: KubeClient, target: Target): Promise<Unstructured | undefined> {
  const { resource, ref, object } = target;
  const header =
    isCreateOnce(object) || isCrd(ref) ? await client.get(resource, ref, { metadataOnly: true }) : undefined;
  if (isCreateOnce(object)) return header ? undefined : object;
  const live =
    mayYield(target) || (header && isMovedFrom(object, header)) ? await client.get(resource, ref) : undefined;
  return live ? objectOver(client, target, live) : object;
}

/** Mends what keeps a live object from taking an apply that is sound in itself. Gives whether there was any such thing. */
async function mend(client: KubeClient, target: Target, error: unknown): Promise<boolean> {
  const { resource, ref } = target;
  const live =
    isInvalidChange(error) || namesDroppedVersion(error) ? await client.get(resource, ref) : undefined;
  if (!live) return false;
  const options = { fieldManager: FIELD_MANAGER.repair };
  if (namesDroppedVersion(error)) {
    const metadata = {
      resourceVersion: live.metadata.resourceVersion,
      managedFields: relabelledOwners(live, resource.version),
    };
    return (
      metadata.managedFields !== undefined &&
      Boolean(await client.patch(resource, ref, { metadata }, options))
    );
  }
  const wanted = await objectOver(client, target, live);
  const found =
    blockedChangesOf(live, wanted, 'live').length > 0
      ? undefined
      : await withoutConflictingFields(client, resource, wanted, live);
  return found !== undefined && Boolean(await client.update(resource, found.object, options));
}

async function write(client: KubeClient, target: Target): Promise<KubeObject> {
  const { resource, ref, object } = target;
  const options = { fieldManager: FIELD_MANAGER.applier, strict: true };
  // Unlike an apply, a create fails where someone has just made the object.
  if (isCreateOnce(object))
    return (await client.get(resource, ref)) ?? client.create(resource, object, options);
  const apply = async (): Promise<KubeObject> =>
    client.apply(resource, (await objectToSend(client, target)) ?? object, {
      ...options,
      // Only the values of placeholders are read from the answer.
      metadataOnly: !hasPlaceholders(object),
    });
  return apply().catch(async (error: unknown) =>
    (await mend(client, target, error)) ? apply() : Promise.reject(error),
  );
}

async function applyOnce(client: KubeClient, target: Target): Promise<KubeObject> {
  const { resource, ref, object } = target;
  if (isWebhookConfiguration(ref)) await resumeWebhooks(client, object);
  const stored = await write(client, target);
  const { resourceVersion, labels = {}, annotations = {} } = stored.metadata;
  const over = [
    ANNOTATION.retainedFrom,
    ...(isMovedFrom(object, stored) ? [] : [ANNOTATION.storageMovedFrom]),
  ].filter((key) => key in annotations);
  const change = {
    managedFields: isCreateOnce(object)
      ? undefined
      : settledOwners(stored, filledPlaceholders(stored, object)),
    labels: LABEL.managedBy in labels ? undefined : { [LABEL.managedBy]: 'kyma' },
    annotations: over.length === 0 ? undefined : Object.fromEntries(over.map((key) => [key, null])),
  };
  return sameJson(change, {})
    ? stored
    : client.patch(resource, ref, { metadata: { resourceVersion, ...change } });
}

/** Applies it, and takes over from whatever installed it before. Gives at least the metadata as stored. */
export function applyObject(client: KubeClient, target: Target): Promise<KubeObject> {
  return retryOnConflict(ATTEMPTS, () => applyOnce(client, target));
}

/** The same, but where the live object cannot be changed it is deleted first. Gives the old one while that is terminating. */
export async function applyOrReplace(
  client: KubeClient,
  target: Target,
  remove: (live: KubeObject) => Promise<void>,
): Promise<KubeObject> {
  const { resource, ref } = target;
  try {
    return await applyObject(client, target);
  } catch (error) {
    const live = isInvalidChange(error) ? await client.get(resource, ref) : undefined;
    if (!live || !isReplaceable(live)) throw error;
    if (!isTerminating(live)) await remove(live);
    const lingering = await client.get(resource, ref);
    return lingering && isTerminating(lingering) ? lingering : applyObject(client, target);
  }
}
