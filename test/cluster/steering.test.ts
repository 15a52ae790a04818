import assert from 'node:assert/strict';
import { eventually } from '../support/eventually.ts';
import { because, FINALIZING } from '../support/messages.ts';
import { crd, edited, object, sampleModule } from '../support/objects.ts';
import { corpusFile, corpusOrSkip } from '../support/optional.ts';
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
      because('DowngradeHeld', '2.0.0', '--version 1.10.0'),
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

  it('rolls a release whose manager never runs back by the command that status prints, and resumes without the pin', async () => {
    const module = sampleModule();
    await world.install(module);
    const broken = edited(module.manager('2.0.0'), {
      'metadata.annotations': { 'sandbox.modwarden.dev/unavailable': 'true' },
    });
    await world.release(module, '2.0.0', { add: [broken] });
    const waiting = { ...because('WaitingForManager'), version: '2.0.0' };
    assert.equal((await world.module(module.name, 'Processing', waiting)).lastReadyVersion, '1.0.0');
    const [, command] = /modwarden (enable .* --version 1\.0\.0.*)$/m.exec(
      (await world.run(['status']).ended).stdout,
    );
    assert.equal((await world.run(command.split(' ')).ended).code, 0);
    await world.module(module.name, 'Ready', '1.0.0');
    assert.equal(await world.image(module.manager()), 'example.com/manager:1.0.0');

    await world.release(module, '2.0.1');
    await world.run(['enable', module.name, '--no-version']).ended;
    assert.equal((await world.module(module.name, 'Ready', '2.0.1')).lastReadyVersion, '2.0.1');
    await world.publish(module.name, '3.0.0', undefined, module.spec());
    await world.module(
      module.name,
      'Error',
      because('ManifestUnavailable', '404', new RegExp(`modwarden enable ${module.name} --version 2.0.1$`)),
    );
  });

  it("rolls back past a stored version of telemetry-manager's CRDs, which have no objects", async function () {
    corpusOrSkip(this);
    for (const version of ['1.30.0', '1.69.0'])
      await world.publish(
        'telemetry',
        version,
        corpusFile('modules', 'telemetry-manager', version, 'manifest.yaml'),
      );
    await world.list('telemetry');
    await world.module('telemetry', 'Ready', '1.69.0');
    await world.list({ name: 'telemetry', version: '1.30.0' });
    await world.module('telemetry', 'Ready', '1.30.0');
    const { status } = await world.get(crd('telemetry.kyma-project.io', 'TracePipeline'));
    assert.deepEqual(status.storedVersions, ['v1alpha1']);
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
      assert.equal(
        (await world.manifest(module.name)).metadata.annotations['modwarden.dev/force-removal'],
        undefined,
      ),
    );
    await world.list();
    await world.module(module.name, 'Deleting', because('RemovalBlocked'));

    const { metadata } = await world.manifest(module.name);
    const { stderr } = await world.kubectl([
      'annotate',
      'manifest',
      metadata.name,
      'modwarden.dev/force-removal=true',
    ]);
    assert.match(
      stderr,
      /\[removal-blocked\] .*deletes.*1 Operator \(shop\/mine\), 1 Thing \(shop\/held\).*leaves.*1 Claim/,
    );
    await world.module(
      module.name,
      'Deleting',
      because(FINALIZING, '1 Thing (shop/held)', 'example.com/slow'),
    );
    await world.alive(module.manager());
    await world.dropFinalizers(held);
    await world.gone(...module.objects());
    await world.alive(foreign);
  });
});
