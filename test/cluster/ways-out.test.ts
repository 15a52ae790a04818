// Each hold and each stuck removal that the manual lists, and the way out that `modwarden status` prints for it.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from '../support/eventually.ts';
import { because, naming } from '../support/messages.ts';
import {
  claim,
  claimDeletingSet,
  configMap,
  crd,
  deployment,
  edited,
  ingress,
  ingressClass,
  job,
  KEEP,
  namespace,
  object,
  ownedBy,
  reselected,
  sampleModule,
  secret,
  specWith,
  versionedCrd,
} from '../support/objects.ts';
import { ROOT } from '../support/process.ts';
import { isCalled, judgedBy, serveWebhook, webhookConfiguration } from '../support/webhook.ts';
import { useWorld } from '../support/world.ts';

/** The rows of the first table under a heading. */
function rowsOf(page, heading) {
  const [, section] = readFileSync(join(ROOT, 'docs', page), 'utf8').split(`# ${heading}\n`);
  return /(^\|.*\n)+/m.exec(section)[0].trim().split('\n').slice(2);
}

describe('the way out', () => {
  const world = useWorld();
  const setStatus = async (target, status) =>
    world.client.patch(
      await world.resourceOf(target),
      target.metadata,
      { status },
      { subresource: 'status' },
    );
  const changed = (old, fields) => ({ old: [old], next: [edited(old, fields)] });
  const quota = (at, hard) => async () => {
    await world.apply(object('v1', 'ResourceQuota', at('limits'), { spec: { hard } }));
    await eventually(async () =>
      assert.ok((await world.get(object('v1', 'ResourceQuota', at('limits')))).status.used),
    );
  };
  const withRule = (rule) => ({ 'x-kubernetes-validations': [{ rule, message: 'the new rule' }] });
  const item = (group, at, version, spec) => object(`${group}/${version}`, 'Item', at('item'), { spec });

  // `row` is in the manual's row, and `fact` in the status. `old` and `next` are what the two releases add to the module.
  const HOLDS = [
    [
      'A workload, Service or binding',
      'spec.selector',
      ({ at }) => ({ old: [deployment(at('web'), 'a:1')], next: [reselected(deployment(at('web'), 'a:1'))] }),
    ],
    [
      'Job that is still running',
      'finished',
      ({ at }) => ({
        old: [job(at('setup'), 'a:1', { ttlSecondsAfterFinished: 0 })],
        next: [job(at('setup'), 'a:2', { ttlSecondsAfterFinished: 0 })],
        arrange: () => setStatus(job(at('setup')), { active: 1, startTime: '2026-01-01T00:00:00Z' }),
      }),
    ],
    [
      'StatefulSet whose claims',
      'Retain',
      ({ at }) => changed(claimDeletingSet(at('db')), { 'spec.serviceName': 'other' }),
    ],
    [
      'owns a claim, or is annotated',
      'modwarden.dev/keep',
      ({ at }) => ({
        old: [deployment(at('web'), 'a:1', KEEP)],
        next: [reselected(deployment(at('web'), 'a:1', KEEP))],
      }),
    ],
    [
      'Any other object',
      'accessModes',
      ({ at }) => changed(claim(at('data')), { 'spec.accessModes': ['ReadWriteMany'] }),
    ],
    ["CRD's scope", 'spec.scope', ({ group }) => changed(crd(group, 'Item'), { 'spec.scope': 'Cluster' })],
    [
      'drops a stored version',
      'modwarden migrate',
      ({ group, at }) => ({
        old: [versionedCrd(group, 'Item', { v1beta1: specWith(['size']), v1: specWith(['size']) })],
        next: [versionedCrd(group, 'Item', { v1: specWith(['size']) })],
        arrange: () => world.apply(item(group, at, 'v1beta1', { size: 'large' })),
        ends: '2.0.0',
      }),
    ],
    [
      'is invalid',
      'spec.replicas',
      ({ at }) => changed(deployment(at('web'), 'a:1'), { 'spec.replicas': -1 }),
    ],
    [
      'CEL rule',
      'the new rule',
      ({ group, at }) => ({
        old: [versionedCrd(group, 'Item', { v1: specWith(['size']) })],
        next: [
          versionedCrd(group, 'Item', {
            v2: specWith(['size'], withRule("self.size != 'small'")),
            v1: specWith(['size']),
          }),
          item(group, at, 'v2', { size: 'small' }),
        ],
      }),
    ],
    [
      'CEL rule',
      /spec\.size.*the new rule/,
      ({ group, at }) => ({
        old: [
          versionedCrd(group, 'Item', { v1: specWith(['size']) }),
          item(group, at, 'v1', { size: 'small' }),
        ],
        next: [
          versionedCrd(group, 'Item', {
            v1: edited(specWith([]), {
              'properties.spec.properties.size': {
                type: 'string',
                maxLength: 9,
                ...withRule('self == oldSelf'),
              },
            }),
          }),
          item(group, at, 'v1', { size: 'large' }),
        ],
      }),
    ],
    [
      "else's webhook is down",
      'is down',
      ({ name, at }) => ({
        next: [judgedBy(name, configMap(at('new')))],
        arrange: () => world.apply(webhookConfiguration(name, ['CREATE'])).then(() => isCalled(world, name)),
      }),
    ],
    [
      'refuses the deletion of a dropped object',
      'not on Fridays',
      ({ name, at }) => ({
        old: [judgedBy(name, configMap(at('old')))],
        async arrange() {
          await world.apply(
            webhookConfiguration(name, ['CREATE', 'DELETE'], {
              clientConfig: await serveWebhook(world, () => 'not on Fridays'),
            }),
          );
          await isCalled(world, name);
        },
      }),
    ],
    [
      'ResourceQuota',
      /needs 3 for secrets/,
      ({ at }) => ({
        next: ['a', 'b', 'c'].map((name) => secret(at(name))),
        arrange: quota(at, { secrets: '2' }),
      }),
    ],
    [
      'ResourceQuota',
      /needs 3Gi for requests.memory/,
      ({ at }) => ({
        next: [
          edited(deployment(at('web'), 'a:1'), {
            'spec.replicas': 3,
            'spec.template.spec.containers.0.resources.requests.memory': '1Gi',
          }),
        ],
        arrange: quota(at, { 'requests.memory': '2Gi' }),
      }),
    ],
    ["Lacks the template's", 'cut short', () => ({ without: 'Deployment' })],
    [
      'Drops the installed manager',
      'allow-deletion',
      ({ name, at }) => {
        const worker = deployment(at('worker'), 'a:1');
        const manager = { group: 'apps', version: 'v1', kind: 'Deployment', name, namespace: 'kyma-system' };
        return { old: [worker], next: [worker], without: 'Deployment', oldSpec: { manager } };
      },
    ],
    [
      'Drops a ServiceAccount',
      'ServiceAccount',
      ({ at }) => {
        const worker = edited(deployment(at('worker'), 'a:1'), {
          'spec.template.spec.serviceAccountName': 'worker',
        });
        return { old: [worker, object('v1', 'ServiceAccount', at('worker'))], next: [worker] };
      },
    ],
    [
      'Starts to ship',
      'modwarden.dev/adopt',
      ({ at }) => ({
        next: [configMap(at('mine'))],
        arrange: () => world.apply(configMap(at('mine'), { only: 'copy' })),
      }),
    ],
    [
      'Gives a value to a Secret or ConfigMap key',
      '--ignore',
      ({ at }) => ({
        old: [secret(at('login'), { token: '' })],
        next: [secret(at('login'), { token: 'default' })],
        arrange: () => world.patch(secret(at('login')), { data: { token: btoa('only copy') } }),
        ends: '2.0.0',
      }),
    ],
    [
      'without a field that stored',
      'spec.timeout',
      ({ group, at }) => ({
        next: [versionedCrd(group, 'Item', { v1: specWith([]) })],
        arrange: () =>
          world.apply(
            versionedCrd(group, 'Item', { v1: specWith(['timeout']) }),
            item(group, at, 'v1', { timeout: '5s' }),
          ),
      }),
    ],
    [
      'Drops part of the conversion webhook',
      'conversion webhook',
      ({ name, group, at }) => {
        const webhook = {
          conversionReviewVersions: ['v1'],
          clientConfig: { service: { namespace: name, name: 'convert' } },
        };
        const converted = versionedCrd(
          group,
          'Item',
          { v1: specWith([]) },
          { conversion: { strategy: 'Webhook', webhook } },
        );
        const service = object('v1', 'Service', at('convert'), { spec: { ports: [{ port: 443 }] } });
        return {
          old: [converted, service],
          next: [converted],
          arrange: () => world.apply(item(group, at, 'v1', {})),
        };
      },
    ],
    [
      'Scales down a StatefulSet',
      'data-db-1',
      ({ at }) => ({
        ...changed(
          edited(claimDeletingSet(at('db')), {
            'spec.replicas': 2,
            'spec.persistentVolumeClaimRetentionPolicy.whenScaled': 'Delete',
          }),
          { 'spec.replicas': 1 },
        ),
        arrange: () => world.apply(claim(at('data-db-1'))),
      }),
    ],
  ];

  for (const [row, fact, make] of HOLDS) {
    it(`of a hold for "${row}" (${fact}) leaves the module Ready, with no data lost`, async function () {
      world.needsControllerManager(this);
      const module = sampleModule();
      const { name } = module;
      const {
        old = [],
        next = [],
        without,
        oldSpec,
        arrange,
        ends = '1.0.0',
      } = make({ ...module, at: (part) => `${name}/${part}` });
      await world.install(module, { add: [namespace(name), ...old], ...oldSpec });
      const mine = [await world.apply(module.thing('shop/orders')), await arrange?.()].filter(
        (made) => made?.kind && made.kind !== 'Job',
      );
      const objects = [
        ...module.objects('2.0.0').filter(({ kind }) => kind !== without),
        namespace(name),
        ...next,
      ];
      const revisions = await world.revisions([module.manager(), ...old]);
      await world.publish(name, '2.0.0', objects, module.spec());
      await world.kyma(({ modules }) =>
        assert.match(modules[0].message ?? '', naming(fact, 'Version 1.0.0 stays installed')),
      );
      assert.deepEqual(await world.revisions([module.manager(), ...old]), revisions);

      await world.shell(/: (modwarden .*)$/m.exec((await world.shell(`modwarden status ${name}`)).stdout)[1]);
      await world.module(name, 'Ready', ends);
      for (const made of mine) {
        const { metadata, spec, data } = await world.get(made);
        assert.deepEqual([metadata.uid, spec, data], [made.metadata.uid, made.spec, made.data]);
      }
    });
  }

  // Each gives the objects that the printed commands must not lose.
  const STUCK = [
    ["user's object", 'shop/orders', (module) => world.apply(module.thing('shop/orders')).then(() => [])],
    [
      'claim',
      'PersistentVolumeClaim',
      async (module) => [
        await world.apply(claim(`kyma-system/${module.name}`, ownedBy(await world.get(module.defaultCr)))),
      ],
    ],
    ['refers', 'Ingress', ({ name }) => world.apply(ingress(`shop/${name}`, name)).then(() => [])],
    [
      'finalizer',
      'example.com/gone',
      (module) =>
        world.patch(module.account, { metadata: { finalizers: ['example.com/gone'] } }).then(() => []),
    ],
    [
      'refuses the deletion of the default CR',
      'set the confirmation flag',
      async (module) => {
        const { name } = module;
        await world.release(module, '1.0.1', {
          add: [
            ingressClass(name),
            webhookConfiguration(name, ['CREATE', 'DELETE'], {
              clientConfig: await serveWebhook(world, () => 'set the confirmation flag'),
            }),
          ],
        });
        await world.patch(module.defaultCr, { metadata: { labels: { 'judged-by': name } } });
        await isCalled(world, name);
      },
    ],
  ];

  for (const [row, fact, arrange] of STUCK) {
    it(`of a removal that is stuck on "${row}" ends it, with no data lost`, async () => {
      const module = sampleModule();
      const volume = claim(`kyma-system/${module.name}-shipped`);
      await world.install(module, { add: [ingressClass(module.name), volume] });
      const kept = (await arrange(module)) ?? [];
      await world.list();
      await world.module(module.name, 'Deleting', because('RemovalBlocked', fact));
      const { toRemove, toKeepVolumes } = await world.blocked(module.name);
      for (const { command } of toKeepVolumes.length > 0 ? toKeepVolumes : toRemove)
        await world.shell(command);
      await world.removed(module.name);
      await world.alive(volume, ...kept);
    });
  }

  it('is tried for every row of the manual', () => {
    const holds = [
      ...rowsOf('modules.md', 'Changes to an immutable field'),
      ...rowsOf('modules.md', 'Other changes that are refused').filter(
        (line) => !line.includes('data.md#what-holds'),
      ),
      ...rowsOf('data.md', 'What holds a release'),
    ];
    const untried = (rows, cases) =>
      rows.filter((line) => !cases.some(([row]) => line.split('|')[1].includes(row)));
    assert.deepEqual(
      [untried(holds, HOLDS), untried(rowsOf('lifecycle.md', 'When a removal is stuck'), STUCK)],
      [[], []],
    );
    assert.ok(holds.length > 15);
  });
});
