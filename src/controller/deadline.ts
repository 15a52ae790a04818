export const NOT_LEADER = 'this replica does not hold the Lease';

/** The moment at which a leader must stop writing. Another thread can read it, also when no message can reach that one. */
export class SharedDeadline {
  readonly memory: SharedArrayBuffer;
  readonly #nanoseconds: BigInt64Array;

  constructor(memory: SharedArrayBuffer = new SharedArrayBuffer(BigInt64Array.BYTES_PER_ELEMENT)) {
    this.memory = memory;
    this.#nanoseconds = new BigInt64Array(memory);
  }

  get hasPassed(): boolean {
    return process.hrtime.bigint() >= Atomics.load(this.#nanoseconds, 0);
  }

  /** `until` is by this thread's `performance.now()`. */
  set(until: number): void {
    // In this order, a pause between the two readings makes the deadline earlier, and never later.
    const now = process.hrtime.bigint();
    Atomics.store(this.#nanoseconds, 0, now + BigInt(Math.floor((until - performance.now()) * 1e6)));
  }
}
