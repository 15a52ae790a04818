// What a fleet costs its control plane, which is a real API server in every row.
import assert from 'node:assert/strict';
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { KYMAS, MODULE_CONFIGS } from '../../src/api/resources.ts';
import { mapParallel } from '../../src/base/map-parallel.ts';
import { WatchCache } from '../../src/kube/watch-cache.ts';
import { kubeconfigOf } from '../../src/sandbox/arguments.ts';
import { inlineKubeconfig, runtimeSecret } from '../../src/sandbox/runtimes.ts';
import { startSandbox } from '../../src/sandbox/sandbox.ts';
import { HOME, kyma, sampleModule } from '../support/objects.ts';
import { binaries, World } from '../support/world.ts';
import { cpuOf, MEASURED, memoryOf, printTable, socketsOf, timed, writesTo } from './measure.ts';

const MODULES = 5;
// Longer than it takes for every watch to be renewed, and for every idle connection to be closed.
const SETTLED_MS = 60_000;
// For each runtime.
const PATIENCE_MS = 3000;

async function realRuntimes(size) {
  const { controllerManager: _unused, ...programs } = await binaries();
  const all = [];
  while (all.length < size) all.push(await startSandbox({ binaries: programs, namespace: HOME, bare: true }));
  return {
    kubeconfigs: all.map(({ plane }) => inlineKubeconfig(plane)),
    writes: async () => (await Promise.all(all.map(writesTo))).reduce((a, b) => a + b),
    stop: () => Promise.all(all.map((sandbox) => sandbox.stop())),
  };
}

export async function simulatedRuntimes(size) {
  const child = fork(new URL('simulated/server.ts', import.meta.url));
  const [{ port, ca }] = await once(child, 'message');
  const cluster = (index) => ({
    server: `https://127.0.0.1:${port}/${index}`,
    'certificate-authority-data': Buffer.from(ca).toString('base64'),
  });
  return {
    kubeconfigs: Array.from({ length: size }, (_, index) =>
      kubeconfigOf({ name: 'runtime', token: 'any', cluster: cluster(index) }),
    ),
    writes: async () => child.send('count') && (await once(child, 'message'))[0].writes,
    stop: () => child.kill(),
  };
}

async function until(world, caches, problem) {
  const started = Date.now();
  for (let found = problem(); found; found = problem()) {
    if (Date.now() - started > 60_000 + caches.kymas.list().length * PATIENCE_MS) {
      const example = caches.kymas.list().find(({ status }) => status?.state !== 'Ready');
      assert.fail(`${found}\n${JSON.stringify(example?.status)}\n${world.logs()}`);
    }
    await sleep(50);
  }
}

async function measure(world, runtimes, caches) {
  const { server } = world;
  const size = runtimes.kubeconfigs.length;
  const modules = Array.from({ length: MODULES }, () => sampleModule());
  for (const module of modules) await world.release(module);
  const empty = { ...(await memoryOf(server)), sockets: socketsOf(server) };
  const arrived = (version) => () => {
    const done = caches.kymas
      .list()
      .filter(
        ({ status }) =>
          status?.state === 'Ready' &&
          status.modules?.length === MODULES &&
          status.modules.some((module) => module.version === version),
      );
    const copies = caches.configs.list().filter(({ status }) => status?.state === 'Ready');
    return (
      (done.length < size || copies.length < size * MODULES) &&
      `${done.length} are Ready at ${version}, with ${copies.length} ModuleConfigs`
    );
  };

  const install = await timed(async () => {
    await mapParallel([...runtimes.kubeconfigs.entries()], ([index, kubeconfig]) =>
      world.apply(
        runtimeSecret(HOME, `skr${index}`, kubeconfig),
        kyma(
          modules.map(({ name }) => name),
          { name: `skr${index}` },
        ),
      ),
    );
    await until(world, caches, arrived('1.0.0'));
  });
  await sleep(5000);
  const cpuBefore = cpuOf(server);
  const rollout = await timed(() =>
    world.release(modules[0], '1.1.0').then(() => until(world, caches, arrived('1.1.0'))),
  );

  const rolloutCpu = cpuOf(server) - cpuBefore;
  await sleep(10_000);
  const writes = async () => (await writesTo(world)) + (await runtimes.writes());
  const before = { writes: await writes(), cpu: cpuOf(server) };
  assert.ok(before.writes > size * MODULES, 'writes are not being counted');
  await sleep(SETTLED_MS);
  const settled = { writes: (await writes()) - before.writes, cpu: cpuOf(server) - before.cpu };
  process.stderr.write(server.stderr);
  const [sockets, memory] = [socketsOf(server), await memoryOf(server)];
  return {
    'Install, s': install,
    'Rollout, s': rollout,
    'Rollout a runtime, ms': (rollout * 1000) / size,
    'Of that its own CPU, ms': (rolloutCpu * 1000) / size,
    'Peak, MB': memory.peak,
    'Resident, MB': memory.resident,
    'Resident a runtime, MB': (memory.resident - empty.resident) / size,
    'Heap a runtime, MB': (memory.heap - empty.heap) / size,
    'Sockets a runtime': (sockets - empty.sockets) / size,
    'Leases lost': server.stdout.split('no longer leading').length - 1,
    'Settled writes': settled.writes,
    'Settled CPU, %': (settled.cpu * 100_000) / SETTLED_MS,
  };
}

async function row(size, kind) {
  const world = new World();
  const runtimes = await (kind === 'real' ? realRuntimes : simulatedRuntimes)(size);
  const caches = {};
  try {
    await world.start();
    Object.assign(world, { env: MEASURED, urlFlags: ['--webhook-url', '--runtime-webhook-url'] });
    await world.serve('--mode=control-plane', `--kubeconfig=${world.plane.kubeconfig}`);
    caches.kymas = new WatchCache(world.client, { resource: KYMAS });
    caches.configs = new WatchCache(world.client, { resource: MODULE_CONFIGS });
    return { Runtimes: `${size}, ${kind}`, ...(await measure(world, runtimes, caches)) };
  } finally {
    for (const cache of Object.values(caches)) cache.stop();
    await world.stop();
    await runtimes.stop();
  }
}

/** Each argument is a row, such as `50:simulated`. */
export default async function fleet(...asked) {
  const rows = [];
  for (const text of asked.length > 0 ? asked : ['5:real', '50:simulated', '500:simulated']) {
    const [size, kind = 'simulated'] = text.split(':');
    console.error(`${size} ${kind} runtimes`);
    rows.push(await row(Number(size), kind));
  }
  printTable(rows);
}
