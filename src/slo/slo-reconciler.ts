// Keeps one PrometheusRule for each SLO, and tells the ruler's loop what to send.
import { FieldError } from '../api/field-error.ts';
import { hasFinalizer, isTerminating, type KubeObject, listAt } from '../api/object.ts';
import { ALERTMANAGER_CONFIGS, PROMETHEUS_RULES, SLOS } from '../api/resources.ts';
import { type ReadyCondition, statusWith, writeStatus } from '../controller/add-on-status.ts';
import { DONE, type ReconcileResult, RETRY, type WorkQueue } from '../controller/work-queue.ts';
import { isConflict, unless } from '../kube/api-error.ts';
import { messageOf } from '../problems/errors.ts';
import { sentence } from '../text/wording.ts';
import { NameTaken, Owned } from './owned.ts';
import { type Order, orderOf } from './rulers/order.ts';
import { RulerSync } from './rulers/ruler-sync.ts';
import { groupsOf } from './rules/groups.ts';
import { prometheusRuleOf, routingOf } from './rules/objects.ts';
import type { RuleGroup } from './rules/rule.ts';
import { silentAlertsOf } from './rules/silent-alerts.ts';
import { rulerOf } from './spec/datasource.ts';
import type { Placement, Slo } from './spec/kinds.ts';
import { BadReference, missingReference, planOf, readReferenced } from './spec/plan.ts';
import { datasourceOf, type FindObject, referencesOf } from './spec/references.ts';
import { noticeOf, notReady, readinessOf } from './status.ts';
import { keyOf, nameIn, type Term } from './term.ts';

const WORKERS = 8;
// Nothing else would ever release it once osko is gone.
const OSKO_FINALIZER = 'finalizer.slo.osko.dev';
const NO_RULE_KIND = 'this cluster has no kind PrometheusRule. Install that CRD of the Prometheus Operator.';
const NO_ROUTING_KIND = 'Its alerts are not routed, because this cluster has no kind AlertmanagerConfig.';

interface Outcome {
  ready: ReadyCondition;
  order?: Order;
  /** It may mend with no event that we would see. */
  retry?: boolean;
}

export class SloReconciler {
  readonly #term: Term;
  readonly #queue: WorkQueue;
  readonly #rules: Owned;
  readonly #routes: Owned;
  readonly #rulers: RulerSync;
  /** By namespace, then by SLO: what it referred to in its last pass, whether or not that existed. */
  readonly #needs = new Map<string, Map<string, Set<string>>>();
  readonly #subscriptions: (() => void)[];

  constructor(term: Term) {
    const { client, caches, queues } = term;
    this.#term = term;
    this.#rules = new Owned(client, PROMETHEUS_RULES);
    this.#routes = new Owned(client, ALERTMANAGER_CONFIGS);
    this.#rulers = new RulerSync(term);
    this.#queue = queues.make('slo', { workers: WORKERS, run: (key) => this.#run(key) });
    const all = [...caches.values(), this.#rules.cache, this.#routes.cache];
    this.#subscriptions = all.map((cache) => cache.subscribe((changed) => this.#see(changed)));
    this.#see();
  }

  async stop(): Promise<void> {
    for (const unsubscribe of this.#subscriptions) unsubscribe();
    for (const { cache } of [this.#rules, this.#routes]) cache.stop();
    await Promise.all([this.#queue.stop(), this.#rulers.stop()]);
  }

  #see(changed?: KubeObject): void {
    if (!changed) {
      const known = [...this.#needs.values()].flatMap((slos) => [...slos.keys()]);
      for (const key of [...known, ...(this.#term.caches.get(SLOS)?.list().map(keyOf) ?? [])])
        this.#queue.add(key);
    } else if ([SLOS, PROMETHEUS_RULES, ALERTMANAGER_CONFIGS].some(({ kind }) => kind === changed.kind)) {
      this.#queue.add(keyOf(changed));
    } else {
      const { namespace = '', name } = changed.metadata;
      for (const [key, needs] of this.#needs.get(namespace) ?? [])
        if (needs.has(`${changed.kind}/${name}`)) this.#queue.add(key);
    }
  }

  #note(key: string, needs: string[] | undefined): void {
    const { namespace } = nameIn(key);
    const slos = this.#needs.get(namespace) ?? new Map<string, Set<string>>();
    if (needs) slos.set(key, new Set(needs));
    else slos.delete(key);
    if (slos.size > 0) this.#needs.set(namespace, slos);
    else this.#needs.delete(namespace);
  }

  async #run(key: string): Promise<ReconcileResult> {
    const { caches, client, recordEvent } = this.#term;
    // Each cache wakes every SLO when it fills.
    if (![...caches.values()].every(({ filled }) => filled)) return DONE;
    const { namespace } = nameIn(key);
    const slo: Slo | undefined = caches.get(SLOS)?.get(nameIn(key));
    const find: FindObject = (resource, name) => caches.get(resource)?.get({ namespace, name });
    this.#note(key, slo && referencesOf(slo, find).map(({ resource, name }) => `${resource.kind}/${name}`));
    if (!slo) {
      this.#rulers.forget(key);
      return DONE;
    }
    if (isTerminating(slo) && hasFinalizer(slo, OSKO_FINALIZER)) {
      await unless([404], client.setFinalizer(SLOS, slo, OSKO_FINALIZER, false));
      return DONE;
    }

    const { ready, order, retry } = await this.#reconcile(slo, find).catch((error: unknown) =>
      this.#hold(slo, error),
    );
    const notice = isTerminating(slo) && !slo.status?.ruler?.problem ? undefined : noticeOf(slo, ready);
    const status = { ...statusWith(slo, ready, new Date()), ready: ready.status };
    const written = await unless([404], writeStatus(this.#term, SLOS, slo, status));
    if (notice) await recordEvent(slo, notice);
    // Held with no rules to vouch for, its ruler is left as it is.
    if (written && (order || ready.status === 'True' || isTerminating(slo)))
      this.#rulers.want(written, order);
    return retry ? RETRY : DONE;
  }

  #rulerFor(slo: Slo, find: FindObject): Placement | undefined {
    const reference = datasourceOf(slo, find);
    if (!reference) return undefined;
    const datasource = find(reference.resource, reference.name);
    if (!datasource) throw missingReference(reference.resource, reference.name);
    return readReferenced(datasource, () => rulerOf(datasource, this.#term.policy));
  }

  async #reconcile(slo: Slo, find: FindObject): Promise<Outcome> {
    const ruler = slo.status?.ruler ?? {};
    if (isTerminating(slo))
      return {
        ready: notReady(ruler.problem ? 'RulerFailed' : 'Deleting', ruler.problem ?? 'it is being deleted.'),
      };
    const [plan, placement] = [planOf(slo, find), this.#rulerFor(slo, find)];
    const [groups, routing] = [groupsOf(plan), routingOf(slo, plan)];
    if (!(await this.#rules.keep(slo, prometheusRuleOf(slo, groups))))
      return { ready: notReady('KindMissing', NO_RULE_KIND) };
    const order = placement && orderOf(placement, groups);
    const notes = silentAlertsOf(plan).map(({ message }) => `An alert can never fire: ${message}`);
    try {
      if (!routing) await this.#routes.drop(slo);
      else if (!(await this.#routes.keep(slo, routing))) notes.push(NO_ROUTING_KIND);
    } catch (error) {
      if (isConflict(error)) throw error;
      return {
        ready: notReady('RoutingFailed', `its alerts cannot be routed: ${sentence(messageOf(error))}`),
        order,
        retry: true,
      };
    }
    return { ready: readinessOf(slo.metadata.name, order, ruler, notes), order };
  }

  /** The last good rules stay, and are still kept in the ruler that had them. */
  #hold(slo: Slo, error: unknown): Outcome {
    if (isConflict(error)) throw error;
    const [last, placement] = [this.#rules.lastSpec(slo), slo.status?.ruler?.placed?.at(-1)];
    const order = last && placement ? orderOf(placement, listAt(last, ['groups']) as RuleGroup[]) : undefined;
    const message = `${sentence(messageOf(error))}${last ? ' Its last good rules stay in force.' : ''}`;
    if (error instanceof FieldError) return { ready: notReady('InvalidSpec', message), order };
    if (error instanceof BadReference) return { ready: notReady(error.problem.reason, message), order };
    return {
      ready: notReady(error instanceof NameTaken ? 'NameTaken' : 'ClusterFailed', message),
      order,
      retry: true,
    };
  }
}
