// What is read takes several times the room of its bytes, so it is kept only where reading again would be felt.
const WORTH_KEEPING = 64 * 1024;

/** Monitors that share a request are given the same bytes, as is one that hears "not modified". Each is read once. */
export function onceEach<T>(read: (bytes: Uint8Array) => T): (bytes: Uint8Array) => T {
  const outcomes = new WeakMap<Uint8Array, { value: T } | { error: unknown }>();
  return (bytes) => {
    if (bytes.length < WORTH_KEEPING) return read(bytes);
    try {
      if (!outcomes.has(bytes)) outcomes.set(bytes, { value: read(bytes) });
    } catch (error) {
      outcomes.set(bytes, { error });
    }
    const outcome = outcomes.get(bytes);
    if (outcome && 'value' in outcome) return outcome.value;
    throw outcome?.error;
  };
}
