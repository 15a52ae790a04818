// Admission in a control plane: each caller has a route with a token, and its reviews are judged against its own cluster.
import { RouteKey } from '../../certs/route-key.ts';
import { type Kyma } from '../../src/api/kinds.ts';
import { withEffectiveSpec } from '../../src/api/kyma.ts';
import { type KubeObject, sameKind } from '../../src/api/object.ts';
import { KYMAS } from '../../src/api/resources.ts';
import { runtimeSettings, runtimeView } from '../../src/fleet/decide/runtime-view.ts';
import type { RuntimeDirectory } from '../../src/fleet/directory.ts';
import { liveManifests } from '../../src/fleet/scope.ts';
import type { Cluster } from '../../src/kube/cluster.ts';
import type { LifecycleCache } from '../../src/modules/cache.ts';
import { clusterView } from '../../src/modules/reader.ts';
import type { Change, ClusterView, Contract, LifecycleView } from '../../src/rules/contract.ts';
import type { Views } from '../../src/rules/judge.ts';
import { contractsFor } from '../contracts/modes.ts';
import type { ReviewContext } from './review.ts';

export interface FleetRoutesOptions {
  lifecycle: LifecycleCache;
  directory: RuntimeDirectory;
  contracts: readonly Contract[];
  /** Of the control plane itself. */
  views: Views;
  cluster: Cluster;
  keyName: string;
  onKeyChange: () => void;
}

const CONTROL_PLANE = 'control-plane';

/** The labels of the control plane's Kyma decide what a runtime may install. */
function withLabelsOf({ metadata: { labels } }: Kyma): (change: Change) => Change {
  const relabelled = (object?: KubeObject): KubeObject | undefined =>
    object && { ...object, metadata: { ...object.metadata, labels } };
  return (change) =>
    sameKind(change.ref, KYMAS) ? { ...change, object: relabelled(change.object) } : change;
}

type Runtimes = Pick<FleetRoutesOptions, 'lifecycle' | 'directory'>;

// With the server's address, so that a cluster's token is worth nothing once the Secret points at another.
function callerOf({ lifecycle, directory }: Runtimes, runtime: string | undefined): string | undefined {
  if (runtime === undefined) return CONTROL_PLANE;
  const [kyma, access] = [lifecycle.kyma(runtime), directory.accessOf(runtime)];
  return kyma && access.secret === 'usable' ? `${kyma.metadata.uid} ${access.credentials.server}` : undefined;
}

/** The path under which a runtime asks, or with no name the control plane. Undefined where it has none yet. */
export function routeOf(runtimes: Runtimes, key: RouteKey, runtime?: string): string | undefined {
  const caller = callerOf(runtimes, runtime);
  const token = caller === undefined ? undefined : key.tokenFor(caller);
  return token && `/${runtime === undefined ? CONTROL_PLANE : `runtimes/${runtime}`}/${token}`;
}

/** Runtimes can reach the port, so the control plane's own route needs a token too: its verdicts may name any runtime's objects. */
export class FleetRoutes {
  readonly key: RouteKey;
  readonly #options: FleetRoutesOptions;
  readonly #contracts: Record<'control-plane' | 'runtime', Contract[]>;

  constructor(options: FleetRoutesOptions) {
    const { lifecycle, contracts, keyName, onKeyChange } = options;
    this.#options = options;
    this.#contracts = {
      [CONTROL_PLANE]: contractsFor(CONTROL_PLANE, contracts),
      runtime: contractsFor('runtime', contracts),
    };
    this.key = new RouteKey(lifecycle.client, { namespace: lifecycle.namespace, name: keyName }, onKeyChange);
  }

  /** The control plane's own. */
  routeOf(): string | undefined {
    return routeOf(this.#options, this.key);
  }

  authenticate(runtime: string | undefined, token: string): ReviewContext | undefined {
    const caller = callerOf(this.#options, runtime);
    if (caller === undefined || !this.key.accepts(caller, token)) return undefined;
    return runtime === undefined ? this.#controlPlane() : this.#runtime(runtime);
  }

  #controlPlane(): ReviewContext {
    const { views, cluster, directory } = this.#options;
    const widened = (view: ClusterView): ClusterView => ({
      ...view,
      kymas: async () => (await view.kymas()).map((kyma) => withEffectiveSpec(kyma)),
      runtimeOf: (kyma) => directory.readerOf(kyma)?.live,
    });
    return {
      cluster,
      contracts: this.#contracts[CONTROL_PLANE],
      views: { cached: widened(views.cached), live: widened(views.live) },
    };
  }

  #runtime(name: string): ReviewContext | undefined {
    const { lifecycle, directory, views } = this.#options;
    const [kyma, cluster] = [lifecycle.kyma(name), directory.readerOf(name)];
    if (!kyma || !cluster) return undefined;
    const settings = runtimeSettings(views.live.allowHttp);
    const view = (catalogue: LifecycleView, manifests: LifecycleView['manifests']): ClusterView =>
      clusterView(settings, cluster, runtimeView(kyma, catalogue, manifests));
    const live = view(views.live, () => liveManifests(lifecycle, lifecycle.client, name));
    const cached = view(views.cached, async () => lifecycle.manifestsOf(name));
    return {
      cluster,
      contracts: this.#contracts.runtime,
      views: { live, cached: lifecycle.problem === undefined ? cached : live },
      adapt: withLabelsOf(kyma),
      about: { kyma: name },
    };
  }
}
