// How soon Modwarden acts: from sending a user's write until a watch shows what it did about it.
import { setTimeout as sleep } from 'node:timers/promises';
import { DEPLOYMENTS, MANIFESTS } from '../../src/api/resources.ts';
import { WatchCache } from '../../src/kube/watch-cache.ts';
import { configMap, releaseMeta, sampleModule } from '../support/objects.ts';
import { World } from '../support/world.ts';
import { median, millisecondsOf, quantile } from './compare.ts';
import { printTable, until } from './measure.ts';

const ROUNDS = 40;
// For the last step's own passes to end.
const PAUSE_MS = 300;

async function measure(world, { manifests, deployments }) {
  const taken = {
    'One write, for scale': [],
    'A channel moves, to the first write': [],
    'Drift, to its repair': [],
    'The last blocker goes, to the next step': [],
  };
  const [plain, moved, drifted, unblocked] = Object.values(taken);
  const reaction = async (write, cache, isDone) => {
    await sleep(PAUSE_MS);
    return millisecondsOf(() => Promise.all([until(cache, isDone), write()]));
  };
  const module = sampleModule();
  const scale = await world.apply(configMap('shop/scale'));
  await world.release(module, '1.0.0', { channel: 'fast' });
  for (let round = 1; round <= ROUNDS; round++) {
    plain.push(await millisecondsOf(() => world.patch(scale, { data: { round: `${round}` } })));
    const [old, next] = [`1.${round}.0`, `1.${round}.1`];
    await world.release(module, next, { channel: 'fast' });
    await world.release(module, old);
    await world.list(module.name);
    await world.module(module.name, 'Ready', old);

    const move = () => world.patch(releaseMeta(module.name, {}), releaseMeta(module.name, { regular: next }));
    moved.push(await reaction(move, manifests, () => manifests.list()[0].metadata.generation > 1));
    await world.module(module.name, 'Ready', next);

    const manager = () => deployments.get(module.manager().metadata);
    await sleep(PAUSE_MS);
    const { generation } = manager().metadata;
    const edit = () =>
      world.patch(manager(), [
        { op: 'replace', path: '/spec/template/spec/containers/0/image', value: 'example.com/other' },
      ]);
    drifted.push(await reaction(edit, deployments, () => manager().metadata.generation > generation + 1));

    const thing = await world.apply(module.thing('shop/last'));
    await world.list();
    await world.module(module.name, 'Deleting', /shop\/last/);
    const blocked = () => manifests.list()[0]?.status.lastOperation.operation.includes('shop/last');
    unblocked.push(
      await reaction(
        () => world.delete(thing),
        manifests,
        () => !blocked(),
      ),
    );
    await world.removed(module.name);
  }
  return Object.entries(taken).map(([name, values]) => ({
    From: name,
    'Median, ms': median(values),
    'p95, ms': quantile(values, 0.95),
  }));
}

export default async function reactions() {
  const [world, caches] = [new World(), {}];
  try {
    await world.start();
    await world.serve(`--kubeconfig=${world.plane.kubeconfig}`);
    caches.manifests = new WatchCache(world.client, { resource: MANIFESTS });
    caches.deployments = new WatchCache(world.client, { resource: DEPLOYMENTS });
    printTable(await measure(world, caches));
  } finally {
    for (const cache of Object.values(caches)) cache.stop();
    await world.stop();
  }
}
