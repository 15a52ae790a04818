// Nothing runs pods in a sandbox, so this writes the status that workloads would have if something did.
import type { KubeObject } from '../api/object.ts';
import { WORKLOADS } from '../api/resources.ts';
import { sameJson } from '../base/json.ts';
import { DONE, WorkQueue } from '../controller/work-queue.ts';
import type { KubeClient } from '../kube/client.ts';
import { WatchCache } from '../kube/watch-cache.ts';

/** A workload with this annotation set to `"true"` reports no available replica, like a manager that is down. */
export const UNAVAILABLE = 'sandbox.modwarden.dev/unavailable';

interface Workload extends KubeObject {
  spec?: { replicas?: number };
  status?: Record<string, unknown>;
}

function simulatedStatus({ kind, metadata, spec }: Workload): Record<string, unknown> {
  const wanted = spec?.replicas ?? 1;
  const up = metadata.annotations?.[UNAVAILABLE] === 'true' ? 0 : wanted;
  const observedGeneration = metadata.generation;
  if (kind === 'DaemonSet') {
    const scheduled = { desiredNumberScheduled: 1, currentNumberScheduled: 1, updatedNumberScheduled: 1 };
    return { observedGeneration, ...scheduled, numberReady: up, numberAvailable: up };
  }
  const counts = { replicas: wanted, updatedReplicas: wanted, readyReplicas: up, availableReplicas: up };
  return { observedGeneration, ...counts };
}

function availableCondition(available: boolean): object {
  const now = new Date().toISOString();
  const why = { reason: 'Sandbox', message: 'Reported by the sandbox; no pods run.' };
  return {
    type: 'Available',
    status: available ? 'True' : 'False',
    ...why,
    lastUpdateTime: now,
    lastTransitionTime: now,
  };
}

/** Returns the function that stops it. */
export function simulateWorkloads(client: KubeClient): () => Promise<void> {
  const stops = WORKLOADS.map((resource) => {
    const cache = new WatchCache(client, { resource });
    const queue = new WorkQueue({
      workers: 4,
      onError() {},
      async run(key) {
        const [namespace, name = ''] = key.split('/');
        const workload: Workload | undefined = cache.get({ namespace, name });
        if (!workload) return DONE;
        const status = simulatedStatus(workload);
        // The API server leaves out counts that are zero.
        if (Object.entries(status).every(([field, value]) => sameJson(workload.status?.[field] ?? 0, value)))
          return DONE;
        if (workload.kind === 'Deployment')
          status.conditions = [availableCondition(status.availableReplicas === status.replicas)];
        await client.patch(
          resource,
          workload.metadata,
          { status },
          { subresource: 'status', fieldManager: 'sandbox' },
        );
        return DONE;
      },
    });
    cache.subscribe((object) => {
      for (const { metadata } of object ? [object] : cache.list())
        queue.add(`${metadata.namespace}/${metadata.name}`);
    });
    return (): Promise<void> => {
      cache.stop();
      return queue.stop();
    };
  });
  return async () => {
    await Promise.all(stops.map((stop) => stop()));
  };
}
