import assert from 'node:assert/strict';
import { SECRETS } from '../../src/api/resources.ts';
import { UNAVAILABLE } from '../../src/sandbox/workloads.ts';
import { eventually } from '../support/eventually.ts';
import { because, naming } from '../support/messages.ts';
import { configMap, deployment, HOME, kyma, namespace, sampleModule } from '../support/objects.ts';
import { useWorld } from '../support/world.ts';

describe('the lifecycle of an enabled module', () => {
  const world = useWorld();

  it('is Ready only once its manager is, and with a finalizer declared makes the default CR only then', async () => {
    const module = sampleModule({ guarded: true });
    const down = deployment(`kyma-system/${module.name}`, 'manager', {
      annotations: { [UNAVAILABLE]: 'true' },
    });
    await world.release(module, '1.0.0', { add: [down] });
    await world.list(module.name);
    const waiting = await world.module(
      module.name,
      'Processing',
      because('WaitingForManager', `Deployment kyma-system/${module.name}`, '0 of 1'),
    );
    assert.equal(waiting.overall, 'Processing');
    assert.equal(await world.get(module.defaultCr), undefined);

    await world.release(module, '1.0.1');
    await world.module(module.name, 'Ready', '1.0.1');
    const { conditions, observedGeneration, activeChannel } = await world.kyma();
    assert.deepEqual(
      conditions.map((c) => [c.type, c.status, c.observedGeneration]),
      ['Ready', 'Modules'].map((type) => [type, 'True', observedGeneration]),
    );
    assert.equal(activeChannel, 'regular');
    await world.alive(module.defaultCr);
    await world.event('ModuleReady', naming(`"${module.name}"`, '1.0.1'));
  });

  it('never updates the default CR, nor makes it again once a user has deleted it', async () => {
    const module = sampleModule();
    await world.install(module);
    const edited = await world.patch(module.defaultCr, { spec: { mine: true } });
    const renamed = { ...module.operator('elsewhere/other'), spec: { theirs: true } };
    await world.apply(namespace('elsewhere'));
    await world.release(module, '1.1.0', { data: renamed });
    await world.module(module.name, 'Ready', '1.1.0');
    assert.deepEqual(await world.get(module.defaultCr), edited);

    await world.delete(module.defaultCr);
    await world.serve();
    await world.pass(module.name);
    assert.deepEqual([await world.get(module.defaultCr), await world.get(renamed)], [undefined, undefined]);
  });

  it('makes no default CR under Ignore, and makes one when the policy changes', async () => {
    const module = sampleModule();
    const ignored = await world.install(module, { entry: { customResourcePolicy: 'Ignore' } });
    assert.deepEqual([ignored.resource, await world.get(module.defaultCr)], [undefined, undefined]);
    await world.list(module.name);
    const { resource } = await world.module(module.name, 'Ready');
    assert.deepEqual(resource.metadata, { name: 'default', namespace: 'kyma-system' });
    await world.alive(module.defaultCr);
  });

  it('treats a default CR that the manifest also ships as the default CR', async () => {
    const module = sampleModule();
    await world.install(module, { add: [module.defaultCr] });
    await world.delete(module.defaultCr);
    await world.pass(module.name);
    assert.equal(await world.get(module.defaultCr), undefined);
  });

  it("follows an entry's own channel, and prunes what the new version drops", async () => {
    const module = sampleModule();
    const [old, fresh] = [configMap('kyma-system/old'), configMap('kyma-system/fresh')];
    await world.install(module, { add: [old] });
    await world.release(module, '2.0.0', { channel: 'fast', add: [fresh] });
    const uids = await world.alive(module.manager(), module.defaultCr);
    await world.list({ name: module.name, channel: 'fast' });
    assert.equal((await world.module(module.name, 'Ready', '2.0.0')).channel, 'fast');
    assert.equal(await world.get(old), undefined);
    await world.alive(fresh);
    assert.deepEqual(await world.alive(module.manager(), module.defaultCr), uids);
    await world.event('Pruned', /1 ConfigMap \(kyma-system\/old\)/);
  });

  it("keeps a dropped CRD or Namespace while it holds a user's data, and prunes it once it does not", async function () {
    world.needsControllerManager(this);
    const module = sampleModule();
    const space = namespace(`${module.name}-system`);
    const data = [module.extra('shop/mine'), configMap(`${space.metadata.name}/notes`)];
    await world.install(module, { add: [space, configMap(`${space.metadata.name}/shipped`)] });
    await world.apply(...data);
    const smaller = module.objects('2.0.0').filter((object) => object !== module.crds.extra);
    await world.publish(module.name, '2.0.0', smaller, module.spec());
    await world.module(
      module.name,
      'Ready',
      because(
        'Ready',
        module.crds.extra.metadata.name,
        '1 Extra (shop/mine)',
        `Namespace ${space.metadata.name}`,
        `1 ConfigMap (${space.metadata.name}/notes)`,
      ),
    );

    await world.alive(module.crds.extra, space, ...data);

    for (const object of data) await world.delete(object);
    await world.pass(module.name);
    await world.gone(module.crds.extra, space);
  });

  it('does not prune a Namespace that the manifest drops but still uses', async () => {
    const module = sampleModule();
    const [space, inside] = [namespace(`${module.name}-system`), configMap(`${module.name}-system/settings`)];
    await world.install(module, { add: [space, inside] });
    await world.release(module, '2.0.0', { add: [inside] });
    await world.module(module.name, 'Ready', because('Ready', `Namespace ${space.metadata.name}`));
    await world.alive(space, inside);
  });

  it('restores what is deleted or edited, and otherwise writes nothing', async () => {
    const module = sampleModule();
    await world.install(module);
    await world.delete(module.role);
    await world.patch(module.manager(), [
      { op: 'replace', path: '/spec/template/spec/containers/0/image', value: 'x' },
    ]);
    await world.exists(module.role);
    await eventually(async () =>
      assert.equal(await world.image(module.manager()), 'example.com/manager:1.0.0'),
    );
    await eventually(async () => {
      const { metadata, status } = await world.get(module.manager());
      assert.equal(status.observedGeneration, metadata.generation);
    });
    await world.pass(module.name);
    await world.module(module.name, 'Ready');

    const writesNothing = async () => {
      const before = world.proxy.writes().length;
      await world.pass(module.name);
      assert.deepEqual(world.proxy.writes().slice(before), []);
    };
    // The Event for Ready follows the status, so the first quiet pass marks the start of being settled.
    await eventually(writesNothing);
    await writesNothing();
  });

  it('repairs from the manifest store after a restart with a dead link, and drops what nothing refers to', async () => {
    const stored = async () => {
      const scope = { namespace: HOME, labelSelector: 'modwarden.dev/stored-manifest' };
      return (await world.client.list(SECRETS, scope)).items.map(
        (s) => s.metadata.annotations['modwarden.dev/manifest-digest'],
      );
    };
    const module = sampleModule();
    await world.install(module);
    await world.release(module, '1.0.1');
    await world.module(module.name, 'Ready', '1.0.1');
    const { digest } = (await world.manifest(module.name)).status.installed;
    await eventually(async () => assert.deepEqual(await stored(), [digest]));

    await world.server.stop('SIGKILL');
    world.web.files.clear();
    await world.delete(module.manager());
    await world.serve();
    await world.exists(module.manager());
    await world.module(module.name, 'Ready');

    await world.list();
    await eventually(async () => assert.deepEqual(await stored(), []));
  });

  it('keeps and upgrades a module whose Manifest is deleted by hand', async () => {
    const module = sampleModule();
    await world.install(module);
    const uids = await world.alive(module.manager(), module.defaultCr);
    const manifest = await world.manifest(module.name);
    await world.delete(manifest);
    await world.release(module, '1.0.1');
    await world.module(module.name, 'Ready', '1.0.1');
    assert.deepEqual(await world.alive(module.manager(), module.defaultCr), uids);
    assert.equal((await world.get(manifest)).metadata.uid, manifest.metadata.uid);

    await world.list();
    await world.gone(manifest, ...module.objects());
  });

  it('acts on one Kyma only, and says so on another', async () => {
    const [module, other] = [sampleModule(), sampleModule()];
    await world.serve('--no-webhooks');
    await world.reset();
    await world.kubectl(['delete', 'validatingwebhookconfiguration', 'modwarden-modules']);
    await eventually(() => world.install(module));
    await world.release(other);
    const second = await world.apply(kyma([other.name], { name: 'a-second' }));
    await eventually(async () => {
      assert.match((await world.get(second)).status.lastOperation.operation, /Kyma "default"/);
    });
    assert.equal(await world.manifest(other.name), undefined);
  });
});
