// Connects the watches of Modwarden's namespace to the reconcilers.
import { messageOf } from '../api/errors.ts';
import { sameJson } from '../api/json.ts';
import { asModuleTemplate } from '../api/kinds.ts';
import { eventRecorder } from '../controller/events.ts';
import type { Log } from '../controller/log.ts';
import { type Next, REST, WorkQueue } from '../controller/work-queue.ts';
import { hasStatus, isConflict } from '../kube/api-error.ts';
import type { Cluster } from '../kube/cluster.ts';
import type { WatchCache } from '../kube/watch-cache.ts';
import { ManifestStore } from '../sources/manifest-store.ts';
import type { Home } from './home.ts';
import { KymaReconciler } from './kyma-reconciler.ts';
import { ManifestReconciler } from './manifest-reconciler.ts';
import { digestsInUse, sweepStore } from './store-sweep.ts';

// A worker is a promise that waits on the API server, so many cost little, and no module queues behind another.
const MODULE_WORKERS = 32;

export interface LifecycleOptions {
  home: Home;
  cluster: Cluster;
  allowHttp: boolean;
  log: Log;
}

function addAll(queue: WorkQueue, cache: WatchCache): void {
  for (const { metadata } of cache.list()) queue.add(metadata.name);
}

/** Returns the function that stops it. */
export function startLifecycle({ home, cluster, allowHttp, log }: LifecycleOptions): () => Promise<void> {
  const queue = (what: string, workers: number, run: (key: string) => Promise<Next>): WorkQueue =>
    new WorkQueue({
      workers,
      run: async (key) => (home.filled ? run(key) : REST),
      onError: (key, error) => {
        // Neither is news: someone else wrote or deleted the object first, and the next pass sees that.
        if (!isConflict(error) && !hasStatus(error, 404))
          log.warn({ [what]: key, error: messageOf(error) }, 'will try again');
      },
    });

  const store = new ManifestStore(home.client, home.namespace);
  const recordEvent = eventRecorder(home.client, log);
  const kymaReconciler = new KymaReconciler(home, recordEvent);
  const wake = (name: string): void => manifests.add(name);
  const manifestReconciler = new ManifestReconciler({ home, cluster, store, allowHttp, recordEvent, wake });

  const kymas = queue('kyma', 1, (name) => kymaReconciler.reconcile(name));
  const manifests = queue('manifest', MODULE_WORKERS, (name) => manifestReconciler.reconcile(name));
  let sweptFor: string[] | undefined;
  const sweeps = queue('store', 1, async () => {
    const inUse = [
      ...digestsInUse(home.allManifests(), home.templates.list().map(asModuleTemplate)),
    ].toSorted();
    if (!sameJson(inUse, sweptFor)) await sweepStore(home, store);
    sweptFor = inUse;
    return REST;
  });

  const onChange = (): void => {
    addAll(kymas, home.kymas);
    sweeps.add('sweep');
  };
  const onUpheaval = (): void => {
    onChange();
    addAll(manifests, home.manifests);
    for (const name of manifestReconciler.known()) manifests.add(name);
  };
  for (const cache of [home.kymas, home.manifests, home.templates, home.releaseMetas])
    cache.subscribe(onChange);
  home.onUpheaval(onUpheaval);

  // Our own status writes come back as events. Waking on them would defeat the backoff of a module that fails.
  const wakeOnEdit = (cache: WatchCache, woken: (name: string) => void): void => {
    const seen = new Map<string, unknown>();
    cache.subscribe((object) => {
      if (!object) return seen.clear();
      const { name, uid, generation, labels, annotations, ownerReferences } = object.metadata;
      const edit = cache.get(object.metadata) && [uid, generation, labels, annotations, ownerReferences];
      if (!edit || !sameJson(edit, seen.get(name))) woken(name);
      if (edit) seen.set(name, edit);
      else seen.delete(name);
    });
  };
  wakeOnEdit(home.manifests, wake);
  wakeOnEdit(home.kymas, () => addAll(manifests, home.manifests));
  onUpheaval();

  return async () => {
    await Promise.all([kymas.stop(), manifests.stop(), sweeps.stop()]);
    manifestReconciler.stop();
  };
}
