// Objects that fail our schema, as those do that were written under another CRD. They are put straight into etcd.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { MODULE_CONFIGS } from '../../src/api/resources.ts';
import { writeYaml } from '../../src/yaml/write.ts';
import { storeUnchecked } from '../support/etcd.ts';
import { eventually } from '../support/eventually.ts';
import { naming } from '../support/messages.ts';
import { edited, HOME, kyma, namespace, releaseMeta, sampleModule, template } from '../support/objects.ts';
import { tryDelete } from '../support/operators.ts';
import { useWorld } from '../support/world.ts';

describe('one invalid object', () => {
  const world = useWorld();
  let [bad, good] = [];
  beforeEach(async () => {
    [bad, good] = [sampleModule(), sampleModule()];
    await Promise.all([world.release(bad), world.release(good)]);
    await world.list(bad.name, good.name);
    for (const { name } of [bad, good]) await world.module(name, 'Ready');
  });

  /** While no server runs, so that the next one meets it at its start. */
  async function spoil(object, fields) {
    await world.kill();
    await storeUnchecked(world.plane, edited(await world.get(object), fields));
    await world.serve();
  }

  /** Runs the kubectl edit that a message ends with, with an editor that makes this change. */
  function correct(message, from, to) {
    const editor = join(world.plane.directory, 'editor.sed');
    writeFileSync(editor, `s/${from}/${to}/\n`);
    return world.shell(`KUBE_EDITOR='sed -i -f ${editor}' ${/kubectl edit [^;]*/.exec(message)[0]}`);
  }

  async function othersGoOn() {
    await world.release(good, '2.0.0');
    await world.module(good.name, 'Ready', '2.0.0');
    assert.ok(
      (await world.metric('lifecycle_mgr_module_state', { module_name: good.name, state: 'Ready' })) > 0,
    );
  }

  it('that is a Manifest fails its module alone, is still guarded, and is never written over', async () => {
    const manifest = await world.manifest(bad.name);
    await spoil(manifest, { 'status.installed.complete': 'Never' });
    const before = await world.get(manifest);
    const { message } = await world.module(bad.name, 'Error', naming('status.installed.complete'));
    await othersGoOn();
    assert.match(await tryDelete(world, bad.manager()), /manager-in-use/);
    await world.list(bad.name);
    await world.removed(good.name);
    assert.deepEqual(await world.get(manifest), before);
    await correct(message, 'complete: Never', 'complete: true');
    await world.module(bad.name, 'Ready');
  });

  it('that is a Manifest with an unreadable inventory holds the deletions of others, and says why', async () => {
    await spoil(await world.manifest(bad.name), { 'status.synced.0.name': 12_345 });
    await othersGoOn();
    await world.list(bad.name);
    await world.kyma(({ modules }) => assert.match(modules[1].message, naming(`"${bad.name}"`, 'invalid')));
    const { message } = await world.module(bad.name, 'Error', naming('status.synced[0].name'));
    await world.alive(good.manager());
    await correct(message, 'name: 12345$', `name: ${bad.crds.operator.metadata.name}`);
    await world.removed(good.name);
  });

  it("that is a Manifest's spec may be corrected by a person", async () => {
    await spoil(await world.manifest(bad.name), { 'spec.customResourcePolicy': 'Sometimes' });
    const { message } = await world.module(bad.name, 'Error', naming('spec.customResourcePolicy'));
    await correct(message, 'Sometimes', 'CreateAndDelete');
    await world.module(bad.name, 'Ready');
  });

  for (const [kind, objectOf, field] of [
    ['ModuleTemplate', ({ name }) => template(name, '1.0.0'), 'spec.requiresDowntime'],
    ['ModuleReleaseMeta', ({ name }) => releaseMeta(name, {}), 'spec.beta'],
  ]) {
    it(`that is a ${kind} fails its module alone, which is still repaired`, async () => {
      await spoil(objectOf(bad), { [field]: 'perhaps' });
      const { message } = await world.module(bad.name, 'Error', naming(kind, field));
      await othersGoOn();
      await world.delete(bad.role);
      await world.exists(bad.role);
      const published = await world.run([
        'publish',
        `--name=${bad.name}`,
        '--version=3.0.0',
        `--manifest=${world.web.serve('/next.yaml', writeYaml(bad.objects()))}`,
      ]).ended;
      assert.match(published.stderr, naming(kind, field));
      await correct(message, 'perhaps', 'false');
      await world.module(bad.name, 'Ready');
    });
  }

  it('that is the Kyma disables nothing, and its modules are still repaired', async () => {
    await spoil(kyma([]), {
      'spec.modules.0.customResourcePolicy': 'Sometimes',
      'spec.modules.1.customResourcePolicy': 'Ignore',
    });
    const { conditions } = await world.kyma(({ state }) => assert.equal(state, 'Error'));
    const { message } = conditions.find(({ type }) => type === 'Ready');
    assert.match(message, naming('spec.modules[0].customResourcePolicy'));
    assert.match(await tryDelete(world, kyma([])), /kyma-in-use/);
    await assert.rejects(
      world.patch(kyma([]), { spec: { modules: [{ name: bad.name }] } }),
      /policy-pending/,
    );
    await world.delete(good.role);
    await world.exists(good.role);
    await world.alive(bad.manager(), good.manager());
    await correct(message, 'Sometimes', 'CreateAndDelete');
    await world.kyma(({ state }) => assert.equal(state, 'Ready'));
  });

  it('that is a second Kyma or a ModuleConfig stops nothing', async () => {
    const configs = async () => (await world.client.list(MODULE_CONFIGS, { namespace: HOME })).items;
    const config = await eventually(
      async () => (await configs()).find(({ spec }) => spec.resource.includes(bad.group)) ?? assert.fail(),
    );
    const second = edited(await world.get(kyma([])), {
      metadata: { name: 'second', namespace: HOME, uid: 'u', creationTimestamp: '2020-01-01T00:00:00Z' },
      'spec.channel': 7,
    });
    await storeUnchecked(world.plane, second);
    await spoil(config, { 'spec.resource': 7 });
    await othersGoOn();
    await eventually(async () =>
      assert.match(String((await world.get(config))?.spec.resource), naming(bad.group)),
    );
  });

  it("does not keep Modwarden's namespace from being deleted", async function () {
    world.needsControllerManager(this);
    await spoil(await world.manifest(bad.name), { 'status.teardown': 'Never' });
    // Another's finalizer keeps the Kyma, so that the Manifests meet it whichever kind is deleted first.
    const { finalizers } = (await world.get(kyma([]))).metadata;
    await spoil(kyma([]), { 'spec.channel': 7, 'metadata.finalizers': [...finalizers, 'example.com/hold'] });
    const manifests = [await world.manifest(bad.name), await world.manifest(good.name)];
    await world.deleteAnyway(namespace(HOME));
    await world.gone(...manifests);
    assert.deepEqual((await world.get(kyma([]))).metadata.finalizers, ['example.com/hold']);
    await world.patch(kyma([]), { metadata: { finalizers: [] } });
    await world.gone(kyma([]));
    await world.alive(bad.manager(), good.manager());
  });
});
