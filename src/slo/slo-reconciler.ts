// Keeps one PrometheusRule for each SLO, and tells the ruler's loop what to send.
import { FieldError } from '../api/field-error.ts';
import { hasFinalizer, isTerminating, type KubeObject, listAt } from '../api/object.ts';
import { ALERTMANAGER_CONFIGS, PROMETHEUS_RULES, SLOS } from '../api/resources.ts';
import { type ReadyCondition, statusWith, withWarnings, writeStatus } from '../controller/add-on-status.ts';
import { DONE, type ReconcileResult, RETRY, type WorkQueue } from '../controller/work-queue.ts';
import { isConflict, unless } from '../kube/api-error.ts';
import { messageOf } from '../problems/errors.ts';
import { sentence } from '../text/wording.ts';
import { eventAfter, keyOf, notReady, type SloContext, splitKey } from './context.ts';
import { NameTaken, OwnedObjects } from './owned-objects.ts';
import { type DesiredRules, desiredRulesOf } from './rulers/ruler-api.ts';
import { RulerReconciler } from './rulers/ruler-reconciler.ts';
import { groupsOf } from './rules/groups.ts';
import { prometheusRuleOf, routingOf } from './rules/objects.ts';
import type { RuleGroup } from './rules/rule.ts';
import { warningsOf } from './rules/warnings/warnings.ts';
import { rulerOf } from './spec/datasource.ts';
import type { DatasourceEndpoint, RulerStatus, Slo } from './spec/kinds.ts';
import { BadReference, missingReference, planOf, readReferenced } from './spec/plan.ts';
import { datasourceOf, type FindObject, referenceKey, referencesOf } from './spec/references.ts';

const WORKERS = 8;
// Once osko is gone, nothing else would remove its finalizer.
const OSKO_SLO_FINALIZER = 'finalizer.slo.osko.dev';
const NO_RULE_KIND = 'this cluster has no kind PrometheusRule. Install that CRD of the Prometheus Operator.';
const NO_ROUTING_KIND = 'Its alerts are not routed, because this cluster has no kind AlertmanagerConfig.';

interface SloOutcome {
  ready: ReadyCondition;
  desired?: DesiredRules;
  /** Set if the problem may go away without any event that we watch. */
  retry?: boolean;
}

/** For an SLO whose PrometheusRule is up to date. */
function readinessOf(
  name: string,
  desired: DesiredRules | undefined,
  { synced, problem, placed }: RulerStatus,
  notes: readonly string[],
): ReadyCondition {
  if (desired && synced !== desired.hash)
    return problem === undefined || synced !== undefined
      ? notReady('Syncing', `its rules are being sent to ${desired.endpoint.address}`)
      : notReady('RulerFailed', problem);
  const where = `its rules are in PrometheusRule ${name}${desired ? ` and at ${desired.endpoint.address}` : '.'}`;
  const message = [where, ...notes, ...(problem && placed ? [`But ${problem}`] : [])].join(' ');
  return { status: 'True', reason: 'RulesInForce', message };
}

export class SloReconciler {
  readonly #context: SloContext;
  readonly #queue: WorkQueue;
  readonly #rules: OwnedObjects;
  readonly #routes: OwnedObjects;
  readonly #rulers: RulerReconciler;
  /** By namespace, then by SLO: what it referred to when it was last reconciled, whether or not that existed. */
  readonly #references = new Map<string, Map<string, Set<string>>>();
  readonly #subscriptions: (() => void)[];

  constructor(context: SloContext) {
    const { client, caches, queues } = context;
    this.#context = context;
    this.#rules = new OwnedObjects(client, PROMETHEUS_RULES);
    this.#routes = new OwnedObjects(client, ALERTMANAGER_CONFIGS);
    this.#rulers = new RulerReconciler(context);
    this.#queue = queues.make('slo', { workers: WORKERS, run: (key) => this.#run(key) });
    const all = [...caches.values(), this.#rules.cache, this.#routes.cache];
    this.#subscriptions = all.map((cache) => cache.subscribe((changed) => this.#onChange(changed)));
    this.#onChange();
  }

  async stop(): Promise<void> {
    for (const unsubscribe of this.#subscriptions) unsubscribe();
    for (const { cache } of [this.#rules, this.#routes]) cache.stop();
    await Promise.all([this.#queue.stop(), this.#rulers.stop()]);
  }

  #onChange(changed?: KubeObject): void {
    if (!changed) {
      const known = [...this.#references.values()].flatMap((slos) => [...slos.keys()]);
      for (const key of [...known, ...(this.#context.caches.get(SLOS)?.list().map(keyOf) ?? [])])
        this.#queue.add(key);
    } else if ([SLOS, PROMETHEUS_RULES, ALERTMANAGER_CONFIGS].some(({ kind }) => kind === changed.kind)) {
      this.#queue.add(keyOf(changed));
    } else {
      const { namespace = '', name } = changed.metadata;
      for (const [key, references] of this.#references.get(namespace) ?? [])
        if (references.has(referenceKey({ resource: changed, name }))) this.#queue.add(key);
    }
  }

  #setReferences(key: string, references: string[] | undefined): void {
    const { namespace } = splitKey(key);
    const slos = this.#references.get(namespace) ?? new Map<string, Set<string>>();
    if (references) slos.set(key, new Set(references));
    else slos.delete(key);
    if (slos.size > 0) this.#references.set(namespace, slos);
    else this.#references.delete(namespace);
  }

  async #run(key: string): Promise<ReconcileResult> {
    const { caches, client, recordEvent } = this.#context;
    // Each cache wakes every SLO when it fills.
    if (![...caches.values()].every(({ filled }) => filled)) return DONE;
    const { namespace } = splitKey(key);
    const slo: Slo | undefined = caches.get(SLOS)?.get(splitKey(key));
    const find: FindObject = (resource, name) => caches.get(resource)?.get({ namespace, name });
    this.#setReferences(key, slo && referencesOf(slo, find).map(referenceKey));
    if (!slo) {
      this.#rulers.forget(key);
      return DONE;
    }
    if (isTerminating(slo) && hasFinalizer(slo, OSKO_SLO_FINALIZER)) {
      await unless([404], client.setFinalizer(SLOS, slo, OSKO_SLO_FINALIZER, false));
      return DONE;
    }

    const { ready, desired, retry } = await this.#reconcile(slo, find).catch((error: unknown) =>
      this.#keepLastRules(slo, error),
    );
    const event = isTerminating(slo) && !slo.status?.ruler?.problem ? undefined : eventAfter(slo, ready);
    const status = { ...statusWith(slo, ready, new Date()), ready: ready.status };
    const written = await unless([404], writeStatus(this.#context, SLOS, slo, status));
    if (event) await recordEvent(slo, event);
    // If the SLO is broken and its last good rules are unknown, its ruler is left as it is.
    if (written && (desired || ready.status === 'True' || isTerminating(slo)))
      this.#rulers.setDesired(written, desired);
    return retry ? RETRY : DONE;
  }

  #rulerFor(slo: Slo, find: FindObject): DatasourceEndpoint | undefined {
    const reference = datasourceOf(slo, find);
    if (!reference) return undefined;
    const datasource = find(reference.resource, reference.name);
    if (!datasource) throw missingReference(reference.resource, reference.name);
    return readReferenced(datasource, () => rulerOf(datasource, this.#context.policy));
  }

  async #reconcile(slo: Slo, find: FindObject): Promise<SloOutcome> {
    const ruler = slo.status?.ruler ?? {};
    if (isTerminating(slo)) {
      const reason = ruler.problem ? 'RulerFailed' : 'Deleting';
      return { ready: notReady(reason, ruler.problem ?? 'it is being deleted.') };
    }
    const [plan, endpoint] = [planOf(slo, find), this.#rulerFor(slo, find)];
    const [groups, routing] = [groupsOf(plan), routingOf(slo, plan)];
    if (!(await this.#rules.ensure(slo, prometheusRuleOf(slo, groups))))
      return { ready: notReady('KindMissing', NO_RULE_KIND) };
    const desired = endpoint && desiredRulesOf(endpoint, groups);
    const notes: string[] = [];
    try {
      if (!routing) await this.#routes.delete(slo);
      else if (!(await this.#routes.ensure(slo, routing))) notes.push(NO_ROUTING_KIND);
    } catch (error) {
      if (isConflict(error)) throw error;
      const message = `its alerts cannot be routed: ${sentence(messageOf(error))}`;
      return { ready: notReady('RoutingFailed', message), desired, retry: true };
    }
    const used = referencesOf(slo, find).flatMap(({ resource, name }) => find(resource, name) ?? []);
    const warnings = [slo, ...new Set(used)].flatMap((object) => warningsOf(object, find));
    return { ready: withWarnings(readinessOf(slo.metadata.name, desired, ruler, notes), warnings), desired };
  }

  /** The last good rules stay, and are still kept in the ruler that had them. */
  #keepLastRules(slo: Slo, error: unknown): SloOutcome {
    if (isConflict(error)) throw error;
    const [last, endpoint] = [this.#rules.lastSpec(slo), slo.status?.ruler?.placed?.at(-1)];
    const desired =
      last && endpoint ? desiredRulesOf(endpoint, listAt(last, ['groups']) as RuleGroup[]) : undefined;
    const message = `${sentence(messageOf(error))}${last ? ' Its last good rules stay in force.' : ''}`;
    if (error instanceof FieldError) return { ready: notReady('InvalidSpec', message), desired };
    if (error instanceof BadReference) return { ready: notReady(error.problem.reason, message), desired };
    const reason = error instanceof NameTaken ? error.problem.reason : 'ClusterFailed';
    return { ready: notReady(reason, message), desired, retry: true };
  }
}
