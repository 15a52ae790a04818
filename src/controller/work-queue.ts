import { type Backoff, backoffDelay, type Clock, systemClock } from './clock.ts';

/** What a run asks for next. Whatever it asks, the key runs again when it is added again. */
export type ReconcileResult =
  | { next: 'done' }
  | { next: 'requeue'; afterMs: number }
  /** The run failed and has reported why. A run that throws is retried in the same way. */
  | { next: 'retry' };

export function requeueAfter(afterMs: number): ReconcileResult {
  return { next: 'requeue', afterMs };
}

export const DONE: ReconcileResult = { next: 'done' };
export const REQUEUE: ReconcileResult = requeueAfter(0);
export const RETRY: ReconcileResult = { next: 'retry' };

// Such work then takes at most a fifth of the time, however much there is to go over.
const REST = { times: 4, fromMs: 10, longestMs: 2000 };

export interface QueueOptions {
  run(key: string): Promise<ReconcileResult>;
  onError(key: string, error: unknown): void;
  workers?: number;
  backoff?: Backoff;
  /** For a run that goes over everything, and is woken by every change: after a slow one, it lets the changes pile up. */
  rests?: (key: string) => boolean;
  clock?: Clock;
}

/** Runs keys in the order that they were added, never one key twice at once, with backoff for each key. */
export class WorkQueue {
  readonly #options: Required<QueueOptions>;
  readonly #ready = new Set<string>();
  readonly #running = new Map<string, Promise<void>>();
  readonly #timers = new Map<string, { at: number; cancel: () => void }>();
  readonly #failures = new Map<string, number>();
  /** Each ends a rest early. */
  readonly #rests = new Map<string, () => void>();
  #stopped = false;
  #onStop = (): void => {};
  /** Resolves when it is told to stop. */
  readonly stopped: Promise<void> = new Promise((resolve) => (this.#onStop = resolve));

  constructor(options: QueueOptions) {
    this.#options = {
      workers: 1,
      backoff: { firstMs: 100, longestMs: 15_000 },
      clock: systemClock,
      rests: () => false,
      ...options,
    };
  }

  /** How many keys are due and not running yet. */
  get depth(): number {
    return this.#ready.size;
  }

  get isStopped(): boolean {
    return this.#stopped;
  }

  add(key: string, afterMs: number = 0): void {
    if (this.#stopped || this.#ready.has(key)) return;
    const { clock } = this.#options;
    const at = clock.now() + afterMs;
    const timer = this.#timers.get(key);
    if (afterMs > 0 && timer && timer.at <= at) return;
    timer?.cancel();
    this.#timers.delete(key);

    if (afterMs > 0) {
      this.#timers.set(key, { at, cancel: clock.after(afterMs, () => this.add(key)) });
    } else {
      this.#ready.add(key);
      // Deferred, so that a burst of events makes one run.
      queueMicrotask(() => this.#dispatch());
    }
  }

  /** Starts nothing more, and resolves when the runs under way have ended. */
  async stop(): Promise<void> {
    this.#stopped = true;
    this.#onStop();
    this.#ready.clear();
    for (const timer of this.#timers.values()) timer.cancel();
    this.#timers.clear();
    for (const end of this.#rests.values()) end();
    await Promise.all(this.#running.values());
  }

  #dispatch(): void {
    for (const key of this.#ready) {
      if (this.#running.size >= this.#options.workers) return;
      if (this.#running.has(key)) continue;
      this.#ready.delete(key);
      const run = this.#run(key).then((next) => this.#finish(key, next));
      this.#running.set(key, run);
    }
  }

  async #run(key: string): Promise<ReconcileResult> {
    const { run, onError, rests, clock } = this.#options;
    const began = clock.now();
    let result = RETRY;
    try {
      result = await run(key);
    } catch (error) {
      if (!this.#stopped) onError(key, error);
    }
    const restMs = Math.min(REST.times * (clock.now() - began - REST.fromMs), REST.longestMs);
    if (rests(key) && restMs > 0 && !this.#stopped)
      await new Promise<void>((resolve) => (this.#rests.set(key, resolve), clock.after(restMs, resolve)));
    this.#rests.delete(key);
    return result;
  }

  #finish(key: string, result: ReconcileResult): void {
    this.#running.delete(key);
    if (result.next === 'retry') {
      const failures = (this.#failures.get(key) ?? 0) + 1;
      this.#failures.set(key, failures);
      this.add(key, backoffDelay(this.#options.backoff, failures));
    } else {
      this.#failures.delete(key);
      if (result.next === 'requeue') this.add(key, result.afterMs);
    }
    this.#dispatch();
  }
}
