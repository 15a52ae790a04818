// Lets many callers share reads of the same thing, with no answer older than its question.

const LONGEST_PAUSE_MS = 1000;

interface Batch<A, R> {
  asks: A[];
  answer: Promise<R>;
}

/**
 * For each key one read runs at a time, and all who ask meanwhile share the next. `read` gets what each of them gave.
 * Where several shared a read, the next waits as long again, so that more can join it.
 */
export function batched<A, R>(
  read: (asks: readonly [A, ...A[]]) => Promise<R>,
): (key: string, ask: A) => Promise<R> {
  const waiting = new Map<string, Batch<A, R>>();
  const busyUntil = new Map<string, Promise<unknown>>();

  const schedule = (key: string, asks: [A, ...A[]]): Promise<R> => {
    let began = 0;
    const answer = Promise.resolve(busyUntil.get(key)).then(() => {
      waiting.delete(key);
      began = performance.now();
      return read(asks);
    });
    const pause = (): Promise<unknown> | undefined => {
      const ms = Math.min(performance.now() - began, LONGEST_PAUSE_MS);
      return asks.length > 1 ? new Promise((resolve) => setTimeout(resolve, ms)) : undefined;
    };
    const free: Promise<unknown> = answer
      .then(pause, () => {})
      .then(() => busyUntil.get(key) === free && busyUntil.delete(key));
    busyUntil.set(key, free);
    waiting.set(key, { asks, answer });
    return answer;
  };

  return (key, ask) => {
    const batch = waiting.get(key);
    batch?.asks.push(ask);
    return batch?.answer ?? schedule(key, [ask]);
  };
}
