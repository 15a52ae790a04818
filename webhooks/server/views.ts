import { readKyma, readModuleReleaseMeta } from '../../src/api/kinds.ts';
import type { WholeReader } from '../../src/api/reader.ts';
import type { Resource } from '../../src/api/resources.ts';
import type { Cluster } from '../../src/kube/cluster.ts';
import type { WatchCache } from '../../src/kube/watch-cache.ts';
import type { LifecycleCache } from '../../src/modules/cache.ts';
import { clusterView, lifecycleReader } from '../../src/modules/reader.ts';
import type { LifecycleView, Settings } from '../../src/rules/contract.ts';
import type { Views } from '../../src/rules/judge.ts';
import { OperatorCache } from '../../src/operators/cache.ts';
import type { OperatorMap } from '../../src/protection/operators/discover.ts';
import { allowedDeletions } from '../../src/operators/allowed-deletions.ts';
import { liveOperators } from '../../src/operators/reader.ts';

// Up to one page, asking the API server costs one request and is never stale.
const WORTH_CACHING = 500;
const WORTH_CACHING_WHOLE = 50;

/** For an add-on, whose `caches` hold every object of its own kinds. */
export function addOnViews(
  cluster: Cluster,
  caches: ReadonlyMap<Resource, WatchCache>,
  settings: Settings,
): Views {
  const { whole, client } = cluster;
  const live = clusterView(settings, cluster, lifecycleReader(client, settings.namespace));
  const list: WholeReader['list'] = async (resource, namespace) => {
    const cache = caches.get(resource);
    const held = (cache?.problem === undefined ? cache?.list() : undefined) ?? [];
    const here = held.filter(({ metadata }) => !namespace || metadata.namespace === namespace);
    return here.length > WORTH_CACHING_WHOLE ? here : whole.list(resource, namespace);
  };
  return { live, cached: { ...live, whole: { ...whole, list } } };
}

export function liveViews(lifecycle: LifecycleCache, cluster: Cluster, settings: Settings): Views {
  const fromWatches: LifecycleView = {
    kymas: async () => lifecycle.kymas.list().map(readKyma),
    manifests: async () => lifecycle.allManifests(),
    releaseMetas: async () => lifecycle.releaseMetas.list().map(readModuleReleaseMeta),
    releaseMeta: async (name) => lifecycle.catalogue.releaseMeta(name),
    template: async (name) => lifecycle.catalogue.template(name),
  };
  const live = clusterView(settings, cluster, lifecycle.live);
  const cached: Views['cached'] = {
    ...clusterView(settings, cluster, fromWatches),
    async list(kind, scope) {
      const resource = await cluster.discovery.locate(kind);
      const held = resource && cluster.watches.current({ ...scope, resource, metadataOnly: true })?.list();
      return held && held.length > WORTH_CACHING ? held : cluster.live.list(kind, scope);
    },
  };
  return {
    live,
    get cached() {
      return lifecycle.problem === undefined ? cached : live;
    },
  };
}

/** The watches may lag behind an installer's last write, so a finding is judged again once they have caught up. */
export function protectViews(cluster: Cluster, cache: OperatorCache, settings: Settings): Views {
  const view = clusterView(settings, cluster, lifecycleReader(cluster.client, settings.namespace));
  const operators = {
    ...liveOperators(cluster, async () => cache.current()),
    allowedDeletions: allowedDeletions(),
  };
  const map = (): Promise<OperatorMap> => operators.settle().then(() => operators.map());
  return { cached: { ...view, operators }, live: { ...view, operators: { ...operators, map } } };
}
