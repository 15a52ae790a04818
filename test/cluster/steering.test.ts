import assert from 'node:assert/strict';
import { eventually } from '../support/eventually.ts';
import { crd, object, sampleModule } from '../support/objects.ts';
import { useWorld } from '../support/world.ts';

const FORCE = { metadata: { annotations: { 'modwarden.dev/force-removal': 'true' } } };

describe('overruling the lifecycle', () => {
  const world = useWorld();

  it('holds a version against a lower one, until a pin asks for it', async () => {
    const module = sampleModule();
    await world.release(module, '2.0.0');
    await world.list(module.name);
    await world.module(module.name, 'Ready');
    await world.release(module, '1.10.0');
    const held = await world.module(
      module.name,
      'Warning',
      /as a higher version \(2.0.0\).*--version 1.10.0/,
    );
    assert.deepEqual([held.version, held.overall], ['2.0.0', 'Warning']);
    await world.delete(module.role);
    await world.exists(module.role);
    assert.equal(await world.image(module.manager()), 'example.com/manager:2.0.0');

    await world.list({ name: module.name, version: '1.10.0' });
    await world.release(module, '2.0.1');
    await world.module(module.name, 'Ready', '1.10.0');
    await world.list(module.name);
    await world.module(module.name, 'Ready', '2.0.1');
  });

  it("forces one removal: it deletes only objects of the manifest's CRDs, and removes no finalizer", async () => {
    const module = sampleModule();
    const foreign = object('foreign.example.com/v1', 'Claim', 'shop/a');
    const associatedResources = [
      ...module.spec().associatedResources,
      { group: 'foreign.example.com', version: 'v1', kind: 'Claim' },
    ];
    await world.install(module, { associatedResources });
    const held = module.thing('shop/held', { finalizers: ['example.com/slow'] });
    await world.apply(crd('foreign.example.com', 'Claim'), foreign, held, module.operator('shop/mine'));

    // Asked for too early, it is dropped.
    await world.patch(await world.manifest(module.name), FORCE);
    await eventually(async () =>
      assert.equal((await world.manifest(module.name)).metadata.annotations, undefined),
    );
    await world.list();
    await world.module(module.name, 'Deleting', /removal waits for/);

    const { metadata } = await world.manifest(module.name);
    const { stderr } = await world.kubectl([
      'annotate',
      'manifest',
      metadata.name,
      'modwarden.dev/force-removal=true',
    ]);
    assert.match(
      stderr,
      /\[removal-blocked\] forcing .* deletes 1 Operator \(shop\/mine\), 1 Thing \(shop\/held\), and leaves 1 Claim/,
    );
    await world.module(module.name, 'Deleting', /deletion of 1 Thing \(shop\/held\)/);
    await world.alive(module.manager());
    await world.dropFinalizers(held);
    await world.gone(...module.objects());
    await world.alive(foreign);
  });
});
