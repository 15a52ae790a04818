import assert from 'node:assert/strict';
import { activeKyma } from '../../../src/api/kyma.ts';
import { resolve } from '../../../src/catalogue/resolve.ts';
import { manifestName } from '../../../src/modules/kyma/decide/desired.ts';
import { planModules } from '../../../src/modules/kyma/decide/plan.ts';
import { kyma, releaseMeta, template } from '../../support/objects.ts';

const REQUEST = { module: 'm', channel: 'regular' };
const LINK = 'https://example.com/manifest.yaml';

function catalogueOf(...objects) {
  const find = (kind) => (name) =>
    objects.find((object) => object.kind === kind && object.metadata.name === name);
  return { releaseMeta: find('ModuleReleaseMeta'), template: find('ModuleTemplate') };
}

const catalogue = catalogueOf(
  releaseMeta('keda', { regular: '1.0.0', fast: '2.0.0' }),
  template('keda', '1.0.0', LINK),
  template('keda', '2.0.0', LINK),
);

function owner(modules, { uid = 'one', ...options } = {}) {
  const object = kyma(modules, options);
  return { ...object, metadata: { ...object.metadata, uid } };
}

const desired = (of, current) => planModules(of, current ? [current] : [], catalogue)[0]?.desired;

describe('the Manifests of a Kyma', () => {
  it("have Lifecycle Manager's names", () => {
    assert.equal(manifestName('default', 'keda'), 'default-keda-1095022605');
    assert.equal(manifestName('k', 'template-operator'), 'k-template-operator-2235966007');
  });

  it('have distinct, valid names however long the names that they are made from', () => {
    const names = ['a', 'b'].flatMap((k) =>
      ['c', 'd'].map((m) => manifestName('k'.repeat(60) + k, 'm'.repeat(60) + m)),
    );
    assert.equal(new Set(names).size, 4);
    for (const name of names) assert.match(name, /^[a-z][a-z0-9-]{0,60}\d$/);
  });

  it("follow the Kyma's channel after they are disabled, unless their entry named one", () => {
    const plain = desired(owner(['keda']));
    assert.equal(desired(owner([], { channel: 'fast' }), plain).spec.version, '2.0.0');
    const named = desired(owner([{ name: 'keda', channel: 'regular' }]));
    assert.equal(desired(owner([], { channel: 'fast' }), named).spec.version, '1.0.0');
  });

  it('count each enabling once', () => {
    let manifest;
    const counts = [['keda'], ['keda'], [], [], ['keda']].map(
      (modules) => (manifest = desired(owner(modules), manifest)).spec.enabling,
    );
    assert.deepEqual(counts, [1, 1, 1, 1, 2]);
  });

  it('are not removed by a later Kyma of the same name, which adopts those that it lists', () => {
    const manifest = desired(owner(['keda']));
    assert.deepEqual(planModules(owner([], { uid: 'two' }), [manifest], catalogue), []);
    const adopted = desired(owner(['keda'], { uid: 'two' }), manifest);
    assert.deepEqual(
      adopted.metadata.ownerReferences.map(({ uid }) => uid),
      ['two'],
    );
  });

  it('belong to the Kyma that is already followed, else the oldest', () => {
    const make = (name, creationTimestamp, finalizers) => ({
      metadata: { name, creationTimestamp, finalizers },
    });
    const [old, young] = [make('z', '2030-01-01'), make('a', '2030-01-02')];
    const followed = make('m', '2030-01-03', ['operator.kyma-project.io/Kyma']);
    assert.equal(activeKyma([young, old]), old);
    assert.equal(activeKyma([young, old, followed]), followed);
  });
});

describe('resolving a module', () => {
  const problem = (spec) =>
    resolve(catalogueOf(releaseMeta('m', { regular: '1.0.0' }), template('m', '1.0.0', LINK, spec)), REQUEST)
      .problem;

  it('names a template that is missing', () => {
    const { problem: missing } = resolve(
      catalogueOf(releaseMeta('m', { regular: '1.0.0-RC.1+b7' })),
      REQUEST,
    );
    assert.match(missing, /there is no ModuleTemplate m-1\.0\.0-rc\.1-b7\. Add it/);
  });

  it('says what is wrong with a template that cannot be used', () => {
    assert.equal(problem({}), undefined);
    assert.match(problem({ resources: [] }), /Add a link named rawManifest/);
    assert.match(problem({ data: { apiVersion: 'a/v1', kind: 'A' } }), /Set spec\.data\.metadata\.name/);
    assert.match(problem({ annotations: { 'modwarden.dev/manifest-digest': 'abc' } }), /Write it as sha256:/);
    assert.match(
      problem({ annotations: { 'modwarden.dev/manager-finalizer': 'two words' } }),
      /Write it as a finalizer name/,
    );
    assert.match(
      problem({ annotations: { 'modwarden.dev/operator-made': '' } }),
      /Write it as a label selector/,
    );
  });
});
