// Writes one object of a module.
import { FIELD_MANAGER } from '../api/names.ts';
import { isTerminating, type KubeObject } from '../api/object.ts';
import { hasStatus } from '../kube/api-error.ts';
import type { KubeClient } from '../kube/client.ts';
import { withoutInstallers } from './field-owners.ts';
import { isReplaceable } from './immutable.ts';
import { blanksOf, yieldingTo } from './placeholders.ts';
import type { Target } from './plan.ts';
import { isInvalidChange } from './preflight.ts';

const TAKEOVER_ATTEMPTS = 5;

/** Applies it, and takes over from whatever installed it before. Gives the object as stored. */
export async function send(client: KubeClient, { resource, ref, object }: Target): Promise<KubeObject> {
  const live = blanksOf(object).length > 0 ? await client.get(resource, ref) : undefined;
  for (let attempts = 1; ; attempts++) {
    const stored = await client.apply(resource, yieldingTo(live, object), {
      fieldManager: FIELD_MANAGER.applier,
    });
    const managedFields = withoutInstallers(stored);
    if (!managedFields) return stored;
    try {
      return await client.patch(resource, ref, {
        metadata: { resourceVersion: stored.metadata.resourceVersion, managedFields },
      });
    } catch (error) {
      if (!hasStatus(error, 409) || attempts === TAKEOVER_ATTEMPTS) throw error;
    }
  }
}

/** The same, but where the live object cannot be changed it is deleted first. Gives the old one while that lingers. */
export async function sendOrReplace(client: KubeClient, target: Target): Promise<KubeObject> {
  const { resource, ref } = target;
  try {
    return await send(client, target);
  } catch (error) {
    const live = isInvalidChange(error) ? await client.get(resource, ref) : undefined;
    if (!live || !isReplaceable(live)) throw error;
    if (!isTerminating(live)) await client.delete(resource, ref, { uid: live.metadata.uid });
    const lingering = await client.get(resource, ref);
    return lingering && isTerminating(lingering) ? lingering : send(client, target);
  }
}
