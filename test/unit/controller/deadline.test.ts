import assert from 'node:assert/strict';
import { SharedDeadline } from '../../../src/controller/deadline.ts';

describe('the deadline that the leader shares with its thread', () => {
  it('has passed until it is first set, and follows each change with no message', () => {
    const own = new SharedDeadline();
    const other = new SharedDeadline(structuredClone(own.memory));
    const seen = [other.hasPassed];
    for (const until of [performance.now() + 600_000, performance.now() - 1, 0]) {
      own.set(until);
      seen.push(other.hasPassed);
    }
    assert.deepEqual(seen, [true, false, true, true]);
  });
});
