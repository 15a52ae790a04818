// Modwarden as its own manifests install it. No kubelet runs here, so the test starts the pod's process.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from './eventually.ts';
import { HOME, object } from './objects.ts';
import { skipWithout } from './optional.ts';
import { reservePorts } from './ports.ts';
import { ROOT } from './process.ts';

export const DEPLOYMENT = object('apps/v1', 'Deployment', `${HOME}/modwarden-modules`);

export function needsPort443(context) {
  if (
    process.platform === 'linux' &&
    (process.getuid() === 0 ||
      Number(readFileSync('/proc/sys/net/ipv4/ip_unprivileged_port_start', 'utf8')) <= 443)
  )
    return;
  skipWithout(context, "the right to listen on port 443 of a Service's loopback address");
}

export async function applyShipped(world, folder = '') {
  const { code, stderr } = await world.kubectl([
    'apply',
    '--server-side',
    '--force-conflicts',
    '-k',
    join(ROOT, 'manifests', folder),
  ]);
  assert.deepEqual([code, stderr], [0, '']);
}

/** Writes a new token where the running server reads it, as the kubelet does. */
export async function issueToken(world, ...flags) {
  const { serviceAccountName } = (await world.get(DEPLOYMENT)).spec.template.spec;
  const { stdout } = await world.kubectl(['create', 'token', serviceAccountName, ...flags]);
  writeFileSync(join(world.plane.directory, 'token'), stdout);
}

/** With the Deployment's own arguments and its ServiceAccount's token, on the address of its Service. */
export async function serveAsInstalled(world, flags = [], tokenFlags = []) {
  await applyShipped(world);
  await issueToken(world, ...tokenFlags);
  const config = JSON.parse(readFileSync(world.plane.kubeconfig, 'utf8'));
  config.users[0].user = { tokenFile: 'token' };
  writeFileSync(join(world.plane.directory, 'pod.kubeconfig'), JSON.stringify(config));

  const [{ args, readinessProbe }] = (await world.get(DEPLOYMENT)).spec.template.spec.containers;
  const { clusterIP, ports } = (await world.get(object('v1', 'Service', `${HOME}/modwarden-modules`))).spec;
  const [metricsPort] = await reservePorts(1);
  const env = {
    KUBECONFIG: join(world.plane.directory, 'pod.kubeconfig'),
    MODWARDEN_BIND: clusterIP,
    MODWARDEN_PORT: `${ports[0].port}`,
    MODWARDEN_METRICS_PORT: `${metricsPort}`,
  };
  world.server = world.run([...args, ...flags], { env });
  for (const path of [readinessProbe.httpGet.path, '/readyz']) {
    await eventually(async () =>
      assert.equal(await (await fetch(`http://${clusterIP}:${metricsPort}${path}`)).text(), 'ok\n'),
    );
  }
}
