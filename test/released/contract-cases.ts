// Input that makes every contract of `check`, `check --fetch` and `diff` fire, in as few runs of the command as it takes.
import { kpack, monitor } from '../support/monitors.ts';
import {
  API,
  crd,
  deployment,
  edited,
  HOME,
  kyma,
  object,
  releaseMeta,
  reselected,
  sampleModule,
  template,
} from '../support/objects.ts';
import { datasource, from, inline, MAGIC, ratio, slo } from '../support/slos.ts';

const text = (objects) => objects.map((each) => JSON.stringify(each)).join('\n---\n');

function change(same, before, after, ...flags) {
  return {
    args: ['check', 'new.yaml', '--base', 'old.yaml', ...flags],
    files: { 'old.yaml': text([...same, ...before]), 'new.yaml': text([...same, ...after]) },
  };
}

/** A module with two versions, a manager's finalizer, and a user's object that needs it. */
function inUse(name) {
  const module = sampleModule({ name, guarded: true });
  const manager = { group: 'apps', version: 'v1', kind: 'Deployment', name, namespace: 'kyma-system' };
  const held = module.operator('kyma-system/default', { finalizers: [module.finalizer] });
  return {
    ...module,
    held,
    terminating: edited(held, { 'metadata.deletionTimestamp': '2030-01-01T00:00:00Z' }),
    setting: [
      ...['1.0.0', '2.0.0'].map((version) =>
        template(name, version, 'https://example.com/manifest.yaml', { ...module.spec(), manager }),
      ),
      module.thing('shop/orders'),
    ],
    at: (version) => releaseMeta(name, { regular: version }),
  };
}

function lifecycleCases() {
  const [a, b, c, d] = ['a', 'b', 'c', 'd'].map(inUse);
  const all = [...[a, b, c, d].flatMap(({ setting }) => setting), ...[b, c, d].map(({ at }) => at('1.0.0'))];
  const dependant = template('needy', '1.0.0', 'https://example.com/manifest.yaml', {
    annotations: { 'modwarden.dev/requires': 'absent' },
  });
  const unmanaging = {
    ...kyma(['c', { name: 'd', managed: false }]),
    status: { modules: ['c', 'd'].map((name) => ({ name, state: 'Ready' })) },
  };
  const followed = { ...kyma([], { name: 'eu' }), status: { runtime: { spec: { channel: 'regular' } } } };
  const patches = [{ patch: '- { op: add, path: /spec/replicas, value: 2 }' }];
  return [
    change(
      [
        ...all,
        a.at('1.0.0'),
        a.terminating,
        b.terminating,
        dependant,
        releaseMeta('needy', { regular: '1.0.0' }),
      ],
      [unmanaging],
      [kyma([{ name: 'a', patches }, 'needy', 'misspelt']), b.thing('shop/late')],
    ),
    change(
      [...all, kyma(['a', 'b', 'c', 'd'])],
      [a.at('2.0.0'), a.defaultCr, a.manager(), a.crds.thing, b.held, c.held],
      [
        a.at('1.0.0'),
        c.defaultCr,
        d.defaultCr,
        releaseMeta('early', { regular: '1.0.0' }),
        edited(dependant, { 'metadata.name': 'misnamed' }),
      ],
    ),
    change(all, [kyma(['b'])], []),
    change(
      [kyma([])],
      [],
      [
        kyma([], { name: 'second' }),
        kyma([], { namespace: 'elsewhere' }),
        object(API, 'Manifest', `${HOME}/by-hand`),
      ],
    ),
    change(all, [followed], [{ ...followed, spec: kyma(['b']).spec }], '--mode', 'control-plane'),
  ];
}

function addOnCase() {
  const git = { image: 'web', url: 'https://git.example.com/web.git' };
  return change(
    [
      monitor('GitSource', 'shop/web', git),
      kpack('Image', 'shop/api', {}),
      slo('shop/old', {}, from('gone')),
    ],
    [datasource('shop/gone')],
    [
      monitor('GitSource', 'shop/rival', { ...git, branch: 'next' }),
      monitor('GitSource', 'shop/api', { ...git, image: 'api', semver: 'newest' }),
      slo('shop/query', { indicator: inline(ratio({ good: 'good{', total: 'total' })) }),
      slo('shop/target', { objectives: [{ target: '99.9' }] }),
      slo('shop/calendar', { timeWindow: [{ duration: '4w', isRolling: false }] }),
      slo('shop/silent', { objectives: [{ target: '0.9' }] }, { ...MAGIC, ...from('absent') }),
      datasource('shop/other'),
      slo('shop/typo', { objektives: [] }),
    ],
  );
}

function fetchCase(web) {
  const manager = deployment('kyma-system/manager', 'example.com/manager');
  const served = (name, version, objects) =>
    template(name, version, web.serve(`/${name}-${version}.yaml`, text(objects)));
  const patches = [{ target: { kind: 'Deployment', name: 'absent' }, patch: '{ spec: { replicas: 2 } }' }];
  return change(
    [
      served('held', '1.0.0', [manager]),
      served('held', '2.0.0', [reselected(manager)]),
      served('patched', '1.0.0', [manager]),
      releaseMeta('patched', { regular: '1.0.0' }),
    ],
    [kyma(['held']), releaseMeta('held', { regular: '1.0.0' })],
    [
      kyma(['held', { name: 'patched', patches }]),
      releaseMeta('held', { regular: '2.0.0' }),
      template('dead', '1.0.0', `${web.origin}/absent.yaml`),
    ],
    '--fetch',
  );
}

function diffCase() {
  const manager = deployment('kyma-system/manager', 'example.com/manager');
  const [scoped, stored, strict, served, dropped] = ['Scoped', 'Stored', 'Strict', 'Served', 'Dropped'].map(
    (kind) => crd('example.com', kind),
  );
  const v2 = { ...served.spec.versions[0], name: 'v2', storage: false };
  const sized = (size) =>
    edited(strict, { 'spec.versions.0.schema.openAPIV3Schema': { type: 'object', properties: { size } } });
  const before = [
    manager,
    scoped,
    stored,
    sized({ type: 'integer' }),
    edited(served, { 'spec.versions.1': v2 }),
    dropped,
  ];
  const after = [
    reselected(manager),
    edited(scoped, { 'spec.scope': 'Cluster' }),
    edited(stored, { 'spec.versions.0.name': 'v2' }),
    sized({ type: 'integer', maximum: 3 }),
    object('example.com/v1', 'Strict', 'kyma-system/large', { size: 4 }),
    served,
  ];
  return {
    args: ['diff', 'old.yaml', 'new.yaml'],
    files: { 'old.yaml': text(before), 'new.yaml': text(after) },
  };
}

/** `web` is a file server for the manifests that are fetched. */
export function contractCases(web) {
  const files = { 'broken.yaml': 'kind: [' };
  return [
    ...lifecycleCases(),
    addOnCase(),
    fetchCase(web),
    diffCase(),
    { args: ['check', 'broken.yaml'], files },
    { args: ['diff', 'broken.yaml', 'broken.yaml'], files },
  ];
}
