import type { Kyma, Manifest } from '../api/kinds.ts';
import type { Log } from '../controller/log.ts';
import type { Pacer } from '../controller/pacer.ts';
import type { KubeClient } from '../kube/client.ts';
import type { Cluster } from '../kube/cluster.ts';
import type { LifecycleCache } from '../modules/cache.ts';
import type { ConfigStore } from '../modules/config/store.ts';
import type { LeaderContext } from '../modules/leader.ts';
import type { RuntimeDirectory } from './directory.ts';
import type { Rollouts } from './rollouts.ts';
import type { SyncState } from './sync/syncer.ts';

export interface ConnectedRuntime {
  kyma: Kyma;
  cluster: Cluster;
  manifests: () => Manifest[];
  /** Asks for another run. */
  wake: () => void;
}

/** What the admission server does for each runtime. */
export interface RuntimeWebhooks {
  /** Gives the work that keeps the webhooks registered there. */
  attach(runtime: ConnectedRuntime): () => Promise<SyncState>;
  /** Calls back when every registration has to change. Returns the function that unsubscribes. */
  subscribe(listener: () => void): () => void;
}

/** What the runtimes of one leader share. */
export interface Fleet {
  leader: LeaderContext;
  lifecycle: LifecycleCache;
  /** For Modwarden's namespace. It is throttled, and no request of it waits for a runtime. */
  client: KubeClient;
  directory: RuntimeDirectory;
  configs: ConfigStore;
  rollouts: Rollouts;
  /** For what would set every runtime to work at once: a new leader, or a channel that moves. */
  pacer: Pacer;
  kymaSelector?: string;
  /** Left out where runtimes get no webhooks. */
  webhooks?: RuntimeWebhooks;
  /** Writes to a runtime need the Lease as much as any others. */
  permit: () => AbortSignal;
  log: Log;
}
