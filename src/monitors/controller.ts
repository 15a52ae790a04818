// The one loop that polls every kind of monitor.
import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { LRUCache } from 'lru-cache';
import { Counter } from 'prom-client';
import { FieldError } from '../api/field-error.ts';
import { isTerminating, type KubeObject } from '../api/object.ts';
import type { Resource } from '../api/resources.ts';
import { sha256 } from '../base/hash.ts';
import { registerReadiness, writeStatus } from '../controller/add-on-status.ts';
import type { AddOn, AddOnContext } from '../controller/add-on.ts';
import { backoffDelay } from '../controller/clock.ts';
import { followEdits } from '../controller/edits.ts';
import { DONE, type ReconcileResult, requeueAfter, type WorkQueue } from '../controller/work-queue.ts';
import { EgressClient, type EgressOptions, RateLimited } from '../http/egress.ts';
import { unless } from '../kube/api-error.ts';
import type { WatchCache } from '../kube/watch-cache.ts';
import { poll } from './poll.ts';
import { ResponseCache } from './response-cache.ts';
import type { PollContext } from './source-client.ts';
import { claimsOf, describeConflict, isOlder, targetKey } from './spec/conflicts.ts';
import { type Monitor, PollError, type PollFailure } from './spec/monitor.ts';
import { type PollPlan, pollPlanOf } from './spec/parse.ts';
import { eventAfter, type PollOutcome, statusAfter } from './status.ts';

// A timer may fire a moment early.
const SLACK_MS = 20;

interface Entry {
  resource: Resource;
  cache: WatchCache;
  name: { namespace?: string; name: string };
  /** When its next poll falls due. Infinite while one runs. */
  due: number;
  /** How many polls in a row have failed. */
  failures: number;
  /** Whether its source failed last time. */
  failing: boolean;
  /** Aborted when the monitor is edited or deleted. */
  edited: AbortController;
}

const FIRST_RETRY_MS = 2000;
// Retrying these costs no request to the source, and they are often fixed within seconds.
const LONGEST_LOCAL_MS = 30_000;
const LOCAL_FAILURES: readonly PollFailure[] = ['FieldTaken', 'TargetMissing', 'SecretUnusable'];

/** `failures` counts the failed polls in a row, and `reason` is that of the last one. */
export function periodOf(intervalMs: number, failures: number, reason?: PollFailure): number {
  // A source that is behind is healthy, and polling it more often would not help.
  if (reason === undefined || reason === 'SourceBehind') return intervalMs;
  const longestMs = LOCAL_FAILURES.includes(reason)
    ? LONGEST_LOCAL_MS
    : Math.max(intervalMs, LONGEST_LOCAL_MS);
  return backoffDelay({ firstMs: FIRST_RETRY_MS, longestMs }, failures);
}

/**
 * The first moment after `after` on a grid of this period. The offset is the jitter. It is drawn once for each address,
 * so that the load is spread, while monitors of the same address poll together and can share a request.
 */
export function nextTick(after: number, periodMs: number, offset: number): number {
  return offset + (Math.floor((after - offset) / periodMs) + 1) * periodMs;
}

function retryAfterMs(error: unknown): number {
  if (error instanceof RateLimited) return error.until - Date.now();
  return error instanceof Error ? retryAfterMs(error.cause) : 0;
}

type MonitorMetrics = Record<'polls' | 'writes' | 'requests', Counter>;

function monitorMetrics(context: AddOnContext): MonitorMetrics {
  const registers = [context.metrics];
  registerReadiness(
    context,
    'modwarden_monitor_ready',
    '1 where the last poll succeeded. A suspended monitor has no series.',
    (monitor) => !(monitor as Monitor).spec.suspend,
  );
  const counter = (name: string, help: string, ...labelNames: string[]): Counter =>
    new Counter({ name: `modwarden_monitor_${name}_total`, help, labelNames, registers });
  return {
    polls: counter('polls', 'Polls, by the reason that Ready was given.', 'kind', 'reason'),
    writes: counter('writes', 'Writes to targets.', 'kind'),
    requests: counter(
      'requests',
      'Requests to sources, by status; "none" where there was no usable answer.',
      'status',
    ),
  };
}

class Poller {
  readonly #context: AddOnContext;
  readonly #options: EgressOptions;
  readonly #metrics: MonitorMetrics;
  readonly #egress: EgressClient;
  readonly #pollContext: PollContext;
  readonly #queue: WorkQueue;
  readonly #entries = new Map<string, Entry>();
  // Without it, every cluster that follows a source would poll it at the same moment.
  readonly #salt = randomUUID();
  readonly #subscriptions: (() => void)[];

  constructor(context: AddOnContext, options: EgressOptions, metrics: MonitorMetrics) {
    const { client, namespace, caches, queues } = context;
    this.#context = context;
    this.#options = options;
    this.#metrics = metrics;
    this.#egress = new EgressClient(options);
    const responses = new ResponseCache(this.#egress, (status) =>
      metrics.requests.inc({ status: status ?? 'none' }),
    );
    const httpRegistries = new LRUCache<string, true>({ max: 1000, ttl: 600_000 });
    this.#pollContext = { responses, client, namespace, allowHttp: options.allowHttp, httpRegistries };
    // The egress client limits requests for each host. With a limit on workers, dead hosts could take them all.
    this.#queue = queues.make('monitor', {
      workers: Infinity,
      run: (key) => this.#run(key),
      backoff: { firstMs: 1000, longestMs: 60_000 },
    });
    this.#subscriptions = [...caches].map(([resource, cache]) =>
      followEdits(cache, (monitor) => this.#onEdit(resource, cache, monitor)),
    );
  }

  async stop(): Promise<void> {
    for (const unsubscribe of this.#subscriptions) unsubscribe();
    const stopped = this.#queue.stop();
    this.#egress.close();
    await stopped;
  }

  #onEdit(resource: Resource, cache: WatchCache, monitor: KubeObject): void {
    const { namespace, name } = monitor.metadata;
    const key = `${monitor.kind} ${namespace ?? ''}/${name}`;
    const { failing = false, edited } = this.#entries.get(key) ?? {};
    edited?.abort(new Error('the monitor has changed'));
    this.#entries.set(key, {
      resource,
      cache,
      name: { namespace, name },
      due: performance.now(),
      failures: 0,
      failing,
      edited: new AbortController(),
    });
    this.#queue.add(key);
  }

  async #run(key: string): Promise<ReconcileResult> {
    const entry = this.#entries.get(key);
    const monitor = entry?.cache.get(entry.name) as Monitor | undefined;
    if (!entry || !monitor || isTerminating(monitor)) {
      this.#entries.delete(key);
      return DONE;
    }
    // A conflict with another monitor cannot be ruled out until every cache is filled.
    if (![...this.#context.caches.values()].every(({ filled }) => filled)) return requeueAfter(100);
    const plan = pollPlanOf(monitor, this.#options);
    if (plan instanceof FieldError) {
      const { message, remedy } = plan.problem;
      return this.#report(entry, monitor, new PollError('InvalidSpec', message, remedy)).then(() => DONE);
    }
    if (monitor.spec.suspend) return this.#report(entry, monitor, 'suspended').then(() => DONE);

    const outcome = await this.#poll(entry, monitor, plan).catch((error: unknown) => {
      if (error instanceof PollError) return error;
      throw error;
    });
    if (!outcome || this.#queue.isStopped || (outcome instanceof PollError && entry.edited.signal.aborted))
      return DONE;
    await this.#report(entry, monitor, outcome);
    return this.#schedule(entry, plan, outcome instanceof PollError ? outcome : undefined);
  }

  async #poll(entry: Entry, monitor: Monitor, plan: PollPlan): Promise<PollOutcome | undefined> {
    const notBefore = Math.min(entry.due, performance.now());
    // If the report fails, the queue's retry must not reuse this poll's responses.
    entry.due = Infinity;
    const { caches, recordEvent } = this.#context;
    // A MonitorStore asks for up to a hundred tags at once.
    setMaxListeners(0, entry.edited.signal);
    const older = [...caches.values()]
      .flatMap((cache) => cache.group(targetKey(monitor)))
      .filter((other) => isOlder(other, monitor));
    const conflict = describeConflict(monitor, claimsOf(monitor), older);
    if (conflict !== undefined) return new PollError('FieldTaken', conflict, 'Delete one of the two.');
    return poll(this.#pollContext, monitor, plan, {
      notBefore,
      lane: entry.failing ? 'failing' : 'healthy',
      signal: entry.edited.signal,
      recordEvent: (event) => recordEvent(monitor, event),
    });
  }

  #schedule(entry: Entry, { intervalMs, addresses }: PollPlan, error?: PollError): ReconcileResult {
    entry.failures = error ? entry.failures + 1 : 0;
    entry.failing = error?.problem.reason === 'SourceFailed';
    const offset = Number.parseInt(sha256(`${this.#salt}${addresses[0]?.url.href}`).slice(0, 8), 16);
    const now = performance.now();
    const period = periodOf(intervalMs, entry.failures, error?.problem.reason);
    const tick = nextTick(now + Math.max(SLACK_MS, retryAfterMs(error)), period, offset);
    entry.due = tick - SLACK_MS;
    return requeueAfter(tick - now);
  }

  async #report({ resource }: Entry, monitor: Monitor, outcome: PollOutcome): Promise<void> {
    const { recordEvent } = this.#context;
    const { kind } = monitor;
    const [status, event] = [statusAfter(monitor, outcome, new Date()), eventAfter(monitor, outcome)];
    const reason = outcome instanceof PollError ? outcome.problem.reason : 'UpToDate';
    if (outcome !== 'suspended') this.#metrics.polls.inc({ kind, reason });
    // A write gets its Event even if the status update fails. Any other Event follows from a change of status, so it
    // waits for the update, or each retry would repeat it.
    const wrote = event?.reason === 'TargetUpdated';
    if (wrote) this.#metrics.writes.inc({ kind });
    if (wrote) await recordEvent(monitor, event);
    await unless([404], writeStatus(this.#context, resource, monitor, status));
    if (event && !wrote) await recordEvent(monitor, event);
  }
}

export const monitors: AddOn<EgressOptions> = {
  groupBy: targetKey,
  prepare(context, options) {
    const metrics = monitorMetrics(context);
    return () => {
      const poller = new Poller(context, options, metrics);
      return () => poller.stop();
    };
  },
};
