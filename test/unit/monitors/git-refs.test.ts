import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { readRefs } from '../../../src/monitors/formats/git-refs.ts';
import { advertisement } from '../../support/monitors.ts';

const SEEDED = { seed: 8, numRuns: 300 };
const id = fc.stringMatching(/^[0-9a-f]{40}$|^[0-9a-f]{64}$/);
const name = fc.stringMatching(/^refs\/(heads|tags)\/[a-zé✓0-9/._-]{1,20}$/);
const refs = fc.uniqueArray(fc.record({ name, id, peeled: fc.option(id) }), { selector: (ref) => ref.name });
const linesOf = (all) =>
  all.flatMap((ref) => [[ref.id, ref.name], ...(ref.peeled ? [[ref.peeled, `${ref.name}^{}`]] : [])]);

describe("a git server's refs", () => {
  it('are read back whole, with the commit of an annotated tag', () => {
    fc.assert(
      fc.property(refs, (all) => {
        assert.deepEqual(
          [...readRefs(advertisement(linesOf(all))).ids],
          all.map((ref) => [ref.name, ref.peeled ?? ref.id]),
        );
      }),
      SEEDED,
    );
  });

  it('are refused wherever they are cut short', () => {
    fc.assert(
      fc.property(refs, fc.nat(), (all, at) => {
        const bytes = advertisement(linesOf(all));
        assert.throws(() => readRefs(bytes.subarray(0, at % bytes.length)), /cut short|not in git's smart/);
      }),
      SEEDED,
    );
  });

  it('give nothing but commit ids, or a reason, whichever byte is changed', () => {
    fc.assert(
      fc.property(refs, fc.nat(), fc.nat(255), (all, at, byte) => {
        const bytes = advertisement(linesOf(all));
        bytes[at % bytes.length] = byte;
        let said;
        try {
          said = `${[...readRefs(bytes).ids.values()].every((value) => /^[0-9a-f]{40,64}$/.test(value))}`;
        } catch (error) {
          said = error.message;
        }
        assert.match(said, /^true$|list of refs|smart HTTP/);
      }),
      SEEDED,
    );
  });

  it('leave out pull requests', () => {
    const names = ['HEAD', 'refs/pull/1/head', 'refs/tags/v1'];
    const { ids } = readRefs(advertisement(names.map((ref) => ['a'.repeat(40), ref])));
    assert.deepEqual([...ids.keys()], ['HEAD', 'refs/tags/v1']);
  });

  it('name the default branch only where the server does', () => {
    const head = [['a'.repeat(40), 'HEAD']];
    assert.equal(
      readRefs(advertisement(head, 'thin-pack symref=HEAD:refs/heads/trunk')).head,
      'refs/heads/trunk',
    );
    assert.equal(readRefs(advertisement(head)).head, undefined);
  });
});
