import assert from 'node:assert/strict';
import { foreignFinalizers } from '../../../src/api/object.ts';
import { fieldChanges } from '../../../src/apply/decide/field-changes.ts';
import { lostField } from '../../../src/apply/schema/lost-fields.ts';
import { fieldLines } from '../../../src/check/reports/fields.ts';
import { compareManifests } from '../../../src/check/upgrade.ts';
import { grantsIn } from '../../../src/protection/rights.ts';
import { findServers } from '../../../src/protection/serving.ts';
import { painter } from '../../../src/text/colour.ts';
import {
  annotated,
  claim,
  configMap,
  crd,
  deployment,
  edited,
  object,
  secret,
} from '../../support/objects.ts';

const RBAC = 'rbac.authorization.k8s.io/v1';

describe('changed fields', () => {
  it('go by the names of list items, and show an RBAC rule whole', () => {
    const withEnv = (...env) =>
      edited(deployment('a', 'a:1'), { 'spec.template.spec.containers.0.env': env });
    const [a, b] = [
      { name: 'A', value: '1' },
      { name: 'B', value: '2' },
    ];
    const path = 'spec.template.spec.containers[name=manager].env';
    assert.deepEqual(fieldChanges(withEnv(b), withEnv(a, b)), [
      { path: `${path}[name=A]`, action: 'add', before: undefined, after: a },
    ]);
    assert.equal(fieldChanges(withEnv(a, b), withEnv(b, a))[0].path, `${path} (order)`);

    const role = (...verbs) =>
      object(RBAC, 'Role', 'a', {
        rules: [
          { resources: ['pods'], verbs: ['get'] },
          { resources: ['secrets'], verbs },
        ],
      });
    assert.deepEqual(
      fieldLines(fieldChanges(role('get'), role('*')), painter(true)).map((line) => line.trim()),
      [
        'rules[]',
        '\u001B[31m  - {"resources":["secrets"],"verbs":["get"]}\u001B[0m',
        '\u001B[32m  + {"resources":["secrets"],"verbs":["*"]}\u001B[0m',
      ],
    );
  });

  it("hold none of a Secret's values, wherever a tool has copied them", () => {
    const version = (value) => ({
      ...secret('a', { key: value }, annotated({ 'example.com/original': value })),
      stringData: { lines: `${value}\n${value}` },
    });
    const changes = [
      ...fieldChanges(version('hunter2'), version('hunter3')),
      ...fieldChanges(object('v1', 'Secret', 'a'), version('hunter3')),
    ];
    assert.ok(changes.length >= 5);
    assert.doesNotMatch(JSON.stringify(changes), new RegExp(`hunter|${btoa('hunter')}`));
  });
});

describe('diff', () => {
  it('retains what a cluster would, and warns of a claim that is deleted and of a lost manager', async () => {
    const scratch = claim('scratch', annotated({ 'modwarden.dev/keep': 'false' }));
    const once = (value) => secret('password', { value }, annotated({ 'helm.sh/hook': 'post-install' }));
    const kept = configMap('kept', {}, annotated({ 'helm.sh/resource-policy': 'keep' }));
    const { changes, findings } = await compareManifests(
      [claim('data'), scratch, kept, secret('plain', { a: 'b' }), once('a'), deployment('op', 'a:1')],
      [once('b')],
      {},
    );
    assert.deepEqual(
      changes.map(({ action, name }) => `${action} ${name}`),
      ['retain data', 'prune scratch', 'retain kept', 'prune plain', 'prune op'],
    );
    assert.deepEqual(
      findings.map(({ id }) => id),
      ['claim-deleted', 'manager-dropped'],
    );
  });
});

describe('the fields that a CRD prunes', () => {
  const open = { 'x-kubernetes-preserve-unknown-fields': true };
  const CASES = [
    [{ properties: { a: {} } }, { a: 1, b: null }, undefined],
    [{ properties: { a: { items: { properties: { b: {} } } } } }, { a: [{ b: 1 }, { c: 1 }] }, ['a', 1, 'c']],
    [{ additionalProperties: { properties: { b: {} } } }, { any: { c: 1 } }, ['any', 'c']],
    [{ ...open, properties: { a: { properties: {} } } }, { free: { x: 1 }, a: { x: 1 } }, ['a', 'x']],
    [{ properties: { a: { ...open, items: {} } } }, { a: [{ x: 1 }] }, undefined],
    [{ 'x-kubernetes-embedded-resource': true }, { kind: 'A', metadata: { name: 'a' } }, undefined],
  ];
  it('follow lists, maps, embedded objects and the wish to keep unknown fields', () => {
    for (const [spec, value, lost] of CASES) {
      const definition = crd('a.io', 'A', { schema: { properties: { spec } } });
      assert.deepEqual(
        lostField(object('a.io/v1', 'A', 'a', { spec: value }), definition),
        lost && ['spec', ...lost],
      );
    }
  });
});

describe('the workload that serves a CRD', () => {
  const workload = (name) =>
    edited(deployment(`ops/${name}`, 'a:1'), { 'spec.template.spec.serviceAccountName': name });
  const granted = (name, role) => [
    object(RBAC, 'ClusterRole', name, role),
    object(RBAC, 'RoleBinding', `ops/${name}`, {
      roleRef: { kind: 'ClusterRole', name },
      subjects: [{ kind: 'ServiceAccount', name }],
    }),
  ];
  const rule = (apiGroups, resources, verbs = ['patch']) => ({ rules: [{ apiGroups, resources, verbs }] });
  const service = object('v1', 'Service', 'ops/convert', { spec: { selector: { app: 'b' } } });
  function servers(definition, rbac, cameTogether = false) {
    const facts = {
      crds: [definition],
      workloads: ['a', 'b'].map(workload),
      services: [service],
      grantsOf: grantsIn(rbac),
      cameTogether: () => cameTogether,
    };
    return findServers(facts)
      .get('things.a.io')
      ?.map(({ workload: { name }, evidence }) => `${name} ${evidence}`);
  }
  const things = crd('a.io', 'Thing');

  it('is known by its rights, where a rule names the group, also through an aggregated role', () => {
    const part = object(RBAC, 'ClusterRole', 'part', {
      metadata: { labels: { to: 'a' } },
      ...rule(['a.io'], ['*/status']),
    });
    const aggregated = granted('a', {
      aggregationRule: { clusterRoleSelectors: [{ matchLabels: { to: 'a' } }] },
    });
    const watcher = granted('b', rule(['a.io'], ['things'], ['watch']));
    assert.deepEqual(servers(things, [part, ...aggregated, ...watcher], true), ['a status-rights']);
    assert.deepEqual([servers(things, watcher, true), servers(things, watcher)], [['b rights'], undefined]);
    assert.equal(servers(things, granted('a', rule(['*'], ['*'], ['*'])), true), undefined);
  });

  it('is known by its conversion webhook, and above all by the annotation', () => {
    const conversion = { strategy: 'Webhook', webhook: { clientConfig: { service: service.metadata } } };
    const converted = crd('a.io', 'Thing', { conversion });
    const declared = (value) =>
      edited(converted, { 'metadata.annotations': { 'modwarden.dev/served-by': value } });
    assert.deepEqual(
      [converted, declared('Deployment/ops/a'), declared('none')].map((definition) =>
        servers(definition, []),
      ),
      [['b conversion-webhook'], ['a annotation'], []],
    );
  });
});

describe("Kubernetes' own finalizers", () => {
  it('are told from those of operators', () => {
    const own = [
      'customresourcecleanup.apiextensions.k8s.io',
      'kubernetes.io/pvc-protection',
      'service.kubernetes.io/load-balancer-cleanup',
      'foregroundDeletion',
      'orphan',
    ];
    const foreign = ['cluster.cluster.x-k8s.io', 'example.com/kubernetes.io', 'finalizer.example.com'];
    assert.deepEqual(foreignFinalizers({ metadata: { finalizers: [...own, ...foreign] } }), foreign);
  });
});
