// What a release is made to store. The test of its record refers to the same modules.
import assert from 'node:assert/strict';
import { eventually } from '../support/eventually.ts';
import { advertisement, kpack, monitor } from '../support/monitors.ts';
import { configMap, crd, edited, mandatoryMeta, sampleModule, template } from '../support/objects.ts';
import { slo } from '../support/slos.ts';

/** With only the objects that the scenario needs, which keeps the record small. */
function moduleOf(name, options, more = (_module, _version) => []) {
  const module = sampleModule({ name, ...options });
  const objects = (version = '1.0.0') => [
    module.crds.operator,
    module.manager(version),
    ...more(module, version),
  ];
  return { ...module, objects };
}

export const SETTINGS = configMap('kyma-system/settings', { level: 'info' });

/** Patched, and pinned below its channel. It keeps a CRD of 0.9.0, which a user's object needs. */
export const pinned = moduleOf(
  'pinned',
  { guarded: true },
  ({ crds, role }, version) =>
    ({ '0.9.0': [crds.extra], '1.0.0': [SETTINGS, role], '2.0.0': [role] })[version],
);
/** Disabled. Its default CR is terminating, and waits for a user's object. */
export const blocked = moduleOf('blocked', { guarded: true }, ({ crds }) => [crds.thing]);
/** Its link is dead, and a user has deleted its default CR. */
export const stored = moduleOf('stored', {}, ({ account }) => [account]);
export const mandatory = moduleOf('mandatory', {});

export const PATCHES = [
  {
    target: { kind: 'Deployment', name: pinned.name },
    patch: '- { op: add, path: /spec/replicas, value: 3 }',
  },
];
export const EXTRA = pinned.extra('shop/legacy');
export const BLOCKER = blocked.thing('shop/orders');
export const SLO = slo('shop/checkout');
export const IMAGE = kpack('Image', 'shop/web', { source: { git: { revision: 'main' } } });
export const MONITOR = monitor('GitSource', 'shop/web', { image: 'web' });

export function serveRepository(web, commit) {
  web.serve('/web.git/info/refs?service=git-upload-pack', advertisement([[commit, 'HEAD']]));
}

export async function storeModules(world) {
  for (const version of ['0.9.0', '1.0.0', '2.0.0']) await world.release(pinned, version);
  for (const module of [blocked, stored]) await world.release(module);
  const link = world.web.serve(
    '/mandatory-1.0.0.yaml',
    mandatory
      .objects()
      .map((each) => JSON.stringify(each))
      .join('\n---\n'),
  );
  await world.apply(
    template(mandatory.name, '1.0.0', link, mandatory.spec()),
    mandatoryMeta(mandatory.name, '1.0.0'),
  );
  await world.list({ name: pinned.name, version: '0.9.0' }, blocked.name, stored.name);
  for (const { name } of [pinned, blocked, stored]) await world.module(name, 'Ready');
  await world.exists(mandatory.defaultCr);

  await world.apply(EXTRA, BLOCKER);
  await world.patch(pinned.defaultCr, { spec: { retentionDays: 30 } });
  await world.delete(stored.defaultCr);
  world.web.files.delete('/stored-1.0.0.yaml');
  await world.list({ name: pinned.name, version: '1.0.0', patches: PATCHES }, stored.name);
  await world.module(pinned.name, 'Ready', '1.0.0');
  await world.terminating(blocked.defaultCr);
  await world.kyma(({ state }) => assert.equal(state, 'Warning'));
  for (const { name } of [pinned, blocked, stored, mandatory]) await world.pass(name);
}

export async function storeAddOns(world) {
  serveRepository(world.web, 'a'.repeat(40));
  await world.apply(
    crd('monitoring.coreos.com', 'PrometheusRule'),
    edited(crd('kpack.io', 'Image'), { 'spec.versions.0.name': 'v1alpha2' }),
    IMAGE,
    edited(MONITOR, { 'spec.url': `${world.web.origin}/web.git` }),
    SLO,
  );
  for (const target of [MONITOR, SLO]) {
    await eventually(async () =>
      assert.equal(
        (await world.get(target)).status?.conditions.find(({ type }) => type === 'Ready').status,
        'True',
      ),
    );
  }
}
