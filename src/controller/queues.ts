import { Counter, type Registry } from 'prom-client';
import { hasStatus, isConflict } from '../kube/api-error.ts';
import { messageOf } from '../problems/errors.ts';
import { type Sample, scrapedGauge } from './gauge.ts';
import type { Log } from './log.ts';
import { type QueueOptions, type ReconcileResult, RETRY, WorkQueue } from './work-queue.ts';

/** Makes the leader's work queues, and keeps their metrics when leadership changes. */
export class Queues {
  readonly #queues = new Map<string, Set<WorkQueue>>();
  readonly #requeues: Counter;
  readonly #log: Log;

  constructor(registry: Registry, log: Log) {
    this.#log = log;
    const depthOf = (all: Set<WorkQueue>): number => [...all].reduce((sum, { depth }) => sum + depth, 0);
    const depths = (): Sample[] => [...this.#queues].map(([queue, all]) => [{ queue }, depthOf(all)]);
    const help = 'Keys that are due and wait for a worker.';
    scrapedGauge(registry, 'modwarden_queue_depth', help, ['queue'], depths);
    this.#requeues = new Counter({
      name: 'lifecycle_mgr_requeue_reason_total',
      help: 'Passes that asked for another, by queue and cause.',
      labelNames: ['requeue_reason', 'requeue_type'],
      registers: [registry],
    });
  }

  /** Queues of one name are added up. `about` goes into the log with a failure. */
  make(name: string, options: Omit<QueueOptions, 'onError'>, about?: object): WorkQueue {
    const queue = new WorkQueue({
      ...options,
      run: async (key) => {
        const next = await options.run(key);
        this.#count(name, next);
        return next;
      },
      onError: (key, error) => {
        this.#count(name, RETRY);
        // Neither is worth a log line: someone else wrote or deleted the object first, and the next run sees that.
        if (!isConflict(error) && !hasStatus(error, 404))
          this.#log.warn({ ...about, [name]: key, error: messageOf(error) }, 'will try again');
      },
    });
    const all = this.#queues.get(name) ?? new Set();
    this.#queues.set(name, all.add(queue));
    void queue.stopped.then(() => all.delete(queue));
    return queue;
  }

  #count(queue: string, outcome: ReconcileResult): void {
    if (outcome.next === 'retry')
      this.#requeues.inc({ requeue_reason: `${queue}_failed`, requeue_type: 'unexpected' });
    if (outcome.next !== 'requeue') return;
    this.#requeues.inc({
      requeue_reason: `${queue}_${outcome.afterMs === 0 ? 'next_step' : 'look_again'}`,
      requeue_type: 'intended',
    });
  }
}
