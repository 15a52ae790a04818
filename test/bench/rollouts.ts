// What the stages of a rollout cost, in a fleet of simulated runtimes with a real control plane.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { KYMAS } from '../../src/api/resources.ts';
import { mapParallel } from '../../src/base/map-parallel.ts';
import { WatchCache } from '../../src/kube/watch-cache.ts';
import { stateOfRollout } from '../../src/modules/rollout/decide/progress.ts';
import { surveyRollouts } from '../../src/modules/rollout/decide/survey.ts';
import { runtimeSecret } from '../../src/sandbox/runtimes.ts';
import { eventually } from '../support/eventually.ts';
import { edited, HOME, kyma, releaseMeta, sampleModule } from '../support/objects.ts';
import { World } from '../support/world.ts';
import { median, repeated } from './compare.ts';
import { simulatedRuntimes } from './fleet.ts';
import { cpuOf, printTable, timed, writesTo } from './measure.ts';

const HALTED_MS = 60_000;
const STAGES = [
  { name: 'canary', selector: { matchLabels: { tier: 'canary' } } },
  { name: 'prod', maxConcurrent: '10%' },
];

async function measure(world, runtimes, kymas) {
  const [size, module] = [runtimes.kubeconfigs.length, sampleModule()];
  const until = (holds) =>
    eventually(
      () => assert.ok(kymas.list().length === size && kymas.list().every(holds)),
      60_000 + size * 3000,
    );
  const allAt = (version) =>
    until(({ status }) => status?.state === 'Ready' && status.modules?.[0].version === version);
  const upgrade = async (version) => {
    const cpu = cpuOf(world.server);
    const seconds = await timed(() => world.release(module, version).then(() => allAt(version)));
    return `${((seconds * 1000) / size).toFixed(0)} ms, ${(((cpuOf(world.server) - cpu) * 1000) / size).toFixed(0)} ms CPU`;
  };
  await world.release(module);
  await mapParallel([...runtimes.kubeconfigs.entries()], ([at, kubeconfig]) =>
    world.apply(
      runtimeSecret(HOME, `skr${at}`, kubeconfig),
      edited(kyma([module.name], { name: `skr${at}` }), {
        'metadata.labels.tier': at % 50 === 0 ? 'canary' : 'prod',
      }),
    ),
  );
  await allAt('1.0.0');
  const unstaged = await upgrade('1.1.0');
  await world.patch(releaseMeta(module.name, {}), { spec: { rollout: { stages: STAGES } } });
  await until(({ status }) => status.rollouts?.[0].phase === 'Ready');
  const staged = await upgrade('1.2.0');

  await world.publish(module.name, '2.0.0', 'this is no manifest', module.spec());
  await until(
    ({ status }) => status.rollouts[0].phase === 'Failed' || /halted/.test(status.modules[0].message),
  );
  const meta = await world.get(releaseMeta(module.name, {}));
  const survey = () => surveyRollouts(meta, kymas.list(), Date.now());
  assert.deepEqual(survey().rollouts.map(stateOfRollout), ['Halted']);
  const surveyMs = median(await repeated(200, survey));
  await sleep(10_000);
  const writes = async () => (await writesTo(world)) + (await runtimes.writes());
  const before = await writes();
  assert.ok(before > size, 'writes are not being counted');
  await sleep(HALTED_MS);
  return {
    Runtimes: size,
    'An upgrade with no stages, a runtime': unstaged,
    'With stages, a runtime': staged,
    'One survey, ms': surveyMs,
    'Writes while halted': (await writes()) - before,
  };
}

export default async function rollouts(...sizes) {
  const rows = [];
  for (const size of sizes.length > 0 ? sizes.map(Number) : [50, 500]) {
    const [world, runtimes] = [new World(), await simulatedRuntimes(size)];
    let kymas;
    try {
      await world.start();
      world.urlFlags = ['--webhook-url', '--runtime-webhook-url'];
      await world.serve('--mode=control-plane', `--kubeconfig=${world.plane.kubeconfig}`);
      kymas = new WatchCache(world.client, { resource: KYMAS });
      rows.push(await measure(world, runtimes, kymas));
    } finally {
      kymas?.stop();
      await world.stop();
      await runtimes.stop();
    }
  }
  printTable(rows);
}
