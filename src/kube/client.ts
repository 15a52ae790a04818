import pLimit, { type LimitFunction } from 'p-limit';
import { assertWhole } from '../api/invalid.ts';
import { withShortMetadata } from '../api/metadata.ts';
import { FIELD_MANAGER } from '../api/names.ts';
import type { KubeObject } from '../api/object.ts';
import type { ListScope, ListPage } from '../api/reader.ts';
import type { Resource } from '../api/resources.ts';
import { hasStatus } from './api-error.ts';
import { connectFailure } from './connect-failure.ts';
import { type ApiRequest, bodyText, Connection } from './connection.ts';
import { type CredentialSource, type Kubeconfig, kubeconfigCredentials } from './config/credentials.ts';
import { type Page, pageReader } from './paging.ts';
import { collectionPath, type ObjectName, objectPath } from './paths.ts';
import { events, typed, type WatchEvent } from './responses.ts';
import { SizeLimit } from './size-limit.ts';

// Where pings check the connection, a watch lasts this many times longer. Renewing watches is most of an idle fleet's work.
const MULTIPLEXED_LIFE = 10;

export interface ListOptions extends ListScope {
  metadataOnly?: boolean;
  /** The most objects on one page. A page of large objects has fewer. */
  pageSize?: number;
  /** Gives what to keep of an object, so that no more than one page is ever held whole. */
  trim?: (object: KubeObject) => KubeObject;
  /** Which objects to keep at all. */
  keeps?: (object: KubeObject) => boolean;
  /** It fails where what is kept of the objects is larger than this, as JSON. */
  maxBytes?: number;
}

export interface WriteOptions {
  fieldManager?: string;
  dryRun?: boolean;
  /** Refuse unknown fields instead of dropping them. */
  strict?: boolean;
  subresource?: string;
  /** For `apply`: the answer has only the metadata. */
  metadataOnly?: boolean;
  onWarning?: (warning: string) => void;
}

export interface WatchOptions extends ListOptions {
  resourceVersion: string;
  /** The server ends the watch after this long, so silence for much longer means a dead connection. */
  timeoutSeconds: number;
  idleMs: number;
  signal: AbortSignal;
}

function accept(metadataOnly: boolean | undefined, suffix: '' | 'List' = ''): string | undefined {
  if (!metadataOnly) return undefined;
  return `application/json;as=PartialObjectMetadata${suffix};g=meta.k8s.io;v=v1,application/json`;
}

/** The verbs of the Kubernetes API. Every read is uncached. */
export class KubeClient {
  readonly #connection: Connection;
  readonly #limit: LimitFunction | undefined;

  constructor(source: CredentialSource | Connection, parallel?: number) {
    this.#connection = source instanceof Connection ? source : new Connection(source);
    this.#limit = parallel === undefined ? undefined : pLimit(parallel);
  }

  /** Connects with these kubeconfig files, or as the pod's ServiceAccount where none is given. */
  static async connect(kubeconfigs: readonly Kubeconfig[], context?: string): Promise<KubeClient> {
    const source = kubeconfigCredentials(kubeconfigs, context);
    let proxy: string | undefined;
    const client = new KubeClient(async (rejected) => {
      const credentials = await source(rejected);
      proxy = credentials.proxy;
      return credentials;
    });
    try {
      await client.getPath('/api');
      return client;
    } catch (error) {
      await client.close();
      throw connectFailure(error, proxy);
    }
  }

  /** A client on the same connection that has at most this many requests under way, watches aside. */
  throttled(parallel: number): KubeClient {
    return new KubeClient(this.#connection, parallel);
  }

  close(): Promise<void> {
    return this.#connection.close();
  }

  server(): Promise<string> {
    return this.#connection.server();
  }

  /** From now on each write needs a permit. Dry runs need none. */
  writeOnlyWith(permit: () => AbortSignal): void {
    this.#connection.permit = permit;
  }

  getPath<T>(path: string): Promise<T> {
    return this.#json({ method: 'GET', path });
  }

  async getText(path: string): Promise<string> {
    return bodyText(await this.#connection.open({ method: 'GET', path, accept: '*/*' }));
  }

  /** Undefined where the object does not exist. Rejects with a 404 where its resource is not served. */
  async get<T extends KubeObject = KubeObject>(
    resource: Resource,
    name: ObjectName,
    { metadataOnly, timeoutMs }: { metadataOnly?: boolean; timeoutMs?: number } = {},
  ): Promise<T | undefined> {
    const path = objectPath(resource, name);
    const request = { method: 'GET', path, accept: accept(metadataOnly), idleMs: timeoutMs } as const;
    try {
      return typed(resource, await this.#json(request)) as T;
    } catch (error) {
      if (hasStatus(error, 404) && error.objectName !== undefined) return undefined;
      throw error;
    }
  }

  async list(
    resource: Resource,
    options: ListOptions = {},
  ): Promise<{ items: KubeObject[]; resourceVersion: string }> {
    const { trim = (object) => object, keeps = () => true, metadataOnly, maxBytes } = options;
    const [read, size] = [
      this.#pageReader(resource, options),
      maxBytes && new SizeLimit(resource, { limit: maxBytes, used: 0 }),
    ];
    const items: KubeObject[] = [];
    let metadata: Page['metadata'] = {};
    do {
      const page = await read(metadata.continue);
      const kept = (page.items ?? [])
        .map((item) => typed(resource, item))
        .filter(keeps)
        .map((item) => trim(metadataOnly ? withShortMetadata(item) : item));
      if (size) size.add(kept);
      for (const item of kept) items.push(item);
      ({ metadata } = page);
    } while (metadata.continue);
    return { items, resourceVersion: metadata.resourceVersion ?? '' };
  }

  /** For work on each object that takes long. Unlike those of `list`, the pages may be of different moments. */
  async *pages(resource: Resource, options: ListOptions = {}): AsyncGenerator<ListPage> {
    const read = this.#pageReader(resource, options);
    let from: string | undefined;
    do {
      const page: Page = await read(from).catch((error: unknown) =>
        hasStatus(error, 410) && error.resumeAt ? read(error.resumeAt) : Promise.reject(error),
      );
      from = page.metadata.continue;
      yield { objects: (page.items ?? []).map((item) => typed(resource, item)), isLast: !from };
    } while (from);
  }

  #pageReader(resource: Resource, options: ListOptions): (from: string | undefined) => Promise<Page> {
    const { namespace, labelSelector, fieldSelector, metadataOnly } = options;
    const read = pageReader(async (limit, from) => {
      const { body } = await this.#connection.open({
        method: 'GET',
        path: collectionPath(resource, namespace),
        query: { labelSelector, fieldSelector, limit: String(limit), continue: from },
        accept: accept(metadataOnly, 'List'),
      });
      return body;
    }, options);
    return (from) => this.#inTurn(() => read(from));
  }

  /** Resolves once the server has accepted the watch. */
  async watch(resource: Resource, options: WatchOptions): Promise<AsyncIterable<WatchEvent>> {
    const { labelSelector, fieldSelector, resourceVersion, timeoutSeconds, idleMs, signal } = options;
    const query = {
      watch: 'true',
      allowWatchBookmarks: 'true',
      labelSelector,
      fieldSelector,
      resourceVersion,
    };
    const lasting = (times: number): Pick<ApiRequest, 'query' | 'idleMs'> => ({
      query: { ...query, timeoutSeconds: String(timeoutSeconds * times) },
      idleMs: idleMs * times,
    });
    const response = await this.#connection.open({
      method: 'GET',
      path: collectionPath(resource, options.namespace),
      accept: accept(options.metadataOnly),
      ...lasting(1),
      multiplexed: lasting(MULTIPLEXED_LIFE),
      signal,
    });
    return events(resource, response.body);
  }

  create<T extends KubeObject>(resource: Resource, object: T, options: WriteOptions = {}): Promise<T> {
    const path = collectionPath(resource, object.metadata.namespace);
    return this.#write({ method: 'POST', path, body: object }, options);
  }

  /** Fails with 409 unless the object's resourceVersion is still the current one. */
  async update<T extends KubeObject>(resource: Resource, object: T, options: WriteOptions = {}): Promise<T> {
    // Writing back the sound part of an invalid object would lose the rest.
    assertWhole(object);
    const path = objectPath(resource, object.metadata, options.subresource);
    return this.#write({ method: 'PUT', path, body: object }, options);
  }

  /** Server-side apply, forced. Unknown fields are refused, as kubectl has them refused. */
  async apply<T extends KubeObject>(resource: Resource, object: T, options: WriteOptions = {}): Promise<T> {
    const path = objectPath(resource, object.metadata, options.subresource);
    const query = { force: 'true' };
    const contentType = 'application/apply-patch+yaml';
    const stored = await this.#write<T>(
      { method: 'PATCH', path, query, contentType, accept: accept(options.metadataOnly), body: object },
      { strict: true, ...options },
    );
    return options.metadataOnly ? (typed(resource, stored) as T) : stored;
  }

  /** An array is sent as a JSON patch, and an object as a merge patch. */
  patch(resource: Resource, name: ObjectName, body: object, options: WriteOptions = {}): Promise<KubeObject> {
    const path = objectPath(resource, name, options.subresource);
    const contentType = `application/${Array.isArray(body) ? 'json' : 'merge'}-patch+json`;
    return this.#write({ method: 'PATCH', path, contentType, body }, options);
  }

  /** Adds or removes one finalizer. Fails with 409 if the object has changed, so no other is lost. */
  setFinalizer(
    resource: Resource,
    object: KubeObject,
    finalizer: string,
    held: boolean,
  ): Promise<KubeObject> {
    const { finalizers = [], resourceVersion } = object.metadata;
    const others = finalizers.filter((other) => other !== finalizer);
    const metadata = { resourceVersion, finalizers: held ? [...others, finalizer] : others };
    return this.patch(resource, object.metadata, { metadata });
  }

  /** Succeeds where the object is already gone, and fails with 409 where a precondition does not hold. */
  async delete(
    resource: Resource,
    name: ObjectName,
    preconditions: { uid?: string; resourceVersion?: string } = {},
    { dryRun }: Pick<WriteOptions, 'dryRun'> = {},
  ): Promise<void> {
    // Stated because Jobs would otherwise orphan their pods.
    const body = { propagationPolicy: 'Background', preconditions, dryRun: dryRun ? ['All'] : undefined };
    // The API server goes by the body. The query is for the audit log, which shows only the URL.
    const query = { dryRun: dryRun ? 'All' : undefined };
    try {
      await this.#json({ method: 'DELETE', path: objectPath(resource, name), query, body, dryRun });
    } catch (error) {
      if (!hasStatus(error, 404) || error.objectName === undefined) throw error;
    }
  }

  #json<T>(request: ApiRequest): Promise<T> {
    return this.#inTurn(() => this.#connection.json<T>(request));
  }

  #inTurn<T>(send: () => Promise<T>): Promise<T> {
    return this.#limit ? this.#limit(send) : send();
  }

  #write<T>(request: ApiRequest, { fieldManager, dryRun, strict, onWarning }: WriteOptions): Promise<T> {
    const query = {
      ...request.query,
      fieldManager: fieldManager ?? FIELD_MANAGER.own,
      dryRun: dryRun ? 'All' : undefined,
      fieldValidation: strict ? 'Strict' : undefined,
    };
    return this.#json({ ...request, query, onWarning, dryRun });
  }
}
