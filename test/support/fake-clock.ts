import { setImmediate } from 'node:timers/promises';

export function fakeClock() {
  let now = 0;
  const timers = new Set();
  return {
    now: () => now,
    after(ms, call) {
      const timer = { at: now + ms, call };
      timers.add(timer);
      return () => timers.delete(timer);
    },
    /** Moves on a millisecond at a time, letting promises settle after each timer. */
    async advance(ms = 0) {
      await setImmediate();
      for (const end = now + ms; now < end;) {
        now++;
        for (const timer of [...timers].filter(({ at }) => at <= now)) {
          timers.delete(timer);
          timer.call();
          await setImmediate();
        }
      }
    },
  };
}
