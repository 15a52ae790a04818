// What a module's associated resources cost while they block its removal.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { KYMAS } from '../../src/api/resources.ts';
import { mapParallel } from '../../src/base/map-parallel.ts';
import { eventually } from '../support/eventually.ts';
import { kyma, namespace, sampleModule } from '../support/objects.ts';
import { World } from '../support/world.ts';
import { median, repeated } from './compare.ts';
import { MEASURED, memoryOf, printTable } from './measure.ts';

async function measure(world) {
  const module = sampleModule();
  await world.install(module);
  await world.apply(namespace('shop'), module.thing('shop/first'));
  const things = await world.resourceOf(module.thing('shop/first'));
  const rows = [];
  let [count, heap] = [1, 0];
  for (const size of [1, 1000, 10_000]) {
    // Each has 2 KB of spec, which Modwarden has no need to hold.
    const more = Array.from({ length: size - count }, (_, index) => ({
      ...module.thing(`shop/thing-${count + index}`),
      spec: { data: 'x'.repeat(2000) },
    }));
    await mapParallel(more, (thing) => world.client.create(things, thing, { fieldManager: 'user' }));
    count = size;
    const warnings = [];
    const options = { dryRun: true, fieldManager: 'user', onWarning: (text) => warnings.push(text) };
    const edit = (spec) => () => world.client.patch(KYMAS, kyma([]).metadata, { spec }, options);
    const disabling = median(await repeated(size > 1 ? 30 : 300, edit({ modules: [] })));
    assert.match(warnings.at(-1), /removal-blocked/);
    const other = median(await repeated(100, edit({ modules: [{ name: module.name, channel: 'regular' }] })));

    await world.list();
    await world.module(
      module.name,
      'Deleting',
      new RegExp(`\\b${size.toLocaleString('en').replace(',', ',?')} Thing`),
    );
    const creating = median(
      await repeated(100, () => world.client.create(things, module.thing('shop/late'), options)),
    );
    assert.match(warnings.at(-1), /create-during-removal/);
    await sleep(2000);
    const memory = await memoryOf(world.server);
    if (size === 1) heap = memory.heap;
    else
      rows.push({
        Objects: size,
        'Disabling, ms': disabling,
        'Another edit, ms': other,
        'Creating one more, ms': creating,
        'Heap an object, KB': ((memory.heap - heap) * 1000) / size,
      });
    await eventually(() => world.list(module.name));
    await world.module(module.name, 'Ready');
  }
  return rows;
}

export default async function blockers() {
  const world = new World();
  try {
    await world.start();
    world.env = MEASURED;
    await world.serve(`--kubeconfig=${world.plane.kubeconfig}`);
    printTable(await measure(world));
  } finally {
    await world.stop();
  }
}
