import assert from 'node:assert/strict';
import { presumedManifests } from '../../../src/check/presumed.ts';
import { initialKyma, statusFor } from '../../../src/fleet/decide/runtime-kyma.ts';
import { visibleCatalogue } from '../../../src/fleet/decide/visible-catalogue.ts';
import { withinCap } from '../../../src/modules/config/decide/copies.ts';
import { checkText } from '../../support/checking.ts';
import { edited, kyma, mandatoryMeta, releaseMeta, template } from '../../support/objects.ts';

const LINK = 'https://example.com/a.yaml';
const catalogueOf = (templates) => ({
  template: (name) => templates.find(({ metadata }) => metadata.name === name),
});

describe("a runtime's catalogue", () => {
  const beta = { labels: { 'operator.kyma-project.io/beta': 'true' } };
  const templates = [
    template('a', '0.9.0', LINK),
    template('a', '1.0.0', 'https://user:password@example.com/a.yaml?signature=secret'),
    template('a', '2.0.0', LINK, beta),
    template('m', '1.0.0', LINK),
  ];
  const metas = [
    releaseMeta('a', { regular: '1.0.0', fast: '2.0.0', next: '3.0.0' }),
    mandatoryMeta('m', '1.0.0'),
  ];
  const seenBy = (viewer) => visibleCatalogue(viewer, metas, catalogueOf(templates));
  const names = (copies) =>
    copies.map(({ metadata, spec }) => spec.channels?.map(({ channel }) => channel) ?? metadata.name);

  it('has only the channels that its Kyma may install, and a pinned version', () => {
    assert.deepEqual(names(seenBy(kyma([]))), ['a-1.0.0', ['regular']]);
    assert.deepEqual(names(seenBy(edited(kyma([]), { 'metadata.labels': beta.labels }))), [
      'a-1.0.0',
      'a-2.0.0',
      ['regular', 'fast'],
    ]);
    assert.deepEqual(names(seenBy(kyma([{ name: 'a', version: '0.9.0' }]))), [
      'a-1.0.0',
      'a-0.9.0',
      ['regular'],
    ]);
    assert.deepEqual(names(seenBy(kyma([{ name: 'a', version: '2.0.0' }]))), ['a-1.0.0', ['regular']]);
  });

  it("has none of the platform's credentials", () => {
    assert.doesNotMatch(JSON.stringify(seenBy(kyma([]))), /password|secret/);
  });
});

describe("a runtime's Kyma", () => {
  const asked = kyma(['asked'], { name: 'eu-1' });
  const specWith = (name) => kyma([name]).spec;

  it('is made from the newest spec that is known', () => {
    const recorded = { ...asked, status: { runtime: { spec: specWith('recorded') } } };
    assert.deepEqual(initialKyma(recorded, specWith('seen'), []).spec, specWith('seen'));
    assert.deepEqual(initialKyma(recorded, undefined, []).spec, specWith('recorded'));
    assert.deepEqual(initialKyma(asked, undefined, []).spec, specWith('asked'));
  });

  it('lists what is installed where the record of its spec is lost, as after a restore from a backup', () => {
    const manifests = presumedManifests({
      kymas: [kyma([{ name: 'a', customResourcePolicy: 'Ignore' }], { name: 'eu-1' })],
      modules: [],
      ...catalogueOf([template('a', '1.0.0', LINK)]),
      releaseMeta: () => releaseMeta('a', { regular: '1.0.0' }),
    });
    assert.deepEqual(
      initialKyma(asked, undefined, manifests).spec.modules.map(({ name, customResourcePolicy }) => [
        name,
        customResourcePolicy,
      ]),
      [
        ['asked', undefined],
        ['a', 'Ignore'],
      ],
    );
  });

  it('has a status that names nothing in the control plane', () => {
    const inHome = { metadata: { name: 'a-1.0.0', namespace: 'kcp-system' } };
    const status = {
      runtime: { shard: 'kcp-system' },
      modules: [{ name: 'a', manifest: inHome, template: inHome }],
    };
    assert.deepEqual(JSON.parse(JSON.stringify(statusFor(status, 3))), {
      observedGeneration: 3,
      modules: [{ name: 'a', template: { metadata: { name: 'a-1.0.0', namespace: 'kyma-system' } } }],
    });
  });
});

describe('the cap on ModuleConfigs', () => {
  const original = (name, year, isDefault = false) => ({
    name,
    isDefault,
    cr: { metadata: { creationTimestamp: `${year}` } },
  });
  const all = [
    original('new', 2032),
    original('copied', 2033),
    original('old', 2030),
    original('default', 2034, true),
  ];
  const within = (room) => withinCap(all, (name) => name === 'copied', room).map(({ name }) => name);

  it('never counts a default CR, keeps the copies that exist, and then takes the oldest', () => {
    assert.deepEqual([-1, 1, 2].map(within), [
      ['default'],
      ['default', 'copied'],
      ['default', 'copied', 'old'],
    ]);
  });
});

describe('check --mode control-plane', () => {
  const catalogue = [template('a', '1.0.0', LINK), releaseMeta('a', { regular: '1.0.0' })];
  const fleet = ['eu-1', 'eu-2'].map((name) => kyma(['a'], { name }));
  const ids = async (head, base, mode) =>
    (await checkText([...catalogue, ...head], base && [...catalogue, ...base], [], mode)).findings.map(
      ({ id }) => id,
    );

  it('allows many Kymas and the deletion of one, which a single cluster does not', async () => {
    assert.deepEqual(
      [await ids(fleet, undefined, 'control-plane'), await ids([], [fleet[0]], 'control-plane')],
      [[], []],
    );
    assert.ok((await ids(fleet)).includes('single-kyma'));
    assert.ok((await ids([], [fleet[0]])).includes('kyma-in-use'));
  });

  it('still finds a module that does not exist', async () => {
    assert.deepEqual(await ids([...fleet, kyma(['b'], { name: 'eu-3' })], undefined, 'control-plane'), [
      'unknown-module',
    ]);
  });
});
