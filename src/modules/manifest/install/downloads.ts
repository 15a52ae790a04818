// Fetches raw manifests outside any worker, so that a slow server holds up no reconciliation.
import type { Installed, Release } from '../../../api/kinds.ts';
import { releaseOf } from '../../../api/manifest.ts';
import { sameJson } from '../../../base/json.ts';
import { backoffDelay, systemClock } from '../../../controller/clock.ts';
import { attempt, type Known } from '../../../problems/errors.ts';
import type { ManifestRequest, RawManifest } from '../../../sources/fetch-manifest.ts';
import type { ManifestFetcher } from '../../../sources/fetcher.ts';
import { sourceKey } from '../../../sources/kinds/all.ts';

const BACKOFF = {
  soon: { firstMs: 500, longestMs: 20_000 },
  seldom: { firstMs: 500, longestMs: 600_000 },
};

type Fetch = (signal: AbortSignal, previous?: RawManifest) => Promise<RawManifest>;

class Download {
  readonly release: Release;
  /** Undefined until the first attempt ends. During a later one it keeps the last outcome, so status does not flap. */
  result: Known<RawManifest> | undefined;
  readonly #fetch: Fetch;
  readonly #wake: () => void;
  readonly #stop = new AbortController();
  #repeats = 0;
  #busy = true;
  #cancelTimer: (() => void) | undefined;

  constructor(release: Release, fetch: Fetch, wake: () => void) {
    this.release = release;
    this.#fetch = fetch;
    this.#wake = wake;
    void this.#run();
  }

  /** Fetches again after a backoff, because the manifest proved unusable. A failed fetch repeats by itself. */
  repeat(pace: keyof typeof BACKOFF = 'soon'): void {
    if (this.#busy || this.#stop.signal.aborted) return;
    this.#busy = true;
    const delay = backoffDelay(BACKOFF[pace], ++this.#repeats);
    this.#cancelTimer = systemClock.after(delay, () => void this.#run());
  }

  stop(): void {
    this.#cancelTimer?.();
    this.#stop.abort();
  }

  async #run(): Promise<void> {
    const previous = this.result?.known ? this.result.value : undefined;
    const result = await attempt(() => this.#fetch(this.#stop.signal, previous));
    if (this.#stop.signal.aborted) return;
    this.result = result;
    this.#busy = false;
    if (!result.known) this.repeat();
    this.#wake();
  }
}

/** What to ask the fetcher for. */
export function manifestRequest(release: Release, installed: Installed | undefined): ManifestRequest {
  // An edit of the template that keeps its source must not fail just because that source has gone since.
  const sameSource = installed?.digest && sourceKey(installed) === sourceKey(release);
  // A change of patches or mirrors alone is no reason to take whatever is behind the link by now.
  const prefersFallback =
    installed?.complete &&
    sameJson(
      { ...releaseOf(installed), patches: release.patches, imageMirrors: release.imageMirrors },
      release,
    );
  return { ...release, fallback: sameSource ? installed : undefined, prefersFallback };
}

/** The raw manifests that one module is fetching. */
export class Downloads {
  readonly #fetcher: Pick<ManifestFetcher, 'fetch'>;
  readonly #wake: () => void;
  #all: Download[] = [];

  constructor(fetcher: Pick<ManifestFetcher, 'fetch'>, wake: () => void) {
    this.#fetcher = fetcher;
    this.#wake = wake;
  }

  /** Starts it, unless it has been started. */
  of(release: Release, installed: Installed | undefined): Download {
    const known = this.#find(release);
    if (known) return known;
    const request = manifestRequest(release, installed);
    const fetch: Fetch = (signal, previous) => this.#fetcher.fetch(request, { signal, previous });
    const download = new Download(release, fetch, this.#wake);
    this.#all.push(download);
    return download;
  }

  /** Whether its first attempt has ended, one way or the other. */
  has(release: Release): boolean {
    return this.#find(release)?.result !== undefined;
  }

  repeat(): void {
    for (const download of this.#all) download.repeat();
  }

  keepOnly(releases: readonly Release[]): void {
    const kept = this.#all.filter(({ release }) => releases.some((wanted) => sameJson(wanted, release)));
    for (const download of this.#all) if (!kept.includes(download)) download.stop();
    this.#all = kept;
  }

  #find(release: Release): Download | undefined {
    return this.#all.find((download) => sameJson(download.release, release));
  }
}
