import type { Cluster } from '../kube/cluster.ts';
import type { Home } from '../modules/home.ts';
import type { Term } from '../modules/term.ts';
import { ConfigStore } from './config-store.ts';
import { Mirror } from './mirror.ts';

/** ModuleConfigs in single-cluster mode. Returns the function that stops it. */
export function startLocalMirror(term: Term, home: Home, cluster: Cluster): () => Promise<void> {
  const store = new ConfigStore(home.client, home.namespace);
  const mirror = new Mirror({ term, home, cluster, store });
  const subscriptions = [
    store.cache.subscribe(mirror.wake),
    home.manifests.subscribe(mirror.wake),
    ...home.onUpheaval(mirror.wake),
  ];
  return () => {
    for (const unsubscribe of subscriptions) unsubscribe();
    store.cache.stop();
    return mirror.stop();
  };
}
