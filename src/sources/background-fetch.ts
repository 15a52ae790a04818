import { backoffDelay, type Clock, systemClock } from '../controller/clock.ts';
import { attempt, type Known } from '../problems/errors.ts';

const BACKOFF = { firstMs: 500, longestMs: 20_000 };
const SELDOM = { firstMs: 500, longestMs: 600_000 };

/** Gets one value outside any worker, so that a slow server holds up no reconciliation. */
export class BackgroundFetch<T> {
  readonly #fetch: (signal: AbortSignal, previous?: T) => Promise<T>;
  readonly #wake: () => void;
  readonly #clock: Clock;
  readonly #stop = new AbortController();
  #result: Known<T> | undefined;
  #repeats = 0;
  #busy = false;
  #cancelTimer: (() => void) | undefined;

  constructor(
    fetch: (signal: AbortSignal, previous?: T) => Promise<T>,
    wake: () => void,
    clock: Clock = systemClock,
  ) {
    this.#fetch = fetch;
    this.#wake = wake;
    this.#clock = clock;
    void this.#run();
  }

  /** Undefined until the first attempt ends. During a later one it keeps the last outcome, so status does not flap. */
  get result(): Known<T> | undefined {
    return this.#result;
  }

  /** Fetches again after a backoff, because the value proved unusable. A failed fetch repeats by itself. */
  repeat(pace: 'soon' | 'seldom' = 'soon'): void {
    if (this.#busy || this.#stop.signal.aborted) return;
    this.#busy = true;
    this.#cancelTimer = this.#clock.after(
      backoffDelay(pace === 'soon' ? BACKOFF : SELDOM, ++this.#repeats),
      () => void this.#run(),
    );
  }

  stop(): void {
    this.#cancelTimer?.();
    this.#stop.abort();
  }

  async #run(): Promise<void> {
    this.#busy = true;
    const previous = this.#result?.known ? this.#result.value : undefined;
    const result = await attempt(() => this.#fetch(this.#stop.signal, previous));
    if (this.#stop.signal.aborted) return;
    this.#result = result;
    this.#busy = false;
    if (!result.known) this.repeat();
    this.#wake();
  }
}
