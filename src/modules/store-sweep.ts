import type { Manifest, ModuleTemplate } from '../api/kinds.ts';
import { storedDigestOf } from '../sources/link.ts';
import type { ManifestStore } from '../sources/manifest-store.ts';
import type { Home } from './home.ts';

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
    ...links.map((link) => storedDigestOf(link ?? '')),
  ];
  return new Set(digests.filter((digest) => digest !== undefined));
}

export function sweepStore(home: Home, store: ManifestStore, graceMs: number): Promise<boolean> {
  return store.sweep(
    async () => digestsInUse(await home.fresh.manifests(), await home.fresh.templates()),
    graceMs,
  );
}
