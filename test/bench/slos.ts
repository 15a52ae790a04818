// What SLOs cost, on a real API server. They share one SLI, and a mock of Mimir whose limit of groups is lifted.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { SLOS } from '../../src/api/resources.ts';
import { mapParallel } from '../../src/base/map-parallel.ts';
import { WatchCache } from '../../src/kube/watch-cache.ts';
import { writeYaml } from '../../src/yaml/write.ts';
import { installAddOn, serveAddOn } from '../support/add-on.ts';
import { eventually } from '../support/eventually.ts';
import { startRuler } from '../support/ruler.ts';
import { datasource, from, MAGIC, openslo, operatorCrd, ratio, REQUESTS, slo } from '../support/slos.ts';
import { World } from '../support/world.ts';
import { cpuOf, MEASURED, memoryOf, printTable, timed, writesTo } from './measure.ts';

// Every SLO's groups are listed at least once in this time.
const SETTLED_MS = 60_000;

async function measure(world, ruler, size) {
  const sli = openslo('SLI', 'shop/requests', REQUESTS);
  const all = Array.from({ length: size }, (_, index) =>
    slo(`shop/web-${index}`, { indicatorRef: 'requests' }, { ...MAGIC, ...from('metrics') }),
  );
  const rendered = await timed(async () => {
    const { code } = await world.run(['slo', 'render', '-'], { input: writeYaml([sli, ...all]) }).ended;
    assert.equal(code, 0);
  });
  await installAddOn(world, 'slo');
  await world.apply(
    operatorCrd('PrometheusRule'),
    sli,
    datasource('shop/metrics', 'mimir', { address: ruler.address, targetTenant: 'team' }),
  );
  await mapParallel(all, (target) => world.apply(target));
  const cache = new WatchCache(world.client, { resource: SLOS });
  const inForce = (writes) =>
    eventually(() => {
      assert.ok(ruler.writes().length >= writes);
      assert.equal(cache.list().filter(({ status }) => status?.ready === 'True').length, size);
    }, 600_000);
  try {
    let server;
    const first = await timed(async () => {
      ({ server } = await serveAddOn(world, 'slo', [], { env: MEASURED, direct: true }));
      await inForce(size * 3);
    });
    const cpuBefore = cpuOf(server);
    const followed = await timed(() =>
      world.patch(sli, { spec: ratio({ good: 'better' }) }).then(() => inForce(size * 5)),
    );
    const editCpu = cpuOf(server) - cpuBefore;
    await sleep(SETTLED_MS);
    const writes = async () => (await writesTo(world)) + ruler.writes().length;
    const before = { cpu: cpuOf(server), writes: await writes() };
    await sleep(SETTLED_MS);
    const settled = { cpu: cpuOf(server) - before.cpu, writes: (await writes()) - before.writes };
    const { peak, heap } = await memoryOf(server);
    return {
      SLOs: size,
      '`slo render`, s': rendered,
      'Start until all are in force, s': first,
      'All follow their SLI, s': followed,
      'Of that its own CPU an SLO, ms': (editCpu * 1000) / size,
      'Settled writes': settled.writes,
      'Settled CPU, %': (settled.cpu * 100_000) / SETTLED_MS,
      'Peak, MB': peak,
      'Heap, MB': heap,
    };
  } finally {
    cache.stop();
  }
}

export default async function slos(...sizes) {
  const rows = [];
  for (const size of sizes.length > 0 ? sizes.map(Number) : [100, 1000]) {
    const [world, ruler] = [new World(), await startRuler('mimir')];
    ruler.limits.groups = Infinity;
    await world.start({ bare: true });
    rows.push(await measure(world, ruler, size).finally(() => Promise.all([world.stop(), ruler.stop()])));
  }
  printTable(rows);
}
