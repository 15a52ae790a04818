// Modules of ever new names and kinds are installed, upgraded, blocked and removed. Nothing of them may stay.
import { setTimeout as sleep } from 'node:timers/promises';
import { releaseMeta, sampleModule, template } from '../support/objects.ts';
import { World } from '../support/world.ts';
import { MEASURED, memoryOf, printTable, socketsOf } from './measure.ts';

// Longer than an idle connection is kept.
const REST_MS = 10_000;

async function lifecycle(world) {
  const module = sampleModule();
  await world.install(module);
  const thing = await world.apply(module.thing('shop/a'));
  await world.list();
  await world.module(module.name, 'Deleting', /shop\/a/);
  await world.release(module, '1.0.1');
  await world.module(module.name, 'Deleting', '1.0.1');
  await world.delete(thing);
  await world.removed(module.name);
  for (const entry of [
    releaseMeta(module.name, {}),
    template(module.name, '1.0.0'),
    template(module.name, '1.0.1'),
  ])
    await world.delete(entry);
}

export default async function churn(minutes = '10') {
  const world = new World();
  const rows = [];
  try {
    await world.start();
    world.env = MEASURED;
    // Through the proxy, which counts the watches.
    await world.serve();
    let lifecycles = 0;
    for (const minute of new Set([1, Math.ceil(minutes / 2), Number(minutes)])) {
      const end = Date.now() + (minute - (rows.at(-1)?.['After minutes'] ?? 0)) * 60_000;
      for (; Date.now() < end; lifecycles++) await lifecycle(world);
      await sleep(REST_MS);
      const { resident, heap } = await memoryOf(world.server);
      rows.push({
        'After minutes': minute,
        Lifecycles: lifecycles,
        'Resident, MB': resident,
        'Heap, MB': heap,
        Sockets: socketsOf(world.server),
        Watches: world.proxy.watches(),
      });
    }
  } finally {
    await world.stop();
  }
  printTable(rows);
}
