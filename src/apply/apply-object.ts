// Writes one object of a module.
import { FIELD_MANAGER } from '../api/names.ts';
import { isTerminating, type KubeObject, type Unstructured } from '../api/object.ts';
import { hasStatus } from '../kube/api-error.ts';
import type { KubeClient } from '../kube/client.ts';
import { withoutInstallers } from './decide/field-owners.ts';
import { isReplaceable } from './decide/immutable.ts';
import { emptySecretKeys, keepingValuesOf } from './decide/placeholders.ts';
import type { Target } from './decide/plan.ts';
import { isInvalidChange } from './failure.ts';

const ATTEMPTS = 5;

/** The object as it is to be sent. Keys that the manifest leaves empty in a Secret keep their live values. */
export async function withLiveSecretValues(client: KubeClient, target: Target): Promise<Unstructured> {
  const { resource, ref, object } = target;
  if (emptySecretKeys(object).length === 0) return object;
  return keepingValuesOf(await client.get(resource, ref), object);
}

async function applyOnce(client: KubeClient, target: Target): Promise<KubeObject> {
  const { resource, ref } = target;
  const object = await withLiveSecretValues(client, target);
  const stored = await client.apply(resource, object, { fieldManager: FIELD_MANAGER.applier });
  const managedFields = withoutInstallers(stored);
  if (!managedFields) return stored;
  const { resourceVersion } = stored.metadata;
  return client.patch(resource, ref, { metadata: { resourceVersion, managedFields } });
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
export async function applyOrReplace(client: KubeClient, target: Target): Promise<KubeObject> {
  const { resource, ref } = target;
  try {
    return await applyObject(client, target);
  } catch (error) {
    const live = isInvalidChange(error) ? await client.get(resource, ref) : undefined;
    if (!live || !isReplaceable(live)) throw error;
    if (!isTerminating(live)) await client.delete(resource, ref, { uid: live.metadata.uid });
    const lingering = await client.get(resource, ref);
    return lingering && isTerminating(lingering) ? lingering : applyObject(client, target);
  }
}
