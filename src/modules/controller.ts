// Single-cluster mode: connects the watches of Modwarden's namespace to the reconcilers.
import type { KubeObject } from '../api/object.ts';
import type { Cluster } from '../kube/cluster.ts';
import type { Home } from './home.ts';
import { KymaReconciler } from './kyma-reconciler.ts';
import { LetGo } from './let-go.ts';
import type { Term } from './term.ts';
import { ModuleWorkers } from './workers.ts';

/** Returns the function that stops it. */
export function startLifecycle(term: Term, home: Home, cluster: Cluster): () => Promise<void> {
  const letGo = new LetGo();
  const reconciler = new KymaReconciler({ ...term, home, letGo });
  const kymas = term.queue('kyma', { run: (name) => reconciler.reconcile(name) });
  const workers = new ModuleWorkers(term, home, cluster);

  const wakeKymas = (): void => {
    for (const { metadata } of home.kymas.list()) kymas.add(metadata.name);
  };
  const onKyma = (changed?: KubeObject): void => {
    for (const kyma of changed ? [changed] : home.kymas.list())
      letGo.see(kyma, home.kymas.get(kyma.metadata) !== undefined);
  };
  const subscriptions = [
    ...[home.kymas, home.manifests, home.templates, home.releaseMetas].map((cache) =>
      cache.subscribe(wakeKymas),
    ),
    ...[home.kymas, home.manifests].map((cache) =>
      cache.subscribe((object) => object && workers.see(object, cache.get(object.metadata) !== undefined)),
    ),
    home.kymas.subscribe(onKyma),
    ...home.onUpheaval(() => {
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
