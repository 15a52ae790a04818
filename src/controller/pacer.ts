import { performance } from 'node:perf_hooks';
import { type Clock, systemClock } from './clock.ts';

const TICK_MS = 25;
const BUSY = 0.6;
// However busy the process stays, one piece of work begins in this time.
const LONGEST_GAP_MS = 1000;

/** Gives the share of the time since its last call in which the event loop was busy. */
function loopLoad(): () => number {
  let last = performance.eventLoopUtilization();
  return () => {
    const [before, now] = [last, performance.eventLoopUtilization()];
    last = now;
    return performance.eventLoopUtilization(now, before).utilization;
  };
}

/**
 * Lets work begin one piece at a time, as the process has room for it. Hundreds that began together would make one
 * another time out. Nobody holds a slot, so work that hangs delays no other.
 */
export class Pacer {
  readonly #clock: Clock;
  readonly #load: () => number;
  readonly #waiting: (() => void)[] = [];
  #ticking = false;
  #lastTurn = 0;

  constructor(clock: Clock = systemClock, load: () => number = loopLoad()) {
    this.#clock = clock;
    this.#load = load;
  }

  turn(): Promise<void> {
    const turn = new Promise<void>((resolve) => this.#waiting.push(resolve));
    if (!this.#ticking) this.#tick();
    return turn;
  }

  #tick(): void {
    this.#ticking = this.#waiting.length > 0;
    if (!this.#ticking) return;
    const now = this.#clock.now();
    if (this.#load() < BUSY || now - this.#lastTurn >= LONGEST_GAP_MS) {
      this.#lastTurn = now;
      this.#waiting.shift()?.();
    }
    this.#clock.after(TICK_MS, () => this.#tick());
  }
}
