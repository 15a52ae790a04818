import { describeObject, describeRef } from '../api/describe.ts';
import { isObjectName } from '../api/names.ts';
import { type GroupKind, kindKey, type KubeObject, type ObjectRef, refOf } from '../api/object.ts';
import type { ListScope, ObjectFilter, ObjectReader, WholeReader } from '../api/reader.ts';
import { CRDS, type Resource } from '../api/resources.ts';
import { batched } from '../base/batched.ts';
import { toJson } from '../base/json.ts';
import { messageOf, ObjectError } from '../problems/errors.ts';
import { hasStatus, unless } from './api-error.ts';
import type { KubeClient } from './client.ts';
import { Discovery, groupOfCrd } from './discovery.ts';
import { MAX_COLLECTION_BYTES } from './size-limit.ts';
import type { WatchSpec } from './watch-cache.ts';
import { Watches } from './watches.ts';

export const ALL_CRDS: WatchSpec = { resource: CRDS, metadataOnly: true };

/** One cluster, addressed by group and kind: callers need not know versions, plurals or scopes. */
export class Cluster {
  readonly client: KubeClient;
  readonly discovery: Discovery;
  readonly watches: Watches;
  readonly whole: WholeReader;

  /** Asks the API server each time. Whatever is deleted or released is decided on this. */
  readonly live: ObjectReader = {
    list: (kind, scope, keeps) => this.#list(kind, scope, keeps, false),
    get: (ref) => this.#get(ref, true),
    read: (ref) => this.read(ref),
    listWhole: (kind, trim, keeps) => this.#listWhole(kind, trim, keeps),
    namespacedKinds: () => this.discovery.namespacedKinds(),
    serves: async (kind) => (await this.discovery.locate(kind)) !== undefined,
    definedBy: (crdName) => this.discovery.definedBy(crdName),
  };

  /** Lists from a watch where one is running and healthy. Good enough to decide to keep waiting. */
  readonly cached: ObjectReader = {
    ...this.live,
    list: (kind, scope, keeps) => this.#list(kind, scope, keeps, true),
  };

  constructor(client: KubeClient, shared?: Partial<Pick<Cluster, 'discovery' | 'watches'>>) {
    this.client = client;
    this.discovery = shared?.discovery ?? new Discovery(client);
    this.watches = shared?.watches ?? new Watches(client);
    this.whole = wholeReader(client);
  }

  /** The same cluster and caches, for work that has at most this many requests under way. */
  throttled(parallel: number): Cluster {
    return new Cluster(this.client.throttled(parallel), this);
  }

  /** For a process that lasts: keeps discovery from remembering what a changed CRD has made untrue. */
  followCrds(): this {
    const listener = (crd?: KubeObject): void => {
      const changed = crd ? [crd] : (this.watches.current(ALL_CRDS)?.list() ?? []);
      for (const { metadata } of changed) this.discovery.forget(groupOfCrd(metadata.name));
    };
    this.watches.follow('discovery', [{ spec: ALL_CRDS, listener }]);
    return this;
  }

  /** The whole object, where the readers give only its metadata. */
  read(ref: ObjectRef): Promise<KubeObject | undefined> {
    return this.#get(ref, false);
  }

  /** Deletes this very object: never a newer one of the same name, nor, with `unchanged`, one edited since. */
  async delete(object: KubeObject, { unchanged }: { unchanged: boolean }): Promise<void> {
    const { uid, resourceVersion } = object.metadata;
    const preconditions = unchanged ? { uid, resourceVersion } : { uid };
    await this.#at(refOf(object), `delete ${describeObject(object)}`, (resource) =>
      this.client.delete(resource, object.metadata, preconditions),
    );
  }

  /** A merge patch of this very object. Fails with 409 where it has been edited since. */
  async patchMetadata(object: KubeObject, change: object): Promise<void> {
    const metadata = { ...change, resourceVersion: object.metadata.resourceVersion };
    await this.#at(refOf(object), `update ${describeObject(object)}`, (resource) =>
      unless([404], this.client.patch(resource, object.metadata, { metadata })),
    );
  }

  async close(): Promise<void> {
    this.watches.stop();
    await this.client.close();
  }

  #get(ref: ObjectRef, metadataOnly: boolean): Promise<KubeObject | undefined> {
    return this.#at(ref, `read ${describeRef(ref)}`, (resource) =>
      this.client.get(resource, ref, { metadataOnly }),
    ).catch((error: Error) => {
      const unnamed = `cannot read an object of kind ${kindKey(ref)}; Modwarden's log says why`;
      throw new ObjectError(error.message, unnamed, error.cause);
    });
  }

  async #list(
    kind: GroupKind,
    scope: ListScope | undefined,
    keeps: ObjectFilter | undefined,
    mayBeCached: boolean,
  ): Promise<KubeObject[]> {
    const items = await this.#at(kind, `list ${kindKey(kind)}`, async (resource) => {
      const spec = { ...scope, resource, metadataOnly: true };
      const cache = mayBeCached ? this.watches.current(spec) : undefined;
      const all = cache ? cache.list() : await this.#sharedList(toJson(spec), { ...spec, keeps });
      return all.filter(keeps ?? (() => true));
    });
    return items ?? [];
  }

  // Modules that are removed together all look for the same things: claims, and objects that are to be kept.
  readonly #sharedList = batched<WatchSpec, KubeObject[]>(async (asks) => {
    const keeps: ObjectFilter = (object) => asks.some((ask) => ask.keeps?.(object) ?? true);
    const [spec] = asks;
    return (await this.client.list(spec.resource, { ...spec, keeps, maxBytes: MAX_COLLECTION_BYTES })).items;
  });

  async #listWhole<T extends KubeObject>(
    kind: GroupKind,
    trim: (object: KubeObject) => T,
    keeps?: ObjectFilter,
  ): Promise<T[]> {
    const list = await this.#at(kind, `list ${kindKey(kind)}`, (resource) =>
      this.client.list(resource, { trim, keeps, maxBytes: MAX_COLLECTION_BYTES }),
    );
    return (list?.items ?? []) as T[];
  }

  /** Runs a request where the kind is served. Undefined where the kind does not exist. */
  async #at<T>(
    kind: GroupKind,
    action: string,
    request: (at: Resource) => Promise<T>,
  ): Promise<T | undefined> {
    for (let retried = false; ; retried = true) {
      try {
        const resource = await this.discovery.locate(kind);
        return resource && (await request(resource));
      } catch (error) {
        // What we remember may be a version or a CRD that has since gone.
        const moved = hasStatus(error, 404, 500);
        if (moved) this.discovery.forget(kind.group);
        if (retried || !moved) throw new Error(`cannot ${action}: ${messageOf(error)}`, { cause: error });
      }
    }
  }
}

/** Uncached. It needs no discovery, and so no right but that to read the kind itself. */
export function wholeReader(client: KubeClient): WholeReader {
  return {
    // The name may be whatever someone typed into a spec.
    get: async (resource, name) =>
      isObjectName(name.name) ? unless([404], client.get(resource, name)) : undefined,
    list: async (resource, namespace) =>
      (await unless([404], client.list(resource, { namespace })))?.items ?? [],
  };
}
