import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { lifecycleCrds } from '../../src/api/crds.ts';
import { MODULE_RELEASE_METAS, MODULE_TEMPLATES } from '../../src/api/resources.ts';
import { runtimeSecret } from '../../src/sandbox/runtimes.ts';
import { eventually } from '../support/eventually.ts';
import { useFleet, WEBHOOKS } from '../support/fleet.ts';
import { because, naming } from '../support/messages.ts';
import {
  edited,
  HOME,
  kyma,
  mandatoryMeta,
  namespace,
  object,
  releaseMeta,
  sampleModule,
  template,
} from '../support/objects.ts';

const OP = 'operator.kyma-project.io';

function withUser(kubeconfig, user) {
  return JSON.stringify(edited(JSON.parse(kubeconfig), { 'users.0.user': user }));
}

describe('a runtime', () => {
  const { world, runtimes, restart } = useFleet(1);
  const [runtime] = runtimes;

  async function installed(options = {}) {
    const module = sampleModule();
    await world.release(module);
    await runtime.join({ modules: [module.name], ...options });
    return module;
  }

  async function nothingLeft() {
    await world.gone(runtime.record());
    assert.deepEqual([await runtime.manifests(), await runtime.configs()], [[], []]);
    await eventually(async () => {
      assert.equal(runtime.proxy.watches(), 0);
      assert.ok(
        !(await (await fetch(`http://127.0.0.1:${world.healthPort}/metrics`)).text()).includes(
          `"${runtime.name}"`,
        ),
      );
    });
  }

  it("gets its Kyma once, labelled as Lifecycle Manager labels it, and then follows that one's spec", async () => {
    const [first, second] = [sampleModule(), sampleModule()];
    for (const module of [first, second]) await world.release(module);
    await runtime.join({
      modules: [first.name],
      labels: { 'kyma-project.io/global-account-id': 'a1', private: 'x' },
    });
    const { metadata, status } = await runtime.get(runtime.kymaWith([]));
    assert.deepEqual(metadata.labels, {
      'kyma-project.io/global-account-id': 'a1',
      [`${OP}/managed-by`]: 'kyma',
      [`${OP}/watched-by`]: 'kyma',
    });
    assert.equal(metadata.annotations[`deprecated-${OP}/owned-by`], `${HOME}/${runtime.name}`);
    assert.equal((await runtime.get(namespace('kyma-system'))).metadata.labels['istio-injection'], 'enabled');
    assert.deepEqual(
      [status.runtime, status.modules[0].manifest, status.modules[0].template.metadata.namespace],
      [undefined, undefined, 'kyma-system'],
    );

    await world.apply(runtime.record([], { 'kyma-project.io/global-account-id': 'a2' }));
    await runtime.list(first.name, second.name);
    await runtime.module(second.name, 'Ready');
    await runtime.module(first.name, 'Ready');
    assert.equal(
      (await runtime.get(runtime.kymaWith([]))).metadata.labels['kyma-project.io/global-account-id'],
      'a2',
    );
    const record = await world.get(runtime.record());
    assert.deepEqual(
      [record.spec.modules ?? [], record.status.modules.map(({ name }) => name)],
      [[], [first.name, second.name]],
    );
  });

  it('has its Kyma restored from the last spec seen, also after a restart and with its CRD', async () => {
    const [first, added] = [await installed(), sampleModule()];
    await world.release(added);
    await runtime.list(first.name, { name: added.name, version: '1.0.0' });
    await runtime.module(added.name, 'Ready');
    const parts = [first, added].flatMap((module) => [...module.objects(), module.defaultCr]);
    const uids = await runtime.alive(...parts);
    const { spec } = await runtime.get(runtime.kymaWith([]));

    const crd = object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', `kymas.${OP}`);
    for (const lose of [
      () => runtime.delete(runtime.kymaWith([])),
      () =>
        world
          .kill()
          .then(() => runtime.delete(runtime.kymaWith([])))
          .then(() => restart()),
      () => runtime.deleteAnyway(crd),
    ]) {
      const [uid] = await runtime.alive(runtime.kymaWith([]));
      await lose();
      await eventually(async () => assert.notEqual((await runtime.alive(runtime.kymaWith([])))[0], uid));
      await runtime.module(added.name, 'Ready');
      assert.deepEqual((await runtime.get(runtime.kymaWith([]))).spec, spec);
      assert.deepEqual(await runtime.alive(...parts), uids);
    }
    await world.event('KymaRestored', /spec/);
  });

  it('keeps its modules when its Kyma loses its spec, or is unmanaged and dropped in one breath', async () => {
    await restart('--contract', 'unmanage-pending=off');
    const module = await installed();
    await runtime.patch(runtime.kymaWith([]), { spec: null });
    await runtime.recorded('Warning', /has no spec/);
    await runtime.list({ name: module.name, managed: false });
    await runtime.list();
    await runtime.removed(module.name);
    assert.deepEqual(await runtime.manifests(), []);
    await runtime.alive(...module.objects(), module.defaultCr);
  });

  it('has a catalogue that tracks additions, removals and visibility, channel by channel', async () => {
    const link = 'https://user:password@example.com/m.yaml?signature=s';
    const [stable, beta] = [
      template('seen', '1.0.0', link),
      template('seen', '2.0.0', link, { labels: { [`${OP}/beta`]: 'true' } }),
    ];
    const meta = releaseMeta('seen', { regular: '1.0.0', fast: '2.0.0' });
    const mandatory = mandatoryMeta('seen-not', '1.0.0');
    await world.apply(
      stable,
      beta,
      template('seen', '0.1.0', link),
      meta,
      edited(mandatory, { 'spec.kymaSelector': { matchLabels: { no: 'one' } } }),
    );
    await runtime.join();
    const there = (original) => edited(original, { 'metadata.namespace': 'kyma-system' });
    const theirs = await runtime.apply(
      there(template('seen-own', '1.0.0', link, { labels: { [`${OP}/managed-by`]: 'kyma' } })),
    );
    const has = (...expected) =>
      eventually(async () => {
        const lists = await Promise.all(
          [MODULE_RELEASE_METAS, MODULE_TEMPLATES].map((kind) => runtime.client.list(kind)),
        );
        const found = lists
          .flatMap(({ items }) => items)
          .map(({ metadata, spec }) =>
            [metadata.name, ...(spec.channels ?? []).map(({ channel }) => channel)].join(' '),
          );
        assert.deepEqual(
          found.filter((name) => name.startsWith('seen')),
          [...expected, 'seen-own-1.0.0'],
        );
      });

    await has('seen regular', 'seen-1.0.0');
    assert.equal((await runtime.get(there(stable))).spec.resources[0].link, 'https://example.com/m.yaml');
    await world.apply(runtime.record([], { [`${OP}/beta`]: 'true' }));
    await has('seen regular fast', 'seen-1.0.0', 'seen-2.0.0');
    await runtime.patch(there(meta), { spec: { channels: [{ channel: 'forged', version: '9.0.0' }] } });
    await runtime.delete(there(beta));
    await has('seen regular fast', 'seen-1.0.0', 'seen-2.0.0');
    await world.apply(releaseMeta('seen', { fast: '2.0.0' }));
    await has('seen fast', 'seen-2.0.0');
    await world.delete(meta);
    await has();
    assert.equal((await runtime.get(theirs)).metadata.resourceVersion, theirs.metadata.resourceVersion);
    await world.delete(mandatory);
  });

  it('gets no Manifest from a bad Secret, and its module once that is corrected', async () => {
    const module = sampleModule();
    await world.release(module);
    const ran = join(world.plane.directory, 'ran');
    const exec = { apiVersion: 'client.authentication.k8s.io/v1', command: 'touch', args: [ran] };
    await runtime.register({ modules: [module.name], kubeconfig: 'token: [' });
    await runtime.recorded('Error', naming('Secret', 'YAML', 'line 1'));
    for (const [user, message] of [
      [{ exec }, /\bexec\b/],
      [{ tokenFile: world.plane.kubeconfig }, /tokenFile/],
      [{ token: 'wrong' }, naming('Unauthorized', 'credentials')],
    ]) {
      await world.apply(runtime.secret(withUser(runtime.kubeconfig, user)));
      await runtime.recorded('Error', message);
    }
    const second = edited(runtime.secret(), { 'metadata.name': 'second' });
    await world.apply(second);
    await runtime.recorded('Error', naming('Secrets', `${OP}/kyma-name`));
    assert.deepEqual(
      [await runtime.manifests(), existsSync(ran), await world.get(module.manager())],
      [[], false, undefined],
    );

    await world.delete(runtime.secret());
    await runtime.recorded('Ready');
    await runtime.alive(module.manager());
  });

  it('is not taken by a second Kyma whose Secret leads to it', async () => {
    const module = await installed();
    const intruder = kyma([], { name: 'intruder' });
    await world.apply(runtimeSecret(HOME, 'intruder', runtime.kubeconfig), intruder);
    await eventually(async () =>
      assert.match(
        (await world.get(intruder)).status.lastOperation.operation,
        naming(`Kyma "${HOME}/${runtime.name}"`),
      ),
    );
    const { code, stderr } = await world.run(['disable', module.name, '--kyma=intruder']).ended;
    assert.match(stderr, naming(`Kyma "${HOME}/${runtime.name}"`));
    assert.equal(code, 1);
    await world.delete(intruder);
    await world.gone(intruder);
    await runtime.alive(runtime.kymaWith([]), ...WEBHOOKS, module.manager());
  });

  it('that is lost puts the Kyma, its modules and their ModuleConfigs in Error, until it is back', async () => {
    const module = await installed();
    const [config] = await eventually(async () => {
      const configs = await runtime.configs();
      assert.equal(configs[0].status.state, 'Ready');
      return configs;
    });
    await runtime.plane.stopApiServer();
    try {
      const { modules } = await runtime.recorded('Error', /ECONNREFUSED/);
      assert.deepEqual(
        modules.map(({ name, state }) => [name, state]),
        [[module.name, 'Error']],
      );
      await eventually(async () =>
        assert.equal((await world.get(config)).status.conditions[0].reason, 'OutOfReach'),
      );
      assert.deepEqual((await world.get(config)).spec, config.spec);
      assert.match(
        (await world.run(['status', '--kyma', runtime.name]).ended).stdout,
        /cannot be read from here/,
      );
    } finally {
      await runtime.plane.startApiServer();
    }
    await runtime.recorded('Ready');
    await eventually(async () => assert.equal((await world.get(config)).status.state, 'Ready'));
  });

  it('whose error differs each time is still retried with backoff', async () => {
    await installed({ kubeconfig: runtime.proxiedKubeconfig });
    const tries = [];
    runtime.proxy.intercept = (line) => {
      if (line.endsWith('/kymas/default')) tries.push(performance.now());
      return 503;
    };
    runtime.proxy.cut();
    await runtime.recorded('Error', /injected 503/);
    await eventually(() => assert.ok(tries.at(-1) - tries.at(-2) > 1000));
    assert.ok(tries.length < 30, `${tries.length} tries`);
  });

  it('keeps its modules when its Secret and then its Kyma are deleted, though the watch of Secrets is behind', async () => {
    const module = await installed();
    world.proxy.silence(/secrets/);
    await world.delete(runtime.secret());
    await world.delete(runtime.record());
    await nothingLeft();
    await runtime.alive(...module.objects(), module.defaultCr);
    await assert.rejects(runtime.patch(runtime.kymaWith([]), { spec: { modules: [] } }), /kubectl delete/);
    world.proxy.cut(/secrets/);
  });

  it('has its Kyma restored from what a read showed while the watch was failing', async () => {
    const [first, second] = [await installed({ kubeconfig: runtime.proxiedKubeconfig }), sampleModule()];
    await world.release(second);
    runtime.proxy.intercept = (line) => (/^GET .*\/kymas\?/.test(line) ? 500 : undefined);
    runtime.proxy.cut(/kymas/);
    await runtime.list(first.name, second.name);
    await runtime.module(second.name, 'Ready');
    await runtime.delete(runtime.kymaWith([]));
    const { spec } = await runtime.exists(runtime.kymaWith([]));
    assert.deepEqual(
      spec.modules.map(({ name }) => name),
      [first.name, second.name],
    );
  });

  it('is given no Kyma by the command line while its own is missing', async () => {
    const module = await installed();
    await world.kill();
    await runtime.delete(runtime.kymaWith([]));
    await runtime.delete(WEBHOOKS[0]);
    const { code, stderr } = await runtime.run(['enable', module.name, '-n', 'kyma-system']).ended;
    await restart();
    assert.match(stderr, naming('Kyma', 'control plane', 'again'));
    assert.equal(code, 1);
  });

  it('is left as it is by a Kyma that is deleted before it ever reached it', async () => {
    const kymaCrd = lifecycleCrds().find(({ spec }) => spec.names.kind === 'Kyma');
    await eventually(async () => {
      // The last test's session may have registered them once more as it ended.
      for (const hook of WEBHOOKS) await runtime.delete(hook);
      await runtime.apply(kymaCrd, runtime.kymaWith([]));
    });
    await runtime.register({ kubeconfig: 'broken' });
    await runtime.recorded('Error');
    await world.delete(runtime.record());
    await world.apply(runtime.secret());
    await world.gone(runtime.record());
    await runtime.alive(runtime.kymaWith([]));
  });

  it('whose rights are revoked is in Error, and recovers with a replacement Secret', async () => {
    const account = object('v1', 'ServiceAccount', 'default/manager');
    const binding = object('rbac.authorization.k8s.io/v1', 'ClusterRoleBinding', 'manager', {
      roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'cluster-admin' },
      subjects: [{ kind: 'ServiceAccount', ...account.metadata }],
    });
    await runtime.apply(account, binding);
    const token = (await runtime.kubectl(['create', 'token', 'manager', '-n', 'default'])).stdout.trim();
    const module = await installed({ kubeconfig: withUser(runtime.kubeconfig, { token }) });

    await runtime.delete(binding);
    await world.release(module, '1.1.0');
    await runtime.recorded('Error', naming('is forbidden', 'credentials'), 90_000);
    await world.apply(runtime.secret());
    await runtime.module(module.name, 'Ready', '1.1.0');
    assert.ok(!world.server.stdout.includes(token));
  });

  it('sees no write once it has settled, nor does the control plane, even across a restart', async () => {
    await restart();
    const module = await installed({ kubeconfig: runtime.proxiedKubeconfig });
    await eventually(async () => assert.equal((await runtime.configs())[0].status.state, 'Ready'));
    const [manifest] = await runtime.manifests();
    const kept = [runtime.record(), manifest, ...(await runtime.configs())];
    const versions = () =>
      Promise.all(kept.map(async (one) => (await world.get(one)).metadata.resourceVersion));
    const [before, from] = [await versions(), runtime.proxy.requests.length];

    await restart();
    const since = () => runtime.proxy.requests.slice(from).join('\n');
    await eventually(() => {
      for (const read of [/modwarden-probe\?.*dryRun/, /operators\/default$/m, /deployments\?watch=true/])
        assert.match(since(), read);
    });
    await runtime.alive(module.manager());
    // The restart moves the port, and so the URL.
    const writes = since()
      .split('\n')
      .filter((line) => !/^GET|dryRun|selfsubjectreviews|webhookconfigurations/.test(line));
    assert.deepEqual([writes, await versions()], [[], before]);
  });

  for (const cascade of ['background', 'foreground']) {
    it(`is deprovisioned when its Kyma is deleted in the ${cascade}, once users let its modules go`, async function () {
      if (cascade === 'foreground') world.needsControllerManager(this);
      const module = await installed({ kubeconfig: runtime.proxiedKubeconfig });
      await runtime.apply(module.thing('shop/orders'));
      await world.kubectl(['delete', 'kyma', runtime.name, '--wait=false', `--cascade=${cascade}`]);
      await runtime.module(module.name, 'Deleting', because('RemovalBlocked', 'shop/orders'));
      await runtime.alive(module.manager(), ...WEBHOOKS);

      await runtime.delete(module.thing('shop/orders'));
      await nothingLeft();
      await runtime.gone(...module.objects(), ...WEBHOOKS, runtime.kymaWith([]));
      assert.deepEqual((await runtime.client.list(MODULE_RELEASE_METAS)).items, []);
    });

    it(`that has vanished keeps its Kyma, deleted in the ${cascade}, until the Secret is really gone`, async () => {
      await installed({ kubeconfig: runtime.proxiedKubeconfig });
      const [manifest] = await runtime.manifests();
      await world.patch(manifest, {
        metadata: { finalizers: [...manifest.metadata.finalizers, 'example.com/foreign'] },
      });
      runtime.proxy.intercept = () => 503;
      runtime.proxy.cut();
      await runtime.recorded('Error');
      await world.kubectl(['delete', 'kyma', runtime.name, '--wait=false', `--cascade=${cascade}`]);
      await runtime.recorded('Deleting', /[Dd]elete.* Secret/);

      const isCheck = (line) => line.includes('/secrets?') && line.includes(runtime.name);
      world.proxy.intercept = (line) => (isCheck(line) ? 500 : undefined);
      await world.delete(runtime.secret());
      await eventually(() => assert.ok(world.proxy.requests.filter(isCheck).length >= 3));
      assert.ok(await world.get(runtime.record()));
      assert.equal((await runtime.manifests()).length, 1);

      world.proxy.intercept = () => undefined;
      await nothingLeft();
    });
  }

  it('leaves no Manifest, watch or metric series when it is removed with its Secret and Kyma while caches are warm', async () => {
    const module = await installed({ kubeconfig: runtime.proxiedKubeconfig });
    assert.ok(runtime.proxy.watches() > 0);
    assert.equal(
      await world.metric('lifecycle_mgr_kyma_state', { kyma_name: runtime.name, state: 'Ready' }),
      1,
    );
    await world.delete(runtime.secret());
    await world.delete(runtime.record());
    await nothingLeft();
    await runtime.alive(...module.objects(), module.defaultCr);
    await world.event('RuntimeAbandoned', /kubectl delete validatingwebhookconfiguration/);
  });

  it("keeps its modules, and loses the webhooks, when the control plane's Kyma CRD is deleted", async () => {
    const module = await installed();
    const crd = object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', `kymas.${OP}`);
    await world.deleteAnyway(crd);
    await world.gone(crd);
    await runtime.gone(...WEBHOOKS);
    await runtime.alive(...module.objects(), module.defaultCr, runtime.kymaWith([]));
  });
});
