import { describeObject } from '../../api/describe.ts';
import type { Manifest, ModuleConfig } from '../../api/kinds.ts';
import { kymaOf, moduleOf } from '../../api/manifest.ts';
import { LABEL } from '../../api/names.ts';
import { type KubeObject, refOf } from '../../api/object.ts';
import { mapParallel } from '../../base/map-parallel.ts';
import { DONE, type ReconcileResult, RETRY, type WorkQueue } from '../../controller/work-queue.ts';
import { isConflict } from '../../kube/api-error.ts';
import { ALL_CRDS, type Cluster } from '../../kube/cluster.ts';
import type { Subscription } from '../../kube/watches.ts';
import { attempt, messageOf } from '../../problems/errors.ts';
import { counted, sentence } from '../../text/wording.ts';
import type { LifecycleScope } from '../cache.ts';
import type { LeaderContext } from '../leader.ts';
import { footprintOf } from '../manifest/decide/footprint.ts';
import {
  type ConfigProblem,
  isMirrored,
  MAX_OTHER_COPIES,
  type MirroredCr,
  originalOf,
  resourceText,
  sizeLimitOf,
  withinCap,
} from './decide/copies.ts';
import type { ConfigStore } from './store.ts';

export interface MirrorOptions {
  leader: LeaderContext;
  lifecycle: LifecycleScope;
  cluster: Cluster;
  store: ConfigStore;
  /** Left out where every ModuleConfig is this cluster's. */
  kyma?: string;
}

export function outOfReach(reason: string): ConfigProblem {
  return { reason: 'OutOfReach', message: `this is the last content that was seen: ${sentence(reason)}` };
}

function isOf(config: ModuleConfig, manifest: Manifest): boolean {
  return config.spec?.kyma === kymaOf(manifest) && config.spec.module === moduleOf(manifest);
}

/** Keeps a ModuleConfig for each module CR of one cluster. It watches metadata, and reads a CR whole when that has changed. */
export class Mirror {
  readonly #options: MirrorOptions;
  readonly #queue: WorkQueue;
  /** For each copy, the versions of everything that it was last made from. */
  #settled = new Map<string, string>();
  #capped = false;

  constructor(options: MirrorOptions) {
    this.#options = options;
    this.#queue = options.leader.queue(
      'moduleconfig',
      { run: () => this.#reconcile(), rests: () => true },
      { kyma: options.kyma },
    );
    this.wake();
  }

  /** For a change of a Manifest or of a ModuleConfig. */
  readonly wake = (): void => this.#queue.add('all');

  async stop(): Promise<void> {
    await this.#queue.stop();
    this.#options.cluster.watches.follow('mirror', []);
  }

  async #reconcile(): Promise<ReconcileResult> {
    const { lifecycle, store, kyma } = this.#options;
    if (!store.cache.filled) return DONE;
    const manifests = lifecycle.allManifests().filter(isMirrored);
    await this.#watch(manifests);
    const found = await mapParallel(manifests, async (manifest) => ({
      manifest,
      crs: await attempt(() => this.#crsOf(manifest)),
    }));
    const originals = found.flatMap(({ manifest, crs }) =>
      crs.known ? crs.value.map((cr) => originalOf(manifest, cr)) : [],
    );
    // A failed list is not an empty one, so these keep their content.
    const unknown = found.flatMap(({ manifest, crs }) =>
      crs.known
        ? []
        : store
            .of(kyma)
            .filter((config) => isOf(config, manifest))
            .map((config) => ({ config, why: crs.reason })),
    );
    const room =
      MAX_OTHER_COPIES - unknown.filter(({ config }) => !config.metadata.labels?.[LABEL.defaultCr]).length;
    const wanted = withinCap(originals, (name) => store.get(name) !== undefined, room);
    const kept = new Set(
      [...wanted, ...unknown.map(({ config }) => config.metadata)].map(({ name }) => name),
    );

    const before = this.#settled;
    this.#settled = new Map();
    await mapParallel(unknown, ({ config, why }) => store.report(config.metadata.name, outOfReach(why)));
    const obsolete = store.of(kyma).filter(({ metadata }) => !kept.has(metadata.name));
    await mapParallel(obsolete, (config) => store.drop(config));
    await this.#reportCap(manifests[0], originals.length - wanted.length);
    // Last, since a create that a quota refuses ends the pass.
    const copied = await mapParallel(wanted, (original) => this.#copy(original, before.get(original.name)));
    return copied.every(Boolean) && found.every(({ crs }) => crs.known) ? DONE : RETRY;
  }

  async #watch(manifests: readonly Manifest[]): Promise<void> {
    const { discovery, watches } = this.#options.cluster;
    const subscriptions = await mapParallel(
      manifests.flatMap((manifest) => footprintOf(manifest).moduleCrKinds),
      async (kind): Promise<Subscription[]> => {
        const resource = await discovery.locate(kind).catch(() => undefined);
        return resource ? [{ spec: { resource, metadataOnly: true }, listener: this.wake }] : [];
      },
    );
    watches.follow('mirror', [...subscriptions.flat(), { spec: ALL_CRDS, listener: this.wake }]);
  }

  async #crsOf(manifest: Manifest): Promise<KubeObject[]> {
    return (
      await mapParallel(footprintOf(manifest).moduleCrKinds, (kind) =>
        this.#options.cluster.cached.list(kind),
      )
    ).flat();
  }

  /** Gives whether it succeeded. One that fails does not stop the others. */
  async #copy(original: MirroredCr, before: string | undefined): Promise<boolean> {
    const { store } = this.#options;
    const { name, manifest, cr } = original;
    const source = [manifest.metadata.uid, cr.apiVersion, cr.metadata.resourceVersion];
    const versions = (): string => [...source, store.get(name)?.metadata.resourceVersion].join();
    try {
      if (versions() !== before) await this.#write(original);
      if (store.get(name)) this.#settled.set(name, versions());
      return true;
    } catch (error) {
      if (isConflict(error)) return false;
      if (!store.get(name)) throw error;
      const message = `this is the last content that could be copied: ${sentence(messageOf(error))}`;
      await store.report(name, { reason: 'SyncFailed', message });
      return false;
    }
  }

  async #write(original: MirroredCr): Promise<void> {
    const { cluster, store } = this.#options;
    const { name, cr } = original;
    // Where it has just gone, the watch is about to say so.
    const whole = await cluster.read(refOf(cr));
    if (!whole) return;
    const limit = sizeLimitOf(original);
    const text = resourceText(whole, limit.bytes);
    if (text !== undefined || !store.get(name)) await store.put(original, text ?? '');
    const message = `${describeObject(cr)} is over ${limit.words} as YAML, so it is not copied. Make it smaller.`;
    await store.report(name, text === undefined ? { reason: 'TooLarge', message } : undefined);
  }

  async #reportCap(manifest: Manifest | undefined, over: number): Promise<void> {
    const { lifecycle, leader } = this.#options;
    const kyma = manifest && lifecycle.kyma(kymaOf(manifest));
    const isNews = over > 0 && !this.#capped;
    this.#capped = over > 0;
    if (!isNews || !kyma) return;
    const message = `no ModuleConfig is made for ${counted(over, 'module CR')}: a cluster gets ${MAX_OTHER_COPIES} besides those of its default CRs. Delete module CRs to make room.`;
    await leader.recordEvent(kyma, { type: 'Warning', reason: 'ModuleConfigsCapped', message });
  }
}
