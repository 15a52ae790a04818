import assert from 'node:assert/strict';
import { lifecycleCrds } from '../../src/api/crds.ts';
import { writeYaml } from '../../src/yaml/write.ts';
import { eventually } from '../support/eventually.ts';
import { naming } from '../support/messages.ts';
import { kyma, mandatoryMeta, releaseMeta, sampleModule, template } from '../support/objects.ts';
import { useWorld } from '../support/world.ts';

const OP = 'operator.kyma-project.io';

describe('a mandatory module', () => {
  const world = useWorld();
  const verdict = (reason, says = /./) =>
    world.kyma(({ conditions }) => {
      const condition = conditions.find(({ type }) => type === 'MandatoryModules');
      assert.equal(condition?.reason, reason);
      assert.match(condition.message, says);
    });
  const runs = (module, version) =>
    eventually(async () =>
      assert.equal(await world.image(module.manager()), `example.com/manager:${version}`),
    );

  const metas = [];
  function mandate(module, version, spec = {}) {
    const link = world.web.serve(`/${module.name}-${version}`, writeYaml(module.objects(version)));
    metas.push(mandatoryMeta(module.name, version));
    return world.apply(template(module.name, version, link, { ...module.spec(), ...spec }), metas.at(-1));
  }
  async function installed(module) {
    const meta = await mandate(module, '1.0.0');
    await world.list();
    await verdict('Ready');
    return meta;
  }
  afterEach(async () => {
    await world.reset();
    for (const meta of metas.splice(0))
      if (await world.get(meta)) await world.delete(meta).then(() => world.gone(meta));
  });

  it('installs unasked, stays out of the list, moves to any version at once, and leaves with its ModuleReleaseMeta', async () => {
    const module = sampleModule();
    const meta = await installed(module);
    await world.alive(...module.objects(), module.defaultCr);
    const { state, modules } = await world.kyma();
    const { labels } = (await world.manifest(module.name)).metadata;
    assert.deepEqual(
      [state, modules, labels[`${OP}/mandatory-module`], labels[`${OP}/channel`]],
      ['Ready', undefined, 'true', undefined],
    );
    assert.match(
      (await world.run(['status']).ended).stdout,
      new RegExp(`${module.name} +1.0.0 +\\(mandatory\\) +Ready`),
    );

    await mandate(module, '2.0.0', { requiresDowntime: true });
    await runs(module, '2.0.0');
    await mandate(module, '1.5.0');
    await runs(module, '1.5.0');

    const thing = await world.apply(module.thing('shop/a'));
    const { stderr } = await world.kubectl(['delete', 'mrm', module.name, '--wait=false']);
    assert.match(stderr, /\[removal-blocked\].*1 Thing/);
    await verdict('Warning', /1 Thing \(shop\/a\)/);
    await world.terminating(meta);
    await world.delete(thing);
    await world.gone(meta, ...module.objects());
    await world.kyma(({ conditions }) =>
      assert.deepEqual(
        conditions.map(({ type }) => type),
        ['Ready', 'Modules'],
      ),
    );
  });

  it('is not repaired while its Manifest has the skip label', async () => {
    const module = sampleModule();
    await installed(module);
    const manifest = await world.manifest(module.name);
    await world.patch(manifest, { metadata: { labels: { [`${OP}/skip-reconciliation`]: 'true' } } });
    await world.pass(module.name);
    await world.deleteAnyway(module.manager());
    await world.pass(module.name);
    assert.deepEqual([await world.get(module.manager()), (await world.kyma()).state], [undefined, 'Ready']);
    await world.patch(manifest, { metadata: { labels: { [`${OP}/skip-reconciliation`]: null } } });
    await world.exists(module.manager());
  });

  it('is counted in the metrics, with its state, until it is gone', async () => {
    const module = sampleModule();
    const meta = await installed(module);
    const gauges = () =>
      Promise.all([
        world.metric('lifecycle_mgr_mandatory_modules'),
        world.metric('lifecycle_mgr_mandatory_module_state', {
          module_name: module.name,
          kyma_name: 'default',
          state: 'Ready',
        }),
      ]);
    assert.deepEqual(await gauges(), [1, 1]);
    await world.delete(meta);
    await eventually(async () => assert.deepEqual(await gauges(), [0, undefined]));
  });

  it('that cannot be installed says so in a condition, an Event and status', async () => {
    metas.push(await world.apply(mandatoryMeta('missing', '1.0.0')));
    await world.list();
    await verdict('Error', /missing: .*ModuleTemplate missing-1.0.0/);
    await world.event('MandatoryModuleHeld', /missing-1.0.0/);
    assert.match((await world.run(['status']).ended).stdout, /mandatory missing: .*missing-1.0.0/);
  });

  it('is not steered by an entry, which draws a warning', async () => {
    const module = sampleModule();
    await installed(module);
    const { stderr } = await world.kubectl(
      ['apply', '--server-side', '--force-conflicts', '-f', '-'],
      writeYaml([kyma([module.name])]),
    );
    assert.match(stderr, /\[unknown-module\] .*mandatory/);
    await world.module(module.name, 'Ready');
    await world.patch(kyma([]), { spec: { modules: [{ name: module.name, managed: false }] } });
    await world.module(module.name, 'Ready', naming('mandatory', 'entry'));
    await world.patch(kyma([]), { spec: { modules: null } });
    await world.removed(module.name);
    await world.pass(module.name);
    await world.alive(...module.objects(), module.defaultCr);
  });

  it('that becomes optional keeps running, with a Warning, until someone lists it', async () => {
    const module = sampleModule();
    await installed(module);
    const uids = await world.alive(...module.objects(), module.defaultCr);
    const meta = await world.apply(releaseMeta(module.name, { regular: '1.0.0' }));
    await world.module(module.name, 'Warning', naming('mandatory', `modwarden enable ${module.name}`));
    await eventually(async () => assert.equal((await world.get(meta)).metadata.finalizers, undefined));
    await world.list(module.name);
    await world.module(module.name, 'Ready');
    assert.deepEqual(await world.alive(...module.objects(), module.defaultCr), uids);
    await world.list();
    await world.gone(...module.objects());
  });

  it('goes with a deleted Kyma', async () => {
    const module = sampleModule();
    await installed(module);
    await world.delete(kyma([]));
    await world.gone(...module.objects(), kyma([]));
  });

  it('keeps running when its ModuleReleaseMeta goes with its CRD', async () => {
    const module = sampleModule();
    await installed(module);
    const definition = lifecycleCrds().find(({ spec }) => spec.names.kind === 'ModuleReleaseMeta');
    await world.deleteAnyway(definition);
    await world.gone(definition);
    await world.apply(definition);
    await world.module(module.name, 'Warning', naming('mandatory', `modwarden enable ${module.name}`));
    await world.pass(module.name);
    await world.alive(...module.objects(), module.defaultCr);
  });
});
