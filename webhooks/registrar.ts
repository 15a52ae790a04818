import { sameJson } from '../src/api/json.ts';
import type { Manifest } from '../src/api/kinds.ts';
import { type KubeObject, kindKey } from '../src/api/object.ts';
import type { Resource } from '../src/api/resources.ts';
import { ALL_CRDS, type Cluster } from '../src/kube/cluster.ts';
import type { WatchSpec } from '../src/kube/watch-cache.ts';
import { configuration, CONFIGURATIONS, type Endpoint, type LocatedTrigger } from './configuration.ts';
import type { Contract } from './contract.ts';
import { type Phase, phaseOf, PHASES } from './phases.ts';

function revisionOf(object: KubeObject | undefined): string {
  return `${object?.metadata.uid} ${object?.metadata.generation}`;
}

/** Keeps the two webhook configurations in step with the installed modules, and writes only when they are not. */
export class Registrar {
  readonly #cluster: Cluster;
  readonly #contracts: readonly Contract[];
  readonly #endpoint: Endpoint;
  readonly #written = new Map<Phase, { sent: unknown; revision: string }>();
  /** Unlike discovery, this also remembers that a kind is missing, until a CRD changes. */
  #located = new Map<string, Resource | undefined>();

  constructor(cluster: Cluster, contracts: readonly Contract[], endpoint: Endpoint, wake: () => void) {
    this.#cluster = cluster;
    this.#contracts = contracts;
    this.#endpoint = endpoint;
    const onCrd = (): void => {
      this.#located = new Map();
      wake();
    };
    const own = PHASES.map((phase) => ({ spec: this.#watchOf(phase), listener: wake }));
    cluster.watches.follow('registrar', [...own, { spec: ALL_CRDS, listener: onCrd }]);
  }

  async register(manifests: readonly Manifest[], authority: string): Promise<void> {
    const { client, watches } = this.#cluster;
    for (const phase of PHASES) {
      const sent = configuration(phase, await this.#triggers(phase, manifests), this.#endpoint, authority);
      const written = this.#written.get(phase);
      if (written && sameJson(written.sent, sent)) {
        if (revisionOf(watches.current(this.#watchOf(phase))?.get(sent.metadata)) === written.revision)
          continue;
        if (revisionOf(await client.get(CONFIGURATIONS[phase], sent.metadata)) === written.revision) continue;
      }
      this.#written.set(phase, {
        sent,
        revision: revisionOf(await client.apply(CONFIGURATIONS[phase], sent)),
      });
    }
  }

  #watchOf(phase: Phase): WatchSpec {
    const fieldSelector = `metadata.name=${this.#endpoint.name}`;
    return { resource: CONFIGURATIONS[phase], fieldSelector, metadataOnly: true };
  }

  async #triggers(phase: Phase, manifests: readonly Manifest[]): Promise<LocatedTrigger[]> {
    const known = this.#located;
    const located: LocatedTrigger[] = [];
    const contracts = this.#contracts.filter((contract) => phaseOf(contract) === phase);
    for (const trigger of contracts.flatMap((contract) => contract.triggers(manifests))) {
      const key = kindKey(trigger.kind);
      // One kind that cannot be found must not leave the others unguarded.
      if (!known.has(key)) {
        await this.#cluster.discovery.locate(trigger.kind).then(
          (found) => known.set(key, found),
          () => {},
        );
      }
      const resource = known.get(key);
      if (resource) located.push({ ...trigger, resource });
    }
    return located;
  }
}
