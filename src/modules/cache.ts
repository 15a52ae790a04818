import { describeRef } from '../api/describe.ts';
import {
  type Kyma,
  type Manifest,
  readKyma,
  readManifest,
  readModuleReleaseMeta,
  readModuleTemplate,
} from '../api/kinds.ts';
import { kymaOf } from '../api/manifest.ts';
import { isTerminating, type KubeObject } from '../api/object.ts';
import {
  crdNameOf,
  CRDS,
  KYMAS,
  MANIFESTS,
  MODULE_RELEASE_METAS,
  MODULE_TEMPLATES,
  NAMESPACES,
  type Resource,
} from '../api/resources.ts';
import type { Catalogue } from '../catalogue/resolve.ts';
import type { KubeClient } from '../kube/client.ts';
import { WatchCache, watchOne } from '../kube/watch-cache.ts';
import { type LifecycleReader, lifecycleReader } from './reader.ts';

/** Modwarden's namespace as the modules of one cluster see it. In a control plane, that is one Kyma and its Manifests. */
export interface LifecycleScope {
  readonly client: KubeClient;
  readonly namespace: string;
  readonly catalogue: Catalogue;
  readonly live: Pick<LifecycleReader, 'kyma' | 'manifest' | 'manifests' | 'releaseMeta'>;
  readonly kymas: Pick<WatchCache, 'list' | 'absorb'>;
  readonly manifests: Pick<WatchCache, 'get' | 'absorb'>;
  readonly releaseMetas: Pick<WatchCache, 'list' | 'absorb'>;
  kyma(name: string): Kyma | undefined;
  allManifests(): Manifest[];
  whatIsBeingDeleted(from: 'cached' | 'live'): Promise<string | undefined>;
}

/** Modwarden's namespace: the Kymas, Manifests and catalogue in it, cached for the reconcilers and the webhooks. */
export class LifecycleCache implements LifecycleScope {
  readonly client: KubeClient;
  readonly namespace: string;
  readonly live: LifecycleReader;
  readonly kymas: WatchCache;
  readonly manifests: WatchCache;
  readonly templates: WatchCache;
  readonly releaseMetas: WatchCache;
  /** The objects whose deletion takes Kymas or Manifests with it. */
  readonly #containers: { resource: Resource; name: string; cache: WatchCache }[];

  readonly catalogue: Catalogue = {
    releaseMeta: (name) => this.#cached(this.releaseMetas, name, readModuleReleaseMeta),
    template: (name) => this.#cached(this.templates, name, readModuleTemplate),
  };

  constructor(client: KubeClient, namespace: string) {
    this.client = client;
    this.namespace = namespace;
    this.live = lifecycleReader(client, namespace);
    const follow = (resource: Resource): WatchCache => new WatchCache(client, { resource, namespace });
    this.kymas = follow(KYMAS);
    this.manifests = new WatchCache(client, { resource: MANIFESTS, namespace, groupBy: kymaOf });
    this.templates = follow(MODULE_TEMPLATES);
    this.releaseMetas = follow(MODULE_RELEASE_METAS);
    const crds = [KYMAS, MANIFESTS].map((kind) => ({ resource: CRDS, name: crdNameOf(kind) }));
    this.#containers = [{ resource: NAMESPACES, name: namespace }, ...crds].map(({ resource, name }) => {
      const cache = new WatchCache(client, { ...watchOne(resource, { name }), metadataOnly: true });
      return { resource, name, cache };
    });
  }

  /** Until this holds, an object that is missing from a cache may just not have been listed yet. */
  get filled(): boolean {
    return this.#caches.every((cache) => cache.filled);
  }

  get problem(): string | undefined {
    return this.#caches.map((cache) => cache.problem).find((problem) => problem !== undefined);
  }

  kyma(name: string): Kyma | undefined {
    return this.#cached(this.kymas, name, readKyma);
  }

  allManifests(): Manifest[] {
    return this.manifests.list().map(readManifest);
  }

  manifestsOf(kyma: string): Manifest[] {
    return this.manifests
      .group(kyma)
      .map(readManifest)
      .toSorted((a, b) => (a.metadata.name < b.metadata.name ? -1 : 1));
  }

  /**
   * Names the Namespace or CRD that is being deleted, if one is. Kymas and Manifests that go along with it
   * were not deleted by anyone who wanted a module gone.
   */
  async whatIsBeingDeleted(from: 'cached' | 'live'): Promise<string | undefined> {
    const live = await Promise.all(
      this.#containers.map(async ({ resource, name, cache }) =>
        from === 'cached' ? cache.get({ name }) : this.client.get(resource, { name }, { metadataOnly: true }),
      ),
    );
    const gone = this.#containers[live.findIndex((object) => !object || isTerminating(object))];
    return gone && describeRef({ ...gone.resource, namespace: '', name: gone.name });
  }

  /** The same caches, for work whose requests go through another client. */
  through(client: KubeClient): LifecycleScope {
    const { namespace, catalogue, kymas, manifests, releaseMetas } = this;
    return {
      client,
      namespace,
      catalogue,
      kymas,
      manifests,
      releaseMetas,
      live: lifecycleReader(client, namespace),
      kyma: (name) => this.kyma(name),
      allManifests: () => this.allManifests(),
      whatIsBeingDeleted: (from) => this.whatIsBeingDeleted(from),
    };
  }

  /** Calls back when a cache was listed anew, or one of the objects that `whatIsBeingDeleted` looks at changed. */
  onResync(listener: () => void): (() => void)[] {
    return [
      ...this.#containers.map(({ cache }) => cache.subscribe(listener)),
      ...this.#caches.map((cache) => cache.subscribe((object) => object ?? listener())),
    ];
  }

  stop(): void {
    for (const cache of this.#caches) cache.stop();
  }

  get #caches(): WatchCache[] {
    const containers = this.#containers.map(({ cache }) => cache);
    return [this.kymas, this.manifests, this.templates, this.releaseMetas, ...containers];
  }

  #cached<T>(cache: WatchCache, name: string, decode: (object: KubeObject) => T): T | undefined {
    const object = cache.get({ namespace: this.namespace, name });
    return object && decode(object);
  }
}
