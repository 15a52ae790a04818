// Single-cluster mode. On a control plane it would install the runtimes' modules there, and take their records for its own.
import { readKyma } from '../api/kinds.ts';
import type { KubeObject } from '../api/object.ts';
import { SECRETS } from '../api/resources.ts';
import type { Cluster } from '../kube/cluster.ts';
import { WatchCache } from '../kube/watch-cache.ts';
import type { LifecycleCache, LifecycleScope } from './cache.ts';
import { Mirror } from './config/mirror.ts';
import { ConfigStore } from './config/store.ts';
import { evidenceOfFleet, KUBECONFIGS } from './fleet-evidence.ts';
import { KymaReconciler } from './kyma/reconciler.ts';
import { SeenEntries } from './kyma/seen-entries.ts';
import { type LeaderContext, type LifecycleOptions, startLeader } from './leader.ts';
import { ModuleWorkers } from './manifest/workers.ts';

type Stop = () => Promise<void>;

// Apart, so that progress is still recorded while someone's slow webhook holds up the modules' objects.
const PARALLEL_REQUESTS = { records: 16, objects: 48 };

interface Work {
  leader: LeaderContext;
  lifecycle: LifecycleCache;
  /** The same, with the leader's own limit on requests. */
  scope: LifecycleScope;
  cluster: Cluster;
}

/** Connects the watches of Modwarden's namespace to the two reconcilers. */
function startLifecycle({ leader, lifecycle, scope, cluster }: Work): Stop {
  const entries = new SeenEntries();
  const reconciler = new KymaReconciler({ ...leader, lifecycle: scope, entries });
  const kymas = leader.queue('kyma', { run: (name) => reconciler.reconcile(name), rests: () => true });
  const workers = new ModuleWorkers(leader, scope, cluster);

  const wakeKymas = (): void => {
    for (const { metadata } of lifecycle.kymas.list()) kymas.add(metadata.name);
  };
  const onKyma = (changed?: KubeObject): void => {
    for (const kyma of changed ? [changed] : lifecycle.kymas.list())
      entries.see(kyma, lifecycle.kymas.get(kyma.metadata) !== undefined);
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

function startMirror({ leader, lifecycle, scope, cluster }: Work): Stop {
  const store = new ConfigStore(scope.client, lifecycle.namespace);
  const mirror = new Mirror({ leader, lifecycle, cluster, store });
  const subscriptions = [
    store.cache.subscribe(mirror.wake),
    lifecycle.manifests.subscribe(mirror.wake),
    ...lifecycle.onResync(mirror.wake),
  ];
  return () => {
    for (const unsubscribe of subscriptions) unsubscribe();
    store.cache.stop();
    return mirror.stop();
  };
}

/** It does nothing for as long as any Kyma stands for a runtime. */
export function startSingleCluster(options: LifecycleOptions, cluster: Cluster): void {
  const { lifecycle } = options;
  const scope = lifecycle.through(lifecycle.client.throttled(PARALLEL_REQUESTS.records));
  const { client, namespace } = scope;
  const leader = startLeader(options, { client, housekeepingMs: 0, graceMs: 0 });
  const work = { leader, lifecycle, scope, cluster: cluster.throttled(PARALLEL_REQUESTS.objects) };
  const secrets = new WatchCache(client, { resource: SECRETS, namespace, ...KUBECONFIGS });
  let running: Stop[] = [];
  let halting: Promise<unknown> | undefined;
  let reported: string | undefined;

  const halt = (): Promise<unknown> => Promise.all(running.splice(0).map((stop) => stop()));
  const decide = (): void => {
    if (halting || !secrets.filled) return;
    const evidence = evidenceOfFleet(lifecycle.kymas.list().map(readKyma), secrets.list());
    if (evidence && evidence.message !== reported) {
      const message = `in single-cluster mode, nothing is installed, repaired or removed while ${evidence.message}`;
      void leader.recordEvent(evidence.kyma, { type: 'Warning', reason: 'WrongMode', message });
    }
    reported = evidence?.message;
    if (!evidence && running.length === 0) running = [startLifecycle(work), startMirror(work)];
    if (evidence && running.length > 0)
      halting = halt()
        .then(() => (halting = undefined))
        .then(decide);
  };
  secrets.subscribe(decide);
  lifecycle.kymas.subscribe(decide);
}
