import { apiVersionOf } from '../api/object.ts';
import { notifyAll } from '../base/listeners.ts';
import type { KubeClient } from './client.ts';
import { type Budget, WATCH_BUDGET } from './size-limit.ts';
import { WatchCache, type WatchListener, type WatchSpec } from './watch-cache.ts';

function keyOf({ resource, namespace, labelSelector, fieldSelector, metadataOnly }: WatchSpec): string {
  const scope = [resource.namespaced ? namespace : undefined, labelSelector, fieldSelector];
  return JSON.stringify([apiVersionOf(resource), resource.plural, ...scope, metadataOnly ?? false]);
}

export interface Subscription {
  spec: WatchSpec;
  listener: WatchListener;
  /** The spec's `keeps` wants objects that it did not want before. */
  wantsMore?: boolean;
}

/** Shares one watch among all who want the same collection, and ends it with the last of them. */
export class Watches {
  readonly #client: KubeClient;
  readonly #budget: Budget;
  readonly #open = new Map<string, { cache: WatchCache; owners: Map<string, WatchListener[]> }>();
  #stopped = false;

  constructor(client: KubeClient, budget: Budget = WATCH_BUDGET) {
    this.#client = client;
    this.#budget = budget;
  }

  /** Replaces everything that `owner` follows. */
  follow(owner: string, subscriptions: readonly Subscription[]): void {
    if (this.#stopped) return;
    const before = new Set(
      [...this.#open].filter(([, { owners }]) => owners.delete(owner)).map(([key]) => key),
    );
    for (const { spec, listener, wantsMore } of subscriptions) {
      const { cache, owners } = this.#open.get(keyOf(spec)) ?? this.#start(spec);
      owners.set(owner, [...(owners.get(owner) ?? []), listener]);
      if (wantsMore) cache.refill();
      // Something may have changed between the owner's last read and now. A new cache says so itself.
      if (cache.filled && !before.has(keyOf(spec))) listener();
    }
    for (const [key, { cache, owners }] of this.#open) {
      if (owners.size > 0) continue;
      cache.stop();
      this.#open.delete(key);
    }
  }

  /** The cache of this collection, where someone follows it and it is up to date. */
  current(spec: WatchSpec): WatchCache | undefined {
    const cache = this.#open.get(keyOf(spec))?.cache;
    return cache?.problem === undefined ? cache : undefined;
  }

  stop(): void {
    this.#stopped = true;
    for (const { cache } of this.#open.values()) cache.stop();
    this.#open.clear();
  }

  #start(spec: WatchSpec): { cache: WatchCache; owners: Map<string, WatchListener[]> } {
    const entry = {
      cache: new WatchCache(this.#client, { budget: this.#budget, ...spec }),
      owners: new Map<string, WatchListener[]>(),
    };
    entry.cache.subscribe((object) => notifyAll([...entry.owners.values()].flat(), object));
    this.#open.set(keyOf(spec), entry);
    return entry;
  }
}
