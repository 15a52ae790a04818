// Needs kubectl, whose kustomize is the reference, and no cluster.
import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { objectKey } from '../../src/api/object.ts';
import { applyPatches } from '../../src/apply/patches/apply.ts';
import { readRawManifest } from '../../src/yaml/raw-manifest.ts';
import { writeYaml } from '../../src/yaml/write.ts';
import { useFolder } from '../support/checking.ts';
import { configMap, crd, deployment, object } from '../support/objects.ts';
import { corpusFile, corpusOrSkip } from '../support/optional.ts';
import { start } from '../support/process.ts';
import { assertSameAsKubectl } from '../support/recorded.ts';
import { binaries } from '../support/world.ts';

const word = fc.constantFrom('a', 'b', 'c');
const some = (fields, required = []) => fc.record(fields, { requiredKeys: required, noNullPrototype: true });
const keyed = (key, item) =>
  fc.uniqueArray(item, { selector: (entry) => entry[key], minLength: 1, maxLength: 3 });

/** A pod's spec, or with `patch` a patch of one. */
function podSpec(patch) {
  const orNull = (value) =>
    patch ? fc.oneof({ arbitrary: value, weight: 4 }, { arbitrary: fc.constant(null), weight: 1 }) : value;
  const item = (key, name, fields) => {
    const whole = some({ [key]: name, ...fields }, [key, ...('protocol' in fields ? ['protocol'] : [])]);
    const deletion = name.map((value) => ({
      [key]: value,
      ...('protocol' in fields && { protocol: 'TCP' }),
      $patch: 'delete',
    }));
    return keyed(
      key,
      patch ? fc.oneof({ arbitrary: whole, weight: 4 }, { arbitrary: deletion, weight: 1 }) : whole,
    );
  };
  const containers = item('name', word, {
    image: word,
    args: orNull(fc.array(word, { minLength: 1, maxLength: 2 })),
    env: item('name', word, { value: word }),
    ports: item('containerPort', fc.constantFrom(1, 2, 3), { protocol: fc.constant('TCP'), name: word }),
    volumeMounts: item('mountPath', word, { name: word }),
    resources: orNull(some({ limits: some({ cpu: orNull(word), memory: word }, ['memory']) }, ['limits'])),
  });
  return some(
    {
      containers,
      volumes: item('name', word, { emptyDir: some({ medium: word }, ['medium']) }),
      tolerations: orNull(keyed('key', some({ key: word }, ['key']))),
      nodeSelector: orNull(some({ a: orNull(word), b: word }, ['b'])),
    },
    ['containers'],
  );
}

// kustomize keeps some nulls and drops others, and the API server takes either for absence.
const comparable = (objects) =>
  Object.fromEntries(
    objects.map((o) => [objectKey(o), JSON.parse(JSON.stringify(o, (_key, value) => value ?? undefined))]),
  );

describe('patched output', () => {
  const folder = useFolder();

  async function kustomize(text, patches) {
    folder.write('manifest.yaml', text);
    folder.write('kustomization.yaml', JSON.stringify({ resources: ['manifest.yaml'], patches }));
    const { stdout, stderr } = await start((await binaries()).kubectl, ['kustomize', folder.path]).ended;
    assert.equal(stderr, '');
    return comparable(readRawManifest(Buffer.from(stdout)));
  }

  async function agree(name, manifest, patches) {
    const text = Array.isArray(manifest) ? writeYaml(manifest) : manifest;
    const objects = readRawManifest(Buffer.from(text));
    const before = comparable(objects);
    const ours = comparable(applyPatches(objects, patches));
    await assertSameAsKubectl(`kustomize ${name}`, [text, patches], ours, () => kustomize(text, patches));
    assert.notDeepEqual(ours, before);
    assert.deepEqual(comparable(objects), before);
  }
  const merge = (target, fields) => ({
    target,
    patch: JSON.stringify({
      apiVersion: 'v1',
      kind: 'Any',
      ...fields,
      metadata: { name: 'any', ...fields.metadata },
    }),
  });
  const operations = (target, ...list) => ({ target, patch: JSON.stringify(list) });

  it("equals kustomize's for random strategic merges of pods", async () => {
    const cases = fc.sample(fc.tuple(podSpec(false), podSpec(true)), {
      seed: 1,
      numRuns: Number(process.env.PROPERTY_RUNS ?? 150),
    });
    const workload = (index, spec) =>
      object('apps/v1', 'Deployment', `x/case${index}`, { spec: { template: { spec } } });
    await agree(
      'random pods',
      cases.map(([spec], index) => workload(index, spec)),
      cases.map(([, patch], index) => ({ patch: JSON.stringify(workload(index, patch)) })),
    );
  });

  it("equals kustomize's for each kind of selector", async () => {
    const objects = [
      deployment('x/web', 'a', { labels: { tier: 'front' }, annotations: { team: 'a' } }),
      deployment('x/web-hook', 'a', { labels: { tier: 'back' } }),
      deployment('y/web', 'a'),
      configMap('web'),
      object('rbac.authorization.k8s.io/v1', 'ClusterRole', 'web'),
    ];
    const targets = [
      {},
      { name: 'web' },
      { name: 'web.*|none' },
      { kind: 'Config.*' },
      { group: 'apps', version: 'v1' },
      { namespace: 'x|y' },
      { namespace: 'default' },
      { labelSelector: 'tier in (front,side)' },
      { labelSelector: '!tier' },
      { annotationSelector: 'team=a' },
    ];
    await agree(
      'selectors',
      objects,
      targets.map((target, index) =>
        merge(target, { metadata: { annotations: { [`seen${index}`]: 'yes' } } }),
      ),
    );
  });

  it("equals kustomize's for directives, other kinds and custom resources", async () => {
    const ports = [
      { port: 80, protocol: 'TCP' },
      { port: 53, protocol: 'TCP' },
      { port: 53, protocol: 'UDP' },
    ];
    const list = [{ name: 'a', size: 1 }, { name: 'b' }];
    const pod = deployment('a', 'a').spec.template;
    const objects = [
      object('v1', 'Service', 'x/s', {
        metadata: { finalizers: ['a.io/a', 'a.io/b'] },
        spec: { ports, selector: { a: 'a' } },
      }),
      crd('example.com', 'Thing'),
      object('example.com/v1', 'Thing', 'x/t', { spec: { containers: list, map: { a: 1 } } }),
      object('batch/v1', 'CronJob', 'x/c', { spec: { jobTemplate: { spec: { template: pod } } } }),
      object('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration', 'w', { webhooks: list }),
      deployment('x/d', 'a'),
      configMap('x/gone'),
    ];
    await agree('directives', objects, [
      merge(
        { kind: 'Service' },
        {
          metadata: { finalizers: ['a.io/c', 'a.io/b'] },
          spec: {
            ports: [
              { port: 53, protocol: 'UDP', name: 'dns' },
              { port: 443, protocol: 'TCP' },
            ],
            selector: { $patch: 'replace', b: 'b' },
          },
        },
      ),
      merge({ kind: 'Thing' }, { spec: { containers: [{ name: 'a' }], map: { b: 2 } } }),
      merge(
        { kind: 'CronJob' },
        { spec: { jobTemplate: { spec: { template: { spec: { containers: [{ name: 'side' }] } } } } } },
      ),
      merge({ name: 'w' }, { webhooks: [{ name: 'b', failurePolicy: 'Ignore' }] }),
      merge(
        { name: 'd' },
        {
          spec: {
            selector: { $patch: 'delete' },
            template: { spec: { containers: [{ $patch: 'replace' }, { name: 'only' }] } },
          },
        },
      ),
      { patch: writeYaml([{ ...configMap('x/gone'), $patch: 'delete' }]) },
    ]);
  });

  it("equals kustomize's for JSON patches", async () => {
    const at = '/spec/template/spec/containers';
    await agree(
      'JSON patches',
      [deployment('x/a', 'a', { labels: { 'example.com/a': 'a' } })],
      [
        operations(
          { name: 'a' },
          { op: 'replace', path: '/spec/replicas', value: 3 },
          { op: 'add', path: `${at}/-`, value: { name: 'last' } },
          { op: 'copy', from: `${at}/0`, path: `${at}/1` },
          { op: 'replace', path: `${at}/1/name`, value: 'copy' },
        ),
        operations(
          { name: 'a' },
          { op: 'test', path: '/spec/replicas', value: 3 },
          { op: 'move', from: '/metadata/labels/example.com~1a', path: '/metadata/labels/b' },
          { op: 'remove', path: `${at}/0` },
          { op: 'replace', path: '/metadata/name', value: 'b' },
        ),
      ],
    );
  });

  it("equals kustomize's on cert-manager and btp-manager", async function () {
    corpusOrSkip(this);
    const containers = (name) => ({
      spec: {
        replicas: 3,
        template: {
          spec: {
            containers: [
              {
                name,
                image: 'mirror.example.com/a:1',
                env: [{ name: 'A', value: 'b' }],
                resources: { limits: { memory: '1Gi' } },
              },
            ],
          },
        },
      },
    });
    await agree('cert-manager', corpusFile('modules', 'cert-manager', '1.21.1', 'manifest.yaml'), [
      merge({ kind: 'Deployment', name: 'cert-manager' }, containers('cert-manager-controller')),
    ]);
    await agree('btp-manager', corpusFile('modules', 'btp-manager', '1.3.20', 'manifest.yaml'), [
      merge({ kind: 'Deployment' }, containers('manager')),
    ]);
  });
});
