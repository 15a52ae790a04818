import { notifyAll } from '../base/listeners.ts';
import { FACT_KINDS, type Fact, factOf, factsAmong } from '../protection/operators/facts.ts';
import { KubeClient } from '../kube/client.ts';
import { type OperatorMap, discoverOperators } from '../protection/operators/discover.ts';
import { WatchCache } from '../kube/watch-cache.ts';
import { isHook } from '../api/inventory.ts';
import { kindOf, objectKey, sameKind, withField } from '../api/object.ts';
import { sameJson } from '../base/json.ts';

// The operators of a cluster, kept up to date by watches. No custom resource is watched.

// Helm and Flux delete the webhook configurations first, and no webhook is asked about that. What they called is still
// guarded for the rest of the uninstall.
const HOOK_MEMORY_MS = 60_000;
// An installer writes many objects in a row.
const QUIET_MS = 100;

function sameFact(a: Fact, b: Fact): boolean {
  return sameJson(
    ...([a, b].map((fact) => withField(fact, ['metadata', 'resourceVersion'], undefined)) as [Fact, Fact]),
  );
}

export class OperatorCache {
  readonly #caches: WatchCache[];
  readonly #facts = new Map<string, Fact>();
  readonly #listeners = new Set<() => void>();
  #map: OperatorMap | undefined;
  #notice: NodeJS.Timeout | undefined;

  constructor(client: KubeClient) {
    this.#caches = FACT_KINDS.map((resource) => {
      const cache = new WatchCache(client, { resource, trim: factOf });
      const held = (): Fact[] => [...this.#facts.values()].filter((fact) => sameKind(kindOf(fact), resource));
      cache.subscribe((changed) => {
        for (const object of changed ? [changed] : [...held(), ...cache.list()])
          this.#update(objectKey(object), cache.get(object.metadata) as Fact | undefined);
        if (!changed) this.#changed();
      });
      return cache;
    });
  }

  get filled(): boolean {
    return this.#caches.every(({ filled }) => filled);
  }

  get problem(): string | undefined {
    return this.#caches.map(({ problem }) => problem).find(Boolean);
  }

  /** As last seen. It is the same object until something that it depends on changes. */
  get map(): OperatorMap {
    return (this.#map ??= discoverOperators(factsAmong([...this.#facts.values()])));
  }

  /** Throws before the first list has ended, when an operator that is missing would prove nothing. */
  current(): OperatorMap {
    if (!this.filled) throw new Error(`the operators are not known yet: ${this.problem}`);
    return this.map;
  }

  subscribe(listener: () => void): void {
    this.#listeners.add(listener);
  }

  stop(): void {
    this.#listeners.clear();
    for (const cache of this.#caches) cache.stop();
  }

  #update(key: string, now: Fact | undefined): void {
    const before = this.#facts.get(key);
    if (now) {
      // Most events are for a workload's status.
      if (before && sameFact(before, now)) return;
      this.#facts.set(key, now);
    } else if (before && isHook(kindOf(before))) this.#remember(key, before);
    else this.#facts.delete(key);
    this.#changed();
  }

  #remember(key: string, hook: Fact): void {
    const deleted = withField(hook, ['metadata', 'deletionTimestamp'], new Date().toISOString());
    this.#facts.set(key, deleted);
    setTimeout(() => {
      if (this.#facts.get(key) !== deleted) return;
      this.#facts.delete(key);
      this.#changed();
    }, HOOK_MEMORY_MS).unref();
  }

  #changed(): void {
    this.#map = undefined;
    if (this.#notice) return;
    this.#notice = setTimeout(() => {
      this.#notice = undefined;
      notifyAll(this.#listeners);
    }, QUIET_MS).unref();
  }
}
