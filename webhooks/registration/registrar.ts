import { describeObject, describePath } from '../../src/api/describe.ts';
import { FIELD_MANAGER, installedName } from '../../src/api/names.ts';
import {
  fieldAt,
  kindKey,
  type KubeObject,
  type OwnerReference,
  type Unstructured,
  withField,
} from '../../src/api/object.ts';
import { CLUSTER_ROLE_BINDINGS, type Resource } from '../../src/api/resources.ts';
import { differingFields } from '../../src/apply/decide/difference.ts';
import { managersLosingFields } from '../../src/apply/decide/field-owners.ts';
import { withAddedExpressions } from '../../src/apply/decide/yielding.ts';
import { RepairBudget } from '../../src/apply/repair-budget.ts';
import { sameJson } from '../../src/base/json.ts';
import type { Log } from '../../src/controller/log.ts';
import { unless } from '../../src/kube/api-error.ts';
import type { KubeClient } from '../../src/kube/client.ts';
import { ALL_CRDS, type Cluster } from '../../src/kube/cluster.ts';
import { groupOfCrd } from '../../src/kube/discovery.ts';
import { watchOne, type WatchSpec } from '../../src/kube/watch-cache.ts';
import type { Footprint } from '../../src/protection/footprint.ts';
import type { Contract, Settings } from '../../src/rules/contract.ts';
import { type WebhookRule, webhookRulesOf } from '../../src/rules/triggers.ts';
import {
  type ClientConfig,
  configuration,
  CONFIGURATIONS,
  type Endpoint,
  type ResourceRule,
} from './configuration.ts';
import { type Phase, phaseOf, phasesOf } from './phases.ts';
import type { OperatorMap } from '../../src/protection/operators/discover.ts';

export interface RegistrarOptions {
  cluster: Cluster;
  contracts: readonly Contract[];
  endpoint: Endpoint;
  settings: Settings;
  operators?: { readonly map: OperatorMap };
  log: Log;
}

function revisionOf(object: KubeObject | undefined): string {
  return `${object?.metadata.uid} ${object?.metadata.generation}`;
}

/** Keeps the webhook configurations in step with the installed modules, and writes only when they are not. */
export class Registrar {
  readonly #options: RegistrarOptions;
  readonly #phases: readonly Phase[];
  readonly #written = new Map<Phase, { sent: unknown; revision: string }>();
  /** Unlike discovery, this also remembers that a kind is missing, until a CRD changes. */
  #located = new Map<string, Resource | undefined>();
  #unsure = false;
  readonly #budget = new RepairBudget();

  constructor(options: RegistrarOptions, wake: () => void) {
    const { component } = options.endpoint;
    this.#options = options;
    this.#phases = phasesOf(component);
    const onCrd = (crd?: KubeObject): void => {
      const group = crd && groupOfCrd(crd.metadata.name);
      // A new map, so that a look-up under way cannot put back what is no longer true. Each key ends with its group.
      this.#located = new Map(
        [...this.#located].filter(([key]) => group !== undefined && groupOfCrd(key) !== group),
      );
      wake();
    };
    const own = this.#phases.map((phase) => ({ spec: this.#watchOf(phase), listener: wake }));
    // An add-on judges only kinds that it knows beforehand.
    const crds = component === 'modules' ? [{ spec: ALL_CRDS, listener: onCrd }] : [];
    options.cluster.watches.follow('registrar', [...own, ...crds]);
  }

  /** Resolves to false where a kind could not be looked up, and so goes unguarded until the next try. */
  async register(writer: KubeClient, footprints: Footprint[], clientConfig: ClientConfig): Promise<boolean> {
    const { endpoint, settings } = this.#options;
    this.#unsure = false;
    const hasBinding = settings.serviceAccount !== undefined && settings.mode !== 'runtime';
    const owner = hasBinding ? await this.#binding() : undefined;
    for (const phase of this.#phases) {
      const rules = await this.#matches(phase, footprints);
      const sent = configuration(phase, rules, { ...endpoint, ...settings, owner }, clientConfig);
      await this.#keepInPlace(writer, phase, sent);
    }
    return !this.#unsure;
  }

  async #keepInPlace(writer: KubeClient, phase: Phase, sent: Unstructured): Promise<void> {
    const {
      cluster: { client, watches },
      log,
    } = this.#options;
    const written = this.#written.get(phase);
    const revision = written && sameJson(written.sent, sent) ? written.revision : undefined;
    if (revisionOf(watches.current(this.#watchOf(phase))?.get(sent.metadata)) === revision) return;
    const live = await client.get(CONFIGURATIONS[phase], sent.metadata);
    if (revisionOf(live) === revision) return;

    const wanted = withAddedExpressions(sent, live);
    const repaired =
      live && revision !== undefined && (await client.apply(CONFIGURATIONS[phase], wanted, { dryRun: true }));
    const fields = repaired ? differingFields(live, repaired) : undefined;
    if (live && fields?.length === 0)
      return void this.#written.set(phase, { sent, revision: revisionOf(live) });
    const pace = revision === undefined ? 'quietly' : this.#budget.spend(phase);
    if (pace === 'wait')
      throw new Error(`someone keeps changing ${describeObject(sent)}, so its repair is put off`);
    if (pace === 'report') {
      const by = repaired ? managersLosingFields(live, repaired, FIELD_MANAGER.own) : [];
      log.warn(
        { name: sent.metadata.name, fields: fields?.map(describePath), by },
        'the registration was changed, and is restored',
      );
    }
    // An expression that is added meanwhile must not be overwritten.
    const conditional = withField(wanted, ['metadata', 'resourceVersion'], live?.metadata.resourceVersion);
    const stored = await unless([409], writer.apply(CONFIGURATIONS[phase], conditional));
    if (!stored) return this.#keepInPlace(writer, phase, sent);
    this.#written.set(phase, { sent, revision: revisionOf(stored) });
  }

  /** The CA bundle in each configuration; empty where one is missing. */
  published(): Promise<string[]> {
    return Promise.all(
      this.#phases.map(async (phase) => {
        const bundle = fieldAt(await this.stored(phase), ['webhooks', 0, 'clientConfig', 'caBundle']);
        return Buffer.from(typeof bundle === 'string' ? bundle : '', 'base64').toString();
      }),
    );
  }

  async stored(phase: Phase): Promise<KubeObject | undefined> {
    const { client, watches } = this.#options.cluster;
    const name = { name: this.#options.endpoint.name };
    const cache = watches.current(this.#watchOf(phase));
    return cache ? cache.get(name) : client.get(CONFIGURATIONS[phase], name);
  }

  // Owned by the binding that installed us, the configurations go with `kubectl delete -k` and `helm uninstall`.
  async #binding(): Promise<OwnerReference | undefined> {
    const { cluster, endpoint } = this.#options;
    const name = installedName(endpoint.component);
    const read = cluster.client.get(CLUSTER_ROLE_BINDINGS, { name }, { metadataOnly: true });
    const binding = await unless([403], read);
    if (!binding) return undefined;
    return { apiVersion: binding.apiVersion, kind: binding.kind, name, uid: binding.metadata.uid ?? '' };
  }

  /** Watches the associated kinds, so that a contract can count thousands of objects without a list. */
  async followAssociated(footprints: readonly Footprint[]): Promise<void> {
    const interests = [];
    for (const kind of footprints.flatMap((footprint) => footprint.associatedKinds)) {
      const resource = await this.#locate(kind);
      if (resource) interests.push({ spec: { resource, metadataOnly: true }, listener() {} });
    }
    this.#options.cluster.watches.follow('admission', interests);
  }

  #watchOf(phase: Phase): WatchSpec {
    return watchOne(CONFIGURATIONS[phase], { name: this.#options.endpoint.name });
  }

  async #matches(phase: Phase, footprints: readonly Footprint[]): Promise<ResourceRule[]> {
    const { contracts, settings, operators } = this.#options;
    const triggers = contracts
      .filter((c) => phaseOf(c) === phase)
      .flatMap((c) => webhookRulesOf(c, footprints, settings, operators?.map));
    const matches: ResourceRule[] = [];
    for (const { on, operations, ...narrowing } of triggers) {
      const resource = await this.#locate(on);
      if (resource) matches.push(...operations.map((operation) => ({ ...narrowing, resource, operation })));
    }
    return matches;
  }

  async #locate(on: WebhookRule['on']): Promise<Resource | undefined> {
    if (typeof on !== 'string' && 'plural' in on) return on as Resource;
    const { discovery } = this.#options.cluster;
    const known = this.#located;
    const key = typeof on === 'string' ? on : kindKey(on);
    try {
      if (!known.has(key))
        known.set(key, await (typeof on === 'string' ? discovery.definedBy(on) : discovery.locate(on)));
    } catch {
      // One kind that cannot be found must not leave the others unguarded.
      this.#unsure = true;
    }
    return known.get(key);
  }
}
