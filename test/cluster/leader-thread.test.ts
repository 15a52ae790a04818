import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from '../support/eventually.ts';
import { HOME, object, sampleModule } from '../support/objects.ts';
import { reservePorts } from '../support/ports.ts';
import { useWorld } from '../support/world.ts';

describe("the leader's thread", () => {
  const world = useWorld({ serve: false });
  const lease = object('coordination.k8s.io/v1', 'Lease', `${HOME}/modwarden-modules`, {
    spec: { holderIdentity: 'another', leaseDurationSeconds: 3600 },
  });

  // The world's own `serve` would delete the Lease.
  async function serve(kubeconfig) {
    [world.healthPort] = await reservePorts(1);
    const where = ['--bind=127.0.0.1', `--metrics-port=${world.healthPort}`];
    const server = world.run(['serve', '--no-webhooks', ...where, `--kubeconfig=${kubeconfig}`]);
    await eventually(() => assert.match(server.stdout, /"started"/, server.stderr));
    return server;
  }

  it('works on the cluster of the Lease, though the current context changed while the replica waited', async () => {
    await world.apply(lease);
    const config = JSON.parse(readFileSync(world.plane.kubeconfig, 'utf8'));
    const [{ context }] = config.contexts;
    config.clusters.push({ name: 'other', cluster: { server: world.web.origin } });
    config.contexts.push({ name: 'other', context: { ...context, cluster: 'other' } });
    const path = join(world.plane.directory, 'two-contexts');
    writeFileSync(path, JSON.stringify(config));
    const server = await serve(path);
    assert.equal((await world.get(lease)).spec.holderIdentity, 'another');

    writeFileSync(path, JSON.stringify({ ...config, 'current-context': 'other' }));
    await world.delete(lease);
    assert.equal((await world.install(sampleModule())).state, 'Ready');
    await server.stop();
  });

  it('makes the replica unready while its own watches fail, and reviews are still served', async () => {
    const reports = (pattern) => eventually(async () => assert.match(await world.readiness(), pattern));
    const refuse = (line) => (/^GET .*\/kymas\?/.test(line) ? 403 : undefined);
    const watches = () => world.proxy.requests.filter((line) => line.includes('/kymas?watch'));
    await world.apply(lease);
    const server = await serve(world.proxy.kubeconfig);
    await reports(/^ok/);
    await eventually(() => assert.ok(watches().length > 0));
    const before = watches().length;

    world.proxy.intercept = refuse;
    await world.delete(lease);
    await reports(/the reconciler is starting/);
    world.proxy.intercept = () => undefined;
    await reports(/^ok/);

    // It began later than the watch for reviews, so its resourceVersion tells it apart.
    await eventually(() => assert.ok(watches().length > before));
    const own = /resourceVersion=\d+/.exec(watches().at(-1))[0];
    world.proxy.intercept = refuse;
    await eventually(async () => {
      world.proxy.cut(new RegExp(`/kymas\\?watch.*${own}\\b`));
      assert.match(await world.readiness(), /watch of kymas/);
    });
    assert.equal(await world.readiness('?serving'), 'ok\n');
    await server.stop();
  });
});
