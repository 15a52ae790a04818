// What monitors cost, on a real API server. Each follows a git repository of its own, on a mock with 200 tags.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { MONITOR_GIT_SOURCES } from '../../src/api/resources.ts';
import { mapParallel } from '../../src/base/map-parallel.ts';
import { WatchCache } from '../../src/kube/watch-cache.ts';
import { serveAddOn } from '../support/add-on.ts';
import { eventually } from '../support/eventually.ts';
import { advertisement, kpack, monitor, startMonitors } from '../support/monitors.ts';
import { namespace } from '../support/objects.ts';
import { World } from '../support/world.ts';
import { cpuOf, MEASURED, memoryOf, printTable, socketsOf, timed, writesTo } from './measure.ts';

const INTERVAL_S = 20;
const ROUNDS = 3;

function refsAt(digit) {
  const tags = Array.from({ length: 200 }, (_, index) => [digit.repeat(40), `refs/tags/v1.${index}.0`]);
  return advertisement(tags);
}

async function measure(world, size) {
  await (await startMonitors(world)).kill();
  let [refs, requests] = [refsAt('a'), 0];
  await world.apply(namespace('shop'));
  await mapParallel(
    Array.from({ length: size }, (_, index) => `app-${index}`),
    (name) => {
      world.web.serve(
        `/${name}/info/refs?service=git-upload-pack`,
        (_, response) => (requests++, response.end(refs)),
      );
      const spec = {
        image: name,
        url: `${world.web.origin}/${name}`,
        semver: '^1',
        interval: `${INTERVAL_S}s`,
      };
      return world.apply(
        kpack('Image', `shop/${name}`, { source: {} }),
        monitor('GitSource', `shop/${name}`, spec),
      );
    },
  );
  const cache = new WatchCache(world.client, { resource: MONITOR_GIT_SOURCES });
  const allAt = (digit) =>
    eventually(
      () => assert.equal(cache.list().filter(({ status }) => status?.latest?.[0] === digit).length, size),
      300_000,
    );
  try {
    let server;
    const first = await timed(async () => {
      ({ server } = await serveAddOn(world, 'monitors', [], { env: MEASURED, direct: true }));
      await allAt('a');
    });
    const before = { cpu: cpuOf(server), writes: await writesTo(world), requests };
    await sleep(ROUNDS * INTERVAL_S * 1000);
    const [cpu, polls, writes] = [
      cpuOf(server) - before.cpu,
      requests - before.requests,
      (await writesTo(world)) - before.writes,
    ];
    refs = refsAt('b');
    const followed = await timed(() => allAt('b'));
    const { peak, heap } = await memoryOf(server);
    return {
      Monitors: size,
      'Start until all are pinned, s': first,
      'Requests an interval': Math.round(polls / ROUNDS),
      'CPU a poll, ms': (cpu / polls) * 1000,
      'Settled writes': writes,
      'All follow a change, s': followed,
      'Peak, MB': peak,
      'Heap, MB': heap,
      Sockets: socketsOf(server),
    };
  } finally {
    cache.stop();
  }
}

export default async function monitors(...sizes) {
  const rows = [];
  for (const size of sizes.length > 0 ? sizes.map(Number) : [100, 1000]) {
    const world = new World();
    await world.start({ bare: true });
    rows.push(await measure(world, size).finally(() => world.stop()));
  }
  printTable(rows);
}
