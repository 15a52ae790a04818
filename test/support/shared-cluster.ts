// An API server takes seconds to start, so the suites of one mocha worker use the same one, one after another.
// Between them, etcd is put back to how it was. That needs no finalizer or webhook to work, and misses no kind.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { KYMAS } from '../../src/api/resources.ts';
import { prepareForModwarden, startSandbox } from '../../src/sandbox/sandbox.ts';
import { readAll, readKeys, writeAll } from './etcd.ts';
import { eventually } from './eventually.ts';
import { HOME, kyma } from './objects.ts';

// Fair queuing costs time on each request, and a test cluster has no tenants to protect from each other.
const FLAGS = ['--enable-priority-and-fairness=false'];

async function groupsIn(client) {
  return (await client.getPath('/apis')).groups.map(({ name }) => name).toSorted();
}

async function takeSnapshot({ plane, client }) {
  return { values: await readAll(plane), groups: await groupsIn(client) };
}

const RESTORE_MS = 20_000;

async function restore({ plane, client }, { values, groups }) {
  const added = (await readKeys(plane)).filter((key) => !values.has(key));
  await writeAll(
    plane,
    added.map((key) => [key, undefined]),
  );
  const current = await readAll(plane);
  await writeAll(
    plane,
    [...values].filter(([key, value]) => current.get(key) !== value),
  );
  await eventually(async () => assert.deepEqual(await groupsIn(client), groups), RESTORE_MS);
}

/** Passes once the API server serves Kymas, and calls no webhook of an earlier suite for them. */
function takesKymas(client) {
  return eventually(() => client.apply(KYMAS, kyma([]), { dryRun: true }));
}

async function start(options) {
  const sandbox = await startSandbox({ ...options, bare: true, extraApiServerArguments: () => FLAGS });
  const { plane, client } = sandbox;
  await plane.stopControllerManager();
  // Mocha ends a worker that is slow to exit with this signal, which would leave the servers running.
  process.once('SIGTERM', () => process.exit(1));
  // The API server makes this only after it has become ready.
  await eventually(() => client.getPath('/api/v1/namespaces/default/services/kubernetes'));
  const bare = await takeSnapshot(sandbox);
  await prepareForModwarden(client, HOME);
  await eventually(() => client.getPath(`/apis/${KYMAS.group}`));
  const prepared = await takeSnapshot(sandbox);
  return {
    sandbox,
    bare,
    prepared,
    files: readdirSync(plane.directory),
    kubeconfig: readFileSync(plane.kubeconfig),
  };
}

let idle;

/** Gives a sandbox whose `stop` hands it back. Mocha's `exit` option ends the last one. */
export async function borrowSandbox({ bare, ...options }) {
  const isUsed = idle !== undefined;
  const cluster = idle ?? (await start(options));
  idle = undefined;
  const { sandbox, files, kubeconfig } = cluster;
  const { plane, client } = sandbox;

  for (const name of readdirSync(plane.directory))
    if (!files.includes(name)) rmSync(join(plane.directory, name), { recursive: true });
  writeFileSync(plane.kubeconfig, kubeconfig);
  try {
    await restore(sandbox, bare ? cluster.bare : cluster.prepared);
  } catch (error) {
    await sandbox.stop();
    if (!isUsed) throw error;
    // The API server is not told of these writes, and now and then keeps serving the groups of deleted CRDs.
    console.log('the shared API server did not become clean, so a new one is started');
    return borrowSandbox({ bare, ...options });
  }
  if (!bare) await takesKymas(client);
  // The garbage collector remembers kinds and owners, so each suite gets a new one.
  plane.startControllerManager();

  async function stop() {
    await plane.stopControllerManager();
    // A test that failed may have left the API server stopped.
    const isReady = await client.getText('/readyz').catch(() => false);
    if (isReady && !idle) idle = cluster;
    else await sandbox.stop();
  }
  return { plane, client, stop };
}
