import assert from 'node:assert/strict';
import { checkText } from '../../support/checking.ts';
import { kyma, releaseMeta, sampleModule, template } from '../../support/objects.ts';

const module = sampleModule({ guarded: true });
const { name } = module;
const version = (number) => template(name, number, 'https://example.com/a.yaml', module.spec());
const catalogue = [version('1.0.0'), version('2.0.0'), releaseMeta(name, { regular: '2.0.0' })];

async function verdicts(...args) {
  const { findings, skipped, notes } = await checkText(...args);
  return {
    found: findings.map(({ id, severity }) => `${id} ${severity}`),
    skipped: new Map(skipped.map(({ id, reason }) => [id, reason])),
    findings,
    notes,
  };
}

describe('files as the cluster', () => {
  it('skip the contracts on edits and deletions where there is no base', async () => {
    const { found, skipped } = await verdicts([...catalogue, kyma([name])]);
    assert.deepEqual(found, []);
    for (const id of ['kyma-in-use', 'removal-blocked', 'crd-in-use'])
      assert.match(skipped.get(id), /add --base/);
    assert.match(skipped.get('reenable-while-deleting'), /add --cluster/);
    assert.equal(skipped.has('unknown-module'), false);
  });

  it('skip, and do not fail, a Kyma whose catalogue is not among them', async () => {
    const { found, skipped } = await verdicts([kyma([name])]);
    assert.deepEqual(found, []);
    assert.match(skipped.get('unknown-module'), /no catalogue/);
  });

  it('report the blockers that they hold, and skip where they hold none', async () => {
    const disabling = (...others) =>
      verdicts([...catalogue, kyma([]), ...others], [...catalogue, kyma([name]), ...others]);
    const blocked = await disabling(module.thing('shop/a'));
    assert.deepEqual(
      [blocked.found, blocked.skipped.has('removal-blocked')],
      [['removal-blocked warn'], false],
    );
    const unknown = await disabling();
    assert.deepEqual(unknown.found, []);
    assert.match(unknown.skipped.get('removal-blocked'), /add --cluster/);
  });

  it('take what the base asks for as installed, and see a downgrade by it', async () => {
    const base = [...catalogue, kyma([name])];
    const lowered = [version('1.0.0'), releaseMeta(name, { regular: '1.0.0' }), kyma([name])];
    assert.deepEqual((await verdicts(lowered, base)).found, ['downgrade warn']);
    const raised = await verdicts(base, lowered);
    assert.deepEqual([raised.found, raised.skipped.has('downgrade')], [[], false]);
  });

  it('see a pruned Kyma, and a terminating default CR', async () => {
    assert.deepEqual((await verdicts(catalogue, [...catalogue, kyma([name])])).found, ['kyma-in-use deny']);
    const terminating = module.operator('kyma-system/default', {
      deletionTimestamp: '2030-01-01T00:00:00Z',
      finalizers: [module.finalizer],
    });
    const state = [...catalogue, terminating, module.thing('shop/a')];
    const { found, findings } = await verdicts([...state, kyma([name])], [...state, kyma([])]);
    assert.deepEqual(found, ['reenable-while-deleting deny']);
    assert.match(findings[0].message, /1 Thing \(shop\/a\)/);
  });

  it('judge only what changed', async () => {
    const old = [template('a', '1.0.0', 'ftp://example.com'), { ...releaseMeta('b', {}), unknown: 1 }];
    assert.deepEqual((await verdicts(old)).found, ['invalid-template deny', 'schema deny']);
    assert.deepEqual((await verdicts([...old, ...catalogue], old)).found, []);
  });

  it('blame only the second of two Kymas, and note an object that stands twice', async () => {
    const { findings } = await verdicts([kyma([]), kyma([], { name: 'second' })]);
    assert.deepEqual(
      findings.map(({ id, line }) => [id, line]),
      [['single-kyma', 13]],
    );
    assert.match(
      (await verdicts([kyma([]), kyma([])])).notes.join(),
      /Kyma kcp-system\/default is in a.yaml and again/,
    );
  });

  it('do not call a template missing that only fails its schema', async () => {
    const { found, skipped } = await verdicts([{ ...version('2.0.0'), oops: 1 }, catalogue[2]]);
    assert.deepEqual(found, ['schema deny']);
    assert.match(skipped.get('missing-template'), /does not fit its schema/);
  });

  it('are the state for a captured review, which is judged at its own line', async () => {
    const request = {
      uid: 'u',
      kind: { group: 'operator.kyma-project.io', kind: 'Kyma' },
      namespace: 'kcp-system',
      operation: 'UPDATE',
      object: kyma([]),
      oldObject: kyma([name]),
    };
    const review = { apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', request };
    const { found, findings } = await verdicts([review, ...catalogue, module.thing('shop/a')]);
    assert.deepEqual([found, findings[0].line], [['removal-blocked warn'], 18]);
  });

  it('judge the deletion of an object with an unknown field, and skip where the base is beyond reading', async () => {
    const deleting = (before) => verdicts(catalogue, before);
    assert.deepEqual((await deleting([...catalogue, { ...kyma([name]), oops: 1 }])).found, [
      'kyma-in-use deny',
    ]);
    assert.match(
      (await deleting([{ ...kyma([]), spec: { modules: 7 } }])).skipped.get('kyma-in-use'),
      /did not fit its schema/,
    );
    assert.match(
      (await deleting('a: 1\na: 2')).skipped.get('kyma-in-use'),
      /base cannot be read at a.yaml:2/,
    );
  });

  it('skip the contracts that a schema error kept an object from', async () => {
    const { skipped } = await verdicts([...catalogue, { ...kyma(['typo']), oops: 1 }], catalogue);
    assert.match(skipped.get('unknown-module'), /Kyma kcp-system\/default does not fit its schema/);
    assert.equal(skipped.has('invalid-template'), false);
  });

  it('give the line of a review whose object no API server would have sent', async () => {
    const object = { ...kyma([]), spec: { channel: 'regular', modules: 'x' } };
    const request = {
      uid: 'u',
      kind: { group: 'operator.kyma-project.io', kind: 'Kyma' },
      operation: 'CREATE',
      object,
    };
    const { findings } = await verdicts([
      { apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', request },
    ]);
    assert.deepEqual(
      findings.map(({ id, line }) => [id, line]),
      [['unreadable-input', 17]],
    );
  });

  it('follow --contract', async () => {
    const files = [template('a', '1.0.0', 'ftp://example.com'), releaseMeta('b', { regular: '1.0.0' })];
    const { found } = await verdicts(files, undefined, ['invalid-template=off', 'missing-template=deny']);
    assert.deepEqual(found, ['missing-template deny']);
  });
});
