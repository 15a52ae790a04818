import { asKyma, asModuleReleaseMeta } from '../src/api/kinds.ts';
import type { WholeReader } from '../src/api/reader.ts';
import type { Resource } from '../src/api/resources.ts';
import type { Cluster } from '../src/kube/cluster.ts';
import type { WatchCache } from '../src/kube/watch-cache.ts';
import { homeReader } from '../src/modules/home-reader.ts';
import type { Home } from '../src/modules/home.ts';
import type { HomeView, Settings } from '../src/rules/contract.ts';
import type { Views } from '../src/rules/judge.ts';

// Up to one page, asking the API server costs one request and is never stale.
const WORTH_CACHING = 500;
const WORTH_CACHING_WHOLE = 50;

/** For an add-on, whose `caches` hold every object of its own kinds. */
export function addOnViews(
  cluster: Cluster,
  caches: ReadonlyMap<Resource, WatchCache>,
  settings: Settings,
): Views {
  const { whole, fresh, client } = cluster;
  const sure = { ...settings, ...fresh, ...homeReader(client, settings.namespace), whole };
  const list: WholeReader['list'] = async (resource, namespace) => {
    const cache = caches.get(resource);
    const held = (cache?.problem === undefined ? cache?.list() : undefined) ?? [];
    const here = held.filter(({ metadata }) => !namespace || metadata.namespace === namespace);
    return here.length > WORTH_CACHING_WHOLE ? here : whole.list(resource, namespace);
  };
  return { sure, quick: { ...sure, whole: { ...whole, list } } };
}

export function liveViews(home: Home, cluster: Cluster, settings: Settings): Views {
  const cached: HomeView = {
    kymas: async () => home.kymas.list().map(asKyma),
    manifests: async () => home.allManifests(),
    releaseMetas: async () => home.releaseMetas.list().map(asModuleReleaseMeta),
    releaseMeta: async (name) => home.catalogue.releaseMeta(name),
    template: async (name) => home.catalogue.template(name),
  };
  const sure = { ...settings, ...cluster.fresh, ...home.fresh, whole: cluster.whole };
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
