import assert from 'node:assert/strict';
import { eventually } from '../support/eventually.ts';
import { because } from '../support/messages.ts';
import { configMap, edited, namespace, sampleModule } from '../support/objects.ts';
import { useWorld } from '../support/world.ts';

describe('an object that two modules ship', () => {
  const world = useWorld();
  const value = async (object) => (await world.get(object)).data.value;
  const common = ({ name }, content) => configMap(`kyma-system/${name}-common`, { value: content });

  async function installBoth(first, second, [one, other]) {
    await world.install(first, { add: [one] });
    await world.release(second, '1.0.0', { add: [other] });
    await world.list(first.name, second.name);
  }

  it('with different contents holds the later one whole, naming the first, and does not flap', async () => {
    const [first, second] = [sampleModule(), sampleModule()];
    await installBoth(first, second, [common(first, 'a'), common(first, 'b')]);
    const says = because(
      'InstallHeld',
      `module "${first.name}"`,
      `ConfigMap kyma-system/${first.name}-common`,
      'data.value',
    );
    await world.module(second.name, 'Error', says);
    const revisions = await world.revisions([common(first)]);
    await world.serve();
    await Promise.all([world.pass(first.name), world.pass(second.name)]);
    await world.module(second.name, 'Error', says);
    assert.deepEqual(
      [await world.revisions([common(first)]), await world.get(second.role)],
      [revisions, undefined],
    );

    await world.list(second.name);
    await world.module(second.name, 'Ready');
    assert.equal(await value(common(first)), 'b');
  });

  it('lets in exactly one of two that are enabled together', async () => {
    const [first, second] = [sampleModule(), sampleModule()];
    await world.release(first, '1.0.0', { add: [common(first, first.name)] });
    await world.release(second, '1.0.0', { add: [common(first, second.name)] });
    await world.list(first.name, second.name);
    const { modules } = await world.kyma((status) =>
      assert.deepEqual(status.modules.map(({ state }) => state).toSorted(), ['Error', 'Ready']),
    );
    assert.equal(await value(common(first)), modules.find(({ state }) => state === 'Ready').name);
  });

  it('alike is repaired, carries nothing of either, and changes once both want the same change', async () => {
    const [first, second] = [sampleModule(), sampleModule()];
    await installBoth(first, second, [common(first, 'a'), common(first, 'a')]);
    await world.module(second.name, 'Ready');
    const { labels, annotations } = (await world.patch(common(first), { data: { value: 'edited' } }))
      .metadata;
    assert.deepEqual([labels, annotations], [{ 'operator.kyma-project.io/managed-by': 'kyma' }, undefined]);
    await eventually(async () => assert.equal(await value(common(first)), 'a'));

    await world.release(first, '2.0.0', { add: [common(first, 'b')] });
    await world.module(first.name, 'Warning', because('UpgradeHeld', `module "${second.name}"`, '1.0.0'));
    await world.release(second, '2.0.0', { add: [common(first, 'b')] });
    await world.module(first.name, 'Ready', '2.0.0');
    await world.module(second.name, 'Ready', '2.0.0');
    assert.equal(await value(common(first)), 'b');
  });

  it('is not changed on the word of a module that has since been paused', async () => {
    const [first, second] = [sampleModule(), sampleModule()];
    await installBoth(first, second, [common(first, 'a'), common(first, 'a')]);
    await world.module(second.name, 'Ready');
    await world.release(first, '2.0.0', { add: [common(first, 'b')] });
    await world.module(first.name, 'Warning');
    await world.patch(await world.manifest(first.name), {
      metadata: { labels: { 'operator.kyma-project.io/skip-reconciliation': 'true' } },
    });
    await world.release(second, '2.0.0', { add: [common(first, 'b')] });
    await world.module(second.name, 'Warning', because('UpgradeHeld', '1.0.0'));
  });

  it('is pruned where both drop it at the same moment', async () => {
    const modules = [sampleModule(), sampleModule()];
    const [first, second] = modules;
    await installBoth(first, second, [common(first, 'a'), common(first, 'a')]);
    await world.module(second.name, 'Ready');
    const arrived = [];
    const together = () =>
      new Promise((resolve) => {
        if (arrived.push(resolve) >= 2) for (const go of arrived) go();
      });
    world.proxy.intercept = (line) =>
      /^PATCH .*deployments/.test(line) && !line.includes('dryRun') ? together() : undefined;
    for (const module of modules) await world.release(module, '2.0.0');
    await world.gone(common(first));
    assert.ok(arrived.length >= 2);
  });

  it('may move from one to the other, and keeps its UID', async () => {
    const [first, second] = [sampleModule(), sampleModule()];
    await installBoth(first, second, [common(first, 'a'), common(first, 'a')]);
    await world.module(second.name, 'Ready');
    const uids = await world.alive(common(first));
    await world.release(first, '2.0.0');
    await world.module(first.name, 'Ready', '2.0.0');
    await world.release(second, '2.0.0', { add: [common(first, 'b')] });
    await world.module(second.name, 'Ready', '2.0.0');
    assert.deepEqual([await world.alive(common(first)), await value(common(first))], [uids, 'b']);
  });

  for (const data of [false, true]) {
    it(`as a Namespace has the labels of both, and ${data ? "outlasts them with a user's data" : 'goes with the last'}`, async function () {
      world.needsControllerManager(this);
      const [first, second] = [sampleModule(), sampleModule()];
      const space = namespace(`${first.name}-common`);
      const labelled = ({ name }) => edited(space, { [`metadata.labels.${name}`]: 'here' });
      const labels = async () =>
        Object.keys((await world.get(space)).metadata.labels)
          .filter((key) => key.startsWith('mod'))
          .toSorted();
      await installBoth(first, second, [labelled(first), labelled(second)]);
      await world.module(second.name, 'Ready');
      await world.pass(first.name);
      assert.deepEqual(await labels(), [first.name, second.name].toSorted());
      const mine = data ? [await world.apply(configMap(`${space.metadata.name}/mine`))] : [];

      await world.list(second.name);
      await world.removed(first.name);
      await eventually(async () => assert.deepEqual(await labels(), [second.name]));
      await world.list();
      await world.removed(second.name);
      await (data ? world.alive(space, ...mine) : world.gone(space));
    });
  }

  it('as a Namespace holds the later one where they give one label two values', async () => {
    const [first, second] = [sampleModule(), sampleModule()];
    const labelled = ({ name }) =>
      edited(namespace(`${first.name}-common`), { 'metadata.labels.owner': name });
    await installBoth(first, second, [labelled(first), labelled(second)]);
    await world.module(second.name, 'Error', because('InstallHeld', 'metadata.labels.owner'));
  });
});
