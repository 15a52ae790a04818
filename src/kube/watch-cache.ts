import { setTimeout as sleep } from 'node:timers/promises';
import type { KubeObject } from '../api/object.ts';
import type { Resource } from '../api/resources.ts';
import { messageOf } from '../problems/errors.ts';
import { ApiError } from './api-error.ts';
import type { KubeClient, ListOptions, WatchEvent } from './client.ts';
import type { ObjectName } from './paths.ts';

export interface WatchSpec extends ListOptions {
  resource: Resource;
}

export interface CacheSpec extends WatchSpec {
  /** Sorts the objects into the groups that `group` gives. */
  groupBy?: (object: KubeObject) => string;
}

export interface WatchTiming {
  /** Each watch asks the server to end it after about this long. */
  renewSeconds: number;
  /** A connection that is silent for this long is dead, since the server would have ended it. */
  silenceMs: number;
  longestRetryMs: number;
}

const TIMING: WatchTiming = { renewSeconds: 45, silenceMs: 60_000, longestRetryMs: 5000 };

/** Called with each changed object; or with none, when anything may have changed or the watch began to fail. */
export type WatchListener = (object?: KubeObject) => void;

function keyOf({ namespace, name }: ObjectName): string {
  return `${namespace ?? ''}/${name}`;
}

function isNewer(version: string | undefined, than: string | undefined): boolean {
  // Some aggregated APIs do not count in integers. There, whatever arrives last is newest.
  const comparable = /^\d+$/.test(version ?? '') && /^\d+$/.test(than ?? '');
  return !comparable || BigInt(version ?? 0) > BigInt(than ?? 0);
}

/** Without the two fields that repeat the whole object and make up most of its size. */
export function withoutApplyMetadata<T extends KubeObject>(object: T): T {
  const { managedFields: _fields, annotations, ...metadata } = object.metadata;
  const { 'kubectl.kubernetes.io/last-applied-configuration': _copy, ...kept } = annotations ?? {};
  return {
    ...object,
    metadata: Object.keys(kept).length > 0 ? { ...metadata, annotations: kept } : metadata,
  };
}

/** A copy of one collection that follows the cluster through restarts, expired history and dead connections. */
export class WatchCache {
  readonly #client: Pick<KubeClient, 'list' | 'watch'>;
  readonly #spec: CacheSpec;
  readonly #timing: WatchTiming;
  readonly #listeners = new Set<WatchListener>();
  readonly #stop = new AbortController();
  readonly #objects = new Map<string, KubeObject>();
  readonly #groups = new Map<string, Set<KubeObject>>();
  #version: string | undefined;
  #filled = false;
  #problem: string | undefined = 'not listed yet';

  constructor(client: Pick<KubeClient, 'list' | 'watch'>, spec: CacheSpec, timing: WatchTiming = TIMING) {
    this.#client = client;
    this.#spec = spec;
    this.#timing = timing;
    void this.#run();
  }

  /** Whether it has ever held a complete list. */
  get filled(): boolean {
    return this.#filled;
  }

  /** Why it may be out of date, or undefined while it follows the cluster. */
  get problem(): string | undefined {
    return this.#problem && `watch of ${this.#spec.resource.plural}: ${this.#problem}`;
  }

  list(): KubeObject[] {
    return [...this.#objects.values()];
  }

  group(name: string): KubeObject[] {
    return [...(this.#groups.get(name) ?? [])];
  }

  get(name: ObjectName): KubeObject | undefined {
    return this.#objects.get(keyOf(name));
  }

  /** Stores the result of our own write, so that the next read does not see the state before it. */
  absorb(object: KubeObject): void {
    // Once the watch is past this version it knows better: the object may be gone by now.
    if (this.#version !== undefined && isNewer(object.metadata.resourceVersion, this.#version)) {
      this.#store(this.#trim(object));
    }
  }

  /** Returns the function that ends the subscription. */
  subscribe(listener: WatchListener): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  stop(): void {
    this.#listeners.clear();
    this.#stop.abort();
  }

  async #run(): Promise<void> {
    const { signal } = this.#stop;
    let failures = 0;
    while (!signal.aborted) {
      const started = Date.now();
      try {
        await this.#follow(this.#version ?? (await this.#fill()));
      } catch (error) {
        this.#fail(error);
      }
      // A watch that ends at once, cleanly or not, must not be reopened in a tight loop.
      failures = Date.now() - started > 1000 ? 0 : failures + 1;
      const wait = Math.min(this.#timing.longestRetryMs, 25 * 2 ** failures) * (0.5 + Math.random() / 2);
      if (failures > 0) await sleep(wait, undefined, { signal }).catch(() => {});
    }
  }

  async #fill(): Promise<string> {
    const { items, resourceVersion } = await this.#client.list(this.#spec.resource, {
      ...this.#spec,
      trim: this.#trim,
    });
    this.#objects.clear();
    this.#groups.clear();
    for (const item of items) this.#store(item);
    this.#version = resourceVersion;
    this.#filled = true;
    this.#problem = undefined;
    this.#notify();
    return resourceVersion;
  }

  async #follow(resourceVersion: string): Promise<void> {
    const events = await this.#client.watch(this.#spec.resource, {
      ...this.#spec,
      resourceVersion,
      // Spread, so that watches that began together do not all renew together.
      timeoutSeconds: Math.ceil(this.#timing.renewSeconds * (1 - Math.random() / 4)),
      idleMs: this.#timing.silenceMs,
      signal: this.#stop.signal,
    });
    for await (const event of events) this.#handle(event);
  }

  #handle({ type, object }: WatchEvent): void {
    this.#version = object.metadata.resourceVersion;
    if (type === 'BOOKMARK') return;
    if (type === 'DELETED') this.#drop(keyOf(object.metadata));
    else this.#store(this.#trim(object));
    this.#notify(object);
  }

  readonly #trim = (object: KubeObject): KubeObject =>
    withoutApplyMetadata(this.#spec.trim?.(object) ?? object);

  #store(kept: KubeObject): void {
    const key = keyOf(kept.metadata);
    const held = this.#objects.get(key);
    if (!isNewer(kept.metadata.resourceVersion, held?.metadata.resourceVersion)) return;
    this.#ungroup(held);
    this.#objects.set(key, kept);
    const group = this.#spec.groupBy?.(kept);
    if (group !== undefined) this.#groups.set(group, (this.#groups.get(group) ?? new Set()).add(kept));
  }

  #drop(key: string): void {
    this.#ungroup(this.#objects.get(key));
    this.#objects.delete(key);
  }

  #ungroup(object: KubeObject | undefined): void {
    const group = object && this.#spec.groupBy?.(object);
    if (!object || group === undefined) return;
    const members = this.#groups.get(group);
    members?.delete(object);
    if (members?.size === 0) this.#groups.delete(group);
  }

  // Any failure means listing again. Resuming would be cheaper, but a server that was restored from a
  // backup accepts a watch from a version that it has not reached, and then stays silent.
  #fail(error: unknown): void {
    const wasHealthy = this.#problem === undefined;
    const expired = error instanceof ApiError && error.status === 410;
    this.#version = undefined;
    this.#problem = messageOf(error);
    if (wasHealthy && !expired) this.#notify();
  }

  #notify(object?: KubeObject): void {
    for (const listener of this.#listeners) listener(object);
  }
}

/** The watch of one object. */
export function watchOne(
  resource: Resource,
  { namespace, name }: { namespace?: string; name: string },
): WatchSpec {
  return { resource, namespace, fieldSelector: `metadata.name=${name}` };
}
