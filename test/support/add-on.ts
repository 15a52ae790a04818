// An add-on as its manifests install it, with no rights but its ServiceAccount's.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { LEASES } from '../../src/api/resources.ts';
import { eventually } from './eventually.ts';
import { applyShipped } from './installed.ts';
import { HOME, namespace, object } from './objects.ts';
import { reservePorts } from './ports.ts';

export async function installAddOn(world, component) {
  if (!(await world.get(namespace(HOME)))) await world.apply(namespace(HOME));
  await applyShipped(world, component);
}

/** It reaches the API server through the world's proxy, unless `direct`. */
export async function serveAddOn(world, component, flags = [], { env, direct = false } = {}) {
  const name = `modwarden-${component}`;
  const kubeconfig = await world.kubeconfigOf({ namespace: HOME, name });
  const [own, proxied] = [kubeconfig, world.proxy.kubeconfig].map((file) =>
    JSON.parse(readFileSync(file, 'utf8')),
  );
  if (!direct) writeFileSync(kubeconfig, JSON.stringify({ ...own, clusters: proxied.clusters }));
  const [port, healthPort] = await reservePorts(2);
  const where = ['--bind', '127.0.0.1', '--port', `${port}`, '--metrics-port', `${healthPort}`];
  const url = ['--webhook-url', `https://127.0.0.1:${port}`];
  const server = world.run(['serve', component, '--kubeconfig', kubeconfig, ...where, ...url, ...flags], {
    env,
  });
  await eventually(() => assert.match(server.stdout + server.stderr, /"started"|modwarden: /));
  assert.equal(server.stderr, '');
  await eventually(async () =>
    assert.equal(await (await fetch(`http://127.0.0.1:${healthPort}/readyz`)).text(), 'ok\n'),
  );
  return {
    server,
    healthPort,
    metric: (metric, labels) => world.metric(metric, labels, healthPort),
    metrics: async () => (await fetch(`http://127.0.0.1:${healthPort}/metrics`)).text(),
    async kill() {
      await server.stop('SIGKILL');
      await world.client.delete(LEASES, { namespace: HOME, name });
    },
  };
}

/** Waits for the Ready condition of the object's current generation to have this reason. Gives the status and the message. */
export function readyAs(world, target, reason, pattern = /./) {
  return eventually(async () => {
    const { metadata, status } = await world.get(target);
    const ready = status?.conditions?.find(({ type }) => type === 'Ready');
    assert.equal(ready?.observedGeneration, metadata.generation, `${metadata.name} has not been looked at`);
    assert.equal(ready.reason, reason, JSON.stringify(ready));
    assert.match(ready.message, pattern);
    return { ...status, message: ready.message, ready: ready.status };
  });
}

export function secret(path, stringData, type = 'Opaque') {
  return object('v1', 'Secret', path, { type, stringData });
}

export async function eventsAbout(world, { kind, metadata }) {
  const fieldSelector = `involvedObject.kind=${kind},involvedObject.name=${metadata.name}`;
  const { items } = await world.client.getPath(`/api/v1/events?fieldSelector=${fieldSelector}`);
  return items.map(({ reason, message }) => `${reason}: ${message}`);
}
