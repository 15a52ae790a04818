import type { Release } from '../../api/kinds.ts';
import type { ManifestSource } from './manifest-source.ts';
import { ocmComponent } from './ocm-component.ts';
import { storeLink } from './store-link.ts';
import { webLink } from './web-link.ts';

/** In order of preference: the first that gives a manifest wins. */
const MANIFEST_SOURCES: readonly ManifestSource[] = [webLink, storeLink, ocmComponent];

export function sourcesOf(release: Release): ManifestSource[] {
  return MANIFEST_SOURCES.filter((source) => source.key(release) !== undefined);
}

/** Equal for two releases of one version whose manifests come from the same places. */
export function sourceKey(release: Release): string {
  return JSON.stringify([release.version, ...MANIFEST_SOURCES.map((source) => source.key(release))]);
}
