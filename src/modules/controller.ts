// Connects the watches of Modwarden's namespace to the reconcilers.
import { messageOf } from '../api/errors.ts';
import { sameJson } from '../api/json.ts';
import { asModuleTemplate } from '../api/kinds.ts';
import { eventRecorder } from '../controller/events.ts';
import type { Log } from '../controller/log.ts';
import type { QueueMetrics } from '../controller/queue-metrics.ts';
import { type Next, REST, RETRY, WorkQueue } from '../controller/work-queue.ts';
import { hasStatus, isConflict } from '../kube/api-error.ts';
import type { Cluster } from '../kube/cluster.ts';
import type { WatchCache } from '../kube/watch-cache.ts';
import { ManifestStore } from '../sources/manifest-store.ts';
import type { Origins } from '../sources/obtain.ts';
import { findRegistry, type RegistrySettings } from '../sources/registry-secret.ts';
import type { Home } from './home.ts';
import { KymaReconciler } from './kyma-reconciler.ts';
import type { Maintenance } from './maintenance.ts';
import { holdMandatoryMetas } from './mandatory.ts';
import { ManifestReconciler } from './manifest-reconciler.ts';
import { digestsInUse, sweepStore } from './store-sweep.ts';

// A worker is a promise that waits on the API server, so many cost little, and no module queues behind another.
const MODULE_WORKERS = 32;

export interface LifecycleOptions {
  home: Home;
  cluster: Cluster;
  fetching: Pick<Origins, 'allowHttp' | 'proxies'>;
  registry: RegistrySettings;
  maintenance?: Maintenance;
  queues: QueueMetrics;
  log: Log;
}

function addAll(queue: WorkQueue, cache: WatchCache): void {
  for (const { metadata } of cache.list()) queue.add(metadata.name);
}

/** Returns the function that stops it. */
export function startLifecycle(options: LifecycleOptions): () => Promise<void> {
  const { home, cluster, maintenance, queues, log } = options;
  const queue = (what: string, workers: number, run: (key: string) => Promise<Next>): WorkQueue =>
    queues.track(
      what,
      new WorkQueue({
        workers,
        run: async (key) => {
          const next = home.filled ? await run(key) : REST;
          queues.count(what, next);
          return next;
        },
        onError: (key, error) => {
          queues.count(what, RETRY);
          // Neither is news: someone else wrote or deleted the object first, and the next pass sees that.
          if (!isConflict(error) && !hasStatus(error, 404))
            log.warn({ [what]: key, error: messageOf(error) }, 'will try again');
        },
      }),
    );

  const store = new ManifestStore(home.client, home.namespace);
  const recordEvent = eventRecorder(home.client, log);
  const kymaReconciler = new KymaReconciler(home, recordEvent, maintenance);
  const wake = (name: string, afterMs?: number): void => manifests.add(name, afterMs);
  const origins = {
    ...options.fetching,
    store,
    registry: () => findRegistry(options.registry, home.client, home.namespace),
  };
  const manifestReconciler = new ManifestReconciler({ home, cluster, origins, recordEvent, wake });

  const kymas = queue('kyma', 1, (name) => kymaReconciler.reconcile(name));
  const manifests = queue('manifest', MODULE_WORKERS, (name) => manifestReconciler.reconcile(name));
  const metas = queue('catalogue', 1, () => holdMandatoryMetas(home).then(() => REST));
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
    metas.add('mandatory');
    sweeps.add('sweep');
  };
  const onUpheaval = (): void => {
    onChange();
    addAll(manifests, home.manifests);
    for (const name of manifestReconciler.known()) manifests.add(name);
  };
  const subscriptions = [
    ...[home.kymas, home.manifests, home.templates, home.releaseMetas].map((cache) =>
      cache.subscribe(onChange),
    ),
    ...home.onUpheaval(onUpheaval),
    home.kymas.subscribe((changed) => kymaReconciler.see(changed)),
  ];

  // Our own status writes come back as events. Waking on them would defeat the backoff of a module that fails.
  const wakeOnEdit = (cache: WatchCache, woken: (name: string) => void): (() => void) => {
    const seen = new Map<string, unknown>();
    return cache.subscribe((object) => {
      if (!object) return seen.clear();
      const { name, uid, generation, labels, annotations, ownerReferences } = object.metadata;
      const edit = cache.get(object.metadata) && [uid, generation, labels, annotations, ownerReferences];
      if (!edit || !sameJson(edit, seen.get(name))) woken(name);
      if (edit) seen.set(name, edit);
      else seen.delete(name);
    });
  };
  subscriptions.push(
    wakeOnEdit(home.manifests, wake),
    wakeOnEdit(home.kymas, () => addAll(manifests, home.manifests)),
  );
  kymaReconciler.see();
  onUpheaval();

  return async () => {
    for (const unsubscribe of subscriptions) unsubscribe();
    await Promise.all([kymas.stop(), manifests.stop(), metas.stop(), sweeps.stop()]);
    manifestReconciler.stop();
  };
}
