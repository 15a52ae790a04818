// One table for admission and for `check`. Each case sets a cluster up, and gives one write and what it should draw.
import { lifecycleCrds } from '../../src/api/crds.ts';
import { because, FINALIZING } from './messages.ts';
import {
  ALLOW_DELETION,
  API,
  configMap,
  HOME,
  kyma,
  mandatoryMeta,
  namespace,
  object,
  releaseMeta,
  template,
} from './objects.ts';

const LINK = 'https://example.com/manifest.yaml';
const SLOW = { finalizers: ['example.com/slow'] };

export const put = (written) => ({ put: written });
export const remove = (removed) => ({ remove: removed });
const withMetadata = (target, metadata) => ({ ...target, metadata: { ...target.metadata, ...metadata } });

/** Each state has one module, `m`, and its cases are dry runs, so they share it. */
export const STATES = {
  'an empty cluster': {
    async arrange(world, m) {
      await world.release(m);
      await world.release({ ...m, name: 'app' }, '1.0.0', {
        annotations: { 'modwarden.dev/requires': `${m.name}@^1` },
      });
    },
    cases: (m) => [
      ['a module without the one that it requires', put(kyma(['app'])), ['missing-dependency warn']],
      ['a module with the one that it requires', put(kyma(['app', m.name])), []],
      [
        'a malformed requirement',
        put(template('a', '1.0.0', LINK, { annotations: { 'modwarden.dev/requires': 'b@latest' } })),
        ['invalid-template deny'],
      ],
      [
        'a sound patch',
        put(
          kyma([
            { name: m.name, patches: [{ target: { kind: 'Deployment' }, patch: 'spec: { replicas: 2 }' }] },
          ]),
        ),
        [],
      ],
      [
        'a malformed patch',
        put(kyma([{ name: m.name, patches: [{ patch: 'spec: [' }] }])),
        ['invalid-patch deny'],
      ],
      ['a Kyma whose module resolves', put(kyma([m.name])), []],
      [
        'a misspelt annotation',
        put(
          withMetadata(releaseMeta(m.name, { regular: '1.0.0' }), {
            annotations: { 'modwarden.dev/aproved': 'a=1.0.0' },
          }),
        ),
        ['unknown-annotation warn'],
      ],
      ['a misspelt module', put(kyma([`${m.name}x`])), ['unknown-module warn']],
      ['a misspelt channel', put(kyma([{ name: m.name, channel: 'regulr' }])), ['unknown-module warn']],
      ['a pin on no version', put(kyma([{ name: m.name, version: '9.0.0' }])), ['unknown-module warn']],
      [
        'a channel that points at no template',
        put(releaseMeta(m.name, { regular: '1.0.0', fast: '2.0.0' })),
        ['missing-template warn'],
      ],
      [
        'a channel that points at a template',
        put(releaseMeta(m.name, { regular: '1.0.0', fast: '1.0.0' })),
        [],
      ],
      ['deleting a template in use', remove(template(m.name, '1.0.0', LINK)), ['missing-template warn']],
      [
        'a mandatory version with no template',
        put(mandatoryMeta(m.name, '2.0.0')),
        ['missing-template warn'],
      ],
      [
        'an allow-replace that is no boolean',
        put(template('a', '1.0.0', LINK, { annotations: { 'modwarden.dev/allow-replace': 'yes' } })),
        ['invalid-template deny'],
      ],
      ['a sound template', put(template('a', '1.0.0', LINK)), []],
      [
        'a template of the wrong name',
        put(withMetadata(template('a', '1.0.0', LINK), { name: 'a' })),
        ['invalid-template deny'],
      ],
      [
        'a bad annotation',
        put(template('a', '1.0.0', LINK, { annotations: { 'modwarden.dev/manifest-digest': 'x' } })),
        ['invalid-template deny'],
      ],
      ['an unusable link', put(template('a', '1.0.0', 'ftp://example.com/a')), ['invalid-template deny']],
      [
        'a default CR with no name',
        put(template('a', '1.0.0', LINK, { data: { apiVersion: 'a.io/v1', kind: 'A' } })),
        ['invalid-template deny'],
      ],
      [
        'a template of the old form',
        put(object(API, 'ModuleTemplate', `${HOME}/old`, { spec: { descriptor: {} } })),
        ['invalid-template warn'],
      ],
      [
        'a Kyma in another namespace',
        put(withMetadata(kyma(['nothing']), { namespace: 'default' })),
        ['wrong-namespace warn'],
      ],
      ["deleting a CRD of Modwarden's that has objects", remove(lifecycleCrds()[2]), ['crd-in-use deny']],
      ["deleting a CRD of Modwarden's that has none", remove(lifecycleCrds()[0]), []],
      ["deleting Modwarden's namespace with no module", remove(namespace(HOME)), []],
    ],
  },

  'a module that nobody uses': {
    guarded: true,
    async arrange(world, m) {
      await world.release(m, '0.9.0');
      await world.install(m, { entry: { customResourcePolicy: 'Ignore' } });
      await world.release(m, '1.1.0', { channel: 'fast' });
      await world.release(m, '0.9.0', { channel: 'old' });
    },
    cases: (m, { manifest }) => [
      ['creating the default CR', put(m.defaultCr), ['manager-finalizer mutate']],
      ['creating another module CR', put(m.operator('kyma-system/other')), []],
      ['creating an associated resource', put(m.thing('default/a')), []],
      ['deleting the manager', remove(m.manager()), []],
      ['deleting a CRD with no objects', remove(m.crds.thing), []],
      ['disabling it', put(kyma([])), []],
      ['deleting the Kyma', remove(kyma([])), ['kyma-in-use deny']],
      ["deleting Modwarden's namespace", remove(namespace(HOME)), ['manager-in-use deny']],
      [
        'a Kyma with 251 entries',
        put(kyma([m.name, ...Array.from({ length: 250 }, (_, at) => ({ name: `m${at}`, managed: false }))])),
        ['kyma-too-large deny'],
      ],
      ['a second Kyma', put(kyma([], { name: 'second' })), ['single-kyma deny']],
      ['switching to a lower channel', put(kyma([m.name], { channel: 'old' })), ['downgrade warn']],
      ['switching to a higher channel', put(kyma([m.name], { channel: 'fast' })), []],
      ['pinning a lower version', put(kyma([{ name: m.name, version: '0.9.0' }])), []],
      [
        'lowering its channel',
        put(releaseMeta(m.name, { regular: '0.9.0', fast: '1.1.0' })),
        ['downgrade warn'],
      ],
      ['lowering another channel', put(releaseMeta(m.name, { regular: '1.0.0', fast: '0.9.0' })), []],
      [
        'a stage with a bad soak',
        put(
          releaseMeta(
            m.name,
            { regular: '1.0.0' },
            { rollout: { stages: [{ name: 'a', soak: 'long', maxConcurrent: 2 }] } },
          ),
        ),
        ['invalid-rollout deny'],
      ],
      [
        'a rollout in a single cluster',
        put(
          releaseMeta(
            m.name,
            { regular: '1.0.0' },
            { rollout: { stages: [{ name: 'a', maxConcurrent: '10%' }] } },
          ),
        ),
        ['empty-stage warn'],
      ],
      [
        'withdrawing what a channel offers',
        put(releaseMeta(m.name, { regular: '1.0.0' }, { withdrawn: ['1.0.0'] })),
        ['withdrawn-version deny'],
      ],
      [
        'withdrawing it for a lower version',
        put(releaseMeta(m.name, { regular: '0.9.0' }, { withdrawn: ['1.0.0'] })),
        [],
      ],
      ['taking its channel away', put(releaseMeta(m.name, { fast: '1.1.0' })), ['unknown-module warn']],
      [
        "editing its Manifest's spec",
        put({ ...manifest, spec: { ...manifest.spec, version: '5.0.0' } }),
        ['generated-object deny'],
      ],
      [
        'making a ModuleConfig',
        put(
          object('operator.kyma-project.io/v1alpha1', 'ModuleConfig', `${HOME}/mine`, {
            spec: { kyma: 'default', module: m.name, resource: '' },
          }),
        ),
        ['generated-object deny'],
      ],
      [
        "editing its Manifest's labels",
        put(withMetadata(manifest, { labels: { ...manifest.metadata.labels, a: 'b' } })),
        [],
      ],
    ],
  },

  'a module in use, with no manager finalizer': {
    async arrange(world, m) {
      await world.install(m);
      await world.apply(m.thing('shop/a'), m.extra('shop/b'), configMap('kyma-system/bystander'));
      await world.patch(m.crds.extra, ALLOW_DELETION);
    },
    cases: (m) => [
      ['deleting the manager', remove(m.manager()), ['manager-in-use deny']],
      ["deleting the manager's Namespace", remove(namespace('kyma-system')), ['manager-in-use deny']],
      ['deleting a CRD with objects', remove(m.crds.thing), ['crd-in-use deny']],
      ['deleting such a CRD that is annotated', remove(m.crds.extra), []],
      ['deleting the default CR', remove(m.defaultCr), ['default-cr-in-use deny']],
      ['deleting an unrelated object', remove(configMap('kyma-system/bystander')), []],
      ['disabling it', put(kyma([])), ['removal-blocked warn']],
      ['deleting the Kyma', remove(kyma([])), ['kyma-in-use deny', 'removal-blocked warn']],
    ],
  },

  'a module with only its default CR': {
    guarded: true,
    arrange: (world, m) => world.install(m),
    cases: (m) => [
      ['deleting the default CR', remove(m.defaultCr), []],
      ['taking the finalizer off', put(withMetadata(m.defaultCr, { finalizers: [] })), []],
    ],
  },

  'a module in use, with a manager finalizer': {
    guarded: true,
    async arrange(world, m) {
      await world.install(m);
      await world.apply(m.thing('shop/a'));
    },
    cases: (m) => [
      ['deleting the default CR', remove(m.defaultCr), ['default-cr-in-use warn']],
      [
        'taking the finalizer off',
        put(withMetadata(m.defaultCr, { finalizers: [] })),
        ['finalizer-removal warn'],
      ],
    ],
  },

  'a removal whose default CR is terminating': {
    guarded: true,
    async arrange(world, m) {
      await world.install(m);
      await world.apply(m.thing('shop/a'));
      await world.list();
      await world.module(m.name, 'Deleting', because('RemovalBlocked', '1 Thing'));
    },
    cases: (m, { manifest }) => [
      ['enabling it again', put(kyma([m.name])), ['reenable-while-deleting deny']],
      ['another edit of the Kyma', put(kyma([], { channel: 'fast' })), []],
      ['creating an associated resource', put(m.thing('default/b')), ['create-during-removal warn']],
      [
        'forcing it',
        put(withMetadata(manifest, { annotations: { 'modwarden.dev/force-removal': 'true' } })),
        ['removal-blocked warn'],
      ],
      ['deleting the Kyma, which lists nothing', remove(kyma([])), []],
    ],
  },

  'a removal in teardown': {
    async arrange(world, m) {
      await world.install(m, { add: [m.extra('kyma-system/shipped', SLOW)] });
      await world.list();
      await world.module(m.name, 'Deleting', because(FINALIZING, ...SLOW.finalizers));
    },
    cases: (m) => [
      ['creating an associated resource', put(m.thing('default/a')), ['create-during-removal deny']],
      [
        "creating an object of another of the manifest's CRDs",
        put(m.extra('default/a')),
        ['create-during-removal deny'],
      ],
      ['enabling it again', put(kyma([m.name])), []],
    ],
  },

  'an entry that was just set to managed: false': {
    async arrange(world, m) {
      await world.install(m);
      // The reconciler is kept from letting go, as if it had not got that far.
      world.proxy.intercept = (line) => /PATCH .*\/manifests\//.test(line) && 500;
      await world.list({ name: m.name, managed: false });
      await world.module(m.name, 'Error');
    },
    cases: () => [['taking the entry out', put(kyma([])), ['unmanage-pending deny']]],
  },

  'an entry whose policy was just changed': {
    async arrange(world, m) {
      await world.install(m);
      // The reconciler is kept from recording it, as if no replica led.
      world.proxy.intercept = (line) => /PUT .*\/manifests\//.test(line) && 500;
      await world.list({ name: m.name, customResourcePolicy: 'Ignore' });
      await world.module(m.name, 'Error');
    },
    cases: (m) => [
      ['taking the entry out', put(kyma([])), ['policy-pending deny']],
      ['changing it back', put(kyma([m.name])), []],
    ],
  },

  'a module that another requires': {
    async arrange(world, m) {
      await world.release(m, '2.0.0');
      await world.release(m);
      await world.publish('user', '1.0.0', [configMap('user')], {
        annotations: { 'modwarden.dev/requires': `${m.name}@^1` },
      });
      await world.list(m.name, 'user');
      await world.module('user', 'Ready');
    },
    cases: (m) => [
      ['disabling it', put(kyma(['user'])), ['missing-dependency warn']],
      ['disabling both', put(kyma([])), []],
      [
        'moving its channel out of the range',
        put(releaseMeta(m.name, { regular: '2.0.0' })),
        ['missing-dependency warn'],
      ],
    ],
  },

  'an unmanaged module': {
    async arrange(world, m) {
      await world.install(m);
      await world.list({ name: m.name, managed: false });
      await world.module(m.name, 'Unmanaged');
    },
    cases: () => [['taking the entry out', put(kyma([])), []]],
  },
};
