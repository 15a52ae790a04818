import assert from 'node:assert/strict';
import { writeYaml } from '../../src/yaml/write.ts';
import { naming } from '../support/messages.ts';
import {
  claim,
  configMap,
  edited,
  object,
  ownedBy,
  releaseMeta,
  reselected,
  sampleModule,
  secret,
} from '../support/objects.ts';
import { useWorld } from '../support/world.ts';

const RBAC = 'rbac.authorization.k8s.io/v1';
const names = (items) => items.map(({ kind, name }) => `${kind} ${name}`);

describe('modwarden plan', () => {
  const world = useWorld();
  const plan = (args, options) => world.run(['plan', ...args], options).ended;

  async function withNextRelease() {
    const module = sampleModule();
    const at = (name) => `kyma-system/${module.name}-${name}`;
    const shipped = (password, lines) => [
      configMap(at('text'), { config: lines.join('\n') }),
      secret(at('login'), { password }),
    ];
    await world.install(module, {
      add: [...shipped('old-secret', ['a', 'b', 'c']), configMap(at('old')), claim(at('data'))],
    });
    await world.apply(configMap(at('child'), {}, ownedBy(await world.get(configMap(at('old'))))));
    module.role.rules = [{ apiGroups: [''], resources: ['secrets'], verbs: ['get'] }];
    module.crds.extra.spec.names.shortNames = [`${module.name}x`];
    await world.release(module, '2.0.0', {
      channel: 'fast',
      add: [...shipped('new-secret', ['a', 'B\u001B[2J', 'c']), configMap(at('new'))],
    });
    return module;
  }

  it('shows images, RBAC and CRDs first, no value of a Secret, and what is collected and retained', async () => {
    const { name } = await withNextRelease();
    const report = await world.json('plan', name, '--channel', 'fast');
    assert.deepEqual(
      [report.code, report.verdict, report.from, report.to, report.blockers],
      [0, 'go', '1.0.0', '2.0.0', []],
    );
    assert.deepEqual(
      report.change.map(({ kind }) => kind),
      ['Deployment', 'ClusterRole', 'CustomResourceDefinition', 'ConfigMap', 'Secret'],
    );
    assert.deepEqual(report.change[0].fields, [
      {
        path: 'spec.template.spec.containers[name=manager].image',
        action: 'change',
        before: 'example.com/manager:1.0.0',
        after: 'example.com/manager:2.0.0',
      },
    ]);
    assert.deepEqual(report.change.at(-1).fields, [{ path: 'data.password', action: 'change' }]);
    assert.deepEqual([report.add, report.delete, report.retain].map(names), [
      [`ConfigMap ${name}-new`],
      [`ConfigMap ${name}-old`, `ConfigMap ${name}-child`],
      [`PersistentVolumeClaim ${name}-data`],
    ]);

    const { stdout } = await plan([name, '--version', '2.0.0']);
    assert.match(stdout, /data\.config \(line 2\)\n +- b\n +\+ B\\u001b\[2J\n/);
    for (const text of [stdout, JSON.stringify(report)])
      for (const hidden of ['old-secret', 'new-secret', btoa('old-secret'), btoa('new-secret'), '\u001B'])
        assert.ok(!text.includes(hidden), hidden);
  });

  it('writes nothing, and gives the same answer to someone who may only read', async () => {
    const { name } = await withNextRelease();
    const from = world.proxy.requests.length;
    await world.kill();
    const full = await world.json('plan', name, '--channel', 'fast', '--kubeconfig', world.proxy.kubeconfig);
    await world.json('disable', name, '--dry-run', '--kubeconfig', world.proxy.kubeconfig);
    const ownRequests = world.proxy.requests
      .slice(from)
      .filter(
        (line) => !line.includes('fieldManager=modwarden&') && !/leases|fieldManager=modwarden$/.test(line),
      );
    assert.ok(ownRequests.length > 20);
    assert.deepEqual(
      ownRequests.filter((line) => !line.startsWith('GET') && !line.includes('dryRun=All')),
      [],
    );
    await world.serve();

    const account = object('v1', 'ServiceAccount', 'default/reader');
    await world.apply(
      account,
      object(RBAC, 'ClusterRole', 'reader', {
        rules: [{ apiGroups: ['*'], resources: ['*'], verbs: ['get', 'list'] }],
      }),
      object(RBAC, 'ClusterRoleBinding', 'reader', {
        roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'reader' },
        subjects: [{ kind: 'ServiceAccount', namespace: 'default', name: 'reader' }],
      }),
    );
    const limited = await world.json(
      'plan',
      name,
      '--channel',
      'fast',
      '--kubeconfig',
      await world.kubeconfigOf(account.metadata),
    );
    const summary = (report) => [
      report.verdict,
      ...[report.add, report.change, report.delete, report.retain].map(names),
    ];
    assert.deepEqual(summary(limited), summary(full));
    assert.match(limited.notes.join(), /dry run/);
  });

  it('exits 1 for what would be held: an immutable field, a downgrade, and a file that is cut short', async () => {
    const module = sampleModule();
    await world.release(module, '0.9.0');
    await world.install(module);
    await world.apply(module.thing('shop/orders'));
    const planFor = (objects) => plan([module.name, '--manifest', '-'], { input: writeYaml(objects) });
    assert.equal((await planFor(module.objects('1.1.0'))).code, 0);
    for (const [objects, fact] of [
      [[...module.objects().slice(0, -1), reselected(module.manager())], 'spec.selector'],
      [module.objects().slice(0, -1), 'shop/orders'],
      [
        [...module.objects().slice(0, -1), edited(module.manager(), { 'spec.replicas': -1 })],
        'spec.replicas',
      ],
    ]) {
      const { code, stdout } = await planFor(objects);
      assert.deepEqual([code, naming('held:', fact).test(stdout)], [1, true], stdout);
    }
    await world.apply(releaseMeta(module.name, { regular: '0.9.0' }));
    assert.deepEqual(
      [
        (await world.json('plan', module.name)).verdict,
        (await world.json('plan', module.name, '--version', '0.9.0')).verdict,
      ],
      ['held', 'go'],
    );
  });

  it('plans a first install with its default CR, and a removal as disable --dry-run does', async () => {
    const module = sampleModule();
    await world.release(module);
    const { action, add } = await world.json('plan', module.name);
    assert.deepEqual(
      [action, add.length, add.at(-1).kind],
      ['install', module.objects().length + 1, 'Operator'],
    );
    await world.list(module.name);
    await world.module(module.name, 'Ready');
    assert.deepEqual(names((await world.json('plan', module.name)).change), []);

    await world.apply(module.thing('shop/orders'));
    const report = await world.json('plan', module.name, '--disable');
    assert.deepEqual([report.code, report.verdict, names(report.blockers)], [1, 'blocked', ['Thing orders']]);
    assert.deepEqual(names(report.delete).toSorted(), names(add).toSorted());
    assert.deepEqual(
      await world.run(['disable', module.name, '--dry-run']).ended,
      await plan([module.name, '--disable']),
    );
    await world.module(module.name, 'Ready');
  });

  it('exits 2 for what it cannot plan', async () => {
    const module = sampleModule();
    await world.release(module);
    for (const [args, fact] of [
      [[`${module.name}x`], module.name],
      [[module.name, '--version', '9.0.0'], '9.0.0'],
      [[module.name, '--channel', 'nightly'], 'regular'],
      [[module.name, '--disable', '--version', '1.0.0'], '--disable'],
      [[module.name, '--force'], '--disable'],
      [[module.name, '--manifest', 'missing.yaml'], 'missing.yaml'],
    ]) {
      const { code, stdout, stderr } = await plan(args);
      assert.deepEqual([code, stdout, stderr.includes(fact)], [2, '', true], stderr);
    }
  });
});
