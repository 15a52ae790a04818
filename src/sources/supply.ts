// How raw manifests reach the modules: directly, or shared among the clusters of a fleet.
import type { Unstructured } from '../api/object.ts';
import type { ManifestStore } from './manifest-store.ts';
import { obtainManifest, type ObtainOptions, type Origins, type RawManifest, type Source } from './obtain.ts';
import { parseManifest } from './parse.ts';

// Long enough for a channel's move to reach a fleet on a few downloads, and short enough for a corrected file to count.
const SHARED_MS = 10_000;

type Objects = RawManifest['objects'];

export interface Supply {
  obtain(source: Source, attempt: Pick<ObtainOptions, 'signal' | 'previous'>): Promise<RawManifest>;
  /** Undefined where the store lacks it. */
  stored(digest: string): Promise<Unstructured[] | undefined>;
  keep: ManifestStore['keep'];
}

export function directSupply(origins: Origins & { store: ManifestStore }): Supply {
  return {
    obtain: (source, attempt) => obtainManifest(source, { ...origins, ...attempt }),
    async stored(digest) {
      const bytes = await origins.store.read(digest);
      return bytes && parseManifest(bytes);
    },
    keep: (bytes, refer) => origins.store.keep(bytes, refer),
  };
}

function sharing<T>(lingerMs: number): (key: string, work: () => Promise<T>) => Promise<T> {
  const results = new Map<string, Promise<T>>();
  return (key, work) => {
    const known = results.get(key);
    if (known) return known;
    const result = work();
    results.set(key, result);
    const forgetAfter = (ms: number): unknown => setTimeout(() => results.delete(key), ms).unref();
    // A failure is shared too, briefly, or a dead link would be asked by every runtime in turn.
    result.then(
      () => forgetAfter(lingerMs),
      () => forgetAfter(lingerMs / 10),
    );
    return result;
  };
}

/** Fetches, parses and holds a manifest once, however many runtimes have it. `signal` ends the downloads. */
export function sharedSupply(direct: Supply, signal: AbortSignal): Supply {
  const [fetches, reads] = [sharing<RawManifest>(SHARED_MS), sharing<Objects | undefined>(0)];
  const held = new Map<string, WeakRef<Objects>>();
  const hold = (digest: string, parsed: Objects): Objects => {
    for (const [key, reference] of held) if (!reference.deref()) held.delete(key);
    const objects = held.get(digest)?.deref() ?? parsed;
    held.set(digest, new WeakRef(objects));
    return objects;
  };
  return {
    ...direct,
    obtain(source, { previous }) {
      const { link, pin, component, version, fallback, prefersFallback } = source;
      const key = [link, pin, component, version, fallback?.digest, fallback?.images, prefersFallback];
      return fetches(JSON.stringify(key), async () => {
        const raw = await direct.obtain(source, { signal, previous });
        return { ...raw, objects: hold(raw.digest, raw.objects) };
      });
    },
    stored: async (digest) =>
      held.get(digest)?.deref() ??
      reads(digest, async () => {
        const objects = await direct.stored(digest);
        return objects && hold(digest, objects);
      }),
  };
}
