import type { Installed, Release } from '../../../api/kinds.ts';
import { releaseOf } from '../../../api/manifest.ts';
import { sameJson } from '../../../base/json.ts';
import { BackgroundFetch } from '../../../sources/background-fetch.ts';
import type { RawManifest } from '../../../sources/fetch-manifest.ts';
import type { ManifestFetcher } from '../../../sources/fetcher.ts';

function sourceOf({ link, component, version }: Release): unknown {
  return [link, component, version];
}

/** The raw manifests that one module is fetching. */
export class Downloads {
  readonly #fetcher: Pick<ManifestFetcher, 'fetch'>;
  readonly #wake: () => void;
  #all: { release: Release; fetch: BackgroundFetch<RawManifest> }[] = [];

  constructor(fetcher: Pick<ManifestFetcher, 'fetch'>, wake: () => void) {
    this.#fetcher = fetcher;
    this.#wake = wake;
  }

  /** Starts it, unless it has been started. */
  of(release: Release, installed: Installed | undefined): BackgroundFetch<RawManifest> {
    const known = this.#all.find((download) => sameJson(download.release, release));
    if (known) return known.fetch;
    // An edit of the template that keeps its source must not fail just because that has died since.
    const unmoved = installed?.digest && sameJson(sourceOf(installed), sourceOf(release));
    // A change of patches alone is no reason to take whatever is behind the link by now.
    const repatched =
      installed?.complete && sameJson({ ...releaseOf(installed), patches: release.patches }, release);
    const source = { ...release, fallback: unmoved ? installed : undefined, prefersFallback: repatched };
    const fetch = new BackgroundFetch<RawManifest>(
      (signal, previous) => this.#fetcher.fetch(source, { signal, previous }),
      this.#wake,
    );
    this.#all.push({ release, fetch });
    return fetch;
  }

  /** Whether its first attempt has ended, one way or the other. */
  has(release: Release): boolean {
    return this.#all.some((download) => sameJson(download.release, release) && download.fetch.result);
  }

  repeat(): void {
    for (const { fetch } of this.#all) fetch.repeat();
  }

  keepOnly(releases: readonly Release[]): void {
    const kept = this.#all.filter(({ release }) => releases.some((wanted) => sameJson(wanted, release)));
    for (const download of this.#all) if (!kept.includes(download)) download.fetch.stop();
    this.#all = kept;
  }
}
