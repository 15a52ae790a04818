import assert from 'node:assert/strict';
import { writeYaml } from '../../src/yaml/write.ts';
import { eventsAbout, installAddOn, readyAs, secret, serveAddOn } from '../support/add-on.ts';
import { eventually } from '../support/eventually.ts';
import { naming } from '../support/messages.ts';
import { monitor, pollNow } from '../support/monitors.ts';
import { HOME, releaseMeta, sampleModule, template } from '../support/objects.ts';
import { tarOf, useRegistry } from '../support/registry.ts';
import { useWorld } from '../support/world.ts';

describe('MonitorModule', () => {
  const world = useWorld({ serve: false });
  const registry = useRegistry();
  before(async () => {
    await world.serve('--oci-registry-host', `http://${registry.host}/public`);
    await installAddOn(world, 'monitors');
    await serveAddOn(world, 'monitors');
  });

  const layer = (...objects) => tarOf({ 'file.yaml': writeYaml(objects) });
  const push = (module, version, options, path = 'public') =>
    registry.push(
      path,
      `kyma-project.io/module/${module.name}`,
      version,
      layer(...module.objects(version)),
      options,
    );
  const stored = (module, version) => world.get(template(module.name, version));
  const channelsOf = async ({ name }) => (await world.get(releaseMeta(name, {}))).spec.channels;

  async function follow({ name }, spec = {}, reason = 'UpToDate', pattern) {
    const repository = `${registry.host}/public`;
    const watcher = monitor('Module', `${HOME}/${name}`, {
      module: name,
      channel: 'regular',
      repository,
      ...spec,
    });
    await world.apply(watcher);
    await readyAs(world, watcher, reason, pattern);
    return watcher;
  }

  it('upgrades a running module to each patch that is pushed, also while its removal is blocked', async () => {
    const module = sampleModule({ guarded: true });
    await world.install(module);
    await push(module, '1.0.0');
    const watcher = await follow(module, { semver: '~1.0' });

    const from = world.proxy.writes().length;
    await Promise.all([push(module, '1.0.1'), push(module, '1.1.0')]);
    await pollNow(world, watcher);
    await world.module(module.name, 'Ready', '1.0.1');
    await pollNow(world, watcher);
    const writes = world.proxy
      .writes()
      .slice(from)
      .filter((line) => /moduletemplates|modulereleasemetas/.test(line));
    assert.deepEqual(
      writes.map((line) => line.split(' ')[0]),
      ['POST', 'PATCH'],
    );
    assert.equal(await world.image(module.manager()), 'example.com/manager:1.0.1');

    const thing = module.thing('shop/orders');
    await world.apply(thing);
    await world.list();
    await world.terminating(module.defaultCr);
    await push(module, '1.0.2');
    await pollNow(world, watcher);
    await world.kyma(({ modules }) => assert.equal(modules[0].version, '1.0.2'));
    await eventually(async () =>
      assert.equal(await world.image(module.manager()), 'example.com/manager:1.0.2'),
    );
    await world.alive(thing, module.crds.thing);
    const [first, last] = [await stored(module, '1.0.0'), await stored(module, '1.0.2')];
    assert.deepEqual(last.spec.associatedResources, first.spec.associatedResources);
    assert.equal(last.metadata.annotations['modwarden.dev/manager-finalizer'], module.finalizer);
    assert.match(
      (await eventsAbout(world, watcher)).join('\n'),
      naming(/^Published: /, `ModuleTemplate ${module.name}-1.0.2`),
    );
  });

  it('never offers a withdrawn version, keeps the rollout, and goes on to the next version', async () => {
    const module = sampleModule();
    await world.install(module);
    const rollout = { stages: [{ name: 'canary' }] };
    await world.patch(releaseMeta(module.name, {}), { spec: { rollout } });
    await Promise.all([push(module, '1.0.0'), push(module, '2.0.0')]);
    const watcher = await follow(module);
    await world.module(module.name, 'Ready', '2.0.0');
    assert.equal((await world.run(['rollout', 'undo', module.name]).ended).code, 0);
    await pollNow(world, watcher);
    await readyAs(world, watcher, 'UpToDate');
    assert.deepEqual(await channelsOf(module), [{ channel: 'regular', version: '1.0.0' }]);
    await push(module, '2.0.1');
    await pollNow(world, watcher);
    await world.module(module.name, 'Ready', '2.0.1');
    assert.deepEqual((await world.get(releaseMeta(module.name, {}))).spec.rollout, rollout);
  });

  it("takes the component's own default CR, publishes the versions it jumps, and leaves other channels", async () => {
    const module = sampleModule();
    await world.release(module, '1.0.0', { channel: 'fast' });
    await world.release(module, '1.0.0');
    const defaultCr = { ...module.operator('default'), spec: { replicas: 3 } };
    await push(module, '1.9.0', {}, 'private');
    await push(module, '1.10.0+7', { files: { 'default-cr': layer(defaultCr) } }, 'private');
    const [username, password] = registry.login.split(':');
    await world.apply(secret(`${HOME}/reader`, { username, password }, 'kubernetes.io/basic-auth'));
    await follow(module, {
      repository: `${registry.host}/private`,
      secretRef: { name: 'reader' },
      semver: '<1.10',
    });
    await push(module, '1.10.0', { files: { 'default-cr': layer(defaultCr) } }, 'private');
    await push(module, '1.11.0', { files: { 'default-cr': layer(defaultCr) } }, 'private');
    await follow(module, { repository: `${registry.host}/private`, secretRef: { name: 'reader' } });
    assert.deepEqual(await channelsOf(module), [
      { channel: 'fast', version: '1.0.0' },
      { channel: 'regular', version: '1.11.0' },
    ]);
    for (const version of ['1.10.0', '1.11.0'])
      assert.deepEqual((await stored(module, version)).spec.data.spec, { replicas: 3 });
  });

  it('moves no channel to a damaged component, or back from where an admin put it', async () => {
    const module = sampleModule();
    await world.release(module, '1.0.0');
    registry.tamper(await push(module, '1.0.1'), 'altered');
    const watcher = await follow(module, {}, 'SourceFailed', /1\.0\.1/);
    assert.equal(await stored(module, '1.0.1'), undefined);
    assert.deepEqual(await channelsOf(module), [{ channel: 'regular', version: '1.0.0' }]);

    await world.release(module, '2.0.0');
    await pollNow(world, watcher, 'SourceBehind', /1\.0\.1.*2\.0\.0/);
    assert.deepEqual(await channelsOf(module), [{ channel: 'regular', version: '2.0.0' }]);
  });

  it("gives a tenant's monitor no hold on the catalogue", async () => {
    const module = sampleModule();
    await world.release(module, '1.0.0');
    await push(module, '1.0.1');
    const spec = { module: module.name, channel: 'regular', repository: `${registry.host}/public` };
    const watcher = monitor('Module', 'shop/theirs', spec);
    await world.apply(watcher);
    await readyAs(world, watcher, 'TargetMissing', /namespace kcp-system/);
    assert.equal(await stored(module, '1.0.1'), undefined);
  });
});
