// Keeps each SLO's groups in its ruler, on a queue of its own, so that a slow ruler holds up no PrometheusRule.
import { statusMessage } from '../../api/conditions.ts';
import { ANNOTATION, FINALIZER } from '../../api/names.ts';
import { hasFinalizer, isTerminating } from '../../api/object.ts';
import { SLOS } from '../../api/resources.ts';
import { sameJson } from '../../base/json.ts';
import { writeStatus } from '../../controller/add-on-status.ts';
import { DONE, type ReconcileResult, RETRY, type WorkQueue } from '../../controller/work-queue.ts';
import { isConflict, unless } from '../../kube/api-error.ts';
import { attempt } from '../../problems/errors.ts';
import { type Login, readLogin } from '../../sources/login.ts';
import { groupPrefixOf } from '../rules/groups.ts';
import { KEY, type Placement, type RulerStatus, type Slo } from '../spec/kinds.ts';
import { inAMinute, keyOf, nameIn, type Term } from '../term.ts';
import { datasourceClient } from './datasource-client.ts';
import type { Order } from './order.ts';
import { syncGroups } from './ruler-api.ts';

interface Entry {
  order?: Order;
  /** All that makes a pass worth running at once. */
  reason: unknown;
  mark?: string;
  failing: boolean;
  /** What each ruler last took. By the time that it is left, its Secret may be gone, or be the next one's. */
  logins: Map<string, Login>;
  edited: AbortController;
}

const placeOf = ({ type, address, tenant }: Placement): string => `${type} ${address} ${tenant}`;

/** One pass over one SLO. */
class Pass {
  readonly #term: Term;
  readonly #entry: Entry;
  #slo: Slo;

  constructor(term: Term, entry: Entry, slo: Slo) {
    [this.#term, this.#entry, this.#slo] = [term, entry, slo];
  }

  get #status(): RulerStatus {
    return this.#slo.status?.ruler ?? {};
  }

  /** Gives whether all is as it should be. */
  async run(): Promise<boolean> {
    const order = isTerminating(this.#slo) ? undefined : this.#entry.order;
    // A conflict on the SLO is no fault of the ruler's, and the next pass starts from the newer object.
    const outcome = await attempt(async () => {
      // The new ruler first: if its address is a slip, the old one goes on alerting.
      if (order) await this.#place(order);
      return this.#leaveOthers(order);
    }, isConflict);
    if (this.#entry.edited.signal.aborted) return true;
    const problem = outcome.known ? outcome.value : outcome.reason;
    await this.#record({
      synced: outcome.known ? order?.hash : undefined,
      problem: problem && statusMessage(problem),
    });
    if (!order && !this.#status.placed) await this.#hold(false);
    return problem === undefined;
  }

  async #place({ placement, groups }: Order): Promise<void> {
    const others = this.#status.placed?.filter((other) => placeOf(other) !== placeOf(placement)) ?? [];
    // Record, then act. Not before the ruler has answered, or a mistyped address would hold a deletion for ever.
    const record = async (): Promise<void> => {
      await this.#hold(true);
      await this.#record({ placed: [...others, placement] });
    };
    this.#entry.mark = await this.#sync(placement, groups, record, this.#entry.mark);
    await record();
  }

  /** Gives why one could not be left. */
  async #leaveOthers(order: Order | undefined): Promise<string | undefined> {
    let problem: string | undefined;
    for (const old of this.#status.placed ?? []) {
      if (order && placeOf(old) === placeOf(order.placement)) continue;
      const outcome = await attempt(() => this.#sync(old, [], async () => {}), isConflict);
      if (outcome.known || this.#slo.metadata.annotations?.[KEY.abandonRulers] === 'true')
        await this.#record({
          placed: this.#status.placed?.filter((other) => placeOf(other) !== placeOf(old)),
        });
      else
        problem ??= `its rules are still in a ruler: ${outcome.reason} To leave them there, annotate it ${KEY.abandonRulers}=true.`;
      // The two addresses may lead to one ruler.
      if (order) await this.#place(order);
    }
    return problem;
  }

  async #sync(
    placement: Placement,
    groups: Order['groups'],
    record: () => Promise<void>,
    mark?: string,
  ): Promise<string | undefined> {
    const { outside, permit, metrics } = this.#term;
    const { failing, edited, logins } = this.#entry;
    const login = await this.#login(placement, groups.length === 0);
    const datasource = datasourceClient(outside, placement, login, {
      lane: failing ? 'failing' : 'healthy',
      signal: edited.signal,
    });
    const beforeWrite = async (method: string): Promise<void> => {
      await record();
      permit();
      metrics.rulerWrites.inc({ method });
    };
    const seen = await syncGroups(
      { datasource, placement, stem: groupPrefixOf(this.#slo.metadata), beforeWrite },
      groups,
      mark,
    );
    if (groups.length > 0) logins.set(placeOf(placement), login);
    else logins.delete(placeOf(placement));
    return seen;
  }

  async #login(placement: Placement, isLeaving: boolean): Promise<Login> {
    const { secret, address } = placement;
    if (secret === undefined) return {};
    const last = isLeaving ? this.#entry.logins.get(placeOf(placement)) : undefined;
    const current = this.#status.placed?.at(-1);
    if (isLeaving && current?.secret === secret && current.address !== address) {
      if (last) return last;
      throw new Error(`Secret ${secret} is now for another address, and is not sent to ${address}.`);
    }
    return readLogin(this.#term.client, this.#slo.metadata.namespace ?? '', secret).catch(
      (error: unknown) => {
        if (last) return last;
        throw error;
      },
    );
  }

  async #record(change: RulerStatus): Promise<void> {
    const set = Object.entries({ ...this.#status, ...change }).filter(
      ([, value]) => (value?.length ?? 0) > 0,
    );
    const ruler = Object.fromEntries(set);
    if (!sameJson(ruler, this.#status)) this.#slo = await writeStatus(this.#term, SLOS, this.#slo, { ruler });
  }

  async #hold(held: boolean): Promise<void> {
    if (hasFinalizer(this.#slo, FINALIZER.ruler) === held) return;
    const { client, caches } = this.#term;
    // The status has two writers, so the copy that this pass began with may be behind.
    const { uid } = this.#slo.metadata;
    const cached = caches.get(SLOS)?.get(this.#slo.metadata);
    const change = client.setFinalizer(
      SLOS,
      cached?.metadata.uid === uid && cached ? cached : this.#slo,
      FINALIZER.ruler,
      held,
    );
    const written = await (held ? change : unless([404], change));
    if (!written) return;
    this.#slo = written;
    caches.get(SLOS)?.absorb(written);
  }
}

export class RulerSync {
  readonly #term: Term;
  readonly #queue: WorkQueue;
  readonly #entries = new Map<string, Entry>();

  constructor(term: Term) {
    this.#term = term;
    // What is bounded is the requests to each host.
    this.#queue = term.queues.make('ruler', {
      workers: Infinity,
      run: (key) => this.#run(key),
      backoff: { firstMs: 1000, longestMs: 60_000 },
    });
  }

  /** Says what the SLO's ruler should hold. With no order, none should hold anything. */
  want(slo: Slo, order: Order | undefined): void {
    const [key, { uid, annotations = {} }] = [keyOf(slo), slo.metadata];
    const old = this.#entries.get(key);
    if (
      !order &&
      !slo.status?.ruler?.placed &&
      !slo.status?.ruler?.problem &&
      !hasFinalizer(slo, FINALIZER.ruler) &&
      !old
    )
      return;
    const reason = [
      uid,
      order?.hash,
      isTerminating(slo),
      annotations[ANNOTATION.pollNow],
      annotations[KEY.abandonRulers],
    ];
    if (sameJson(reason, old?.reason)) return;
    old?.edited.abort();
    this.#entries.set(key, {
      order,
      reason,
      failing: old?.failing ?? false,
      logins: old?.logins ?? new Map(),
      edited: new AbortController(),
    });
    this.#queue.add(key);
  }

  forget(key: string): void {
    this.#entries.get(key)?.edited.abort();
    this.#entries.delete(key);
  }

  stop(): Promise<void> {
    return this.#queue.stop();
  }

  async #run(key: string): Promise<ReconcileResult> {
    const [entry, slo] = [this.#entries.get(key), this.#term.caches.get(SLOS)?.get(nameIn(key))];
    if (!entry || !slo) return DONE;
    entry.failing = !(await new Pass(this.#term, entry, slo).run());
    if (entry.failing) return RETRY;
    return entry.order ? inAMinute() : DONE;
  }
}
