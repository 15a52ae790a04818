import assert from 'node:assert/strict';
import { eventually } from '../support/eventually.ts';
import { because, naming } from '../support/messages.ts';
import {
  annotated,
  claim,
  configMap,
  deployment,
  edited,
  job,
  object,
  sampleModule,
  secret,
  statefulSet,
} from '../support/objects.ts';
import { useWorld } from '../support/world.ts';
import { webhookConfiguration } from '../support/webhook.ts';

const CONTAINER = 'spec.template.spec.containers.0';
const containerOf = (workload) => workload.spec.template.spec.containers[0];

describe('a module among other controllers', () => {
  const world = useWorld();
  const kubectl = (words) => world.shell(`kubectl -n kyma-system ${words}`);
  const upgrade = async (module, add, version = '2.0.0') => {
    await world.release(module, version, { add });
    return world.module(module.name, 'Ready', version);
  };
  async function writesNothing(module, target) {
    await world.pass(module.name);
    const from = world.proxy.writes().length;
    await world.patch(target, { metadata: annotated({ poke: String(from) }) });
    await world.pass(module.name);
    assert.deepEqual(
      world.proxy
        .writes()
        .slice(from)
        .filter((line) => !line.includes('/kcp-system/')),
      [],
    );
  }
  const setStatus = async (target, status) =>
    world.client.patch(
      await world.resourceOf(target),
      target.metadata,
      { status },
      { subresource: 'status' },
    );

  it("removes someone's field that makes the merged object invalid, and no other", async () => {
    const module = sampleModule();
    const name = `${module.name}-web`;
    const fromMap = { name: 'LEVEL', valueFrom: { configMapKeyRef: { name: 'settings', key: 'level' } } };
    const web = edited(deployment(`kyma-system/${name}`, 'a:1'), {
      [`${CONTAINER}.env`]: [fromMap],
      [`${CONTAINER}.livenessProbe`]: { httpGet: { port: 80 } },
    });
    const service = object('v1', 'Service', `kyma-system/${name}`, {
      spec: { ports: [{ name: 'http', port: 80 }] },
    });
    await world.install(module, { add: [web, service] });

    await kubectl(`set env deployment/${name} LEVEL=debug MINE=yes`);
    await world.patch(web, [
      {
        op: 'replace',
        path: '/spec/template/spec/containers/0/livenessProbe',
        value: { tcpSocket: { port: 80 } },
      },
    ]);
    await world.patch(service, {
      spec: {
        ports: [
          { name: 'http', port: 8080 },
          { name: 'mine', port: 9090 },
        ],
      },
    });
    await eventually(async () => {
      const { env, livenessProbe } = containerOf(await world.get(web));
      assert.deepEqual(
        [env, livenessProbe.httpGet?.port, livenessProbe.tcpSocket],
        [[fromMap, { name: 'MINE', value: 'yes' }], 80, undefined],
      );
      assert.deepEqual(
        (await world.get(service)).spec.ports.map(({ port }) => port),
        [80, 9090],
      );
    });
    await world.event('DriftRepaired', naming(name, 'env'));
    await writesNothing(module, web);

    // What the repair wrote is ours again, so a release can drop it.
    await upgrade(module, [deployment(`kyma-system/${name}`, 'a:2')]);
    const { env, livenessProbe } = containerOf(await world.get(web));
    assert.deepEqual([env, livenessProbe?.httpGet], [[{ name: 'MINE', value: 'yes' }], undefined]);
  });

  it("upgrades past someone's field that only the new release conflicts with, and to the strategy Recreate", async () => {
    const module = sampleModule();
    const path = `kyma-system/${module.name}-web`;
    await world.install(module, { add: [deployment(path, 'a:1')] });
    const uids = await world.alive(deployment(path));
    await kubectl(`set env deployment/${module.name}-web LEVEL=debug`);
    const env = [
      { name: 'LEVEL', valueFrom: { fieldRef: { apiVersion: 'v1', fieldPath: 'metadata.name' } } },
    ];
    await upgrade(module, [
      edited(deployment(path, 'a:2'), { [`${CONTAINER}.env`]: env, 'spec.strategy.type': 'Recreate' }),
    ]);
    const live = await world.get(deployment(path));
    assert.deepEqual(
      [containerOf(live).env, live.spec.strategy, [live.metadata.uid]],
      [env, { type: 'Recreate' }, uids],
    );
  });

  it('leaves a claim that has grown, until a release asks for more', async () => {
    const module = sampleModule();
    const sized = (storage) =>
      claim(
        `kyma-system/${module.name}`,
        {},
        { storageClassName: module.name, resources: { requests: { storage } } },
      );
    await world.apply(
      object('storage.k8s.io/v1', 'StorageClass', module.name, {
        provisioner: 'example.com/disk',
        allowVolumeExpansion: true,
      }),
    );
    await world.install(module, { add: [sized('1Gi')] });
    await setStatus(sized(), { phase: 'Bound', capacity: { storage: '1Gi' } });
    await world.shell(`echo '${JSON.stringify(sized('5Gi'))}' | kubectl apply -f -`);
    await writesNothing(module, sized());
    const sizeAfter = async (storage, version) =>
      (await upgrade(module, [sized(storage)], version)) &&
      (await world.get(sized())).spec.resources.requests.storage;
    assert.deepEqual([await sizeAfter('2Gi', '2.0.0'), await sizeAfter('8Gi', '3.0.0')], ['5Gi', '8Gi']);
  });

  it('leaves a raised failurePolicy and added selector expressions, through an upgrade that drops one of its own', async () => {
    const module = sampleModule();
    const expression = (key) => ({ key, operator: 'DoesNotExist' });
    const hook = (...keys) =>
      webhookConfiguration(module.name, ['CREATE'], {
        failurePolicy: 'Ignore',
        namespaceSelector: { matchExpressions: keys.map(expression) },
      });
    await world.install(module, { add: [hook('own', 'old')] });
    await world.patch(hook(), [
      { op: 'replace', path: '/webhooks/0/failurePolicy', value: 'Fail' },
      { op: 'add', path: '/webhooks/0/namespaceSelector/matchExpressions/-', value: expression('provider') },
    ]);
    await writesNothing(module, hook());
    await upgrade(module, [hook('own', 'new')]);
    await writesNothing(module, hook());
    const [{ failurePolicy, namespaceSelector }] = (await world.get(hook())).webhooks;
    assert.deepEqual(
      [failurePolicy, namespaceSelector.matchExpressions.map(({ key }) => key)],
      ['Fail', ['own', 'new', 'provider']],
    );
  });

  it("leaves the expressions that a provider adds to Modwarden's own webhooks, and restores and logs any other edit", async () => {
    const own = { ...webhookConfiguration('modwarden-modules', []), webhooks: undefined };
    const extra = { key: 'example.com/provider', operator: 'DoesNotExist' };
    const { webhooks } = await world.get(own);
    const extended = webhooks.map((hook) =>
      edited(hook, {
        'namespaceSelector.matchExpressions': [...(hook.namespaceSelector.matchExpressions ?? []), extra],
      }),
    );
    // An edit that falls together with a change of the installed modules is undone without a word.
    await eventually(async () => {
      await world.patch(own, { webhooks: extended.map((hook) => ({ ...hook, timeoutSeconds: 1 })) });
      await eventually(async () => assert.equal((await world.get(own)).webhooks[0].timeoutSeconds, 10));
      assert.match(world.server.stdout, /"fields":\[[^ ]*timeoutSeconds.*"by":\["user"\]/);
    });
    await world.install(sampleModule());
    assert.deepEqual(
      (await world.get(own)).webhooks.find(({ name }) => name === extended[0].name).namespaceSelector,
      extended[0].namespaceSelector,
    );
  });

  it("leaves replicas to an autoscaler, the module's or a user's, and to nobody else", async () => {
    const module = sampleModule();
    const scaled = (name, replicas) =>
      edited(deployment(`kyma-system/${module.name}-${name}`, 'a:1'), { 'spec.replicas': replicas });
    const autoscaler = (name) =>
      object('autoscaling/v2', 'HorizontalPodAutoscaler', `kyma-system/${module.name}-${name}`, {
        spec: {
          scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: `${module.name}-${name}` },
          maxReplicas: 9,
        },
      });
    const set = edited(statefulSet(`kyma-system/${module.name}`, 'a:1'), {
      'spec.replicas': 1,
      'spec.persistentVolumeClaimRetentionPolicy.whenScaled': 'Delete',
    });
    const names = ['handed', 'users', 'alone'];
    const counts = () =>
      Promise.all(
        [...names.map((name) => scaled(name)), set].map(
          async (target) => (await world.get(target)).spec.replicas,
        ),
      );
    await world.install(module, { add: [...names.map((name) => scaled(name, 4)), set] });
    await world.apply(autoscaler('users'));
    await kubectl(
      `scale --replicas=7 deployment/${module.name}-users deployment/${module.name}-alone statefulset/${module.name}`,
    );
    await eventually(async () => assert.deepEqual(await counts(), [4, 7, 4, 7]));
    await upgrade(module, [scaled('handed'), autoscaler('handed'), scaled('users', 2), scaled('alone'), set]);
    await writesNothing(module, scaled('handed'));
    assert.deepEqual(await counts(), [4, 7, 1, 7]);
    await kubectl(`scale --replicas=0 deployment/${module.name}-users`);
    await eventually(async () => assert.equal((await counts())[1], 2));
  });

  it('names a field manager that keeps undoing a repair, and the printed command ends that', async () => {
    const module = sampleModule();
    const web = (image) =>
      edited(deployment(`kyma-system/${module.name}.web`, image), {
        [`${CONTAINER}.args`]: ['--level=info', `--image=${image}`],
      });
    await world.install(module, { add: [web('a:1')] });
    const tune = async () =>
      world.client.patch(
        await world.resourceOf(web()),
        web().metadata,
        [{ op: 'replace', path: '/spec/template/spec/containers/0/args/0', value: '--level=debug' }],
        { fieldManager: 'tuner' },
      );
    for (let round = 0; round < 3; round++) {
      await tune();
      await eventually(async () => assert.equal(containerOf(await world.get(web())).args[0], '--level=info'));
    }
    await world.module(
      module.name,
      'Ready',
      naming('tuner', 'args[0]', '"paths":["/spec/template/spec/containers/0/args/0"]'),
    );
    await world.shell(/modwarden enable .*/.exec((await world.shell('modwarden status')).stdout)[0]);
    await world.module(module.name, 'Ready', /^$/);
    await tune();
    await writesNothing(module, web());
    await upgrade(module, [web('a:2')]);
    assert.deepEqual(containerOf(await world.get(web())).args, ['--level=debug', '--image=a:2']);
  });

  it('sets an ignored field at creation, and then neither repairs nor upgrades it', async () => {
    const module = sampleModule();
    const settings = (value) =>
      configMap(`kyma-system/${module.name}`, { edited: value, untouched: value, managed: value });
    const rule = (name, ...paths) => ({ ignore: [{ target: { kind: 'ConfigMap', name }, paths }] });
    await world.install(module, {
      add: [settings('one')],
      entry: rule(module.name, '/data/edited', '/data/untouched', '/data/typo'),
    });
    await world.module(module.name, 'Ready', naming('/data/typo'));
    await world.patch(settings(), { data: { edited: 'mine' } });
    await upgrade(module, [settings('two')]);
    assert.deepEqual((await world.get(settings())).data, {
      edited: 'mine',
      untouched: 'one',
      managed: 'two',
    });

    await assert.rejects(
      world.list({ name: module.name, ...rule(module.name, 'data.edited') }),
      naming('[invalid-patch]', 'ignore[0]'),
    );
    await world.list({ name: module.name, ...rule('another', '/data/edited') });
    await world.module(module.name, 'Error', because('PatchFailed', 'ignore[0]', 'another'));
    await world.list(module.name);
    await eventually(async () => assert.deepEqual((await world.get(settings())).data, settings('two').data));
  });

  it('applies lists with a repeated key and stringData, and drops what an earlier installer shared with it', async () => {
    const module = sampleModule();
    const path = `kyma-system/${module.name}-web`;
    const web = edited(deployment(path, 'a:1'), {
      [`${CONTAINER}.env`]: [
        { name: 'PATH', value: '/bin' },
        { name: 'PATH', value: '$(PATH):/opt' },
      ],
      [`${CONTAINER}.ports`]: [
        { name: 'http', containerPort: 80 },
        { name: 'metrics', containerPort: 80, protocol: 'TCP' },
      ],
      [`${CONTAINER}.readinessProbe`]: { httpGet: { port: 'http' } },
      'spec.template.spec.imagePullSecrets': [{ name: 'a' }, { name: 'a' }],
    });
    const service = object('v1', 'Service', path, {
      spec: { selector: web.spec.selector.matchLabels, ports: [{ port: 80, targetPort: 'http' }] },
    });
    const login = (stringData) => object('v1', 'Secret', path, { stringData });
    const adopted = ['kustomize-controller', 'argocd-controller'].map((manager) => [
      manager,
      configMap(`${path}-${manager}`, { old: 'yes' }),
    ]);
    await world.apply(secret(`${path}-unrelated`));
    for (const [fieldManager, target] of adopted)
      await world.client.apply(await world.resourceOf(target), target, { fieldManager });
    await world.install(module, {
      add: [web, service, login({ stays: 'a', revoked: 'b' }), ...adopted.map(([, target]) => target)],
    });
    const { env, readinessProbe } = containerOf(await world.get(web));
    assert.deepEqual(
      [env, readinessProbe.httpGet.port, (await world.get(service)).spec.ports[0].targetPort],
      [[{ name: 'PATH', value: '/bin:/opt' }], 80, 80],
    );

    await upgrade(module, [login({ stays: 'a' }), ...adopted.map(([, target]) => ({ ...target, data: {} }))]);
    assert.deepEqual(Object.keys((await world.get(login())).data), ['stays']);
    for (const [, target] of adopted) assert.equal((await world.get(target)).data, undefined);
  });

  it('reports a failed Job, refused pods and a stale observedGeneration, and makes a Job that has ended anew', async () => {
    const module = sampleModule();
    const setup = (image) => job(`kyma-system/${module.name}`, image);
    module.crds.extra.spec.versions[0].subresources = { status: {} };
    const extra = (size) => edited(module.extra('kyma-system/shipped'), { 'spec.size': size });
    await world.install(module, { add: [setup('a:1'), extra(1)] });
    const conditions = ['FailureTarget', 'Failed'].map((type) => ({
      type,
      status: 'True',
      reason: 'BackoffLimitExceeded',
      message: 'too many tries',
    }));
    await setStatus(setup(), { startTime: '2026-01-01T00:00:00Z', conditions });
    await world.module(module.name, 'Error', because('ObjectFailed', 'Job', 'too many tries'));

    await setStatus(extra(), { observedGeneration: 1 });
    await world.release(module, '2.0.0', { add: [setup('a:2'), extra(2)] });
    await world.module(module.name, 'Processing', because('WaitingForObjects', 'Extra kyma-system/shipped'));
    assert.equal(await world.image(setup()), 'a:2');
    await setStatus(extra(), { observedGeneration: 2 });
    await world.module(module.name, 'Ready', '2.0.0');
    await setStatus(module.manager(), {
      conditions: [
        { type: 'ReplicaFailure', status: 'True', reason: 'FailedCreate', message: 'violates PodSecurity' },
      ],
    });
    await world.module(module.name, 'Processing', because('WaitingForManager', 'violates PodSecurity'));
  });

  it('prunes what only its old version shipped when it is managed again, and names what someone has installed anew', async () => {
    const module = sampleModule();
    const [old, anew] = ['old', 'anew'].map((name) =>
      deployment(`kyma-system/${module.name}-${name}`, 'a:1'),
    );
    const volume = claim(`kyma-system/${module.name}`);
    await world.install(module, { add: [old, anew, volume] });
    await world.list({ name: module.name, managed: false });
    await world.module(module.name, 'Unmanaged');
    await world.delete(anew);
    await world.apply(anew);
    await world.release(module, '2.0.0');
    assert.deepEqual(
      (await world.json('plan', module.name)).delete.map(({ name }) => name),
      [old.metadata.name],
    );
    await world.list(module.name);
    await world.gone(old);
    await world.event('NotPruned', naming(anew.metadata.name));
    await world.alive(anew, volume);
  });
});
