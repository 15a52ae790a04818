import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { memoize, memoizeParser } from '../../../src/base/memoize.ts';

describe('memoize', () => {
  function counting(options?) {
    const calls = [];
    const work = memoize(async (name, _extra?) => {
      calls.push(name);
      if (name === 'bad') throw new Error(name);
      return name;
    }, options);
    return { calls, work };
  }

  it('shares a pending result, a value and an error among calls with the same arguments', async () => {
    const { calls, work } = counting();
    assert.deepEqual(await Promise.all([work('a'), work('a'), work('a', 1)]), ['a', 'a', 'a']);
    await work('a');
    await assert.rejects(work('bad'));
    await assert.rejects(work('bad'));
    assert.deepEqual(calls, ['a', 'a', 'bad']);
  });

  it('goes by the given key, and forgets an error sooner than a value when told to', async () => {
    const { calls, work } = counting({ key: (name) => name, keepMs: { value: 60_000, error: 0 } });
    for (const round of [1, 2]) {
      await work('a', round);
      await assert.rejects(work('bad'));
      await sleep(5);
    }
    assert.deepEqual(calls, ['a', 'bad', 'bad']);
  });

  it('parses a large buffer once, whether that works or not, and a small one each time', () => {
    const lengths = [];
    const parse = memoizeParser((bytes) => {
      lengths.push(bytes.length);
      if (bytes[0]) throw new Error('bad');
      return bytes.length;
    });
    const [small, large, bad] = [Buffer.alloc(1), Buffer.alloc(70_000), Buffer.alloc(80_000, 1)];
    for (let round = 0; round < 2; round++) {
      assert.deepEqual([parse(small), parse(large)], [1, 70_000]);
      assert.throws(() => parse(bad));
    }
    assert.deepEqual(lengths, [1, 70_000, 80_000, 1]);
  });
});
