// Control-plane mode: one Runtime for each Kyma, and each change in Modwarden's namespace passed to the one that it concerns.
import { kymaOf } from '../api/manifest.ts';
import { Pacer } from '../controller/pacer.ts';
import { shardOf } from '../controller/shard.ts';
import { DONE } from '../controller/work-queue.ts';
import { ConfigStore, kymaOfConfig } from '../modules/config/store.ts';
import { type LifecycleOptions, startLeader } from '../modules/leader.ts';
import { sharedFetcher } from '../sources/fetcher.ts';
import type { Fleet } from './context.ts';
import { releaseRecords } from './drop-records.ts';
import { Rollouts } from './rollouts.ts';
import { Runtime } from './runtime.ts';

// The whole fleet's requests to the control plane. Admission and the Lease do not queue behind them.
const PARALLEL_REQUESTS = 32;
const HOUSEKEEPING_MS = 3000;
const SHARED_STORE_GRACE_MS = 600_000;

export type FleetOptions = LifecycleOptions &
  Pick<Fleet, 'directory' | 'kymaSelector' | 'webhooks' | 'permit'>;

function dispatch(fleet: Fleet): void {
  const { lifecycle, directory, configs, leader, webhooks } = fleet;
  const isOurs = shardOf(fleet.kymaSelector);
  const runtimes = new Map<string, { uid?: string; runtime: Runtime }>();
  const stopping = new Map<string, Promise<void>>();
  const leftovers = leader.queue('leftovers', {
    workers: 4,
    run: (name) => releaseRecords(fleet, name).then(() => DONE),
  });

  const stopRuntime = (name: string, runtime: Runtime): void => {
    runtimes.delete(name);
    const stopped = runtime.stop().finally(() => stopping.get(name) === stopped && stopping.delete(name));
    stopping.set(name, stopped);
  };
  /** Gives the Runtime of this name, having started or stopped it where its Kyma has come or gone. */
  const ensureRuntime = (name: string): Runtime | undefined => {
    const kyma = lifecycle.kymas.get({ namespace: lifecycle.namespace, name })?.metadata;
    const wanted = kyma && isOurs(kyma.labels) ? kyma : undefined;
    const running = runtimes.get(name);
    if (running && running.uid !== wanted?.uid) stopRuntime(name, running.runtime);
    if (wanted && !runtimes.has(name))
      runtimes.set(name, { uid: wanted.uid, runtime: new Runtime(fleet, name, stopping.get(name)) });
    if (!kyma) leftovers.add(name);
    return runtimes.get(name)?.runtime;
  };
  const everyRuntime = (act: (runtime: Runtime) => void) => (): void =>
    runtimes.forEach(({ runtime }) => act(runtime));
  const resync = (): void => {
    const names = [
      ...runtimes.keys(),
      ...lifecycle.kymas.list().map(({ metadata }) => metadata.name),
      ...lifecycle.manifests.list().map(kymaOf),
      ...configs.cache.list().map(kymaOfConfig),
    ];
    for (const name of new Set(names)) ensureRuntime(name)?.wakeInTurn('everything');
  };
  const onCatalogue = everyRuntime((runtime) => runtime.wakeInTurn('catalogue'));
  lifecycle.kymas.subscribe(
    (kyma) =>
      kyma && ensureRuntime(kyma.metadata.name)?.see(kyma, lifecycle.kymas.get(kyma.metadata) !== undefined),
  );
  lifecycle.manifests.subscribe(
    (m) => m && ensureRuntime(kymaOf(m))?.see(m, lifecycle.manifests.get(m.metadata) !== undefined),
  );
  lifecycle.templates.subscribe(onCatalogue);
  lifecycle.releaseMetas.subscribe(onCatalogue);
  configs.cache.subscribe((config) =>
    config ? ensureRuntime(kymaOfConfig(config))?.session?.wake('mirror') : resync(),
  );
  directory.subscribe((kyma) => runtimes.get(kyma)?.runtime.checkSecret());
  // Its first list also tells those that have no Secret.
  directory.secrets.subscribe((secret) => secret ?? everyRuntime((runtime) => runtime.checkSecret())());
  webhooks?.subscribe(everyRuntime((runtime) => runtime.session?.wake('webhooks')));
  lifecycle.onResync(resync);
  resync();
  fleet.rollouts.start((kyma) => runtimes.get(kyma)?.runtime.wakeInTurn('catalogue'));
}

/** Runs until its thread ends. */
export function startFleet(options: FleetOptions): void {
  const { lifecycle, kymaSelector } = options;
  const client = lifecycle.client.throttled(PARALLEL_REQUESTS);
  const graceMs = kymaSelector === undefined ? 0 : SHARED_STORE_GRACE_MS;
  const own = startLeader(options, { client, housekeepingMs: HOUSEKEEPING_MS, graceMs });
  const leader = { ...own, fetcher: sharedFetcher(own.fetcher) };
  const configs = new ConfigStore(client, lifecycle.namespace);
  const pacer = new Pacer();
  dispatch({
    ...options,
    leader,
    client,
    configs,
    pacer,
    rollouts: new Rollouts(lifecycle, leader),
  });
}
