import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { FileOperators } from '../../../src/check/operators/file-reader.ts';
import { readRawManifest } from '../../../src/yaml/raw-manifest.ts';
import { releaseInUse } from '../../../webhooks/contracts/operators/release-in-use.ts';
import { CONTRACTS } from '../../../webhooks/contracts/rulebook.ts';
import { checkText } from '../../support/checking.ts';
import { kpack, monitor } from '../../support/monitors.ts';
import { API, edited, HOME, kyma, object, releaseMeta, template } from '../../support/objects.ts';
import { ROOT } from '../../support/process.ts';
import { datasource, from, inline, MAGIC, ratio, slo } from '../../support/slos.ts';

const example = (name) => readRawManifest(readFileSync(join(ROOT, 'manifests/examples/broker', name)));
const [first, second, meta] = example('catalogue.yaml');
const [, queueCrd, , , , manager] = example('broker-1.0.0.yaml');
const [, queue] = example('queue.yaml');
const enabled = kyma(['broker']);
const broker = (metadata) =>
  object('example.modwarden.dev/v1', 'Broker', 'kyma-system/default', { metadata });
const held = broker({ finalizers: ['example.modwarden.dev/broker'] });
const terminating = broker({ ...held.metadata, deletionTimestamp: '2030-01-01T00:00:00Z' });
const named = (target, metadata) => ({ ...target, metadata: { ...target.metadata, ...metadata } });
const unmanaging = {
  ...kyma([{ name: 'broker', managed: false }]),
  status: { modules: [{ name: 'broker', state: 'Ready' }] },
};

const recorded = object(API, 'Manifest', `${HOME}/default-broker`, {
  metadata: { labels: { 'operator.kyma-project.io/kyma-name': 'default' } },
  spec: { module: 'broker', remote: false, install: { name: 'raw-manifest', source: {} } },
});

const followed = { ...kyma([], { name: 'eu-1' }), status: { runtime: { spec: { channel: 'regular' } } } };

const ledgerFile = (name) => readRawManifest(readFileSync(join(ROOT, 'manifests/examples/ledger', name)));
const [ledgerCrd, account, ...ledgerRest] = ledgerFile('ledger-operator.yaml');
const [ledger] = ledgerFile('ledger.yaml');

/** `check` never sees a Helm release, so the contract is asked directly. */
async function refusedUninstall() {
  const annotations = { 'meta.helm.sh/release-name': 'ledger', 'meta.helm.sh/release-namespace': 'default' };
  const head = [...ledgerFile('ledger-operator.yaml').map((one) => named(one, { annotations })), ledger];
  const operators = new FileOperators({ head: head.map((one) => ({ object: one })), base: [], deleted: [] });
  const release = object('v1', 'Secret', 'default/release', {
    metadata: { labels: { owner: 'helm', name: 'ledger', status: 'uninstalling' } },
  });
  const [{ message, remedy }] = await releaseInUse.judge(
    { object: release, ref: release.metadata },
    { operators },
  );
  return `[release-in-use] ${message} ${remedy}`;
}

const GIT = { image: 'web', url: 'https://git.example.com/shop/web.git' };

// What stays the same, what there was before, what there is after, and the mode.
const CHANGES = [
  [
    [
      template('mailer', '1.0.0', 'https://example.com/a', {
        annotations: { 'modwarden.dev/requires': 'broker@^1.0' },
      }),
      releaseMeta('mailer', { regular: '1.0.0' }),
    ],
    [kyma([])],
    [kyma(['mailer'])],
  ],
  [
    [],
    [],
    [kyma([{ name: 'broker', patches: [{ patch: '- { op: add, path: /spec/replicas, value: 2 }' }] }])],
  ],
  [[terminating], [kyma([])], [enabled]],
  [[terminating, kyma([])], [], [named(queue, { name: 'mail' })]],
  [[held], [enabled], []],
  [
    [],
    [],
    [
      releaseMeta(
        'broker',
        { regular: '1.0.0' },
        { rollout: { stages: [{ name: 'canary', soak: '1d' }] }, withdrawn: ['1.0.0'] },
      ),
    ],
  ],
  [
    [enabled],
    [],
    [
      releaseMeta(
        'broker',
        { regular: '1.0.0' },
        { rollout: { stages: [{ name: 'canary', selector: { matchLabels: { tier: 'canary' } } }] } },
      ),
    ],
    'control-plane',
  ],
  [[], [], [kyma(Array.from({ length: 251 }, (_, at) => ({ name: `m${at}`, managed: false })))]],
  [[], [unmanaging], [kyma([])]],
  [[recorded], [kyma([{ name: 'broker', customResourcePolicy: 'Ignore' }])], [kyma([])]],
  [[held, enabled], [manager, queueCrd], []],
  [[enabled], [held], []],
  [[enabled], [], [broker({})]],
  [[enabled], [held], [broker({})]],
  [[], [], [kyma(['brokr']), kyma([], { name: 'second' }), named(kyma([]), { namespace: 'default' })]],
  [[], [], [releaseMeta('broker', { regular: '2.0.0' }), named(first, { name: 'broker' })]],
  [[enabled], [releaseMeta('broker', { regular: '1.0.1' })], [meta]],
  [[], [], [object(API, 'Manifest', `${HOME}/default-broker-245455549`)]],
  [[], [], [monitor('GitSource', 'shop/web', { ...GIT, semver: 'newest' })]],
  [
    [monitor('GitSource', 'shop/web', GIT), kpack('Image', 'shop/api', {})],
    [],
    [monitor('GitSource', 'shop/web-next', { ...GIT, branch: 'next' })],
  ],
  [
    [],
    [],
    [
      slo('shop/checkout', {
        indicator: inline(ratio({ good: 'requests_total{code!~"5.."', total: 'requests_total' })),
      }),
    ],
  ],
  [[], [], [slo('shop/checkout', { objectives: [{ target: '99.9' }] })]],
  [[], [], [slo('shop/checkout', { timeWindow: [{ duration: '4w', isRolling: false }] })]],
  [
    [],
    [],
    [
      slo('shop/checkout', { objectives: [{ target: '0.9' }] }, { ...MAGIC, ...from('mimir') }),
      datasource('shop/other'),
    ],
  ],
  [
    [],
    [],
    [
      slo('shop/checkout', {
        indicator: inline(ratio({ good: 'ok_total', total: 'requests_total' }, { counter: false })),
        objectives: [{ target: '0.99', timeSliceWindow: '1m' }],
      }),
      named(kyma([]), { annotations: { 'modwarden.dev/alow-deletion': 'true' } }),
    ],
  ],
  [[slo('shop/checkout', {}, from('mimir'))], [datasource('shop/mimir')], []],
  [[ledgerCrd, ...ledgerRest, ledger], [account], []],
  [
    [ledger],
    [ledgerCrd],
    [edited(ledgerCrd, { 'spec.versions.0.schema.openAPIV3Schema.properties.spec.properties': {} })],
  ],
  [[], [followed], [{ ...followed, spec: enabled.spec }], 'control-plane'],
];

describe('docs/contracts.md', () => {
  it('has a section for each contract, with a message that it really gives', async () => {
    const real = new Set([await refusedUninstall()]);
    for (const [same, before, after, mode] of CHANGES) {
      const common = [first, second, meta, queue, ...same];
      const { findings } = await checkText([...common, ...after], [...common, ...before], [], mode);
      for (const { id, message, remedy } of findings) real.add(`[${id}] ${message} ${remedy}`);
    }
    const page = readFileSync(join(ROOT, 'docs/contracts.md'), 'utf8');
    const quoted = Array.from(
      page.matchAll(/^### (\S+)\n(?:(?!^#)[^])*?^> (\[\1\].*)/gm),
      ([, id, message]) => ({
        id,
        message,
      }),
    );
    assert.deepEqual(
      quoted.map(({ id }) => id).toSorted(),
      [...new Set(CONTRACTS.map(({ id }) => id))].toSorted(),
    );
    assert.deepEqual(
      quoted.filter(({ message }) => !real.has(message)),
      [],
    );
  });
});
