// How time and memory grow with the job: each case runs at its usual size and at ten times that, on a new cluster.
import assert from 'node:assert/strict';
import { mapParallel } from '../../src/base/map-parallel.ts';
import { eventually } from '../support/eventually.ts';
import { configMap, crd, kyma, object, sampleModule, specWith } from '../support/objects.ts';
import { World } from '../support/world.ts';
import { cpuOf, printTable, residentOf, timed } from './measure.ts';

const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));

function allAt(world, count, version) {
  return eventually(async () => {
    const { metadata, status } = await world.get(kyma([]));
    const { modules = [], observedGeneration } = status;
    const done = modules.filter((module) => module.state === 'Ready' && module.version === version);
    assert.deepEqual([observedGeneration, modules.length, done.length], [metadata.generation, count, count]);
  }, 300_000);
}

async function withWorld(label, work) {
  const world = new World();
  try {
    await world.start();
    await world.serve();
    const row = { ...label };
    const step = async (name, act) => {
      const [cpu, requests] = [cpuOf(world.server), world.proxy.requests.length];
      const seconds = await timed(act);
      const used = cpuOf(world.server) - cpu;
      row[name] =
        `${seconds.toFixed(1)} s, ${used.toFixed(1)} s CPU, ${world.proxy.requests.length - requests} requests`;
    };
    await work(world, step);
    return { ...row, 'Peak, MB': Math.round(residentOf(world.server, 'VmHWM')) };
  } finally {
    await world.stop();
  }
}

function ofModules(count) {
  return withWorld({ Modules: count }, async (world, step) => {
    const modules = times(count, () => sampleModule());
    await mapParallel(modules, (module) => world.release(module));
    await step('Install', () =>
      world.list(...modules.map(({ name }) => name)).then(() => allAt(world, count, '1.0.0')),
    );
    await step('Upgrade', () =>
      mapParallel(modules, (module) => world.release(module, '2.0.0')).then(() =>
        allAt(world, count, '2.0.0'),
      ),
    );
    await step('Remove', () => world.list().then(() => allAt(world, 0)));
  });
}

function ofObjects(count) {
  return withWorld({ Objects: count }, async (world, step) => {
    const objects = (stem) =>
      times(count, (at) => configMap(`kyma-system/${stem}-${at}`, { text: 'x'.repeat(500) }));
    const left = async () =>
      (
        await world.cluster.live.list(
          { group: '', kind: 'ConfigMap' },
          { labelSelector: 'operator.kyma-project.io/managed-by' },
        )
      ).length;
    await world.publish('many', '1.0.0', objects('old'));
    await step('Install', () => world.list('many').then(() => allAt(world, 1, '1.0.0')));
    await step('Rename all', () =>
      world.publish('many', '2.0.0', objects('new')).then(() => allAt(world, 1, '2.0.0')),
    );
    assert.equal(await left(), count);
    await step('Remove', () => world.list().then(() => allAt(world, 0)));
    assert.equal(await left(), 0);
  });
}

function ofStoredObjects(count, kb) {
  return withWorld({ 'Stored objects': count, 'Each, KB': kb }, async (world, step) => {
    const shipped = (...fields) => [crd('example.com', 'Report', { schema: specWith(fields) })];
    await world.publish('reports', '1.0.0', shipped('text'));
    await world.list('reports').then(() => allAt(world, 1, '1.0.0'));
    const report = (at) =>
      object('example.com/v1', 'Report', `default/r${at}`, { spec: { text: 'x'.repeat(kb * 1000) } });
    const resource = await world.resourceOf(report(0));
    await mapParallel(times(count, Number), (at) => world.client.create(resource, report(at)).then(() => {}));
    await step('Add a field to their CRD', () =>
      world.publish('reports', '2.0.0', shipped('text', 'more')).then(() => allAt(world, 1, '2.0.0')),
    );
    assert.deepEqual(await world.events('SchemaUnchecked'), []);
  });
}

const CASES = {
  modules: async () => [await ofModules(10), await ofModules(100)],
  objects: async () => [await ofObjects(300), await ofObjects(3000)],
  stored: async () => [
    await ofStoredObjects(150, 200),
    await ofStoredObjects(1500, 200),
    await ofStoredObjects(15_000, 20),
  ],
};

export default async function scale(only) {
  for (const name of only ? [only] : Object.keys(CASES)) {
    printTable(await CASES[name]());
    console.log();
  }
}
