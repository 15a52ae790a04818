// This many repairs of the same fields, each within the time of the one before, are no accident.
import { type FieldPath, refKey } from '../api/object.ts';
import { sameJson } from '../base/json.ts';
import { type Clock, systemClock } from '../controller/clock.ts';
import type { Drift } from './drift.ts';

const REPEATS = 3;
const WITHIN_MS = 10 * 60_000;
const OVER_MS = 60_000;

interface Series {
  drift: Drift;
  count: number;
  lastAt: number;
  gapMs: number;
}

/** Notices a field manager that keeps undoing a repair. */
export class Fights {
  readonly #clock: Clock;
  readonly #series = new Map<string, Series>();

  constructor(clock: Clock = systemClock) {
    this.#clock = clock;
  }

  see(drift: Drift): void {
    if (!drift.shipped?.length) return;
    const [key, now] = [refKey(drift.ref), this.#clock.now()];
    const last = this.#series.get(key);
    const isRepeated = (path: FieldPath): boolean =>
      last?.drift.shipped?.some((other) => sameJson(other, path)) ?? false;
    const goesOn = last && now - last.lastAt < WITHIN_MS && drift.shipped.some(isRepeated);
    this.#series.set(key, {
      drift,
      lastAt: now,
      count: goesOn ? last.count + 1 : 1,
      gapMs: goesOn ? now - last.lastAt : 0,
    });
  }

  /** A fight is over once the next round is long overdue. */
  current(): Drift[] {
    const now = this.#clock.now();
    return [...this.#series.values()]
      .filter(({ count, lastAt, gapMs }) => count >= REPEATS && now - lastAt < OVER_MS + 2 * gapMs)
      .map(({ drift }) => drift);
  }
}
