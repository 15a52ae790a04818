import assert from 'node:assert/strict';
import { objectKey, refKey } from '../../../src/api/object.ts';
import { planApply } from '../../../src/apply/decide/plan.ts';
import { healthOf } from '../../../src/apply/decide/readiness.ts';
import { sortByOrigin } from '../../../src/protection/ownership.ts';
import { configMap, crd, namespace, object, ownedBy } from '../../support/objects.ts';

describe('planning an apply', () => {
  const served = async ({ apiVersion, kind }) => ({
    group: apiVersion.includes('/') ? apiVersion.split('/')[0] : '',
    version: 'v1',
    kind,
    plural: 'any',
    namespaced: kind === 'ConfigMap',
  });
  const plan = async (...objects) => (await planApply(objects, served)).targets;

  it('stages each object, and takes its scope from its kind', async () => {
    const hook = object('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration', 'stray/h');
    const targets = await plan(
      hook,
      object('a.io/v1', 'A', 'x'),
      configMap('c'),
      crd('a.io', 'A'),
      namespace('n'),
    );
    assert.deepEqual(
      targets.map(({ stage, object: { metadata } }) => [stage, metadata.namespace]),
      [
        ['hooks', undefined],
        ['instances', 'kyma-system'],
        ['objects', 'kyma-system'],
        ['definitions', undefined],
        ['definitions', undefined],
      ],
    );
  });

  it('never overwrites a label that the manifest sets, nor changes its input', async () => {
    const labels = Object.freeze({ 'operator.kyma-project.io/managed-by': 'theirs' });
    const source = configMap('c', {}, { labels, uid: 'exported', resourceVersion: '7' });
    const [{ object: sent }] = await plan(Object.freeze(source));
    assert.deepEqual(sent.metadata, { name: 'c', namespace: 'kyma-system', labels });
  });

  it("leaves an aggregated role's rules to the controller that fills them", async () => {
    const role = object('rbac.authorization.k8s.io/v1', 'ClusterRole', 'r', {
      aggregationRule: {},
      rules: [],
    });
    assert.equal('rules' in (await plan(role))[0].object, false);
  });
});

describe('who made an object', () => {
  const item = (name, owner) => configMap(`shop/${name}`, {}, { uid: name, ...(owner && ownedBy(owner)) });
  const shipped = item('shipped');

  async function originOf(subject, ...others) {
    const get = async (ref) => {
      if (ref.name === 'secret') throw new Error('forbidden');
      return others.find((other) => objectKey(other) === refKey(ref));
    };
    const origins = await sortByOrigin(
      [subject],
      { objects: new Set([objectKey(shipped)]) },
      { get, serves: async ({ kind }) => kind !== 'Unserved' },
    );
    return Object.keys(origins).find((origin) => origins[origin].length > 0);
  }

  it('is the operator, through any chain of owners, even once the first of them is deleted', async () => {
    const middle = item('middle', shipped);
    assert.equal(await originOf(item('a', middle), middle), 'operator');
  });

  it("is a user where the chain ends at a user's object, runs in a circle, or cannot be read", async () => {
    const [first, second] = [item('first', item('second')), item('second', item('first'))];
    assert.equal(await originOf(item('a', item('theirs')), item('theirs')), 'user');
    assert.equal(await originOf(first, second), 'user');
    assert.equal(await originOf(item('a', item('secret'))), 'user');
    assert.equal(await originOf(item('a', { ...item('owner'), kind: 'Unserved' })), 'user');
  });

  it('is unknown where every owner is gone, or only a namesake is left', async () => {
    const namesake = configMap('shop/owner', {}, { uid: 'new', ...ownedBy(shipped) });
    assert.equal(await originOf(item('a', item('owner')), namesake), 'garbage');
  });
});

describe('the health of a workload', () => {
  const health = (kind, status, spec = { replicas: 2 }) => {
    const live = { kind, metadata: { generation: 2 }, spec, status: { observedGeneration: 2, ...status } };
    const { available, rollout } = healthOf({ group: 'apps', kind }, live);
    return [available, rollout];
  };
  const full = { replicas: 2, updatedReplicas: 2, availableReplicas: 2 };

  it('is done only when its current generation is rolled out', () => {
    assert.deepEqual(health('Deployment', full), [true, 'done']);
    for (const change of [
      { observedGeneration: 1 },
      { updatedReplicas: 1 },
      { replicas: 3 },
      { availableReplicas: 1 },
    ]) {
      assert.deepEqual(health('Deployment', { ...full, ...change }), [true, 'under way']);
    }
    assert.deepEqual(health('DaemonSet', { desiredNumberScheduled: 3 }), [false, 'under way']);
  });

  it('is stalled past its deadline', () => {
    const conditions = [{ type: 'Progressing', status: 'False', reason: 'ProgressDeadlineExceeded' }];
    assert.deepEqual(health('Deployment', { conditions }), [false, 'stalled']);
  });

  it('does not wait for pods that its strategy leaves alone', () => {
    const spec = { replicas: 2, updateStrategy: { type: 'OnDelete' } };
    assert.deepEqual(health('StatefulSet', { ...full, updatedReplicas: 0 }, spec), [true, 'done']);
  });
});
