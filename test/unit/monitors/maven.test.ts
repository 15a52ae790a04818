import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { listedVersions, snapshotBuild } from '../../../src/monitors/formats/maven-metadata.ts';
import { compareMaven, parseMavenRange } from '../../../src/monitors/formats/maven-version.ts';
import { mavenMetadata } from '../../support/monitors.ts';
import { corpusFile, corpusOrSkip } from '../../support/optional.ts';

const SEEDED = { seed: 8, numRuns: 300 };
const ORDER = `1.0-alpha-1 = 1.0-a1 < 1.0-beta-1 < 1.0-M1 < 1.0-rc1 = 1.0-CR1 < 1.0-rc2 < 1.0-rc10 < 1.0-SNAPSHOT
  < 1.0 = 1 = 1.0.0 = 1.0.Final = 1.0-ga = 1.0.RELEASE < 1.0-sp1 < 1.0-jre < 1.0-preview < 1.0-1
  < 1.0.BUILD-SNAPSHOT < 1.0.1 < 1.9 < 1.10 < 2.0-rc1`;

const version = fc
  .tuple(
    fc.array(fc.nat(12), { minLength: 1, maxLength: 4 }),
    fc.constantFrom('', '-alpha-1', '-rc2', '-SNAPSHOT', '.Final', '-sp1', '-jre', '-1'),
  )
  .map(([numbers, qualifier]) => numbers.join('.') + qualifier);

describe('Maven versions', () => {
  it('are ordered as Maven 3.8.7 plan them', () => {
    const ranked = ORDER.split('<').flatMap((equals, rank) =>
      equals.split('=').map((text) => [text.trim(), rank]),
    );
    for (const [a, low] of ranked)
      for (const [b, high] of ranked)
        assert.equal(compareMaven(a, b), Math.sign(low - high), `${a} and ${b}`);
  });

  it('compare the same from either side, whatever they are', () => {
    const any = fc.oneof(version, fc.string({ unit: fc.constantFrom(...'01.-arcM'.split('')) }));
    fc.assert(
      fc.property(any, any, (a, b) => compareMaven(a, b) + compareMaven(b, a) === 0),
      SEEDED,
    );
  });

  it('lie in exactly one of two ranges that meet', () => {
    fc.assert(
      fc.property(
        version,
        version,
        (bound, other) => parseMavenRange(`(,${bound})`)(other) !== parseMavenRange(`[${bound},)`)(other),
      ),
      SEEDED,
    );
  });

  it('are picked by ranges as Maven picks them', () => {
    const all = ['0.9', '1.0', '1.1', '1.2', '2.0-rc1', '2.0'];
    for (const [range, inside] of Object.entries({
      '[1.0,2.0)': '1.0 1.1 1.2 2.0-rc1',
      '(1.0, 2.0-alpha)': '1.1 1.2',
      '[1]': '1.0',
      '(,1.0],[1.2,)': '0.9 1.0 1.2 2.0-rc1 2.0',
    }))
      assert.equal(all.filter(parseMavenRange(range)).join(' '), inside, range);
    for (const range of ['1.0', '[2,1]', '(1)', '[]', '[1,2', '[1,2,3]', '[1,2) x', '^1'])
      assert.throws(
        () => parseMavenRange(range),
        ({ explanation }) => Boolean(explanation?.remedy),
        range,
      );
  });
});

describe('Maven metadata', () => {
  const read = (text) => listedVersions(Buffer.from(text));

  it('gives every version as the text that it is', () => {
    fc.assert(
      fc.property(fc.array(version), (all) => assert.deepEqual(read(mavenMetadata(all)), all)),
      SEEDED,
    );
    assert.deepEqual(read(`\uFEFF<?xml version="1.0"?>\r\n${mavenMetadata(['1.10', '../../x'])}`), ['1.10']);
  });

  it('is refused wherever it is cut short', () => {
    fc.assert(
      fc.property(fc.array(version), fc.nat(), (all, at) => {
        const text = mavenMetadata(all);
        assert.throws(() => read(text.slice(0, at % text.length)), /not well-formed/);
      }),
      SEEDED,
    );
  });

  it('is refused with entities, or where it is some other XML', () => {
    assert.throws(() => read(`<!DOCTYPE m [<!ENTITY v "9">]>${mavenMetadata(['&v;'])}`), /document type/);
    assert.throws(() => read('<Error><Code>AccessDenied</Code></Error>'), /not Maven metadata/);
  });

  it("gives each classifier its own snapshot build, and old metadata's one build to all", function () {
    corpusOrSkip(this);
    const build = (file, snapshot, classifier) =>
      snapshotBuild(Buffer.from(corpusFile('maven', file)), snapshot, { classifier, extension: 'jar' });
    const builds = ['classifierA', 'classifierB'].map((name) =>
      build('mng5324-snapshot.xml', '07.20.3-SNAPSHOT', name),
    );
    assert.deepEqual(builds, ['07.20.3-20120809.112124-88', '07.20.3-20120809.112920-97']);
    assert.throws(
      () => build('mng5324-snapshot.xml', '07.20.3-SNAPSHOT', 'other'),
      /no .jar file with the classifier other/,
    );
    assert.equal(build('it0146-snapshot.xml', '0.1-SNAPSHOT', ''), '0.1-20110726.105319-1');
  });
});
