// Admission in a control plane: who may ask, and what each caller's reviews are judged against.
import { RouteKey } from '../certs/route-key.ts';
import { asKyma, type Kyma } from '../src/api/kinds.ts';
import { RUNTIME_KYMA } from '../src/api/names.ts';
import { type KubeObject, sameKind } from '../src/api/object.ts';
import { KYMAS } from '../src/api/resources.ts';
import type { Directory } from '../src/fleet/directory.ts';
import { runtimeView } from '../src/fleet/runtime-view.ts';
import { freshManifests } from '../src/fleet/scope.ts';
import type { Home } from '../src/modules/home.ts';
import { asFollowed } from '../src/modules/intent.ts';
import type { Change, ClusterView, Contract } from '../src/rules/contract.ts';
import type { Views } from '../src/rules/judge.ts';
import type { Court } from './app.ts';
import { contractsFor } from './modes.ts';

export interface GateOptions {
  home: Home;
  directory: Directory;
  contracts: readonly Contract[];
  /** Of the control plane itself. */
  views: Views;
  keyName: string;
  onKeyChange: () => void;
}

const CONTROL_PLANE = 'control-plane';

/** What a runtime may install is for the labels of the control plane's Kyma to say. */
function withLabelsOf({ metadata: { labels } }: Kyma): (change: Change) => Change {
  const relabelled = (object?: KubeObject): KubeObject | undefined =>
    object && { ...object, metadata: { ...object.metadata, labels } };
  return (change) =>
    sameKind(change.ref, KYMAS) ? { ...change, object: relabelled(change.object) } : change;
}

/** Runtimes can reach the port, so the control plane's own route needs a token too: its verdicts may name any runtime's objects. */
export class FleetGate {
  readonly key: RouteKey;
  readonly #options: GateOptions;
  readonly #contracts: Record<'control-plane' | 'runtime', Contract[]>;

  constructor(options: GateOptions) {
    const { home, contracts, keyName, onKeyChange } = options;
    this.#options = options;
    this.#contracts = {
      [CONTROL_PLANE]: contractsFor(CONTROL_PLANE, contracts),
      runtime: contractsFor('runtime', contracts),
    };
    this.key = new RouteKey(home.client, { namespace: home.namespace, name: keyName }, onKeyChange);
  }

  /** The path under which a runtime asks, or with no name the control plane. Undefined where it has none yet. */
  routeOf(runtime?: string): string | undefined {
    const caller = this.#callerOf(runtime);
    const token = caller === undefined ? undefined : this.key.tokenFor(caller);
    return token && `/${runtime === undefined ? CONTROL_PLANE : `runtimes/${runtime}`}/${token}`;
  }

  admit(runtime: string | undefined, token: string): Court | undefined {
    const caller = this.#callerOf(runtime);
    if (caller === undefined || !this.key.accepts(caller, token)) return undefined;
    return runtime === undefined ? this.#controlPlane() : this.#runtime(runtime);
  }

  // With the server's address, so that a cluster's token is worth nothing once the Secret points at another.
  #callerOf(runtime: string | undefined): string | undefined {
    if (runtime === undefined) return CONTROL_PLANE;
    const [kyma, access] = [this.#options.home.kyma(runtime), this.#options.directory.accessOf(runtime)];
    return kyma && access.secret === 'usable'
      ? `${kyma.metadata.uid} ${access.credentials.server}`
      : undefined;
  }

  #controlPlane(): Court {
    const { views, directory } = this.#options;
    const widened = (view: ClusterView): ClusterView => ({
      ...view,
      kymas: async () => (await view.kymas()).map((kyma) => asFollowed(asKyma(kyma))),
      runtimeOf: (kyma) => directory.readerOf(kyma)?.fresh,
    });
    return {
      contracts: this.#contracts[CONTROL_PLANE],
      views: { quick: widened(views.quick), sure: widened(views.sure) },
    };
  }

  #runtime(name: string): Court | undefined {
    const { home, directory, views } = this.#options;
    const [kyma, cluster] = [home.kyma(name), directory.readerOf(name)];
    if (!kyma || !cluster) return undefined;
    const there = {
      mode: 'runtime',
      namespace: RUNTIME_KYMA.namespace,
      allowHttp: views.sure.allowHttp,
      whole: cluster.whole,
      ...cluster.fresh,
    } as const;
    const sure = {
      ...there,
      ...runtimeView(kyma, views.sure, () => freshManifests(home, home.client, name)),
    };
    const quick = { ...there, ...runtimeView(kyma, views.quick, async () => home.manifestsOf(name)) };
    return {
      contracts: this.#contracts.runtime,
      views: { sure, quick: home.problem === undefined ? quick : sure },
      adapt: withLabelsOf(kyma),
      about: { kyma: name },
    };
  }
}
