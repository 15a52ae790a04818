// Control-plane mode: one Runtime for each Kyma, and each change in Modwarden's namespace passed to the one that it concerns.
import { setMaxListeners } from 'node:events';
import { Pacer } from '../controller/pacer.ts';
import { shardOf } from '../controller/shard.ts';
import { REST } from '../controller/work-queue.ts';
import { kymaOf } from '../modules/installation.ts';
import { type LifecycleOptions, startTerm } from '../modules/term.ts';
import { sharedSupply } from '../sources/supply.ts';
import { ConfigStore, kymaOfConfig } from './config-store.ts';
import type { Fleet } from './context.ts';
import { releaseRecords } from './departure.ts';
import { Runtime } from './runtime.ts';

// The whole fleet's requests to the control plane. Admission and the Lease do not queue behind them.
const PARALLEL_REQUESTS = 32;
const HOUSEKEEPING_MS = 3000;
const SHARED_STORE_GRACE_MS = 600_000;

export type FleetOptions = LifecycleOptions &
  Pick<Fleet, 'directory' | 'kymaSelector' | 'webhooks' | 'permit'>;

function dispatch(fleet: Fleet): () => Promise<void> {
  const { home, directory, configs, term, webhooks } = fleet;
  const isOurs = shardOf(fleet.kymaSelector);
  const runtimes = new Map<string, { uid?: string; runtime: Runtime }>();
  const stopping = new Map<string, Promise<void>>();
  const leftovers = term.queue('leftovers', {
    workers: 4,
    run: (name) => releaseRecords(fleet, name).then(() => REST),
  });

  const retire = (name: string, runtime: Runtime): void => {
    runtimes.delete(name);
    const stopped = runtime.stop().finally(() => stopping.get(name) === stopped && stopping.delete(name));
    stopping.set(name, stopped);
  };
  /** Gives the Runtime of this name, having started or stopped it where its Kyma has come or gone. */
  const settle = (name: string): Runtime | undefined => {
    const kyma = home.kymas.get({ namespace: home.namespace, name })?.metadata;
    const wanted = kyma && isOurs(kyma.labels) ? kyma : undefined;
    const running = runtimes.get(name);
    if (running && running.uid !== wanted?.uid) retire(name, running.runtime);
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
      ...home.kymas.list().map(({ metadata }) => metadata.name),
      ...home.manifests.list().map(kymaOf),
      ...configs.cache.list().map(kymaOfConfig),
    ];
    for (const name of new Set(names)) settle(name)?.wakeInTurn('everything');
  };
  const onCatalogue = everyRuntime((runtime) => runtime.wakeInTurn('catalogue'));
  const subscriptions = [
    home.kymas.subscribe(
      (kyma) => kyma && settle(kyma.metadata.name)?.see(kyma, home.kymas.get(kyma.metadata) !== undefined),
    ),
    home.manifests.subscribe(
      (m) => m && settle(kymaOf(m))?.see(m, home.manifests.get(m.metadata) !== undefined),
    ),
    home.templates.subscribe(onCatalogue),
    home.releaseMetas.subscribe(onCatalogue),
    configs.cache.subscribe((config) =>
      config ? settle(kymaOfConfig(config))?.session?.wakeMirror() : resync(),
    ),
    directory.subscribe((kyma) => runtimes.get(kyma)?.runtime.checkSecret()),
    // Its first list also tells those that have no Secret.
    directory.secrets.subscribe((secret) => secret ?? everyRuntime((runtime) => runtime.checkSecret())()),
    webhooks?.subscribe(everyRuntime((runtime) => runtime.session?.wakeWebhooks())),
    ...home.onUpheaval(resync),
  ];
  resync();

  return async () => {
    for (const unsubscribe of subscriptions) unsubscribe?.();
    for (const [name, { runtime }] of runtimes) retire(name, runtime);
    await Promise.all([leftovers.stop(), ...stopping.values()]);
  };
}

/** Returns the function that stops it. */
export function startFleet(options: FleetOptions): () => Promise<void> {
  const { home, kymaSelector } = options;
  const client = home.client.throttled(PARALLEL_REQUESTS);
  const graceMs = kymaSelector === undefined ? 0 : SHARED_STORE_GRACE_MS;
  const own = startTerm(options, { client, housekeepingMs: HOUSEKEEPING_MS, graceMs });
  const downloads = new AbortController();
  // Every download listens to it.
  setMaxListeners(0, downloads.signal);
  const term = { ...own, supply: sharedSupply(own.supply, downloads.signal) };
  const configs = new ConfigStore(client, home.namespace);
  const pacer = new Pacer();
  const stop = dispatch({ ...options, term, client, configs, pacer });
  return async () => {
    downloads.abort();
    configs.cache.stop();
    pacer.stop();
    await Promise.all([stop(), term.stop()]);
  };
}
