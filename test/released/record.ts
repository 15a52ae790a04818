// Records a release: its public interface, and the objects that it stores in a real API server.
// Usage: node --import tsx test/released/record.ts <a built checkout of the release>
import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { dump } from 'js-yaml';
import { INTERFACE, metricsOf } from './interface.ts';
import { routeToken, shapeOf } from './keys.ts';
import { RECORDS } from './records.ts';
import { storeAddOns, storeModules } from './scenario.ts';

const HEADER = '# Written by test/released/record.ts. Do not edit.\n';
// What Kubernetes makes by itself, and what expires.
const PASSING = /^(Event|Lease|ComponentStatus|APIService)\/|^ServiceAccount\/default$|\/kube-root-ca\.crt$/;

function oneLine(value) {
  const present = JSON.parse(JSON.stringify(value));
  return dump(present, { flowLevel: 0, lineWidth: -1 }).trimEnd();
}

function interfaceText(part) {
  const lines = Object.entries(part).map(([name, properties]) => {
    const stated = Object.entries(properties).filter(
      ([, value]) => !Array.isArray(value) || value.length > 0,
    );
    return `${name}: ${oneLine(Object.fromEntries(stated))}\n`;
  });
  return lines.join('');
}

/** A line for each field of an object, of its metadata, spec and status, and for each item of their lists. */
function objectsText(objects) {
  return objects
    .map(({ metadata: { resourceVersion: _version, creationTimestamp: _time, ...metadata }, ...object }) => {
      const { apiVersion, kind, ...rest } = object;
      return `---\n${dump({ apiVersion, kind, metadata, ...rest }, { flowLevel: 3, lineWidth: -1 })}`;
    })
    .join('')
    .replaceAll(/127\.0\.0\.1:\d+/g, '127.0.0.1:PORT');
}

async function everythingIn(world) {
  const kinds = (await world.kubectl(['api-resources', '--verbs=list', '-o', 'name'])).stdout
    .trim()
    .split('\n');
  const { stdout, code, stderr } = await world.kubectl([
    'get',
    kinds.join(),
    '-A',
    '--show-managed-fields',
    '-o',
    'json',
  ]);
  assert.equal(code, 0, stderr);
  return JSON.parse(stdout).items.filter(({ kind, metadata }) => !PASSING.test(`${kind}/${metadata.name}`));
}

// Any Secret but a stored manifest is taken for a key, so that none is recorded by oversight.
function withoutKeys(object) {
  const bytesOf = (base64) => Buffer.from(base64, 'base64');
  for (const { clientConfig } of object.webhooks ?? [])
    clientConfig.caBundle = shapeOf(bytesOf(clientConfig.caBundle));
  if (object.kind !== 'Secret' || object.type === 'modwarden.dev/manifest') return object;
  const { data, ...secret } = object;
  const shapes = Object.entries(data).map(([name, base64]) => [name, shapeOf(bytesOf(base64))]);
  return { ...secret, shapes: Object.fromEntries(shapes) };
}

/** The release's own test support starts the cluster and the servers, so all of it is as it was then. */
async function recordCluster(root) {
  const support = (file) => import(pathToFileURL(join(root, 'test/support', file)).href);
  const [{ World }, { installAddOn, serveAddOn }] = [await support('world.ts'), await support('add-on.ts')];
  const world = new World();
  const known = new Set();
  const newObjects = async () => {
    const found = (await everythingIn(world)).filter(({ metadata }) => !known.has(metadata.uid));
    for (const { metadata } of found) known.add(metadata.uid);
    return found;
  };
  await world.start();
  try {
    for (const component of ['monitors', 'slo']) await installAddOn(world, component);
    await newObjects();

    await world.serve();
    await storeModules(world);
    const coreMetrics = await metricsOf(world.server);
    const modules = await newObjects();

    const addOns = [await serveAddOn(world, 'monitors'), await serveAddOn(world, 'slo')];
    await storeAddOns(world);
    const addOnMetrics = await Promise.all(addOns.map(({ server }) => metricsOf(server)));
    const ofAddOns = await newObjects();

    await world.reset();
    await world.kill();
    for (const object of modules.filter(({ webhooks }) => webhooks)) await world.delete(object);
    await world.serve('--mode', 'control-plane');
    const ofPlane = await newObjects();
    const token = routeToken(Buffer.from(ofPlane.find(({ data }) => data?.key).data.key, 'base64'));
    const controlPlane = objectsText(ofPlane.map(withoutKeys));
    assert.ok(controlPlane.includes(token), 'routeToken does not give the token that this release gives');
    return {
      metrics: interfaceText(Object.assign({}, ...addOnMetrics, coreMetrics)),
      'stored-modules': objectsText(modules.map(withoutKeys)),
      'stored-add-ons': objectsText(ofAddOns.map(withoutKeys)),
      'stored-control-plane': controlPlane.replaceAll(token, 'TOKEN'),
    };
  } finally {
    await world.stop();
  }
}

assert.ok(process.argv[2], 'Give the folder of a built checkout of the release.');
const root = resolve(process.argv[2]);
const files = {};
for (const [name, read] of Object.entries(INTERFACE)) {
  const part = await read(root);
  const silent = Object.keys(part).filter((id) => name === 'contracts' && !part[id].severity);
  assert.deepEqual(silent, [], 'Add a case to contract-cases.ts for each contract that does not fire.');
  files[name] = interfaceText(part);
}
Object.assign(files, await recordCluster(root));

const folder = join(RECORDS, JSON.parse(readFileSync(join(root, 'package.json'), 'utf8')).version);
mkdirSync(folder, { recursive: true });
for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, `${name}.yaml`), HEADER + text);
console.log(`Recorded ${folder}`);
