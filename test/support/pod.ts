// Does for one Deployment's pod what the kubelet and kube-proxy would, with `buildah run` and on loopback addresses.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { fieldAt } from '../../src/api/object.ts';
import { FILES } from '../../src/sandbox/arguments.ts';
import { eventually } from './eventually.ts';
import { HOME, object } from './objects.ts';
import { start } from './process.ts';

const ACCOUNT_MOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';

/** Leads a Service's first port to `to`. Gives its address, and the function that ends this. */
export async function route(world, path, to) {
  const { clusterIP, ports } = (await world.get(object('v1', 'Service', path))).spec;
  const target = to(ports[0].targetPort);
  const forwarder = createServer((socket) => {
    const upstream = connect(target);
    socket
      .on('error', () => upstream.destroy())
      .pipe(upstream.on('error', () => socket.destroy()))
      .pipe(socket);
  });
  await once(forwarder.listen(ports[0].port, clusterIP), 'listening');
  return { host: clusterIP, port: ports[0].port, stop: () => forwarder.close() };
}

async function accountFolder(world, parent, name) {
  const folder = mkdtempSync(join(parent, 'account-'));
  chmodSync(folder, 0o755);
  const files = {
    token: (await world.shell(`kubectl create token ${name} -n ${HOME}`)).stdout.trim(),
    'ca.crt': readFileSync(join(world.plane.directory, FILES.caBundle)),
    namespace: HOME,
  };
  for (const [file, content] of Object.entries(files)) writeFileSync(join(folder, file), content);
  return folder;
}

/** buildah starts the container's process through helpers of its own, each the only child of the one before. */
function innermost(pid) {
  const { stdout } = spawnSync('ps', ['-o', 'pid=', '--ppid', `${pid}`], { encoding: 'utf8' });
  return stdout.trim() ? innermost(Number(stdout)) : pid;
}

let count = 0;

/** `api` is the route of the Service `kubernetes`. Resolves once the pod's probes pass and its webhooks are called. */
export async function startPod(world, buildah, name, api) {
  const { template } = (await world.get(object('apps/v1', 'Deployment', `${HOME}/${name}`))).spec;
  const [spec] = template.spec.containers;
  const podIP = `127.78.0.${++count}`;
  const portOf = (wanted) => spec.ports.find((port) => port.name === wanted).containerPort;
  const valueOf = ({ value, valueFrom }) =>
    value ?? fieldAt({ metadata: { namespace: HOME } }, valueFrom.fieldRef.fieldPath.split('.'));
  const variables = [
    ...spec.env.map((variable) => `${variable.name}=${valueOf(variable)}`),
    `KUBERNETES_SERVICE_HOST=${api.host}`,
    `KUBERNETES_SERVICE_PORT=${api.port}`,
    // It shares this machine's network, so it is given one address to listen on.
    `MODWARDEN_BIND=${podIP}`,
  ];
  const container = await buildah.shell(`buildah from --pull-never ${spec.image}`);
  const { Entrypoint } = JSON.parse(await buildah.shell(`buildah inspect ${container}`)).OCIv1.config;
  const root = await buildah.shell(`buildah mount ${container}`);
  const account = await accountFolder(world, buildah.directory, template.spec.serviceAccountName);
  const flags = [
    ...variables.map((variable) => `--env=${variable}`),
    ...spec.securityContext.capabilities.drop.map((capability) => `--cap-drop=${capability}`),
    `--volume=${account}:${ACCOUNT_MOUNT}:ro`,
  ];
  const service = await route(world, `${HOME}/${name}`, (port) => ({ host: podIP, port: portOf(port) }));
  const running = start('buildah', ['run', ...flags, container, '--', ...Entrypoint, ...spec.args], {
    env: buildah.env,
  });
  const pid = () => innermost(running.child.pid);
  const pod = {
    pid,
    root,
    logs: () => running.stdout + running.stderr,
    stop(signal = 'SIGTERM') {
      if (running.child.exitCode === null) process.kill(pid(), signal);
      return running.ended.finally(service.stop);
    },
  };
  const probes = [spec.startupProbe, spec.livenessProbe, spec.readinessProbe].map(({ httpGet }) => httpGet);
  try {
    for (const { path, port } of [...probes, { path: '/readyz', port: 'metrics' }])
      await eventually(async () =>
        assert.equal(await (await fetch(`http://${podIP}:${portOf(port)}${path}`)).text(), 'ok\n'),
      );
  } catch (error) {
    await pod.stop('SIGKILL');
    throw new Error(`${name} did not become ready:\n${pod.logs()}`, { cause: error });
  }
  return pod;
}
