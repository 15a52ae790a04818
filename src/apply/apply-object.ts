// Writes one object of a module.
import { ANNOTATION, FIELD_MANAGER, LABEL } from '../api/names.ts';
import { isTerminating, type KubeObject, type Unstructured } from '../api/object.ts';
import { sameJson } from '../base/json.ts';
import { hasStatus } from '../kube/api-error.ts';
import type { KubeClient } from '../kube/client.ts';
import { isCreateOnce } from '../protection/retention.ts';
import { settledOwners } from './decide/field-owners.ts';
import { isReplaceable } from './decide/immutable.ts';
import { filledPlaceholders, hasPlaceholders, keepingValuesOf } from './decide/placeholders.ts';
import type { Target } from './decide/plan.ts';
import { isInvalidChange } from './failure.ts';

const ATTEMPTS = 5;

/** The object as it is to be sent, with its placeholders at their live values. Undefined where it is not to be changed. */
export async function objectToSend(
  client: KubeClient,
  { resource, ref, object }: Target,
): Promise<Unstructured | undefined> {
  if (isCreateOnce(object))
    return (await client.get(resource, ref, { metadataOnly: true })) ? undefined : object;
  return hasPlaceholders(object) ? keepingValuesOf(await client.get(resource, ref), object) : object;
}

async function write(client: KubeClient, target: Target): Promise<KubeObject> {
  const { resource, ref, object } = target;
  const options = { fieldManager: FIELD_MANAGER.applier, strict: true };
  // Unlike an apply, a create fails where someone has just made the object.
  if (isCreateOnce(object))
    return (await client.get(resource, ref)) ?? client.create(resource, object, options);
  return client.apply(resource, (await objectToSend(client, target)) ?? object, options);
}

async function applyOnce(client: KubeClient, target: Target): Promise<KubeObject> {
  const { resource, ref, object } = target;
  const stored = await write(client, target);
  const { resourceVersion, labels = {}, annotations = {} } = stored.metadata;
  const change = {
    managedFields: isCreateOnce(object)
      ? undefined
      : settledOwners(stored, filledPlaceholders(stored, object)),
    labels: LABEL.managedBy in labels ? undefined : { [LABEL.managedBy]: 'kyma' },
    annotations: ANNOTATION.retainedFrom in annotations ? { [ANNOTATION.retainedFrom]: null } : undefined,
  };
  return sameJson(change, {})
    ? stored
    : client.patch(resource, ref, { metadata: { resourceVersion, ...change } });
}

/** Applies it, and takes over from whatever installed it before. Gives the object as stored. */
export async function applyObject(client: KubeClient, target: Target): Promise<KubeObject> {
  for (let attempts = 1; ; attempts++) {
    try {
      return await applyOnce(client, target);
    } catch (error) {
      if (!hasStatus(error, 409) || attempts === ATTEMPTS) throw error;
    }
  }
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
