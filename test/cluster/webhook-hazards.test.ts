import assert from 'node:assert/strict';
import { storeCopies } from '../support/etcd.ts';
import { eventually } from '../support/eventually.ts';
import { because } from '../support/messages.ts';
import {
  API,
  configMap,
  deployment,
  HOME,
  kyma,
  namespace,
  object,
  releaseMeta,
  sampleModule,
  template,
} from '../support/objects.ts';
import { useWorld } from '../support/world.ts';

const LINK = 'https://example.com/manifest.yaml';
const validating = object(
  'admissionregistration.k8s.io/v1',
  'ValidatingWebhookConfiguration',
  'modwarden-modules',
);

describe('what has gone wrong with other webhooks', () => {
  const world = useWorld();

  async function warningsOf(written, options = {}) {
    const warnings = [];
    await world.client.apply(await world.resourceOf(written), written, {
      fieldManager: 'user',
      onWarning: (w) => warnings.push(w),
      ...options,
    });
    return warnings;
  }

  /** Resolves once the API server sends us this deletion. */
  async function guarded(target, id) {
    const resource = await world.resourceOf(target);
    await eventually(() =>
      assert.rejects(
        world.client.delete(resource, target.metadata, {}, { dryRun: true }),
        new RegExp(`\\[${id}\\]`),
      ),
    );
  }

  it('a dry run gets the same verdict, and changes nothing', async () => {
    const dry = await warningsOf(kyma(['absent']), { dryRun: true });
    assert.equal(await world.get(kyma([])), undefined);
    assert.match(dry.join(), /^\[unknown-module\]/);
    assert.deepEqual(await warningsOf(kyma(['absent'])), dry);
  });

  it('an old violation blocks neither an unrelated edit nor the removal of a finalizer', async () => {
    await world.serve('--contract=invalid-template=off');
    const broken = template('broken', '1.0.0', 'ftp://example.com/a');
    await eventually(() =>
      world.apply({ ...broken, metadata: { ...broken.metadata, finalizers: ['example.com/a'] } }),
    );
    await world.serve();
    await world.patch(broken, { spec: { requiresDowntime: true } });
    await assert.rejects(
      world.patch(broken, { metadata: { annotations: { 'modwarden.dev/operator-made': '' } } }),
      /operator-made/,
    );
    await world.delete(broken);
    await world.dropFinalizers(broken);
    await world.gone(broken);

    await world.list('absent');
    assert.deepEqual(await warningsOf(kyma([{ name: 'absent', customResourcePolicy: 'Ignore' }])), []);
  });

  it('a guarded object survives the deletion of its collection', async () => {
    const module = sampleModule();
    await world.install(module);
    await guarded(module.manager(), 'manager-in-use');
    const { code, stderr } = await world.kubectl([
      'delete',
      '--raw',
      '/apis/apps/v1/namespaces/kyma-system/deployments',
    ]);
    assert.equal(code, 1);
    assert.match(stderr, /\[manager-in-use\]/);
    await world.alive(module.manager());
  });

  it('applying twice, then as a second field manager, gives no conflict and no new generation', async () => {
    const module = sampleModule({ guarded: true });
    await world.install(module, { entry: { customResourcePolicy: 'Ignore' } });
    const resource = await world.resourceOf(module.defaultCr);
    await eventually(async () =>
      assert.ok((await world.client.apply(resource, module.defaultCr, { dryRun: true })).metadata.finalizers),
    );
    for (const manager of ['first', 'first', 'second']) {
      const args = [
        'apply',
        '--server-side',
        `--field-manager=${manager}`,
        '-f',
        '-',
        '-o',
        'jsonpath={.metadata.generation} {.metadata.finalizers}',
      ];
      const { stdout, stderr } = await world.kubectl(args, JSON.stringify(module.defaultCr));
      assert.deepEqual([stdout, stderr], [`1 ["${module.finalizer}"]`, '']);
    }
  });

  it('a Namespace with guarded objects finishes terminating', async function () {
    world.needsControllerManager(this);
    const module = sampleModule();
    const space = await world.apply(namespace(`${module.name}-system`));
    const [manager, data] = [
      deployment(`${module.name}-system/manager`, 'x'),
      module.operator(`${module.name}-system/default`),
    ];
    await world.publish(module.name, '1.0.0', [...Object.values(module.crds), manager], {
      ...module.spec(),
      data,
    });
    await world.list(module.name);
    await world.module(module.name, 'Ready');
    await world.apply(module.thing('shop/a'));
    await guarded(data, 'default-cr-in-use');
    await guarded(space, 'manager-in-use');
    await world.deleteAnyway(space);
    await world.gone(space);
  });

  it("its own pruning passes the guards on its merits: an old manager, and a CRD that holds only the operator's objects", async () => {
    const module = sampleModule();
    await world.install(module, { annotations: { 'modwarden.dev/operator-made': 'operator' } });
    await world.apply(module.thing('shop/a'), module.extra('shop/made', { labels: { operator: 'yes' } }));
    await guarded(module.manager(), 'manager-in-use');
    await guarded(module.crds.extra, 'crd-in-use');
    const next = [module.crds.operator, module.crds.thing, deployment('kyma-system/renamed', 'x')];
    await world.publish(module.name, '2.0.0', next, {
      ...module.spec(),
      annotations: { 'modwarden.dev/operator-made': 'operator' },
    });
    await world.module(module.name, 'Ready', '2.0.0');
    await world.gone(module.manager(), module.crds.extra);
    await guarded(next[2], 'manager-in-use');
  });

  it('a template and its user, made back to back 100 times, draw no false finding', async () => {
    // With the watches silenced the caches are always behind, which is otherwise only a matter of luck.
    world.proxy.silence(/moduletemplates|modulereleasemetas/);
    const warnings = [];
    for (let round = 0; round < 100; round++) {
      const name = `quick${round}`;
      await world.apply(template(name, '1.0.0', LINK));
      warnings.push(
        ...(await warningsOf(releaseMeta(name, { regular: '1.0.0' }))),
        ...(await warningsOf(kyma([name]), { dryRun: true })),
      );
    }
    world.proxy.cut();
    assert.deepEqual(warnings, []);
  });

  it('an object of 1.4 MB is judged, on update too', async () => {
    const big = (link) => template('big', '1.0.0', link, { descriptor: { padding: 'x'.repeat(1_400_000) } });
    await world.apply(big(LINK));
    await assert.rejects(world.apply(big('ftp://example.com/a')), /\[invalid-template\].*https/);
    await world.delete(big(LINK));
  });

  it("a tenant learns of nobody else's objects", async () => {
    const module = sampleModule();
    await world.install(module);
    await world.apply(module.thing('bank/secret-plans'), namespace('shop'));
    await world.list();
    await world.module(module.name, 'Deleting', because('RemovalBlocked', 'secret-plans'));
    const warnings = await warningsOf(module.thing('shop/mine'));
    assert.match(warnings.join(), /^\[create-during-removal\].*shop\/mine/);
    assert.doesNotMatch(warnings.join(), /bank|secret-plans/);
  });

  it('5,000 blockers still give a short message, within the time that the API server allows', async () => {
    const module = sampleModule({ guarded: true });
    await world.install(module);
    await world.apply(namespace('shop'));
    const resource = await world.resourceOf(module.thing('shop/a'));
    // With no server running, which would only slow the set-up down.
    await world.server.stop('SIGKILL');
    await world.delete(validating);
    const first = await world.client.create(resource, module.thing('shop/t0'));
    await storeCopies(
      world.plane,
      resource,
      first,
      Array.from({ length: 4999 }, (_, n) => `t${n + 1}`),
    );
    await world.serve();

    const [warning] = await warningsOf(kyma([]));
    assert.match(
      warning,
      /^\[removal-blocked\].*over 1000 objects, such as 3 Things \(shop\/t0, shop\/t1, shop\/t10\)\. \w+/,
    );
    assert.ok(warning.length < 256);
    await world.module(module.name, 'Deleting', because('RemovalBlocked', '5000 Things'));
    await assert.rejects(
      world.list(module.name),
      ({ message }) => /\[reenable-while-deleting\].*5000 Things/.test(message) && message.length < 500,
    );
    const { stdout } = await world.run(['status']).ended;
    assert.match(stdout, /and 4990 more/);
    assert.ok(stdout.split('\n').length < 60);
  });

  it('with every replica down, only writes to its own kinds in its namespace fail', async () => {
    const module = sampleModule({ guarded: true });
    await world.install(module);
    await guarded(module.manager(), 'manager-in-use');
    await world.server.stop('SIGKILL');

    await assert.rejects(world.apply(template('a', '1.0.0', LINK)), /failed calling webhook/);
    const elsewhere = object(API, 'Kyma', 'default/elsewhere');
    await world.apply(
      deployment(`${HOME}/modwarden`, 'x'),
      configMap('kube-system/a'),
      module.thing('shop/a'),
      elsewhere,
    );
    await world.dropFinalizers(await world.manifest(module.name));
    for (const target of [elsewhere, module.manager(), module.crds.extra, kyma([])])
      await world.delete(target);
    await world.dropFinalizers(kyma([]));
    await world.gone(kyma([]));
    await world.delete(validating);
    await world.serve();
  });

  it('under --fail-closed, every webhook fails closed', async () => {
    const policies = async () =>
      (await world.get(validating)).webhooks
        .map(({ name, failurePolicy }) => `${name.split('.')[0]} ${failurePolicy}`)
        .toSorted();
    assert.deepEqual(await policies(), [
      'deletions Ignore',
      'elsewhere Ignore',
      'lifecycle Fail',
      'modules Ignore',
      'probe Fail',
    ]);
    await world.serve('--fail-closed');
    assert.deepEqual(
      (await policies()).filter((policy) => !policy.endsWith('Fail')),
      [],
    );
    await world.serve();
  });

  it("exempts its own requests only as a ServiceAccount, and then trusts nobody's field manager", async () => {
    const account = await world.apply(object('v1', 'ServiceAccount', `${HOME}/modwarden`));
    await world.kubectl([
      'create',
      'clusterrolebinding',
      'modwarden',
      '--clusterrole=cluster-admin',
      `--serviceaccount=${HOME}:modwarden`,
    ]);
    const kubeconfig = await world.kubeconfigOf(account.metadata);
    await world.serve('--kubeconfig', kubeconfig);
    const module = sampleModule();
    await world.install(module);
    const { metadata } = await world.manifest(module.name);
    const edit = [
      'patch',
      'manifest',
      metadata.name,
      '--type=merge',
      '-p',
      '{"spec":{"version":"9.0.0"}}',
      '--field-manager=modwarden',
      '--dry-run=server',
    ];
    await eventually(async () => assert.match((await world.kubectl(edit)).stderr, /\[generated-object\]/));
    assert.equal((await world.kubectl([...edit, '--kubeconfig', kubeconfig])).code, 0);
  });
});
