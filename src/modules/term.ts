// What the leader has once, however many clusters it manages.
import { sameJson } from '../api/json.ts';
import { asModuleTemplate } from '../api/kinds.ts';
import { eventRecorder, type RecordEvent } from '../controller/events.ts';
import type { Log } from '../controller/log.ts';
import type { Queues } from '../controller/queues.ts';
import { type Next, REST } from '../controller/work-queue.ts';
import type { KubeClient } from '../kube/client.ts';
import { ManifestStore } from '../sources/manifest-store.ts';
import type { Origins } from '../sources/obtain.ts';
import { findRegistry, type RegistrySettings } from '../sources/registry-secret.ts';
import { directSupply, type Supply } from '../sources/supply.ts';
import type { Home } from './home.ts';
import type { Maintenance } from './maintenance.ts';
import { holdMandatoryMetas } from './mandatory.ts';
import { digestsInUse, sweepStore } from './store-sweep.ts';

const SWEEP_AGAIN_MS = 60_000;

export interface LifecycleOptions {
  home: Home;
  fetching: Pick<Origins, 'allowHttp' | 'proxies'>;
  registry: RegistrySettings;
  maintenance?: Maintenance;
  queues: Queues;
  log: Log;
}

export interface Pace {
  /** For the reconcilers' requests to Modwarden's namespace. */
  client: KubeClient;
  /** Housekeeping reads every Manifest, so it waits this long for more changes. */
  housekeepingMs: number;
  /** How long a stored manifest is safe from the sweep, where another process may be about to refer to it. */
  graceMs: number;
}

export interface Term {
  supply: Supply;
  recordEvent: RecordEvent;
  maintenance?: Maintenance;
  /** Its queues run nothing until the caches are filled. */
  queue: Queues['make'];
  stop(): Promise<void>;
}

/** Starts the housekeeping of the catalogue and the manifest store. */
export function startTerm(options: LifecycleOptions, { client, housekeepingMs, graceMs }: Pace): Term {
  const { home, maintenance, queues, log } = options;
  const queue: Term['queue'] = (name, settings, about) =>
    queues.make(name, { ...settings, run: async (key) => (home.filled ? settings.run(key) : REST) }, about);
  const store = new ManifestStore(client, home.namespace);

  let sweptFor: string[] | undefined;
  const sweep = async (): Promise<Next> => {
    const inUse = [
      ...digestsInUse(home.allManifests(), home.templates.list().map(asModuleTemplate)),
    ].toSorted();
    if (sameJson(inUse, sweptFor)) return REST;
    if (!(await sweepStore(home, store, graceMs))) return { next: 'again', afterMs: SWEEP_AGAIN_MS };
    sweptFor = inUse;
    return REST;
  };
  const metas = queue('catalogue', { run: () => holdMandatoryMetas(home).then(() => REST) });
  const sweeps = queue('store', { run: sweep });
  const tidy = (afterMs: number): void => {
    metas.add('mandatory', afterMs);
    sweeps.add('sweep', housekeepingMs);
  };
  const subscriptions = [
    ...[home.manifests, home.templates].map((cache) => cache.subscribe(() => tidy(housekeepingMs))),
    home.releaseMetas.subscribe(() => tidy(0)),
    ...home.onUpheaval(() => tidy(0)),
  ];
  tidy(0);

  const registry: Origins['registry'] = () => findRegistry(options.registry, client, home.namespace);
  return {
    supply: directSupply({ ...options.fetching, store, registry }),
    recordEvent: eventRecorder(client, log),
    maintenance,
    queue,
    async stop() {
      for (const unsubscribe of subscriptions) unsubscribe();
      await Promise.all([metas.stop(), sweeps.stop()]);
    },
  };
}
