import assert from 'node:assert/strict';
import { eventually } from '../support/eventually.ts';
import { naming } from '../support/messages.ts';
import { configMap, edited, object, sampleModule } from '../support/objects.ts';
import { useWorld } from '../support/world.ts';

const base64 = (text) => Buffer.from(text).toString('base64');
const PEM = base64('-----BEGIN CERTIFICATE-----\nabc\n-----END CERTIFICATE-----\n');
// Modwarden looks again by itself after five minutes, so a repair within this time came from a watch.
const BY_WATCH_MS = 25_000;

function hooks({ name, group }, caBundle, annotations) {
  const hook = {
    name: `check.${group}`,
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
    clientConfig: { url: 'https://127.0.0.1:1', caBundle },
  };
  return object('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration', name, {
    metadata: { annotations },
    webhooks: [hook],
  });
}

describe('drift', () => {
  const world = useWorld();
  const until = (check) => eventually(check, BY_WATCH_MS);
  const moduleWrites = (from) =>
    world.proxy
      .writes()
      .slice(from)
      .filter((line) => !/\/namespaces\/kcp-system\//.test(line));

  it('is reverted by watch, with an Event that names object, field and author but no value', async () => {
    const module = sampleModule();
    const secret = object('v1', 'Secret', `kyma-system/${module.name}`, { stringData: { token: 'right' } });
    const manager = edited(module.manager(), { 'spec.replicas': 1 });
    await world.install(module, { add: [secret, manager] });

    await world.kubectl(['scale', 'deployment', module.name, '-n', 'kyma-system', '--replicas=0']);
    await until(async () => assert.equal((await world.get(manager)).spec.replicas, 1));
    await world.event('DriftRepaired', naming('spec.replicas', `Deployment kyma-system/${module.name}`));
    await world.kubectl(['set', 'image', `deployment/${module.name}`, '-n', 'kyma-system', 'manager=other']);
    await until(async () => assert.equal(await world.image(manager), 'example.com/manager:1.0.0'));
    await world.event('DriftRepaired', naming('spec.template.spec.containers[0].image', 'kubectl-set'));
    await world.patch(secret, { data: { token: base64('wrong') } });
    await until(async () => assert.equal((await world.get(secret)).data.token, base64('right')));
    await world.patch(module.account, { metadata: { labels: null } });
    await until(async () => assert.ok((await world.get(module.account)).metadata.labels));
    await world.deleteAnyway(manager);
    await until(() => world.alive(manager));
    await world.event('DriftRepaired', naming(`Deployment kyma-system/${module.name}`, 'deleted'));
    await world.event('DriftRepaired', naming('data.token', 'Secret'));
    assert.doesNotMatch(
      (await world.events('DriftRepaired')).join() + world.server.stdout,
      new RegExp(`wrong|${base64('wrong')}|${base64('right')}`),
    );
  });

  it('that came about while Modwarden was down is reverted, and nothing else is written', async () => {
    const module = sampleModule();
    const settings = configMap(`kyma-system/${module.name}`, { level: 'info' });
    await world.install(module, { add: [settings] });
    await world.server.stop('SIGKILL');
    await world.patch(settings, { data: { level: 'debug' } });
    const from = world.proxy.writes().length;
    await world.serve();
    await world.event('DriftRepaired', naming('data.level', `ConfigMap kyma-system/${module.name}`));
    await world.pass(module.name);
    assert.deepEqual(
      moduleWrites(from)
        .filter((line) => line.includes(module.name))
        .map((line) => line.split('?')[0]),
      [`PATCH /api/v1/namespaces/kyma-system/configmaps/${module.name}`],
    );
  });

  it('is not what others rightly own: a caBundle, aggregated rules, autoscaled replicas, a filled Secret', async function () {
    world.needsControllerManager(this);
    const [module, other] = [sampleModule(), sampleModule()];
    const [blank, injected] = [
      hooks(module, 'Cg=='),
      hooks(other, PEM, { 'cert-manager.io/inject-ca-from': 'a/b' }),
    ];
    const role = (name, fields) =>
      object('rbac.authorization.k8s.io/v1', 'ClusterRole', `${module.name}-${name}`, fields);
    const aggregate = role('all', {
      rules: [],
      aggregationRule: { clusterRoleSelectors: [{ matchLabels: { into: module.name } }] },
    });
    const rules = [{ apiGroups: [''], resources: ['pods'], verbs: ['get'] }];
    const tls = object('v1', 'Secret', `kyma-system/${module.name}`, {
      type: 'kubernetes.io/tls',
      data: { 'tls.crt': '', 'tls.key': '' },
    });
    const add = [blank, injected, aggregate, tls];
    await world.install(module, { add });
    await world.pass(module.name);

    const from = world.proxy.writes().length;
    const bundle = base64('injected');
    for (const hook of [blank, injected])
      await world.patch(hook, [{ op: 'add', path: '/webhooks/0/clientConfig/caBundle', value: bundle }]);
    await world.apply(role('part', { metadata: { labels: { into: module.name } }, rules }));
    await world.patch(tls, { data: { 'tls.crt': bundle, 'tls.key': bundle } });
    await world.patch(module.manager(), {
      metadata: { annotations: { note: 'mine' } },
      spec: { replicas: 5 },
    });
    await eventually(async () => assert.deepEqual((await world.get(aggregate)).rules, rules));
    await world.pass(module.name);
    assert.deepEqual([moduleWrites(from), await world.events('DriftRepaired', module.name)], [[], []]);

    await world.serve();
    await world.release(module, '2.0.0', {
      add: add.map((shipped) => edited(shipped, { 'metadata.labels.release': 'two' })),
    });
    await world.module(module.name, 'Ready', '2.0.0');
    for (const hook of [blank, injected])
      assert.equal((await world.get(hook)).webhooks[0].clientConfig.caBundle, bundle);
    assert.deepEqual((await world.get(aggregate)).rules, rules);
    assert.equal((await world.get(tls)).data['tls.crt'], bundle);
    assert.equal((await world.get(module.manager())).spec.replicas, 5);
  });

  it('never blanks a value of a Secret that it adopted or had shipped itself', async () => {
    const module = sampleModule();
    const secret = (stringData) => object('v1', 'Secret', `kyma-system/${module.name}`, { stringData });
    await world.kubectl([
      'create',
      'secret',
      'generic',
      module.name,
      '-n',
      'kyma-system',
      '--from-literal=user=admin',
      '--from-literal=password=mine',
    ]);
    await world.install(module, { add: [secret({ user: 'admin', password: '' })] });
    await world.release(module, '2.0.0', { add: [secret({ user: '', password: '' })] });
    await world.module(module.name, 'Ready', '2.0.0');
    assert.deepEqual((await world.get(secret())).data, { user: base64('admin'), password: base64('mine') });
  });

  it('is not the expiry of a Job, which runs once for each release', async () => {
    const module = sampleModule();
    const pod = { ...module.manager().spec.template.spec, restartPolicy: 'Never' };
    const job = object('batch/v1', 'Job', `kyma-system/${module.name}`, {
      spec: { ttlSecondsAfterFinished: 60, template: { spec: pod } },
    });
    await world.install(module, { add: [job] });
    await world.delete(job);
    await world.pass(module.name);
    assert.equal(await world.get(job), undefined);
    await world.release(module, '2.0.0', { add: [job] });
    await world.exists(job);
  });

  it("includes a caBundle that is the manifest's own certificate", async () => {
    const module = sampleModule();
    await world.install(module, { add: [hooks(module, PEM)] });
    await world.patch(hooks(module), [
      { op: 'add', path: '/webhooks/0/clientConfig/caBundle', value: base64('other') },
    ]);
    await until(async () =>
      assert.equal((await world.get(hooks(module))).webhooks[0].clientConfig.caBundle, PEM),
    );
  });
});
