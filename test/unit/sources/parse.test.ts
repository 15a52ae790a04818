import assert from 'node:assert/strict';
import { inlineBytes } from '../../../src/sources/parse.ts';

const MIB = 1024 * 1024;

describe('the size up to which a manifest is parsed with no limit on memory', () => {
  it('is small on the thread that answers reviews, and shrinks with the memory limit elsewhere', () => {
    const kib = (isMain, limitMib) => inlineBytes(isMain, limitMib * MIB) / 1024;
    assert.deepEqual([kib(true, 0), kib(false, 0), kib(false, 1024), kib(false, 256)], [64, 2048, 2045, 510]);
  });
});
