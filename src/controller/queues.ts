import { hasStatus, isConflict } from '../kube/api-error.ts';
import { messageOf } from '../problems/errors.ts';
import type { Log } from './log.ts';
import { type QueueOptions, type ReconcileResult, RETRY, WorkQueue } from './work-queue.ts';

export interface QueueStats {
  depths: ReadonlyMap<string, number>;
  /** By the queue's name and the cause. */
  requeues: ReadonlyMap<string, number>;
}

export const NO_QUEUES: QueueStats = { depths: new Map(), requeues: new Map() };

/** Makes the leader's work queues, and counts what they do. */
export class Queues {
  readonly #queues = new Map<string, Set<WorkQueue>>();
  readonly #requeues = new Map<string, number>();
  readonly #log: Log;

  constructor(log: Log) {
    this.#log = log;
  }

  stats(): QueueStats {
    const depthOf = (all: Set<WorkQueue>): number => [...all].reduce((sum, { depth }) => sum + depth, 0);
    const depths = new Map([...this.#queues].map(([queue, all]) => [queue, depthOf(all)]));
    return { depths, requeues: this.#requeues };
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
    if (outcome.next !== 'retry' && outcome.next !== 'requeue') return;
    const cause = outcome.next === 'retry' ? 'failed' : outcome.afterMs === 0 ? 'next_step' : 'look_again';
    const reason = `${queue}_${cause}`;
    this.#requeues.set(reason, (this.#requeues.get(reason) ?? 0) + 1);
  }
}
