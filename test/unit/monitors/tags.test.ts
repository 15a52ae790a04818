import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { FieldError } from '../../../src/api/field-error.ts';
import { sha256 } from '../../../src/base/hash.ts';
import { passedOverVersions } from '../../../src/monitors/formats/passed-over.ts';
import { parseSemverRange } from '../../../src/monitors/formats/semver-range.ts';
import { parseMonitor } from '../../../src/monitors/spec/parse.ts';
import { advertisement, kpack, monitor } from '../../support/monitors.ts';

const parse = (spec) =>
  parseMonitor(
    monitor('GitSource', 'shop/web', { image: 'web', url: 'https://git.example/web', semver: '*', ...spec }),
  );

/** `a=b` is a tag on the commit of the tag b. */
function latestOf(tags, spec) {
  const refs = tags.map((tag) => [sha256(tag.split('=').at(-1)), `refs/tags/${tag.split('=')[0]}`]);
  return parse(spec).findLatest({ read: async () => advertisement(refs) }, kpack('Image', 'shop/web', {}));
}

describe('a git monitor with a range', () => {
  it('takes the highest of calendar, two-part and prefixed versions, and has nothing to add', async () => {
    for (const [tags, expected, spec] of [
      [['2026.9.1', '2026.10.01'], '2026.10.01'],
      [['24.04', '24.10', '23.10'], '24.10', { semver: '>=24.04' }],
      [['v1.2.3', '2019.05'], '2019.05', { semver: '>=2019' }],
      [['v1.2.3', 'v1.3'], 'v1.3', { semver: '^1' }],
      [['v1=v1.3.0', 'v1.3=v1.3.0', 'v1.3.0'], 'v1.3.0'],
      [['v1.3', 'v1.3.1', 'nightly', 'abc123'], 'v1.3.1'],
      [['v1.3-rc.1', 'v1.2'], 'v1.3-rc.1', { semver: '>=1.3.0-0' }],
      [['web/v1.2.0', 'web/v1.10.0', 'api/v2.0.0', 'v3.0.0'], 'web/v1.10.0', { tagPrefix: 'web/' }],
      [['release-1.9', 'release-1.10'], 'release-1.10', { tagPrefix: 'release-' }],
    ]) {
      const { version, note } = await latestOf(tags, spec);
      assert.deepEqual([version, note], [expected, '']);
    }
  });

  it('names each newer-looking tag that it passed over, and each tie', async () => {
    for (const [other, fact, spec] of [
      ['web/v1.3.0', 'tagPrefix to "web/"'],
      ['k8s-v1.3', 'tagPrefix to "k8s-"'],
      ['go1.22.1', 'tagPrefix to "go"'],
      ['s3-1.4.0', 'tagPrefix to "s3-"'],
      ['2019.05', 'start the range at 2019'],
      ['v1.2.3.4', 'not a version'],
      ['2026-10-01', 'not a version'],
      ['v2', 'not a version'],
      ['v1.3.0-rc.1', 'pre-release'],
      ['v2.0.0', 'outside the range', { semver: '^1' }],
      ['1.2.3', 'same version'],
    ]) {
      const { version, note } = await latestOf(['v1.2.3', 'old/v1.0.0', other], spec);
      assert.equal(version, 'v1.2.3');
      assert.ok(note.includes(other) && note.includes(fact) && !note.includes('old/'), note);
    }
    const { version, note } = await latestOf(['1.0.1+f00', '1.0.1+a11']);
    assert.deepEqual([version, note.includes('1.0.1+a11')], ['1.0.1+f00', true]);
    await assert.rejects(latestOf(['v1.0.0'], { tagPrefix: 'web/' }), /v1\.0\.0 \(take spec.tagPrefix out/);
  });

  it('says the same whatever the order of the listing, in a short note', () => {
    const part = fc.constantFrom('0', '1', '01', '10');
    const tag = fc
      .tuple(
        fc.constantFrom('', 'v', 'web/', 'a-'),
        fc.array(part, { minLength: 1, maxLength: 4 }),
        fc.constantFrom('', '', '+a', '+b', '-rc.1'),
      )
      .map(([prefix, numbers, suffix]) => prefix + numbers.join('.') + suffix);
    return fc.assert(
      fc.asyncProperty(fc.uniqueArray(tag, { maxLength: 60 }), async (some) => {
        const tags = [...some, '0.0.0+z'];
        const [first, second] = await Promise.all([latestOf(tags), latestOf(tags.toReversed())]);
        assert.deepEqual(
          [first.version, first.note, first.note.length < 1000],
          [second.version, second.note, true],
        );
      }),
      { seed: 21, numRuns: 100 },
    );
  });

  it('is behind by the same order', async () => {
    const { isBelow } = await latestOf(['web/2026.09'], { tagPrefix: 'web/' });
    assert.deepEqual(['web/2026.10.01', 'web/2026.8', 'main'].map(isBelow), [true, false, false]);
  });

  it('is refused with a prefix that it would not read, or that no tag can have', () => {
    for (const spec of [
      { tagPrefix: 'web/', semver: undefined },
      { tagPrefix: 'web/*' },
      { tagPrefix: 'refs/tags/web/' },
    ]) {
      const error = parse(spec);
      assert.deepEqual([error instanceof FieldError, error.path], [true, ['spec', 'tagPrefix']]);
    }
  });
});

describe("a module's monitor", () => {
  it('names the newer tags that cannot be a version of a module, or are withdrawn', () => {
    const choice = { range: parseSemverRange('*'), chosen: '1.0.0' };
    const note = passedOverVersions(
      ['0.9', '1.0.0', 'v1.1.0', '1.2', '1.3.0', 'latest'],
      choice,
      (name) => name === '1.3.0',
    );
    assert.match(note, /^Passed over: 1\.3\.0 \(withdrawn\); 1\.2, v1\.1\.0 \(/);
  });
});
