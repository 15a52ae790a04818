import assert from 'node:assert/strict';
import { eventually } from '../support/eventually.ts';
import { because, FINALIZING } from '../support/messages.ts';
import { configMap, edited, sampleModule } from '../support/objects.ts';
import { useWorld } from '../support/world.ts';

const BLOCKERS = {
  'its terminating default CR': {
    guarded: true,
    policy: 'CreateAndDelete',
    says: because(FINALIZING, 'Operator kyma-system/default', '.example.com/manager'),
  },
  'another module CR': {
    cr: 'shop/mine',
    policy: 'CreateAndDelete',
    says: because('RemovalBlocked', '1 Operator (shop/mine)'),
  },
  "a CR under Ignore that has the default's name": {
    cr: 'kyma-system/default',
    policy: 'Ignore',
    says: because('RemovalBlocked', '1 Operator (kyma-system/default)'),
  },
};

describe('a module whose removal is blocked', () => {
  const world = useWorld();

  for (const [blocker, { guarded, cr, policy, says }] of Object.entries(BLOCKERS)) {
    it(`by ${blocker} is upgraded, pruned and repaired, and keeps its policy`, async () => {
      const module = sampleModule({ guarded });
      const old = configMap(`kyma-system/${module.name}-old`);
      await world.install(module, { add: [old], entry: { customResourcePolicy: policy } });
      const mine = cr ? [await world.apply(module.operator(cr))] : [];
      await world.list();
      await world.module(module.name, 'Deleting', says);

      await world.release(module, '1.0.1');
      await world.gone(old);
      assert.equal(await world.image(module.manager()), 'example.com/manager:1.0.1');
      await world.delete(module.role);
      await world.exists(module.role);
      await world.pass(module.name);
      assert.equal((await world.module(module.name, 'Deleting', says)).version, '1.0.1');
      assert.equal((await world.manifest(module.name)).spec.customResourcePolicy, policy);
      await world.alive(...mine);
    });
  }

  it('by its terminating default CR completes after its CRD has gained a new storage version', async () => {
    const module = sampleModule({ guarded: true });
    await world.install(module);
    await world.list();
    await world.terminating(module.defaultCr);
    const [v1] = module.crds.operator.spec.versions;
    const moved = edited(module.crds.operator, {
      'spec.versions': [
        { ...v1, served: false, storage: false },
        { ...v1, name: 'v2' },
      ],
    });
    const defaultCr = { ...module.defaultCr, apiVersion: `${module.group}/v2` };
    await world.release(module, '2.0.0', { add: [moved], data: defaultCr });
    await world.module(module.name, 'Deleting', '2.0.0');
    await eventually(async () =>
      assert.equal(await world.image(module.manager()), 'example.com/manager:2.0.0'),
    );
    await world.pass(module.name);
    await world.module(
      module.name,
      'Deleting',
      because(FINALIZING, 'Operator kyma-system/default', module.finalizer),
    );
    await world.alive(module.manager());
    await world.dropFinalizers(defaultCr);
    await world.gone(...module.objects());
    await world.removed(module.name);
  });

  for (const [customResourcePolicy, scope] of [
    ['Ignore', 'Namespaced'],
    ['Ignore', 'Cluster'],
    ['CreateAndDelete', 'Namespaced'],
  ]) {
    it(`by users' CRs (${scope}, ${customResourcePolicy}) stays whole until the last of them goes`, async () => {
      const module = sampleModule({ scope });
      const { resource } = await world.install(module, { entry: { customResourcePolicy } });
      const [first, last] = ['a', 'b'].map((name) =>
        module.operator(scope === 'Cluster' ? name : `shop/${name}`),
      );
      await world.apply(first, last);
      await world.list();
      await world.module(module.name, 'Deleting', because('RemovalBlocked', '2 Operators'));
      await world.delete(first);
      await world.module(module.name, 'Deleting', because('RemovalBlocked', '1 Operator'));
      await world.alive(...module.objects(), ...(resource ? [resource] : []));
      await world.delete(last);
      await world.gone(...module.objects());
      await world.removed(module.name);
    });
  }

  it('and that is enabled again on another channel upgrades meanwhile, and gets a new default CR', async () => {
    await world.serve('--contract', 'reenable-while-deleting=warn');
    const module = sampleModule({ guarded: true });
    await world.release(module, '2.0.0', { channel: 'fast' });
    await world.install(module);
    const [old] = await world.alive(module.defaultCr);
    await world.list();
    await world.terminating(module.defaultCr);
    await world.list({ name: module.name, channel: 'fast' });
    await world.module(module.name, 'Processing', because('WaitingForOldDefaultCR'));
    await eventually(async () =>
      assert.equal(await world.image(module.manager()), 'example.com/manager:2.0.0'),
    );
    await world.dropFinalizers(module.defaultCr);
    await world.module(module.name, 'Ready', '2.0.0');
    assert.notDeepEqual(await world.alive(module.defaultCr), [old]);
  });

  it('follows the channel that its entry named', async () => {
    const module = sampleModule();
    await world.release(module, '2.0.0', { channel: 'fast' });
    await world.install(module, { entry: { channel: 'fast' } });
    await world.apply(module.thing('shop/a'));
    await world.list();
    await world.release(module, '2.0.1', { channel: 'fast' });
    await eventually(async () =>
      assert.equal(await world.image(module.manager()), 'example.com/manager:2.0.1'),
    );
  });

  it('reports a failed upgrade together with what blocks it', async () => {
    const module = sampleModule();
    await world.install(module);
    await world.apply(module.thing('shop/a'));
    await world.list();
    await world.publish(module.name, '1.0.1', undefined, module.spec());
    await world.module(module.name, 'Error', because('ManifestUnavailable', '404', '1.0.0', '1 Thing'));
    await world.delete(module.thing('shop/a'));
    await world.gone(...module.objects());
  });
});
