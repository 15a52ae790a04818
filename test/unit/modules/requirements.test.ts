import assert from 'node:assert/strict';
import {
  accepts,
  cycleThrough,
  dependantsOf,
  parseRequirements,
} from '../../../src/catalogue/requirements.ts';

describe('requirements', () => {
  it('are names with optional ranges, in which a comma may join two bounds', () => {
    assert.deepEqual(parseRequirements(' cert-manager@>=1.14, <2 , 3scale,\nkeda @ ^2 || ^3,'), [
      { module: 'cert-manager', range: '>=1.14 <2' },
      { module: '3scale', range: undefined },
      { module: 'keda', range: '^2 || ^3' },
    ]);
    for (const text of ['Keda', 'a@', 'a@latest', 'a b', 'a>=1', 'a'.repeat(5000)])
      assert.throws(() => parseRequirements(text), text.slice(0, 9));
  });

  it('take a release candidate within the range, and none of the next major version', () => {
    assert.deepEqual(
      ['1.2.0-rc1', '1.2.0+fips', '2.0.0-rc1', '0.9.0'].map((version) =>
        accepts({ module: 'a', range: '^1.1' }, version),
      ),
      [true, true, false, false],
    );
  });

  it('have their shortest cycle named, and only by the modules that are in it', () => {
    const graph = { a: ['b', 'c'], b: ['d'], c: ['a'], d: ['a'], e: ['a'], f: ['f'] };
    assert.deepEqual(
      ['a', 'e', 'f'].map((start) => cycleThrough(start, (module) => graph[module])),
      [['a', 'c', 'a'], undefined, ['f', 'f']],
    );
  });

  it('do not have modules that are installed in a cycle wait for one another for ever', () => {
    const manifest = (module, requires, removing) => ({
      metadata: { name: module },
      spec: { module, removing },
      status: { installed: { requires } },
    });
    const waits = (...all) => dependantsOf(all[0], all).map(({ metadata }) => metadata.name);
    assert.deepEqual(waits(manifest('a', 'b', true), manifest('b', 'a', true), manifest('c', 'a', true)), [
      'c',
    ]);
    assert.deepEqual(waits(manifest('a', 'b', true), manifest('b', 'a', false)), ['b']);
  });
});
