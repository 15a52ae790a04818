import assert from 'node:assert/strict';
import { lifecycleCrds } from '../../src/api/crds.ts';
import { prepareForModwarden } from '../../src/sandbox/sandbox.ts';
import { eventually } from '../support/eventually.ts';
import { because } from '../support/messages.ts';
import { HOME, kyma, namespace, sampleModule } from '../support/objects.ts';
import { useWorld } from '../support/world.ts';

const [kymaCrd, manifestCrd] = lifecycleCrds();

describe('removing Modwarden removes no module', () => {
  const world = useWorld({ fresh: true });

  /** One module that is enabled, and one whose removal is blocked. */
  async function twoModules() {
    const [running, blocked] = [sampleModule(), sampleModule()];
    await Promise.all([world.release(running), world.release(blocked)]);
    await world.list(running.name, blocked.name);
    await world.kyma(({ state }) => assert.equal(state, 'Ready'));
    const thing = await world.apply(blocked.thing('shop/a'));
    await world.list(running.name);
    await world.module(blocked.name, 'Deleting', because('RemovalBlocked', 'shop/a'));
    const all = [running, blocked].flatMap((module) => [module.defaultCr, ...module.objects()]);
    const manifests = [await world.manifest(running.name), await world.manifest(blocked.name)];
    return { running, thing, all, manifests, uids: await world.alive(...all) };
  }

  // Where the Kyma CRD is gone, the garbage collector cannot look the owner up, and leaves the Manifests.
  async function released(manifests) {
    for (const manifest of manifests) {
      await eventually(async () => {
        const live = await world.get(manifest);
        if (live) assert.deepEqual([live.metadata.finalizers, live.status.state], [undefined, 'Unmanaged']);
      });
    }
  }

  const ways = { 'the Kyma CRD': kymaCrd, 'the Manifest CRD': manifestCrd, 'its namespace': namespace(HOME) };
  for (const [what, container] of Object.entries(ways)) {
    it(`when ${what} is deleted`, async function () {
      world.needsControllerManager(this);
      const { thing, all, manifests, uids } = await twoModules();
      await world.deleteAnyway(container);
      await world.delete(thing);
      await world.gone(container);
      await released(manifests);
      assert.deepEqual(await world.alive(...all), uids);
    });
  }

  it('when the CRDs are deleted while it is down, and it adopts the modules once installed again', async function () {
    world.needsControllerManager(this);
    const { running, all, manifests, uids } = await twoModules();
    await world.kill();
    await world.delete(kymaCrd);
    await world.terminating(kyma([]));
    const last = world.run([
      'serve',
      '--no-webhooks',
      '--bind=127.0.0.1',
      `--metrics-port=${world.healthPort}`,
    ]);
    await world.gone(kymaCrd);
    await released(manifests);
    assert.deepEqual(await world.alive(...all), uids);

    await last.stop();
    await prepareForModwarden(world.client, HOME);
    await world.serve();
    await world.list(running.name);
    await world.module(running.name, 'Ready');
    assert.deepEqual(await world.alive(...all), uids);
  });
});
