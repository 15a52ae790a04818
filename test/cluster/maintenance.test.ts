import assert from 'node:assert/strict';
import { useFolder } from '../support/checking.ts';
import { eventually } from '../support/eventually.ts';
import { because, naming } from '../support/messages.ts';
import { edited, kyma, sampleModule } from '../support/objects.ts';
import { useWorld } from '../support/world.ts';

const DOWNTIME = { requiresDowntime: true };
const inSeconds = (seconds) => new Date(Date.now() + seconds * 1000).toISOString();
const window = (from) => ({ begin: inSeconds(from), end: inSeconds(from + 7200) });

describe('a version that requires downtime', () => {
  const world = useWorld();
  const folder = useFolder();

  function serve(policy) {
    folder.write('policy.json', JSON.stringify(policy));
    return world.serve('--maintenance-policy', `${folder.path}/policy.json`);
  }
  async function waiting(module) {
    await world.install(module);
    await world.release(module, '2.0.0', DOWNTIME);
    const status = await world.module(module.name, 'Ready', naming('maintenance window', '2.0.0'));
    await world.pass(module.name);
    assert.deepEqual([status.maintenance, status.version, status.overall], [true, '1.0.0', 'Ready']);
    assert.equal(await world.image(module.manager()), 'example.com/manager:1.0.0');
  }

  it('is an Error where there is no policy, and what runs stays', async () => {
    const module = sampleModule();
    await world.install(module);
    await world.release(module, '2.0.0', DOWNTIME);
    assert.equal((await world.module(module.name, 'Error', naming('--maintenance-policy'))).version, '1.0.0');
    assert.equal(await world.metric('lifecycle_mgr_maintenance_window_config_read_success'), 0);
  });

  it('is installed at once the first time, and the policy shows in the metrics', async () => {
    await serve({ default: window(86_400) });
    assert.equal((await world.install(sampleModule(), DOWNTIME)).maintenance, false);
    assert.equal(await world.metric('lifecycle_mgr_maintenance_window_config_read_success'), 1);
  });

  const WAYS = {
    skipMaintenanceWindows: () => world.patch(kyma([]), { spec: { skipMaintenanceWindows: true } }),
    'a pin': ({ name }) => world.list({ name, version: '2.0.0' }),
    'a label that matches a rule whose window is open': () =>
      world.patch(kyma([]), { metadata: { labels: { 'kyma-project.io/region': 'eu-west' } } }),
  };
  for (const [way, take] of Object.entries(WAYS)) {
    it(`stops waiting for ${way}`, async () => {
      await serve({
        rules: [{ match: { region: '^eu-' }, windows: [window(-60)] }],
        default: window(86_400),
      });
      const module = sampleModule();
      await waiting(module);
      await take(module);
      assert.equal((await world.module(module.name, 'Ready', '2.0.0')).maintenance, false);
    });
  }

  it('waits in repair, and is installed by itself when the window opens', async () => {
    await serve({ default: window(86_400) });
    const module = sampleModule();
    await waiting(module);
    await world.delete(module.role);
    await world.exists(module.role);

    const opening = window(8);
    await serve({ default: opening });
    await eventually(async () =>
      assert.equal(await world.image(module.manager()), 'example.com/manager:2.0.0'),
    );
    assert.ok(Date.now() >= Date.parse(opening.begin));
    assert.equal((await world.module(module.name, 'Ready', '2.0.0')).maintenance, false);
  });

  it('is not installed after its window has closed, though it was tried within it', async () => {
    await serve({ rules: [{ match: { plan: 'open' }, windows: [window(-60)] }], default: window(86_400) });
    const module = sampleModule();
    await world.install(module);
    const plan = (name) =>
      world.patch(kyma([]), edited({}, { 'metadata.labels': { 'kyma-project.io/broker-plan-name': name } }));
    await plan('open');
    await world.publish(module.name, '2.0.0', undefined, { ...module.spec(), ...DOWNTIME });
    await world.module(module.name, 'Error', because('ManifestUnavailable', '404'));
    await plan('closed');
    await world.module(module.name, 'Ready', naming('maintenance window', '2.0.0'));
    await world.release(module, '2.0.0', DOWNTIME);
    await world.pass(module.name);
    assert.equal((await world.manifest(module.name)).spec.version, '1.0.0');
  });
});
