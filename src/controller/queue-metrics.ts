import { Counter, Gauge, type Registry } from 'prom-client';
import type { Next, WorkQueue } from './work-queue.ts';

/** Outlives the queues, which are made anew for each term as leader. */
export class QueueMetrics {
  readonly #queues = new Map<string, Set<WorkQueue>>();
  readonly #requeues: Counter;

  constructor(registry: Registry) {
    const registers = [registry];
    const collect = (): void => {
      for (const [queue, all] of this.#queues)
        depths.set(
          { queue },
          [...all].reduce((sum, { depth }) => sum + depth, 0),
        );
    };
    const depths = new Gauge({
      name: 'modwarden_queue_depth',
      help: 'Keys that are due and wait for a worker.',
      labelNames: ['queue'],
      registers,
      collect,
    });
    this.#requeues = new Counter({
      name: 'lifecycle_mgr_requeue_reason_total',
      help: 'Passes that asked for another, by queue and cause.',
      labelNames: ['requeue_reason', 'requeue_type'],
      registers,
    });
  }

  /** Queues of one name are added up. */
  track(name: string, queue: WorkQueue): WorkQueue {
    const all = this.#queues.get(name) ?? new Set();
    this.#queues.set(name, all.add(queue));
    void queue.stopped.then(() => all.delete(queue));
    return queue;
  }

  count(queue: string, outcome: Next): void {
    if (outcome.next === 'retry')
      this.#requeues.inc({ requeue_reason: `${queue}_failed`, requeue_type: 'unexpected' });
    if (outcome.next !== 'again') return;
    this.#requeues.inc({
      requeue_reason: `${queue}_${outcome.afterMs === 0 ? 'next_step' : 'look_again'}`,
      requeue_type: 'intended',
    });
  }
}
