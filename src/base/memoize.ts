interface MemoizeOptions<A extends unknown[]> {
  /** Calls with the same key share a result. The default is the JSON of all arguments. */
  key?: (...args: A) => string;
  /** How long a result is kept once it has settled. The default is for ever. */
  keepMs?: { value: number; error: number };
}

/** Runs `work` once for each key. Callers share the promise, also while it is pending and when it rejects. */
export function memoize<A extends unknown[], R>(
  work: (...args: A) => Promise<R>,
  { key: keyOf = (...args) => JSON.stringify(args), keepMs }: MemoizeOptions<A> = {},
): (...args: A) => Promise<R> {
  const results = new Map<string, Promise<R>>();
  return (...args) => {
    const key = keyOf(...args);
    const known = results.get(key);
    if (known) return known;
    const result = work(...args);
    results.set(key, result);
    const forgetAfter = (ms: number) => () => setTimeout(() => results.delete(key), ms).unref();
    if (keepMs) result.then(forgetAfter(keepMs.value), forgetAfter(keepMs.error));
    return result;
  };
}

// A parsed value takes several times the memory of its bytes, so it is kept only where parsing again would be slow.
const WORTH_KEEPING_BYTES = 64 * 1024;

/** Parses each large buffer once. The value or the error is kept for as long as the buffer lives. */
export function memoizeParser<T>(parse: (bytes: Uint8Array) => T): (bytes: Uint8Array) => T {
  const outcomes = new WeakMap<Uint8Array, { value: T } | { error: unknown }>();
  return (bytes) => {
    if (bytes.length < WORTH_KEEPING_BYTES) return parse(bytes);
    try {
      if (!outcomes.has(bytes)) outcomes.set(bytes, { value: parse(bytes) });
    } catch (error) {
      outcomes.set(bytes, { error });
    }
    const outcome = outcomes.get(bytes);
    if (outcome && 'value' in outcome) return outcome.value;
    throw outcome?.error;
  };
}

/** For a pure function of an object that never changes. The result is kept for as long as the object lives. */
export function memoizeByObject<T extends object, R>(work: (input: T) => R): (input: T) => R {
  const results = new WeakMap<T, R>();
  return (input) => {
    if (!results.has(input)) results.set(input, work(input));
    return results.get(input) as R;
  };
}
