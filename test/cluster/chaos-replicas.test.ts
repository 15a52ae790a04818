// Two replicas with their webhooks on. The leader is killed or frozen at a seeded write, and nobody frees its Lease.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import * as fc from 'fast-check';
import { chaosTest, patiently, SEED } from '../support/chaos.ts';
import { compact } from '../support/etcd.ts';
import { configMap } from '../support/objects.ts';
import { startService } from '../support/replicas.ts';
import { useWorld } from '../support/world.ts';

const RUNS = Number(process.env.CHAOS_RUNS ?? 3);
// Another replica takes over after 14 s. So the leader wakes still leading, or too late to lead, or replaced.
const STRIKES = ['kill', 17_000, 3000, 12_000];

describe('two replicas under chaos', () => {
  // Without its cache, the API server passes on what etcd says of a version that was compacted.
  const world = useWorld({ serve: false, plane: { extraApiServerArguments: () => ['--watch-cache=false'] } });
  const tally = { kills: 0, freezes: 0, compactions: 0, throttled: 0, writes: 0 };
  const storms = fc.sample(fc.integer({ min: 2000, max: 12_000 }), {
    seed: SEED,
    numRuns: RUNS,
    unbiased: true,
  });
  const [replicas, recoveries, refused] = [new Set(), [], []];
  let [service, background, stormUntil, isOver] = [undefined, undefined, 0, false];
  after(() => ((isOver = true), service?.stop()));

  const add = async () =>
    replicas.add(await service.add(['--kubeconfig', world.proxy.kubeconfig], patiently));
  const leads = ({ process: { stdout } }) =>
    stdout.lastIndexOf('"leading"') > stdout.lastIndexOf('"no longer leading"');

  async function strike() {
    const leader = [...replicas].find(leads);
    if (!leader) return;
    const how = STRIKES[(SEED - 1 + tally.kills + tally.freezes) % STRIKES.length];
    replicas.delete(leader);
    leader.process.child.kill(how === 'kill' ? 'SIGKILL' : 'SIGSTOP');
    tally[how === 'kill' ? 'kills' : 'freezes']++;
    if (how === 'kill') {
      await add();
      return;
    }
    await sleep(how);
    leader.process.child.kill('SIGCONT');
    replicas.add(leader);
  }

  /** Whatever befalls Modwarden, other kinds than its own can be written. */
  async function compactAndWrite() {
    while (true) {
      await sleep(2000);
      if (isOver) return;
      await world
        .apply(configMap('default/bystander', { count: `${tally.writes++}` }))
        .catch(({ message }) => refused.push(message));
      await compact(world.plane);
      tally.compactions++;
    }
  }

  chaosTest(world, RUNS, {
    async start() {
      service = await startService(world);
      await Promise.all([add(), add()]);
      background = compactAndWrite();
    },
    strike: () => recoveries.push(strike()),
    // For a while, every request is told to wait, those for the Lease too.
    between: (index) => index % 4 === 1 && (stormUntil = Date.now() + storms[index]),
    intercept: () => (Date.now() < stormUntil ? (tally.throttled++, 429) : undefined),
    async finish() {
      await Promise.all(recoveries);
      await patiently(() => assert.ok(world.proxy.expired > 0, 'no watch has met a compaction'));
      isOver = true;
      await background;
      assert.deepEqual(refused, []);
      assert.deepEqual(
        [...replicas].map(({ process }) => process.child.exitCode),
        [null, null],
      );
      assert.ok(tally.kills > 0 && tally.freezes > 0 && tally.throttled > 0, JSON.stringify(tally));
      const { kills, freezes, compactions, throttled } = tally;
      return `${kills} kills, ${freezes} freezes, ${compactions} compactions that ended ${world.proxy.expired} watches, ${throttled} requests throttled`;
    },
  });
});
