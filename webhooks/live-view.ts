import { asKyma, asModuleReleaseMeta } from '../src/api/kinds.ts';
import type { Cluster } from '../src/kube/cluster.ts';
import type { Home } from '../src/modules/home.ts';
import type { HomeView, Settings } from '../src/rules/contract.ts';
import type { Views } from '../src/rules/judge.ts';

// Up to one page, asking the API server costs one request and is never stale.
const WORTH_CACHING = 500;

export function liveViews(home: Home, cluster: Cluster, settings: Settings): Views {
  const cached: HomeView = {
    kymas: async () => home.kymas.list().map(asKyma),
    manifests: async () => home.allManifests(),
    releaseMetas: async () => home.releaseMetas.list().map(asModuleReleaseMeta),
    releaseMeta: async (name) => home.catalogue.releaseMeta(name),
    template: async (name) => home.catalogue.template(name),
  };
  const sure = { ...settings, ...cluster.fresh, ...home.fresh };
  const quick: Views['quick'] = {
    ...sure,
    ...cached,
    async list(kind, scope) {
      const resource = await cluster.discovery.locate(kind);
      const held = resource && cluster.watches.current({ ...scope, resource, metadataOnly: true })?.list();
      return held && held.length > WORTH_CACHING ? held : cluster.fresh.list(kind, scope);
    },
  };
  return {
    sure,
    get quick() {
      return home.problem === undefined ? quick : sure;
    },
  };
}
