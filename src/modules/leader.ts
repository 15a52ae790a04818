// What the leader has one of, however many clusters it manages, and its housekeeping.
import { assertWhole } from '../api/invalid.ts';
import { type Manifest, type ModuleTemplate, readModuleTemplate } from '../api/kinds.ts';
import { sameJson } from '../base/json.ts';
import { eventRecorder, type RecordEvent } from '../controller/events.ts';
import type { Log } from '../controller/log.ts';
import type { Queues } from '../controller/queues.ts';
import { DONE, type ReconcileResult, requeueAfter } from '../controller/work-queue.ts';
import type { KubeClient } from '../kube/client.ts';
import type { FetchSettings } from '../sources/fetch-manifest.ts';
import { directFetcher, type ManifestFetcher } from '../sources/fetcher.ts';
import { storedDigestOf } from '../sources/kinds/store-link.ts';
import { readLogin } from '../sources/login.ts';
import { ManifestStore } from '../sources/manifest-store.ts';
import { findRegistry, type RegistrySettings } from '../sources/oci/registry-secret.ts';
import type { LifecycleCache } from './cache.ts';
import type { Maintenance } from './kyma/decide/maintenance.ts';
import { setMandatoryFinalizers } from './kyma/mandatory.ts';
import { recordedDigests } from './manifest/decide/backup.ts';

const SWEEP_AGAIN_MS = 60_000;

export interface LifecycleOptions {
  lifecycle: LifecycleCache;
  fetching: Pick<FetchSettings, 'allowHttp' | 'proxies'>;
  registry: RegistrySettings;
  maintenance?: Maintenance;
  imageMirrors?: string[];
  queues: Queues;
  log: Log;
}

export interface LeaderOptions {
  /** For the reconcilers' requests to Modwarden's namespace. */
  client: KubeClient;
  /** Housekeeping reads every Manifest, so it waits this long for more changes. */
  housekeepingMs: number;
  /** How long a stored manifest is safe from the sweep, where another process may be about to refer to it. */
  graceMs: number;
}

export interface LeaderContext {
  fetcher: ManifestFetcher;
  recordEvent: RecordEvent;
  maintenance?: Maintenance;
  imageMirrors?: string[];
  /** Its queues run nothing until the caches are filled. */
  queue: Queues['make'];
}

function digestsInUse(manifests: readonly Manifest[], templates: readonly ModuleTemplate[]): Set<string> {
  const links = [
    ...manifests.map(({ spec }) => spec?.install.source.link),
    ...templates.flatMap(({ spec }) => spec?.resources ?? []).map(({ link }) => link),
  ];
  const installed = manifests.flatMap((manifest) => [
    manifest.status?.installed?.digest,
    ...recordedDigests(manifest),
  ]);
  return new Set([...installed, ...links.map(storedDigestOf)].filter((digest) => digest !== undefined));
}

/** Starts the housekeeping of the catalogue and the manifest store. */
export function startLeader(
  options: LifecycleOptions,
  { client, housekeepingMs, graceMs }: LeaderOptions,
): LeaderContext {
  const { lifecycle, maintenance, queues, log } = options;
  const queue: LeaderContext['queue'] = (name, settings, about) => {
    const run: typeof settings.run = async (key) => (lifecycle.filled ? settings.run(key) : DONE);
    return queues.make(name, { ...settings, run }, about);
  };
  const store = new ManifestStore(client, lifecycle.namespace);

  const inUseNow = async (): Promise<Set<string>> => {
    const [manifests, templates] = [await lifecycle.live.manifests(), await lifecycle.live.templates()];
    // An invalid field may be what refers to a stored manifest.
    for (const object of [...manifests, ...templates]) assertWhole(object);
    return digestsInUse(manifests, templates);
  };
  let sweptFor: string[] | undefined;
  const sweep = async (): Promise<ReconcileResult> => {
    const templates = lifecycle.templates.list().map(readModuleTemplate);
    const inUse = [...digestsInUse(lifecycle.allManifests(), templates)].toSorted();
    if (sameJson(inUse, sweptFor)) return DONE;
    if (!(await store.sweep(inUseNow, graceMs))) return requeueAfter(SWEEP_AGAIN_MS);
    sweptFor = inUse;
    return DONE;
  };
  const metas = queue('catalogue', { run: () => setMandatoryFinalizers(lifecycle).then(() => DONE) });
  const sweeps = queue('store', { run: sweep, rests: () => true });
  const scheduleHousekeeping = (afterMs: number): void => {
    metas.add('mandatory', afterMs);
    sweeps.add('sweep', housekeepingMs);
  };
  lifecycle.manifests.subscribe(() => scheduleHousekeeping(housekeepingMs));
  lifecycle.templates.subscribe(() => scheduleHousekeeping(housekeepingMs));
  lifecycle.releaseMetas.subscribe(() => scheduleHousekeeping(0));
  lifecycle.onResync(() => scheduleHousekeeping(0));
  scheduleHousekeeping(0);

  const registry: FetchSettings['registry'] = () =>
    findRegistry(options.registry, client, lifecycle.namespace);
  return {
    fetcher: directFetcher({
      ...options.fetching,
      store,
      registry,
      login: (name) => readLogin(client, lifecycle.namespace, name),
    }),
    recordEvent: eventRecorder(client, log),
    maintenance,
    imageMirrors: options.imageMirrors,
    queue,
  };
}
