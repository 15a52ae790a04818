import assert from 'node:assert/strict';
import { MANIFESTS } from '../../src/api/resources.ts';
import { restoreFromBackup } from '../support/backup.ts';
import { eventually } from '../support/eventually.ts';
import { because, naming } from '../support/messages.ts';
import { annotated, configMap, edited, kyma, releaseMeta, sampleModule, secret } from '../support/objects.ts';
import { useWorld } from '../support/world.ts';

const RECORD = 'modwarden.dev/record';

describe('after a restore with no status, new UIDs and no owners', () => {
  const world = useWorld({ serve: ['--no-webhooks'] });
  async function restore(meanwhile = async () => {}) {
    await world.kill();
    await restoreFromBackup(world.client);
    await meanwhile();
    await world.serve('--no-webhooks');
  }

  it('a downgrade is still held, a deleted default CR is not made again, and repair needs no link', async () => {
    const module = sampleModule();
    await world.release(module, '0.9.0');
    await world.install(module);
    await world.apply(releaseMeta(module.name, { regular: '0.9.0' }));
    await world.delete(module.defaultCr);
    await world.module(module.name, 'Warning', because('DowngradeHeld'));
    world.web.serve(`/${module.name}-1.0.0.yaml`, 'no longer a manifest');

    await restore(() => world.delete(module.manager()));
    await world.module(module.name, 'Warning', { ...because('DowngradeHeld'), version: '1.0.0' });
    assert.equal(await world.image(module.manager()), 'example.com/manager:1.0.0');
    assert.equal(await world.get(module.defaultCr), undefined);
  });

  it('a removal still waits for the objects of a dropped CRD, is no longer forced, and ends', async () => {
    const module = sampleModule();
    await world.install(module);
    const extra = await world.apply(module.extra('shop/old'));
    await world.publish(
      module.name,
      '2.0.0',
      module.objects('2.0.0').filter((o) => o !== module.crds.extra),
      module.spec(),
    );
    await world.module(module.name, 'Ready', '2.0.0');
    await world.list();
    await world.module(module.name, 'Deleting', because('RemovalBlocked', 'shop/old'));

    await restore(async () =>
      world.patch(await world.manifest(module.name), {
        metadata: annotated({ 'modwarden.dev/force-removal': 'true' }),
      }),
    );
    await world.module(module.name, 'Deleting', because('RemovalBlocked', 'shop/old'));
    await world.alive(extra, module.manager());
    await world.delete(extra);
    await world.removed(module.name);
    await world.gone(...module.objects());
  });

  it('an upgrade still waits for its maintenance window, even with a default CR too large for an annotation', async () => {
    const module = sampleModule();
    await world.install(module, {
      data: edited(module.operator('default'), { 'spec.filler': 'x'.repeat(300_000) }),
    });
    await world.release(module, '2.0.0', { requiresDowntime: true });
    await world.module(module.name, 'Error', /downtime/);
    await restore();
    await world.module(module.name, 'Error', { message: /downtime/, version: '1.0.0' });
    await world.pass(module.name);
    assert.equal(await world.image(module.manager()), 'example.com/manager:1.0.0');
  });

  it('an annotation that cannot be read stops the module, and says so', async () => {
    const module = sampleModule();
    await world.install(module);
    const { annotations } = (await world.manifest(module.name)).metadata;
    const annotate = async (text) =>
      world.patch(await world.manifest(module.name), { metadata: annotated({ [RECORD]: text }) });
    await restore(() => annotate(annotations[RECORD].slice(0, -1)));
    await world.module(module.name, 'Error', because('RequestFailed', RECORD));
    await annotate(annotations[RECORD]);
    await world.module(module.name, 'Ready', '1.0.0');
  });

  it('a Manifest that an earlier Modwarden stored has gained its record, and its filled Secret is known for data', async () => {
    const module = sampleModule();
    const login = secret(`kyma-system/${module.name}`, { password: '' });
    await world.install(module, { add: [login] });
    await world.kill();
    // That release applied a filled value as its own, and recorded nothing about it.
    const filled = edited(secret(`kyma-system/${module.name}`, { password: 'only copy' }), {
      'metadata.labels': (await world.get(login)).metadata.labels,
    });
    await world.client.apply(await world.resourceOf(login), filled, {
      fieldManager: 'declarative.kyma-project.io/applier',
    });
    const stored = await world.patch(await world.manifest(module.name), {
      metadata: annotated({ [RECORD]: null }),
    });
    await world.client.update(MANIFESTS, edited(stored, { 'status.retention': undefined }), {
      subresource: 'status',
    });
    await world.release(module, '2.0.0');

    await world.serve('--no-webhooks');
    await world.module(module.name, 'Ready', '2.0.0');
    await world.alive(login);
    assert.equal(
      JSON.parse((await world.manifest(module.name)).metadata.annotations[RECORD]).installed.version,
      '2.0.0',
    );
  });
});

describe('undoing a disable', () => {
  const world = useWorld();

  it('by the command that status prints restores the channel, pin, patches and policy', async () => {
    const module = sampleModule();
    const login = secret('login', { password: '' });
    const patch = '[{"op": "add", "path": "/metadata/namespace", "value": "default"}]';
    const entry = {
      channel: 'fast',
      version: '1.0.0',
      customResourcePolicy: 'Ignore',
      patches: [{ target: { kind: 'Secret' }, patch }],
    };
    await world.install(module, { add: [login], entry, channel: 'fast' });
    const moved = await world.patch(secret('default/login'), { data: { password: btoa('only copy') } });
    const [before] = (await world.get(kyma([]))).spec.modules;
    await world.apply(module.thing('shop/orders'));
    await world.shell(`modwarden disable ${module.name}`);
    const { entry: shown } = await world.module(module.name, 'Deleting', because('RemovalBlocked'));
    assert.deepEqual(shown, before);

    const [{ command, loses }] = (await world.blocked(module.name)).toKeep;
    await world.shell(command);
    await world.module(module.name, 'Ready');
    assert.deepEqual([(await world.get(kyma([]))).spec.modules, loses], [[before], 'nothing']);
    assert.deepEqual(await world.alive(moved), [moved.metadata.uid]);

    await world.shell(`modwarden disable ${module.name} && modwarden enable ${module.name} --no-version`);
    const { version: _pin, ...unpinned } = before;
    assert.deepEqual((await world.get(kyma([]))).spec.modules, [unpinned]);
  });

  it('is not needed for a policy that is not recorded yet: that disable is denied, and works once it is', async () => {
    const module = sampleModule();
    await world.install(module, { add: [configMap(module.name)] });
    const pause = (value) =>
      world.patch(kyma([]), {
        metadata: { labels: { 'operator.kyma-project.io/skip-reconciliation': value } },
      });
    await pause('true');
    await world.list({ name: module.name, customResourcePolicy: 'Ignore' });
    await assert.rejects(world.list(), naming('[policy-pending]', 'Ignore'));
    await pause(null);
    await eventually(() => world.list());
    await world.module(module.name, 'Deleting', because('RemovalBlocked', 'kyma-system/default'));
    await world.alive(module.defaultCr);
  });
});
