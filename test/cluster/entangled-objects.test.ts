import assert from 'node:assert/strict';
import { eventually } from '../support/eventually.ts';
import { because, FINALIZING } from '../support/messages.ts';
import { configMap, deployment, namespace, ownedBy, sampleModule } from '../support/objects.ts';
import { useWorld } from '../support/world.ts';

const SLOW = { finalizers: ['example.com/slow'] };

describe("objects that are not plainly the module's or a user's", () => {
  const world = useWorld();
  const withoutCrd = (module, crd, version) => module.objects(version).filter((object) => object !== crd);

  it("keeps a user's object whose owner is of a kind that no longer exists", async () => {
    const module = sampleModule();
    const space = namespace(`${module.name}-system`);
    await world.install(module, { add: [space] });
    const owner = ownedBy({
      apiVersion: 'gone.example.com/v1',
      kind: 'Gone',
      metadata: { name: 'x', uid: 'x' },
    });
    const data = [module.extra('shop/mine', owner), configMap(`${space.metadata.name}/mine`, {}, owner)];
    await world.apply(...data);
    await world.publish(module.name, '2.0.0', withoutCrd(module, module.crds.extra, '2.0.0'), module.spec());
    await world.module(
      module.name,
      'Ready',
      because('Ready', 'Extra (shop/mine)', `ConfigMap (${space.metadata.name}/mine)`),
    );
    await world.alive(module.crds.extra, space, ...data);
  });

  it('keeps a shipped CR as it is when a template makes it the default CR, and when the next renames that', async () => {
    const module = sampleModule();
    const add = [{ ...module.defaultCr, spec: { size: 1 } }];
    await world.install(module, { add, data: undefined });
    await world.release(module, '2.0.0', { add });
    await world.module(module.name, 'Ready', '2.0.0');
    const [uid] = await world.alive(module.defaultCr);
    assert.deepEqual((await world.get(module.defaultCr)).spec, { size: 1 });

    await world.patch(module.defaultCr, { spec: { size: 9 } });
    await world.release(module, '3.0.0', { add, data: module.operator('renamed') });
    await world.module(module.name, 'Ready', '3.0.0');
    const { metadata, spec } = await world.get(module.defaultCr);
    assert.deepEqual([metadata.uid, spec], [uid, { size: 9 }]);
  });

  it('keeps a Namespace that holds an object which another module also ships', async () => {
    const [first, second] = [sampleModule(), sampleModule()];
    const [space, common] = [namespace(`${first.name}-system`), configMap(`${first.name}-system/common`)];
    await world.install(first, { add: [space, common] });
    await world.release(second, '1.0.0', { add: [common] });
    await world.list(first.name, second.name);
    await world.module(second.name, 'Ready');
    await world.list(second.name);
    await world.removed(first.name);
    await world.alive(space, common);
  });

  it('deletes a shipped associated resource of a foreign CRD once, and one that the default CR owned before the manager', async () => {
    const module = sampleModule();
    const shipped = module.thing('kyma-system/shipped');
    await world.apply(module.crds.thing);
    await world.publish(
      module.name,
      '1.0.0',
      [...withoutCrd(module, module.crds.thing), shipped],
      module.spec(),
    );
    await world.list(module.name);
    await world.module(module.name, 'Ready');
    const owned = await world.apply(
      module.thing('kyma-system/owned', { ...SLOW, ...ownedBy(await world.get(module.defaultCr)) }),
    );
    const from = world.proxy.writes().length;
    await world.list();
    await world.module(
      module.name,
      'Deleting',
      because(FINALIZING, '1 Thing (kyma-system/owned)', 'example.com/slow'),
    );
    await world.alive(module.manager());
    await world.dropFinalizers(owned);
    await world.removed(module.name);
    const writes = world.proxy
      .writes()
      .slice(from)
      .filter((line) => line.includes('things/shipped'));
    assert.deepEqual(
      writes.map((line) => line.split(' ')[0]),
      ['DELETE'],
    );
  });

  it("deletes a shipped associated resource that the manager's finalizer waits for, once no user's is left", async () => {
    const module = sampleModule({ guarded: true });
    const { name, group, finalizer } = module;
    const shipped = module.thing('kyma-system/shipped');
    await world.install(module, { add: [shipped] });
    const guard = world.run([
      'guard',
      `--cr=Operator.${group}/default`,
      `--finalizer=${finalizer}`,
      `--watch=Thing.${group}`,
    ]);
    const mine = await world.apply(module.thing('shop/mine'));
    await world.list();
    await world.module(name, 'Deleting', because('RemovalBlocked', '1 Thing (shop/mine)'));
    await world.alive(shipped);
    await world.delete(mine);
    await world.removed(name);
    await guard.stop();
  });

  it('goes on with teardown while an object that it orphaned itself is finalized', async () => {
    const module = sampleModule();
    const shipped = module.extra('kyma-system/shipped');
    await world.install(module, { add: [shipped] });
    const child = await world.apply(module.extra('kyma-system/child', ownedBy(await world.get(shipped))));
    const grandchild = await world.apply(
      module.extra('kyma-system/grandchild', { ...SLOW, ...ownedBy(child) }),
    );
    await world.list();
    await world.gone(shipped, child);
    await world.pass(module.name);
    await world.module(
      module.name,
      'Deleting',
      because(FINALIZING, '1 Extra (kyma-system/grandchild)', 'example.com/slow'),
    );
    assert.equal(await world.get(shipped), undefined);
    await world.dropFinalizers(grandchild);
    await world.removed(module.name);
  });

  it('repairs the installed version while the next one cannot be stored', async () => {
    const module = sampleModule();
    await world.install(module);
    world.proxy.intercept = (line) => /POST .*\/secrets/.test(line) && 403;
    await world.release(module, '1.0.1');
    await world.module(module.name, 'Error', because('RequestFailed', 'forbidden', '1.0.0'));
    await world.delete(module.role);
    await world.exists(module.role);
  });

  it('notices the deletion of an object in the very pass that added it', async () => {
    const module = sampleModule();
    await world.install(module, {
      manager: { group: 'apps', version: 'v1', kind: 'Deployment', name: module.name },
    });
    const added = deployment(`kyma-system/${module.name}-second`, 'x');
    let deleted;
    world.proxy.intercept = async (line) => {
      if (/PUT .*manifests.*status/.test(line) && (await world.get(added)))
        await (deleted ??= world.delete(added));
    };
    await world.release(module, '1.0.1', {
      add: [added, module.manager()],
      manager: { group: 'apps', version: 'v1', kind: 'Deployment', name: module.name },
    });
    await eventually(() => assert.ok(deleted));
    await deleted;
    await world.exists(added);
  });

  it("restores a Manifest's labels, and never takes their loss for a removal", async () => {
    const module = sampleModule();
    await world.install(module);
    const uids = await world.alive(module.defaultCr, ...module.objects());
    const manifest = await world.manifest(module.name);
    await world.patch(manifest, { metadata: { labels: null } });
    await eventually(async () =>
      assert.deepEqual((await world.get(manifest)).metadata.labels, manifest.metadata.labels),
    );
    await world.pass(module.name);
    assert.deepEqual(await world.alive(module.defaultCr, ...module.objects()), uids);
  });
});
