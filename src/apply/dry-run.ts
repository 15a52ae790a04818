import { FIELD_MANAGER, MODULE_NAMESPACE } from '../api/names.ts';
import { hasStatus } from '../kube/api-error.ts';
import type { KubeClient } from '../kube/client.ts';
import { each } from './each.ts';
import { type Failure, isRefusal, isWebhookDown } from './failure.ts';
import { isNamespace } from './inventory.ts';
import { placed, type Target } from './plan.ts';

const DRY_RUN = { dryRun: true, fieldManager: FIELD_MANAGER.applier };

// Its Namespace does not exist yet, so it is tried as a new object in one that does. Only a fault of
// the object itself counts: that Namespace's quota and policies are not the ones it will meet.
async function tryElsewhere(client: KubeClient, { resource, object, ref }: Target): Promise<Failure[]> {
  const moved = placed(object, { ...ref, namespace: 'default' });
  try {
    await client.create(resource, moved, { ...DRY_RUN, strict: true });
    return [];
  } catch (error) {
    return hasStatus(error, 400, 422) ? [{ ref, error }] : [];
  }
}

/**
 * Asks the API server which of these objects it would refuse, changing nothing. Instances of the
 * manifest's own CRDs are left out: they would be judged by the schema that is about to be replaced.
 */
export async function findRefusals(client: KubeClient, targets: readonly Target[]): Promise<Failure[]> {
  const coming = new Set([
    MODULE_NAMESPACE,
    ...targets.filter((t) => isNamespace(t.ref)).map((t) => t.ref.name),
  ]);
  const failures = await each(
    targets.filter(({ stage }) => stage !== 'instances'),
    async (target): Promise<Failure[]> => {
      try {
        await client.apply(target.resource, target.object, DRY_RUN);
        return [];
      } catch (error) {
        const noNamespace = hasStatus(error, 404) && error.objectName === target.ref.namespace;
        if (noNamespace && coming.has(target.ref.namespace)) return tryElsewhere(client, target);
        if (noNamespace || isRefusal(error)) return [{ ref: target.ref, error }];
        // The upgrade may be the very thing that repairs a dead webhook.
        if (isWebhookDown(error)) return [];
        throw error;
      }
    },
  );
  return failures.flat();
}
