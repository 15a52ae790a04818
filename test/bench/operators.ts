// `scan` and `serve protect` on a cluster with 1,000 CRDs and 100,000 objects.
import assert from 'node:assert/strict';
import { CRDS, resourceOf } from '../../src/api/resources.ts';
import { mapParallel } from '../../src/base/map-parallel.ts';
import { installAddOn, serveAddOn } from '../support/add-on.ts';
import { crd, namespace, object } from '../support/objects.ts';
import { guarded, plainOperator, tryDelete } from '../support/operators.ts';
import { World } from '../support/world.ts';
import { costOf, printTable, residentOf, timed } from './measure.ts';

const [OPERATORS, KINDS, OBJECTS] = [50, 20, 100];
const range = (length) => Array.from({ length }, (_, at) => at);

// About 20 kB, as a typical operator's CRD has.
const field = { type: 'string', description: 'A field that is described at some length. '.repeat(10) };
const spec = { type: 'object', properties: Object.fromEntries(range(45).map((at) => [`field${at}`, field])) };
const schema = { type: 'object', properties: { spec } };

async function fill(world) {
  await world.apply(namespace('shop'));
  const operators = range(OPERATORS).map(() => {
    const operator = plainOperator({ resources: ['*'] });
    return { ...operator, crds: range(KINDS).map((at) => crd(operator.group, `Kind${at}x`, { schema })) };
  });
  for (const [at, operator] of operators.entries()) {
    await world.apply(...operator.objects({ crd: undefined }));
    await mapParallel(operator.crds, (one) => world.client.create(CRDS, one));
    // The last operator has only one kind in use, and it is the last that a search comes to.
    const counts = operator.crds.map((_, kind) =>
      at < OPERATORS - 1 ? OBJECTS : kind === KINDS - 1 ? OBJECTS * KINDS : 0,
    );
    for (const [kind, one] of operator.crds.entries()) {
      const item = (name) =>
        object(`${operator.group}/v1`, one.spec.names.kind, `shop/o${name}`, { spec: { field0: 'a' } });
      await world.resourceOf(item(0));
      await mapParallel(range(counts[kind]), (name) =>
        world.client.create(resourceOf(one, 'v1'), item(name)),
      );
    }
  }
  return operators;
}

async function measureScan(world, crds) {
  const running = world.run(['scan', '-o', 'json']);
  const { seconds: scan, peak } = await costOf(running);
  assert.equal(JSON.parse(running.stdout).objects, OPERATORS * KINDS * OBJECTS, running.stderr);
  const get = async ({ metadata }) =>
    assert.equal((await world.kubectl(['get', metadata.name, '-A'])).code, 0);
  // The first call fills kubectl's discovery cache.
  await get(crds[0]);
  const kubectl = await timed(async () => {
    for (const one of crds) await get(one);
  });
  return {
    'scan, s': scan,
    'kubectl get for each CRD, s': kubectl,
    'Times as fast': kubectl / scan,
    'Peak memory of scan, MB': peak,
  };
}

async function measureProtect(world, operators) {
  await installAddOn(world, 'protect');
  let protect;
  const start = await timed(async () => (protect = await serveAddOn(world, 'protect', [], { direct: true })));
  await guarded(world, operators.at(-1).manager);
  const times = [];
  for (const { crds, manager, role, tls, namespace: home } of operators)
    for (const target of [crds.at(-1), manager, role, tls, home])
      times.push(
        1000 * (await timed(async () => assert.match(await tryDelete(world, target), /denied.* Kind\d+x/))),
      );
  times.sort((a, b) => a - b);
  return {
    'Start, s': start,
    'Median denial, ms': times[times.length >> 1],
    'Slowest denial, ms': times.at(-1),
    'Peak memory of the server, MB': residentOf(protect.server, 'VmHWM'),
  };
}

export default async function manyOperators() {
  const world = new World();
  try {
    await world.start({ bare: true });
    // The garbage collector would watch every kind, on the same cores.
    await world.plane.stopControllerManager();
    const all = await fill(world);
    printTable([
      await measureScan(
        world,
        all.flatMap(({ crds }) => crds),
      ),
    ]);
    console.log();
    printTable([await measureProtect(world, all)]);
  } finally {
    await world.stop();
  }
}
