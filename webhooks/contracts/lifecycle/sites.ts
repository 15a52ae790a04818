// Where modules run: in the cluster that is being written to, or in a control plane's runtimes.
import type { Manifest } from '../../../src/api/kinds.ts';
import { kymaOf } from '../../../src/api/manifest.ts';
import type { ObjectReader } from '../../../src/api/reader.ts';
import type { ClusterView } from '../../../src/rules/contract.ts';

/** The modules that run in the cluster that is being written to. */
export async function modulesHere(view: ClusterView): Promise<Manifest[]> {
  return view.mode === 'control-plane' ? [] : view.manifests();
}

export interface Site {
  reader: ObjectReader;
  manifests: Manifest[];
}

/** The cluster that a module runs in. Undefined for a runtime that is presumed gone. */
export async function siteOf(manifest: Manifest, view: ClusterView): Promise<Site | undefined> {
  const manifests = await view.manifests();
  if (view.mode !== 'control-plane') return { reader: view, manifests };
  const reader = view.runtimeOf?.(kymaOf(manifest));
  return reader && { reader, manifests: manifests.filter((other) => kymaOf(other) === kymaOf(manifest)) };
}
