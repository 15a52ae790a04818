import { setTimeout as sleep } from 'node:timers/promises';
import { withoutApplyMetadata, withShortMetadata } from '../api/metadata.ts';
import type { KubeObject } from '../api/object.ts';
import type { Resource } from '../api/resources.ts';
import { notifyAll } from '../base/listeners.ts';
import { messageOf } from '../problems/errors.ts';
import { ApiError } from './api-error.ts';
import type { KubeClient, ListOptions } from './client.ts';
import type { ObjectName } from './paths.ts';
import type { WatchEvent } from './responses.ts';
import { type Budget, SizeLimit, TooLargeError } from './size-limit.ts';

export interface WatchSpec extends ListOptions {
  resource: Resource;
}

export interface CacheSpec extends WatchSpec {
  /** Sorts the objects into the groups that `group` gives. */
  groupBy?: (object: KubeObject) => string;
  /** For objects that anyone can make. Past it, the cache gives them all up, and has a problem. */
  budget?: Budget;
}

export interface WatchTiming {
  /** Each watch asks the server to end it after about this long. */
  renewSeconds: number;
  /** A connection that is silent for this long is dead, since the server would have ended it. */
  silenceMs: number;
  longestRetryMs: number;
}

const TIMING: WatchTiming = { renewSeconds: 45, silenceMs: 60_000, longestRetryMs: 5000 };
// To find out again that a collection is too large, much of it has to be read.
const TOO_LARGE_RETRY_MS = 300_000;

/** Called with each changed object; or with none, when anything may have changed or the watch began to fail. */
export type WatchListener = (object?: KubeObject) => void;

function keyOf({ namespace, name }: ObjectName): string {
  return `${namespace ?? ''}/${name}`;
}

/** Compares resourceVersions. */
export function isNewer(version: string | undefined, than: string | undefined): boolean {
  // Some aggregated APIs do not count in integers. There, whatever arrives last is newest.
  const comparable = /^\d+$/.test(version ?? '') && /^\d+$/.test(than ?? '');
  return !comparable || BigInt(version ?? 0) > BigInt(than ?? 0);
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
  readonly #size: SizeLimit | undefined;
  #hasLeftOut = false;
  /** Ends the list and watch under way. */
  #round = new AbortController();
  #version: string | undefined;
  #filled = false;
  #problem: string | undefined = 'not listed yet';

  constructor(client: Pick<KubeClient, 'list' | 'watch'>, spec: CacheSpec, timing: WatchTiming = TIMING) {
    this.#client = client;
    this.#spec = spec;
    this.#timing = timing;
    this.#size = spec.budget && new SizeLimit(spec.resource, spec.budget);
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

  /** For when `keeps` wants more objects than it did. */
  refill(): void {
    if (this.#hasLeftOut) this.#round.abort();
  }

  /** Returns the function that ends the subscription. */
  subscribe(listener: WatchListener): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  stop(): void {
    this.#listeners.clear();
    this.#stop.abort();
    this.#round.abort();
  }

  async #run(): Promise<void> {
    const { signal } = this.#stop;
    let failures = 0;
    while (!signal.aborted) {
      const started = Date.now();
      if (this.#round.signal.aborted) [this.#round, this.#version] = [new AbortController(), undefined];
      try {
        await this.#follow(this.#version ?? (await this.#fill()));
      } catch (error) {
        if (!this.#round.signal.aborted) this.#fail(error);
        if (error instanceof TooLargeError) {
          this.#clear();
          await sleep(TOO_LARGE_RETRY_MS, undefined, { signal }).catch(() => {});
        }
      }
      // A watch that ends at once, cleanly or not, must not be reopened in a tight loop.
      failures = Date.now() - started > 1000 ? 0 : failures + 1;
      const wait = Math.min(this.#timing.longestRetryMs, 25 * 2 ** failures) * (0.5 + Math.random() / 2);
      if (failures > 0) await sleep(wait, undefined, { signal }).catch(() => {});
    }
    if (this.#size) this.#clear();
  }

  async #fill(): Promise<string> {
    this.#hasLeftOut = false;
    const { items, resourceVersion } = await this.#client.list(this.#spec.resource, {
      ...this.#spec,
      trim: this.#trim,
      keeps: this.#keeps,
      maxBytes: this.#spec.budget?.limit,
    });
    this.#clear();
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
      signal: this.#round.signal,
    });
    for await (const event of events) this.#handle(event);
  }

  #handle({ type, object }: WatchEvent): void {
    this.#version = object.metadata.resourceVersion;
    if (type === 'BOOKMARK') return;
    if (type === 'DELETED' || !this.#keeps(object)) this.#drop(keyOf(object.metadata));
    else this.#store(this.#trim(object));
    this.#notify(object);
  }

  readonly #trim = (object: KubeObject): KubeObject => {
    const kept = withoutApplyMetadata(this.#spec.trim?.(object) ?? object);
    return this.#spec.metadataOnly ? withShortMetadata(kept) : kept;
  };

  readonly #keeps = (object: KubeObject): boolean => {
    const isKept = this.#spec.keeps?.(object) ?? true;
    this.#hasLeftOut ||= !isKept;
    return isKept;
  };

  #clear(): void {
    this.#objects.clear();
    this.#groups.clear();
    this.#size?.clear();
  }

  #store(kept: KubeObject): void {
    const key = keyOf(kept.metadata);
    const held = this.#objects.get(key);
    if (!isNewer(kept.metadata.resourceVersion, held?.metadata.resourceVersion)) return;
    this.#release(held);
    this.#size?.add(kept);
    this.#objects.set(key, kept);
    const group = this.#spec.groupBy?.(kept);
    if (group !== undefined) this.#groups.set(group, (this.#groups.get(group) ?? new Set()).add(kept));
  }

  #drop(key: string): void {
    this.#release(this.#objects.get(key));
    this.#objects.delete(key);
  }

  #release(object: KubeObject | undefined): void {
    if (object) this.#size?.remove(object);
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
    notifyAll(this.#listeners, object);
  }
}

/** The watch of one object. */
export function watchOne(
  resource: Resource,
  { namespace, name }: { namespace?: string; name: string },
): WatchSpec {
  return { resource, namespace, fieldSelector: `metadata.name=${name}` };
}
