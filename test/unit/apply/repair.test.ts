import assert from 'node:assert/strict';
import { settledOwners } from '../../../src/apply/decide/field-owners.ts';
import { localiseImages } from '../../../src/apply/decide/images.ts';
import { RepairBudget } from '../../../src/apply/repair-budget.ts';
import { configMap, deployment, edited } from '../../support/objects.ts';

describe('repairing one object again and again', () => {
  it('is told of ten times, slows to once a second after a hundred, and leaves other objects alone', () => {
    let now = 0;
    const budget = new RepairBudget({ now: () => now, after: () => () => {} });
    const spend = (count) => Array.from({ length: count }, () => budget.spend('a'));
    assert.deepEqual([...new Set(spend(10))], ['report']);
    assert.deepEqual([...new Set(spend(90))], ['quietly']);
    assert.deepEqual([budget.spend('a'), budget.spend('b')], ['wait', 'report']);
    now += 1000;
    assert.deepEqual(spend(2), ['quietly', 'wait']);
    now += 100_000;
    assert.deepEqual(spend(1), ['report']);
  });
});

describe('taking over from kubectl', () => {
  const container = (fields) => ({ 'f:spec': { 'k:{"name":"a"}': { '.': {}, 'f:name': {}, ...fields } } });
  const ours = {
    manager: 'declarative.kyma-project.io/applier',
    operation: 'Apply',
    fieldsV1: container({ 'f:image': {} }),
  };
  const beside = (manager, fields) =>
    settledOwners(configMap('a/b', {}, { managedFields: [ours, { manager, fieldsV1: container(fields) }] }));

  it('lifts its claim only where it shares a field with us', () => {
    assert.deepEqual(beside('kubectl', { 'f:image': {} }), [ours]);
    assert.equal(beside('kubectl', { 'f:resources': {} }), undefined);
    assert.deepEqual(beside('argocd-controller', { 'f:image': {} }), [ours]);
    assert.equal(beside('some-operator', { 'f:image': {} }), undefined);
  });
});

describe('localising images', () => {
  const MIRROR = `mirror.example.com:5000/kyma/manager:1.0@sha256:${'a'.repeat(64)}`;
  const pod = (objects) => localiseImages(objects, [MIRROR, 'mirror.example.com/tool'])[0].spec.template.spec;

  it('tells namesakes apart by digest and by path, and refuses to guess', () => {
    const mirrors = [
      'm.example.com/inject/ctl:v1',
      'm.example.com/hook/ctl:v1',
      'm.example.com/pg@sha256:aa',
      'm.example.com/pg@sha256:bb',
    ];
    const localised = (image) =>
      localiseImages([deployment('a/b', image)], mirrors)[0].spec.template.spec.containers[0].image;
    const images = ['up.example.com/hook/ctl:v1', 'pg@sha256:bb', 'pg@sha256:cc'];
    assert.deepEqual(images.map(localised), [mirrors[1], mirrors[3], 'pg@sha256:cc']);
    assert.throws(() => localised('up.example.com/ctl:v1'), /could be any of m.example.com\/inject/);
  });

  it('goes by name and tag, in containers, init containers and their environment', () => {
    const values = [
      'example.com/prod/manager:1.0',
      'manager:1.1',
      'see example.com/manager:1.0',
      'https://example.com/tool',
      'tool',
      5,
    ];
    const original = edited(deployment('a/b', 'manager:1.0'), {
      'spec.template.spec.initContainers': [{ image: 'tool' }, { image: 'example.com/other:1.0' }],
      'spec.template.spec.containers.0.env': [...values.map((value) => ({ value })), { valueFrom: {} }],
    });
    const copy = structuredClone(original);
    const {
      containers: [{ image, env }],
      initContainers,
    } = pod([original]);
    assert.deepEqual(
      [image, ...initContainers.map((init) => init.image)],
      [MIRROR, 'mirror.example.com/tool', 'example.com/other:1.0'],
    );
    assert.deepEqual(
      env.map(({ value }) => value),
      [MIRROR, ...values.slice(1), undefined],
    );
    assert.deepEqual(original, copy);
  });
});
