// Keeps each SLO's groups in its ruler, on a queue of its own, so that a slow ruler holds up no PrometheusRule.
import { statusMessage } from '../../api/conditions.ts';
import { ANNOTATION, FINALIZER, SLO_ANNOTATION } from '../../api/names.ts';
import { hasFinalizer, isTerminating } from '../../api/object.ts';
import { SLOS } from '../../api/resources.ts';
import { sameJson } from '../../base/json.ts';
import { writeStatus } from '../../controller/add-on-status.ts';
import { DONE, type ReconcileResult, RETRY, type WorkQueue } from '../../controller/work-queue.ts';
import { isConflict, unless } from '../../kube/api-error.ts';
import { attempt } from '../../problems/errors.ts';
import { type Login, readLogin } from '../../sources/login.ts';
import { keyOf, requeueInAMinute, type SloContext, splitKey } from '../context.ts';
import { groupPrefixOf } from '../rules/groups.ts';
import { type DatasourceEndpoint, type RulerStatus, type Slo } from '../spec/kinds.ts';
import { datasourceClient } from './datasource-client.ts';
import { type DesiredRules, syncGroups } from './ruler-api.ts';

interface Entry {
  desired?: DesiredRules;
  /** When one of these values changes, the SLO is synced at once. */
  trigger: unknown;
  fingerprint?: string;
  failing: boolean;
  /** The login that each ruler last accepted. When an old ruler is cleaned, its Secret may be gone or changed. */
  logins: Map<string, Login>;
  edited: AbortController;
}

const tenantKey = ({ type, address, tenant }: DatasourceEndpoint): string => `${type} ${address} ${tenant}`;

/** One attempt to bring one SLO's rulers up to date. */
class SyncAttempt {
  readonly #context: SloContext;
  readonly #entry: Entry;
  #slo: Slo;

  constructor(context: SloContext, entry: Entry, slo: Slo) {
    [this.#context, this.#entry, this.#slo] = [context, entry, slo];
  }

  get #status(): RulerStatus {
    return this.#slo.status?.ruler ?? {};
  }

  #placedExcept(endpoint: DatasourceEndpoint): DatasourceEndpoint[] {
    return this.#status.placed?.filter((other) => tenantKey(other) !== tenantKey(endpoint)) ?? [];
  }

  /** Returns whether it succeeded. */
  async run(): Promise<boolean> {
    const desired = isTerminating(this.#slo) ? undefined : this.#entry.desired;
    // A conflict on the SLO is not the ruler's failure. It is thrown, so that the retry starts from the newer object.
    const outcome = await attempt(async () => {
      // The new ruler first: if its address is mistyped, the old one goes on alerting.
      if (desired) await this.#syncCurrent(desired);
      return this.#cleanOthers(desired);
    }, isConflict);
    if (this.#entry.edited.signal.aborted) return true;
    const problem = outcome.known ? outcome.value : outcome.reason;
    await this.#record({
      synced: outcome.known ? desired?.hash : undefined,
      problem: problem && statusMessage(problem),
    });
    if (!desired && !this.#status.placed) await this.#setFinalizer(false);
    return problem === undefined;
  }

  async #syncCurrent({ endpoint, groups }: DesiredRules): Promise<void> {
    const others = this.#placedExcept(endpoint);
    // The ruler is recorded before the first write, but only once it has answered. Otherwise a mistyped address would
    // block the SLO's deletion for ever.
    const record = async (): Promise<void> => {
      await this.#setFinalizer(true);
      await this.#record({ placed: [...others, endpoint] });
    };
    this.#entry.fingerprint = await this.#sync(endpoint, groups, record, this.#entry.fingerprint);
    await record();
  }

  /** Deletes the SLO's groups from the rulers that it no longer uses. Returns why that failed for one of them. */
  async #cleanOthers(desired: DesiredRules | undefined): Promise<string | undefined> {
    let problem: string | undefined;
    for (const old of this.#status.placed ?? []) {
      if (desired && tenantKey(old) === tenantKey(desired.endpoint)) continue;
      const outcome = await attempt(() => this.#sync(old, [], async () => {}), isConflict);
      if (outcome.known || this.#slo.metadata.annotations?.[SLO_ANNOTATION.abandonRulers] === 'true')
        await this.#record({ placed: this.#placedExcept(old) });
      else
        problem ??= `its rules are still in a ruler: ${outcome.reason} To leave them there, annotate it ${SLO_ANNOTATION.abandonRulers}=true.`;
      // The two addresses may lead to one ruler.
      if (desired) await this.#syncCurrent(desired);
    }
    return problem;
  }

  async #sync(
    endpoint: DatasourceEndpoint,
    groups: DesiredRules['groups'],
    record: () => Promise<void>,
    fingerprint?: string,
  ): Promise<string | undefined> {
    const { egress, permit, rulerWrites } = this.#context;
    const { failing, edited, logins } = this.#entry;
    const login = await this.#login(endpoint, groups.length === 0);
    const lane = failing ? 'failing' : 'healthy';
    const datasource = datasourceClient(egress, endpoint, login, { lane, signal: edited.signal });
    const beforeWrite = async (method: string): Promise<void> => {
      await record();
      permit();
      rulerWrites.inc({ method });
    };
    const prefix = groupPrefixOf(this.#slo.metadata);
    const seen = await syncGroups({ datasource, endpoint, prefix, beforeWrite }, groups, fingerprint);
    if (groups.length > 0) logins.set(tenantKey(endpoint), login);
    else logins.delete(tenantKey(endpoint));
    return seen;
  }

  async #login(endpoint: DatasourceEndpoint, isCleaning: boolean): Promise<Login> {
    const { secret, address } = endpoint;
    if (secret === undefined) return {};
    const last = isCleaning ? this.#entry.logins.get(tenantKey(endpoint)) : undefined;
    const current = this.#status.placed?.at(-1);
    if (isCleaning && current?.secret === secret && current.address !== address) {
      if (last) return last;
      throw new Error(`Secret ${secret} is now for another address, and is not sent to ${address}.`);
    }
    const { namespace = '' } = this.#slo.metadata;
    return readLogin(this.#context.client, namespace, secret).catch((error: unknown) => {
      if (last) return last;
      throw error;
    });
  }

  async #record(change: RulerStatus): Promise<void> {
    const fields = Object.entries({ ...this.#status, ...change });
    const ruler = Object.fromEntries(fields.filter(([, value]) => (value?.length ?? 0) > 0));
    if (!sameJson(ruler, this.#status))
      this.#slo = await writeStatus(this.#context, SLOS, this.#slo, { ruler });
  }

  async #setFinalizer(present: boolean): Promise<void> {
    if (hasFinalizer(this.#slo, FINALIZER.ruler) === present) return;
    const { client, caches } = this.#context;
    // The status has two writers, so the copy that this attempt began with may be behind.
    const cached = caches.get(SLOS)?.get(this.#slo.metadata);
    const newest = cached && cached.metadata.uid === this.#slo.metadata.uid ? cached : this.#slo;
    const change = client.setFinalizer(SLOS, newest, FINALIZER.ruler, present);
    const written = await (present ? change : unless([404], change));
    if (!written) return;
    this.#slo = written;
    caches.get(SLOS)?.absorb(written);
  }
}

export class RulerReconciler {
  readonly #context: SloContext;
  readonly #queue: WorkQueue;
  readonly #entries = new Map<string, Entry>();

  constructor(context: SloContext) {
    this.#context = context;
    // The egress client limits requests for each host, so workers need no limit.
    this.#queue = context.queues.make('ruler', {
      workers: Infinity,
      run: (key) => this.#run(key),
      backoff: { firstMs: 1000, longestMs: 60_000 },
    });
  }

  /** Says what the SLO's ruler should hold. If that is undefined, no ruler should hold anything. */
  setDesired(slo: Slo, desired: DesiredRules | undefined): void {
    const [key, { uid, annotations = {} }] = [keyOf(slo), slo.metadata];
    const old = this.#entries.get(key);
    const { placed, problem } = slo.status?.ruler ?? {};
    const hadRuler = old || placed || problem || hasFinalizer(slo, FINALIZER.ruler);
    if (!desired && !hadRuler) return;
    const requests = [annotations[ANNOTATION.pollNow], annotations[SLO_ANNOTATION.abandonRulers]];
    const trigger = [uid, desired?.hash, isTerminating(slo), ...requests];
    if (sameJson(trigger, old?.trigger)) return;
    old?.edited.abort();
    const { failing = false, logins = new Map<string, Login>() } = old ?? {};
    this.#entries.set(key, { desired, trigger, failing, logins, edited: new AbortController() });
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
    const [entry, slo] = [this.#entries.get(key), this.#context.caches.get(SLOS)?.get(splitKey(key))];
    if (!entry || !slo) return DONE;
    entry.failing = !(await new SyncAttempt(this.#context, entry, slo).run());
    if (entry.failing) return RETRY;
    return entry.desired ? requeueInAMinute() : DONE;
  }
}
