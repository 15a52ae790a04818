import assert from 'node:assert/strict';
import { eventually } from '../support/eventually.ts';
import { because, naming } from '../support/messages.ts';
import { kyma, object, sampleModule } from '../support/objects.ts';
import { reservePorts } from '../support/ports.ts';
import { useWorld } from '../support/world.ts';

const validating = object(
  'admissionregistration.k8s.io/v1',
  'ValidatingWebhookConfiguration',
  'modwarden-modules',
);

describe('the admission server', () => {
  const world = useWorld();
  const dryCreate = async (cr) => world.client.create(await world.resourceOf(cr), cr, { dryRun: true });

  it('adds the manager finalizer when anyone creates the default CR, and at no other time', async () => {
    const module = sampleModule({ guarded: true });
    await world.install(module, { entry: { customResourcePolicy: 'Ignore' } });
    const withOwn = module.operator('kyma-system/default', { finalizers: ['example.com/mine'] });
    await eventually(async () => {
      assert.deepEqual((await dryCreate(withOwn)).metadata.finalizers, [
        'example.com/mine',
        module.finalizer,
      ]);
    });
    assert.deepEqual((await world.apply(module.defaultCr)).metadata.finalizers, [module.finalizer]);
    assert.equal((await world.dropFinalizers(module.defaultCr)).metadata.finalizers, undefined);
    for (const other of ['kyma-system/other', 'shop/default']) {
      assert.equal((await world.apply(module.operator(other))).metadata.finalizers, undefined);
    }
  });

  it('registers again when its configuration is deleted', async () => {
    await world.delete(validating);
    await world.exists(validating);
  });

  it('is not ready while the API server cannot reach it, and says why', async () => {
    [world.port, world.healthPort] = await reservePorts(2);
    const ports = [`--port=${world.port}`, `--metrics-port=${world.healthPort}`];
    const lost = world.run(['serve', '--bind=127.0.0.1', ...ports, '--webhook-url=https://127.0.0.1:1']);
    // What it proves here is the leader's address, and that must not count for its own.
    await eventually(async () => assert.equal(await world.readiness(), 'ok\n'));
    await world.server.stop();
    await eventually(async () =>
      assert.match(await world.readiness(), naming('webhooks', 'connection refused')),
    );
    assert.equal((await lost.stop()).code, 0);
    await world.serve();
  });

  it('when down, blocks only edits of a Kyma, and never the removal of a finalizer', async () => {
    const module = sampleModule({ guarded: true });
    await world.install(module);
    await world.server.stop('SIGKILL');
    await assert.rejects(world.list(), /failed calling webhook/);
    await world.dropFinalizers(module.defaultCr);
    await world.delete(module.defaultCr);
    await world.apply(module.defaultCr);
    await world.delete(kyma([]));
    await world.dropFinalizers(kyma([]));
    await world.gone(kyma([]));
    await world.serve();
  });

  it('lets a re-enable through under off, which the reconciler then handles', async () => {
    await world.serve('--contract=reenable-while-deleting=off', '--contract=manager-finalizer=off');
    const module = sampleModule({ guarded: true });
    await world.install(module);
    await world.list();
    await world.terminating(module.defaultCr);
    await world.list(module.name);
    await world.module(module.name, 'Processing', because('WaitingForOldDefaultCR'));
    await world.dropFinalizers(module.defaultCr);
    await world.module(module.name, 'Ready');
    assert.deepEqual((await world.get(module.defaultCr)).metadata.finalizers, [module.finalizer]);
  });
});
