import assert from 'node:assert/strict';
import { eventually } from '../support/eventually.ts';
import { because, naming } from '../support/messages.ts';
import { configMap, kyma, sampleModule } from '../support/objects.ts';
import { useWorld } from '../support/world.ts';

describe('managed: false', () => {
  const world = useWorld({ serve: ['--contract', 'unmanage-pending=off'] });
  const labels = (objects) =>
    Promise.all(
      objects.map(async (o) => (await world.get(o)).metadata.labels?.['operator.kyma-project.io/managed-by']),
    );
  const unmanage = async ({ name }, entry = {}) => {
    await world.list({ name, managed: false, ...entry });
    return world.module(name, 'Unmanaged');
  };

  for (const customResourcePolicy of ['CreateAndDelete', 'Ignore']) {
    it(`under ${customResourcePolicy} drops labels and Manifest, can be taken back, and leaves everything when the entry goes`, async () => {
      const module = sampleModule();
      const entry = { customResourcePolicy };
      await world.install(module, { entry });
      const all = [...module.objects(), await world.apply(module.defaultCr)];
      const uids = await world.alive(...all);

      const { manifest, template, resource, overall } = await unmanage(module, entry);
      assert.deepEqual([manifest, template, resource, overall], [undefined, undefined, undefined, 'Ready']);
      assert.deepEqual(new Set(await labels(all)), new Set([undefined]));
      await eventually(async () => assert.equal(await world.manifest(module.name), undefined));
      assert.equal(
        await world.metric('lifecycle_mgr_module_state', { module_name: module.name, state: 'Unmanaged' }),
        1,
      );

      await world.list({ name: module.name, ...entry });
      await world.module(module.name, 'Ready');
      assert.deepEqual(new Set(await labels(module.objects())), new Set(['kyma']));
      await unmanage(module, entry);
      await world.list();
      await world.removed(module.name);
      assert.deepEqual(await world.alive(...all), uids);
    });
  }

  const NEXT = { 'taken out': () => [], 'managed again': (name) => [name] };
  for (const [what, modules] of Object.entries(NEXT)) {
    it(`with the entry ${what} at once, and one object already missing, uninstalls nothing`, async () => {
      const module = sampleModule();
      const missing = configMap(`kyma-system/${module.name}`);
      await world.install(module, { add: [missing] });
      const uids = await world.alive(...module.objects(), module.defaultCr);
      // The reconciler is kept busy with an earlier edit, so that no pass ever sees the entry unmanaged.
      let [held, release] = [false, () => {}];
      const gate = new Promise((resolve) => (release = resolve));
      world.proxy.intercept = (line) => {
        if (line.includes(`configmaps/${module.name}`) && line.startsWith('PATCH')) return 500;
        return /^PUT .*kymas\/default\/status/.test(line) && (held = true) ? gate : undefined;
      };
      await world.delete(missing);
      await eventually(() => assert.ok(held));
      await world.list({ name: module.name, managed: false });
      await world.list(...modules(module.name));
      world.proxy.intercept = () => undefined;
      release();

      await (what === 'taken out' ? world.removed(module.name) : world.module(module.name, 'Ready'));
      assert.deepEqual(await world.alive(...module.objects(), module.defaultCr), uids);
      assert.deepEqual(
        new Set(await labels(module.objects())),
        new Set([what === 'taken out' ? undefined : 'kyma']),
      );
    });
  }

  it('that has begun is finished after a restart, though the entry is gone by then', async () => {
    const module = sampleModule();
    await world.install(module);
    await world.delete(module.account);
    world.proxy.intercept = (line) => (line.startsWith(`PATCH /apis/apps/v1`) ? 500 : undefined);
    await world.list({ name: module.name, managed: false });
    await world.module(module.name, 'Error', because('RequestFailed', 'injected 500'));
    await world.list();
    await world.server.stop('SIGKILL');
    world.proxy.intercept = () => undefined;
    await world.serve('--contract', 'unmanage-pending=off');
    await world.removed(module.name);
    await world.alive(module.manager(), module.defaultCr);
  });

  it('leaves the label on what another module ships too', async () => {
    const [module, other] = [sampleModule(), sampleModule()];
    await world.release(other, '1.0.0', { add: [module.role] });
    await world.release(module);
    await world.list(module.name, other.name);
    await world.kyma(({ state }) => assert.equal(state, 'Ready'));
    const revisions = await world.revisions([module.role]);
    await world.apply(kyma([{ name: module.name, managed: false }, other.name]));
    await world.module(module.name, 'Unmanaged');
    assert.deepEqual(await world.revisions([module.role]), revisions);
  });

  it('is no way round the downgrade guard or a maintenance window', async () => {
    const module = sampleModule();
    await world.install(module);
    await unmanage(module);
    await world.release(module, '0.9.0');
    await world.list(module.name);
    await world.module(module.name, 'Warning', naming('1.0.0', 'unmanaged', '--version 0.9.0'));
    assert.equal(await world.image(module.manager()), 'example.com/manager:1.0.0');
    await world.release(module, '2.0.0', { requiresDowntime: true });
    await world.module(module.name, 'Error', naming('2.0.0', 'downtime'));
    await world.list({ name: module.name, version: '0.9.0' });
    await world.module(module.name, 'Ready', '0.9.0');
  });
});
