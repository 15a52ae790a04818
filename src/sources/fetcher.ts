// How raw manifests reach the modules: directly, or shared among the clusters of a fleet.
import { memoize } from '../base/memoize.ts';
import {
  fetchManifest,
  type FetchOptions,
  type FetchSettings,
  type ManifestRequest,
  type RawManifest,
} from './fetch-manifest.ts';
import { sourceKey } from './kinds/all.ts';
import type { ManifestStore } from './manifest-store.ts';
import { parseManifest } from './parse.ts';

// Long enough for a channel's move to reach a fleet on a few downloads, and short enough for a corrected file to count.
const SHARED_MS = 10_000;

type Objects = RawManifest['objects'];

export interface ManifestFetcher {
  fetch(request: ManifestRequest, options: Pick<FetchOptions, 'signal' | 'previous'>): Promise<RawManifest>;
  /** Undefined where the store lacks it. */
  stored(digest: string): Promise<Objects | undefined>;
  keep: ManifestStore['keep'];
}

export function directFetcher(settings: FetchSettings & { store: ManifestStore }): ManifestFetcher {
  return {
    fetch: (request, options) => fetchManifest(request, { ...settings, ...options }),
    async stored(digest) {
      const bytes = await settings.store.read(digest);
      return bytes && parseManifest(bytes, Infinity);
    },
    keep: (bytes, refer) => settings.store.keep(bytes, refer),
  };
}

function requestKey(request: ManifestRequest): string {
  const { pin, secretRef, fallback, prefersFallback } = request;
  return JSON.stringify([
    sourceKey(request),
    pin,
    secretRef,
    fallback?.digest,
    fallback?.images,
    prefersFallback,
  ]);
}

/** Fetches, parses and holds a manifest once, however many runtimes have it. No one runtime may end a download. */
export function sharedFetcher(direct: ManifestFetcher): ManifestFetcher {
  const held = new Map<string, WeakRef<Objects>>();
  const deduplicated = (digest: string, parsed: Objects): Objects => {
    for (const [key, reference] of held) if (!reference.deref()) held.delete(key);
    const objects = held.get(digest)?.deref() ?? parsed;
    held.set(digest, new WeakRef(objects));
    return objects;
  };
  const fetch = memoize<Parameters<ManifestFetcher['fetch']>, RawManifest>(
    async (request, { previous }) => {
      const raw = await direct.fetch(request, { previous });
      return { ...raw, objects: deduplicated(raw.digest, raw.objects) };
    },
    // A failure is shared too, briefly, or every runtime in turn would try a dead link.
    { key: requestKey, keepMs: { value: SHARED_MS, error: SHARED_MS / 10 } },
  );
  const read = memoize(
    async (digest: string) => {
      const objects = await direct.stored(digest);
      return objects && deduplicated(digest, objects);
    },
    { keepMs: { value: 0, error: 0 } },
  );
  return { ...direct, fetch, stored: async (digest) => held.get(digest)?.deref() ?? read(digest) };
}
