import assert from 'node:assert/strict';
import { summarise } from '../../../src/api/describe.ts';
import { parseSelector } from '../../../src/api/selector.ts';
import { oneLine } from '../../../src/text/wording.ts';
import { object } from '../../support/objects.ts';

describe('a label selector', () => {
  it('matches as kubectl -l does', () => {
    const labels = { app: 'web', 'example.com/tier': 'a' };
    const matching = [
      'app',
      '!legacy',
      'app=web',
      'app==web',
      'other!=x',
      'example.com/tier in (a, b), app',
      'other notin (a)',
    ];
    const failing = [
      'constructor',
      '!app',
      'app=',
      'app!=web',
      'app in (db)',
      'app=web,other',
      'app notin (db,web)',
    ];
    assert.deepEqual(
      [...matching, ...failing].filter((text) => parseSelector(text)(labels)),
      matching,
    );
  });

  it('is refused where it is empty or malformed', () => {
    for (const text of ['', 'a=b,', 'a in b', 'a b', '{"a":"b"}'])
      assert.throws(() => parseSelector(text), /not a label selector/);
  });
});

describe('wording', () => {
  it('sums up any number of objects by kind, count and first names', () => {
    const many = Array.from({ length: 5000 }, (_, n) => object('a/v1', 'Policy', `shop/p${n}`)).toReversed();
    assert.equal(
      summarise([...many, object('a/v1', 'Class', 'gold')]),
      '1 Class (gold), 5000 Policies (shop/p0, shop/p1, shop/p10 and 4997 more)',
    );
  });

  it('makes one short line with no control characters, and keeps its end', () => {
    assert.equal(oneLine('a\n\u001B[31mb', 20), 'a [31mb');
    assert.equal(oneLine(`start ${'x'.repeat(100)} remedy`, 21), 'start xx ... x remedy');
  });
});
