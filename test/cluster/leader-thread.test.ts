import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { freePorts } from '../../src/sandbox/child.ts';
import { eventually } from '../support/eventually.ts';
import { HOME, object, sampleModule } from '../support/objects.ts';
import { useWorld } from '../support/world.ts';

describe("the leader's thread", () => {
  const world = useWorld({ serve: false });

  // The world's own `serve` would delete the Lease.
  async function serve(kubeconfig) {
    const where = ['--bind=127.0.0.1', `--metrics-port=${(await freePorts(1))[0]}`];
    const server = world.run(['serve', '--no-webhooks', ...where, `--kubeconfig=${kubeconfig}`]);
    await eventually(() => assert.match(server.stdout + server.stderr, /"started"|modwarden: /));
    return /in use|EADDRINUSE/.test(server.stderr) ? serve(kubeconfig) : server;
  }

  it('works on the cluster of the Lease, though the current context changed while the replica waited', async () => {
    const lease = object('coordination.k8s.io/v1', 'Lease', `${HOME}/modwarden-modules`, {
      spec: { holderIdentity: 'another', leaseDurationSeconds: 3600 },
    });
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
});
