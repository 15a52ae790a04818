import { setTimeout as sleep } from 'node:timers/promises';
import { summarise } from '../api/describe.ts';
import { type Kyma, readModuleReleaseMeta, type RuntimeSpec } from '../api/kinds.ts';
import { isPaused } from '../api/kyma.ts';
import { CONDITION } from '../api/names.ts';
import type { KubeObject } from '../api/object.ts';
import { KubeClient } from '../kube/client.ts';
import { Cluster } from '../kube/cluster.ts';
import { Connection } from '../kube/connection.ts';
import type { Credentials } from '../kube/config/kubeconfig.ts';
import type { LifecycleScope } from '../modules/cache.ts';
import { Mirror } from '../modules/config/mirror.ts';
import type { SyncCondition } from '../modules/kyma/decide/status.ts';
import { ModuleWorkers } from '../modules/manifest/workers.ts';
import type { Fleet } from './context.ts';
import { visibleCatalogue } from './decide/visible-catalogue.ts';
import { removeWebhooks } from './runtime-cleanup.ts';
import { CatalogueSync } from './sync/catalogue.ts';
import { CrdSync } from './sync/crds.ts';
import { KymaSync } from './sync/kyma.ts';
import { RuntimeSyncer, type SyncState } from './sync/syncer.ts';

// Bounds the sockets of one runtime, besides its watches.
const PARALLEL_REQUESTS = 8;
// Passes under way get this long to end by themselves, so that a rotated Secret shows as no failure.
const DRAIN_MS = 2000;

export interface RuntimeSessionOptions {
  fleet: Fleet;
  scope: LifecycleScope;
  credentials: Credentials;
  onSpec: (spec: RuntimeSpec) => void;
  /** Asks for the Kyma to be reconciled. */
  wake: () => void;
}

interface RuntimeWork {
  workers: ModuleWorkers;
  mirror: Mirror;
  catalogue: RuntimeSyncer;
  webhooks: RuntimeSyncer;
}

/** One connection to one runtime, and all the work that goes through it. Closing it leaves nothing behind. */
export class RuntimeSession {
  readonly credentials: Credentials;
  readonly cluster: Cluster;
  readonly kyma: KymaSync;
  readonly crds: CrdSync;
  readonly #options: RuntimeSessionOptions;
  #work: RuntimeWork | undefined;

  constructor(options: RuntimeSessionOptions) {
    const { fleet, credentials } = options;
    const client = new KubeClient(new Connection(async () => credentials, { multiplex: true }));
    client.writeOnlyWith(fleet.permit);
    this.#options = options;
    this.credentials = credentials;
    this.cluster = new Cluster(client.throttled(PARALLEL_REQUESTS));
    // Past the throttle: this is the request that finds out that the others hang.
    this.kyma = new KymaSync(client, this.cluster.watches, options.onSpec);
    this.crds = new CrdSync(this.cluster);
  }

  get syncConditions(): SyncCondition[] {
    if (!this.#work) return [];
    const { catalogue, webhooks } = this.#work;
    return this.#options.fleet.webhooks ? [catalogue.condition, webhooks.condition] : [catalogue.condition];
  }

  /** Starts the watches and the work, unless they run already. */
  start(kyma: Kyma): void {
    if (this.#work) return;
    const { fleet, scope, wake } = this.#options;
    const { leader, configs: store } = fleet;
    const { name } = kyma.metadata;
    const cluster = this.cluster.followCrds();
    const copies = new CatalogueSync(cluster);
    const register = fleet.webhooks?.attach({
      kyma,
      cluster,
      manifests: () => scope.allManifests(),
      wake: () => this.wake('webhooks'),
    });
    const syncer = (type: string, action: string, run: () => Promise<SyncState>): RuntimeSyncer =>
      new RuntimeSyncer(leader, { type, action, kyma, run, onChange: wake });
    this.#work = {
      workers: new ModuleWorkers(leader, scope, cluster),
      mirror: new Mirror({ leader, lifecycle: scope, cluster, store, kyma: name }),
      catalogue: syncer(CONDITION.catalogue, 'copy the catalogue to the runtime', () =>
        this.#copyCatalogue(copies, name),
      ),
      // Those of an earlier configuration would lead nowhere, and refuse every edit of the runtime's Kyma.
      webhooks: syncer(
        CONDITION.webhooks,
        'register the webhooks in the runtime',
        register ?? (() => removeWebhooks(cluster.client).then(() => ({ state: 'Ready', message: '' }))),
      ),
    };
    copies.watch(() => this.wake('catalogue'));
    this.crds.watch(wake);
    this.kyma.watch(wake);
  }

  /** Takes each change of its Kyma or of one of its Manifests. */
  see(object: KubeObject, exists: boolean): void {
    const edited = this.#work?.workers.see(object, exists);
    if (object.kind === 'Kyma') return edited ? this.wake('catalogue') : undefined;
    this.wake('mirror', 'webhooks');
  }

  /** For when anything may have changed. */
  resync(): void {
    this.#work?.workers.resync();
    this.wake('catalogue', 'mirror', 'webhooks');
  }

  wake(...parts: ('catalogue' | 'mirror' | 'webhooks')[]): void {
    for (const part of parts) this.#work?.[part].wake();
  }

  /** Ends the work and keeps the connection. */
  async stop(): Promise<void> {
    await Promise.all(Object.values({ ...this.#work }).map((part) => part.stop()));
  }

  async close(): Promise<void> {
    const stopped = this.stop();
    await Promise.race([stopped, sleep(DRAIN_MS, undefined, { ref: false })]);
    await this.cluster.close();
    await stopped;
  }

  async #copyCatalogue(copies: CatalogueSync, name: string): Promise<SyncState> {
    const { scope } = this.#options;
    const kyma = scope.kyma(name);
    const metas = scope.releaseMetas.list().map(readModuleReleaseMeta);
    const taken =
      kyma && !isPaused(kyma) ? await copies.sync(visibleCatalogue(kyma, metas, scope.catalogue)) : [];
    const except = taken.length === 0 ? '' : `, except where its users have their own: ${summarise(taken)}`;
    return { state: 'Ready', message: `the runtime has a copy of the catalogue${except}` };
  }
}
