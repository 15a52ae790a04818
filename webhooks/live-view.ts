import type { Cluster } from '../src/kube/cluster.ts';
import type { Home } from '../src/modules/home.ts';
import type { Views } from './judge.ts';

export function liveViews(home: Home, cluster: Cluster): Views {
  const { namespace } = home;
  return {
    quick: {
      ...cluster.cached,
      namespace,
      manifests: async () =>
        home.manifests.problem === undefined ? home.allManifests() : home.readManifests(),
    },
    sure: { ...cluster.fresh, namespace, manifests: () => home.readManifests() },
  };
}
