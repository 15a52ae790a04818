// The one loop that polls every kind of monitor.
import { createHash, randomBytes } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { FieldError } from '../api/field-error.ts';
import { isTerminating, type KubeObject } from '../api/object.ts';
import type { Resource } from '../api/resources.ts';
import type { AddOn, Machinery } from '../controller/add-on.ts';
import { followEdits } from '../controller/edits.ts';
import { writeStatus } from '../controller/status.ts';
import { DONE, type ReconcileResult, requeueAfter, type WorkQueue } from '../controller/work-queue.ts';
import { EgressClient, type EgressOptions, RateLimited } from '../http/egress.ts';
import { unless } from '../kube/api-error.ts';
import type { WatchCache } from '../kube/watch-cache.ts';
import { type MonitorMetrics, monitorMetrics } from './metrics.ts';
import { poll } from './poll.ts';
import { ResponseCache } from './response-cache.ts';
import { nextTick, periodOf } from './schedule.ts';
import { httpRegistryCache, type PollContext } from './source-client.ts';
import { claimsOf, describeRival, isSenior, targetKey } from './spec/claims.ts';
import { type Orders, ordersOf } from './spec/faults.ts';
import { Halt, type Monitor } from './spec/monitor.ts';
import { noticeOf, type Outcome, statusAfter } from './status.ts';

// A timer may fire a moment early.
const SLACK_MS = 20;

interface Entry {
  resource: Resource;
  cache: WatchCache;
  name: { namespace?: string; name: string };
  /** When its next poll falls due. Infinite while one runs. */
  due: number;
  failures: number;
  failing: boolean;
  edited: AbortController;
}

function pauseIn(error: unknown): number {
  if (error instanceof RateLimited) return error.until - Date.now();
  return error instanceof Error ? pauseIn(error.cause) : 0;
}

class Poller {
  readonly #machinery: Machinery;
  readonly #options: EgressOptions;
  readonly #metrics: MonitorMetrics;
  readonly #outside: EgressClient;
  readonly #pollContext: PollContext;
  readonly #queue: WorkQueue;
  readonly #entries = new Map<string, Entry>();
  // Or every cluster that follows a source would ask it at the same moment.
  readonly #salt = randomBytes(8);
  readonly #subscriptions: (() => void)[];

  constructor(machinery: Machinery, options: EgressOptions, metrics: MonitorMetrics) {
    const { client, namespace, caches, queues } = machinery;
    this.#machinery = machinery;
    this.#options = options;
    this.#metrics = metrics;
    this.#outside = new EgressClient(options);
    const responses = new ResponseCache(this.#outside, (status) =>
      metrics.requests.inc({ status: status ?? 'none' }),
    );
    this.#pollContext = {
      responses,
      client,
      namespace,
      allowHttp: options.allowHttp,
      httpRegistries: httpRegistryCache(),
    };
    // What is bounded is the requests to each host. A bound on polls would let dead hosts take every worker.
    this.#queue = queues.make('monitor', {
      workers: Infinity,
      run: (key) => this.#run(key),
      backoff: { firstMs: 1000, longestMs: 60_000 },
    });
    this.#subscriptions = [...caches].map(([resource, cache]) =>
      followEdits(cache, (monitor) => this.#see(resource, cache, monitor)),
    );
  }

  async stop(): Promise<void> {
    for (const unsubscribe of this.#subscriptions) unsubscribe();
    const stopped = this.#queue.stop();
    this.#outside.close();
    await stopped;
  }

  #see(resource: Resource, cache: WatchCache, monitor: KubeObject): void {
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
    // Until all are known, a rival may be among the others.
    if (![...this.#machinery.caches.values()].every(({ filled }) => filled)) return requeueAfter(100);
    const orders = ordersOf(monitor, this.#options);
    if (orders instanceof FieldError)
      return this.#report(entry, monitor, new Halt('InvalidSpec', orders.message)).then(() => DONE);
    if (monitor.spec.suspend) return this.#report(entry, monitor, 'suspended').then(() => DONE);

    const due = entry.due;
    // If the report fails, the queue's retry must not be given this poll's answers again.
    entry.due = Infinity;
    const outcome = await this.#poll(entry, monitor, orders, Math.min(due, performance.now())).catch(
      (error: unknown) => {
        if (error instanceof Halt) return error;
        throw error;
      },
    );
    if (!outcome || this.#queue.isStopped || (outcome instanceof Halt && entry.edited.signal.aborted))
      return DONE;
    await this.#report(entry, monitor, outcome);
    return this.#schedule(entry, orders, outcome instanceof Halt ? outcome : undefined);
  }

  async #poll(
    entry: Entry,
    monitor: Monitor,
    orders: Orders,
    notBefore: number,
  ): Promise<Outcome | undefined> {
    const { caches, recordEvent } = this.#machinery;
    // A store asks for up to a hundred tags at once.
    setMaxListeners(0, entry.edited.signal);
    const seniors = [...caches.values()]
      .flatMap((cache) => cache.group(targetKey(monitor)))
      .filter((other) => isSenior(other, monitor));
    const rival = describeRival(monitor, claimsOf(monitor), seniors);
    if (rival !== undefined) return new Halt('FieldTaken', `${rival} Delete one of the two.`);
    return poll(this.#pollContext, monitor, orders, {
      notBefore,
      lane: entry.failing ? 'failing' : 'healthy',
      signal: entry.edited.signal,
      tell: (notice) => recordEvent(monitor, notice),
    });
  }

  #schedule(entry: Entry, { intervalMs, addresses }: Orders, halt: Halt | undefined): ReconcileResult {
    entry.failures = halt ? entry.failures + 1 : 0;
    entry.failing = halt?.reason === 'SourceFailed';
    const offset = createHash('sha256')
      .update(this.#salt)
      .update(`${addresses[0]?.url.href}`)
      .digest()
      .readUInt32BE();
    const now = performance.now();
    const period = periodOf({ intervalMs, failures: entry.failures, trouble: halt?.reason });
    const tick = nextTick(now + Math.max(SLACK_MS, pauseIn(halt)), period, offset);
    entry.due = tick - SLACK_MS;
    return requeueAfter(tick - now);
  }

  async #report({ resource }: Entry, monitor: Monitor, outcome: Outcome): Promise<void> {
    const { recordEvent } = this.#machinery;
    const { kind } = monitor;
    const [status, notice] = [statusAfter(monitor, outcome, new Date()), noticeOf(monitor, outcome)];
    if (outcome !== 'suspended')
      this.#metrics.polls.inc({ kind, reason: outcome instanceof Halt ? outcome.reason : 'UpToDate' });
    // A write is told of whatever happens next. Other news is news until the status has it, and would repeat with each retry.
    const wrote = notice?.reason === 'TargetUpdated';
    if (wrote) this.#metrics.writes.inc({ kind });
    if (wrote) await recordEvent(monitor, notice);
    await unless([404], writeStatus(this.#machinery, resource, monitor, status));
    if (notice && !wrote) await recordEvent(monitor, notice);
  }
}

export const monitors: AddOn<EgressOptions> = {
  groupBy: targetKey,
  prepare(machinery, options) {
    const metrics = monitorMetrics(machinery);
    return () => {
      const poller = new Poller(machinery, options, metrics);
      return () => poller.stop();
    };
  },
};
