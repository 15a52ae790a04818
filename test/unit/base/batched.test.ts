import assert from 'node:assert/strict';
import { setImmediate as turn } from 'node:timers/promises';
import { batched } from '../../../src/base/batched.ts';

describe('batched reads', () => {
  it('never answer from a read that began before the question, and share the next, also after a failure', async () => {
    const reads = [];
    const ask = batched((asks) => new Promise((resolve, reject) => reads.push({ asks, resolve, reject })));
    const first = ask('a', 1);
    await turn();
    const later = [ask('a', 2), ask('a', 3), ask('b', 4)];
    await turn();
    reads[0].reject(new Error('lost'));
    await assert.rejects(first, /lost/);
    await turn();
    assert.deepEqual(
      reads.map(({ asks }) => asks),
      [[1], [4], [2, 3]],
    );
    for (const { asks, resolve } of reads) resolve(asks.join());
    assert.deepEqual(await Promise.all(later), ['2,3', '2,3', '4']);
  });
});
