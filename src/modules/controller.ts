// Single-cluster mode: connects the watches of Modwarden's namespace to the reconcilers.
import type { KubeObject } from '../api/object.ts';
import type { Cluster } from '../kube/cluster.ts';
import type { LifecycleCache } from './cache.ts';
import { KymaReconciler } from './kyma/reconciler.ts';
import { UnmanagedEntries } from './kyma/unmanaged-entries.ts';
import type { LeaderContext } from './leader.ts';
import { ModuleWorkers } from './manifest/workers.ts';

/** Returns the function that stops it. */
export function startLifecycle(
  leader: LeaderContext,
  lifecycle: LifecycleCache,
  cluster: Cluster,
): () => Promise<void> {
  const unmanaged = new UnmanagedEntries();
  const reconciler = new KymaReconciler({ ...leader, lifecycle, unmanaged });
  const kymas = leader.queue('kyma', { run: (name) => reconciler.reconcile(name) });
  const workers = new ModuleWorkers(leader, lifecycle, cluster);

  const wakeKymas = (): void => {
    for (const { metadata } of lifecycle.kymas.list()) kymas.add(metadata.name);
  };
  const onKyma = (changed?: KubeObject): void => {
    for (const kyma of changed ? [changed] : lifecycle.kymas.list())
      unmanaged.see(kyma, lifecycle.kymas.get(kyma.metadata) !== undefined);
  };
  const subscriptions = [
    ...[lifecycle.kymas, lifecycle.manifests, lifecycle.templates, lifecycle.releaseMetas].map((cache) =>
      cache.subscribe(wakeKymas),
    ),
    ...[lifecycle.kymas, lifecycle.manifests].map((cache) =>
      cache.subscribe((object) => object && workers.see(object, cache.get(object.metadata) !== undefined)),
    ),
    lifecycle.kymas.subscribe(onKyma),
    ...lifecycle.onResync(() => {
      wakeKymas();
      workers.resync();
    }),
  ];
  onKyma();
  wakeKymas();

  return async () => {
    for (const unsubscribe of subscriptions) unsubscribe();
    await Promise.all([kymas.stop(), workers.stop()]);
  };
}
