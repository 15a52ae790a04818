import type { Manifest, ModuleTemplate } from '../api/kinds.ts';
import { storedDigestOf } from '../sources/kinds/store-link.ts';
import type { ManifestStore } from '../sources/manifest-store.ts';
import type { LifecycleCache } from './cache.ts';

export function digestsInUse(
  manifests: readonly Manifest[],
  templates: readonly ModuleTemplate[],
): Set<string> {
  const links = [
    ...manifests.map(({ spec }) => spec?.install.source.link),
    ...templates.flatMap(({ spec }) => spec?.resources ?? []).map(({ link }) => link),
  ];
  const digests = [
    ...manifests.map(({ status }) => status?.installed?.digest),
    ...links.map((link) => storedDigestOf(link)),
  ];
  return new Set(digests.filter((digest) => digest !== undefined));
}

export function sweepStore(
  lifecycle: LifecycleCache,
  store: ManifestStore,
  graceMs: number,
): Promise<boolean> {
  return store.sweep(
    async () => digestsInUse(await lifecycle.live.manifests(), await lifecycle.live.templates()),
    graceMs,
  );
}
