import { type Clock, systemClock } from '../controller/clock.ts';

const BURST = 100;
const REPORTED = 10;
export const REPAIR_INTERVAL_MS = 1000;

/** Slows the repair of one object to one a second, where a controller undoes each at once. */
export class RepairBudget {
  readonly #clock: Clock;
  /** For each object, when it will have its whole burst again. */
  readonly #restoredAt = new Map<string, number>();

  constructor(clock: Clock = systemClock) {
    this.#clock = clock;
  }

  /** `report` for the first few of a burst, which are worth an Event each. */
  spend(key: string): 'report' | 'quietly' | 'wait' {
    const now = this.#clock.now();
    const from = Math.max(now, this.#restoredAt.get(key) ?? now);
    const spent = Math.ceil((from - now) / REPAIR_INTERVAL_MS);
    if (spent >= BURST) return 'wait';
    this.#restoredAt.set(key, from + REPAIR_INTERVAL_MS);
    return spent < REPORTED ? 'report' : 'quietly';
  }
}
