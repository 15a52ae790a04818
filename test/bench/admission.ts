// What a review costs, beside a webhook that does nothing, Pepr, and no webhook.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { KYMAS } from '../../src/api/resources.ts';
import { writeYaml } from '../../src/yaml/write.ts';
import { eventually } from '../support/eventually.ts';
import { configMap, HOME, kyma, releaseMeta, sampleModule, template } from '../support/objects.ts';
import { World } from '../support/world.ts';
import { inTurns, median, millisecondsOf, quantile, ratioOf, repeated } from './compare.ts';
import { printTable, residentOf } from './measure.ts';
import { callerOfOurs, startPeer } from './peers/webhooks.ts';

const [MODULES, VERSIONS] = [20, 10];
const CONNECTIONS = 8;
const EDIT = [{ op: 'add', path: '/spec/modules/0/channel', value: 'fast' }];

async function publishModules(world) {
  const modules = Array.from({ length: MODULES }, () => sampleModule());
  for (const module of modules) {
    for (let minor = 1; minor < VERSIONS; minor++)
      await world.apply(template(module.name, `1.${minor}.0`, 'https://example.com/a', module.spec()));
    await world.release(module);
    await world.apply(releaseMeta(module.name, { regular: '1.0.0', fast: '1.9.0' }));
  }
  return modules.map(({ name }) => name);
}

/** Each peer gets a copy of the Kyma, with its managedFields, on which the API server spends much of an edit. */
async function enable(world, names) {
  await world.list(...names);
  await eventually(
    async () =>
      assert.equal(
        (await world.kyma()).modules.filter(({ state }) => state === 'Ready').length,
        names.length,
      ),
    120_000,
  );
  const stored = await world.get(kyma([]));
  const { name, labels, finalizers, managedFields } = stored.metadata;
  for (const space of ['bare', 'pepr', 'none']) {
    const { metadata } = await world.apply(kyma([], { namespace: space }));
    const copy = { ...stored, metadata: { ...metadata, name, labels, finalizers } };
    const { metadata: written } = await world.client.update(KYMAS, copy);
    await world.client.update(KYMAS, { ...copy, metadata: written }, { subresource: 'status' });
    await world.client.patch(KYMAS, written, { metadata: { managedFields } });
    const made = await world.get(copy);
    assert.deepEqual(
      [made.spec, made.status, made.metadata.managedFields.length],
      [stored.spec, stored.status, managedFields.length],
    );
  }
}

/** Dry runs, so that no reconciler wakes and etcd hides nothing. */
async function throughApiServer(world, modules) {
  const edit = (namespace) => () =>
    millisecondsOf(() =>
      world.client.patch(KYMAS, { namespace, name: 'default' }, EDIT, { dryRun: true, fieldManager: 'user' }),
    );
  const contenders = {
    Modwarden: edit(HOME),
    'A bare webhook': edit('bare'),
    Pepr: edit('pepr'),
    'No webhook': edit('none'),
  };
  await inTurns(200, contenders);
  const judged = () => world.metric('modwarden_admission_duration_seconds_count', { phase: 'validate' });
  const [before, rounds] = [await judged(), []];
  while (rounds.length < 5) rounds.push(await inTurns(200, contenders));
  assert.equal((await judged()) - before, 1000);
  const medians = (name) => rounds.map((round) => median(round[name]));
  return Object.keys(contenders).map((name) => ({
    Modules: modules,
    'A Kyma edit, judged by': name,
    'Median, ms': median(medians(name)),
    'p99, ms': quantile(
      rounds.flatMap((round) => round[name]),
      0.99,
    ),
    'Of the bare webhook': ratioOf(medians(name), medians('A bare webhook')),
  }));
}

async function direct(callers, review, idle) {
  const rate =
    ({ send }) =>
    async () => {
      const each = 250;
      const taken = await millisecondsOf(() =>
        Promise.all(Array.from({ length: CONNECTIONS }, () => repeated(each, () => send(review)))),
      );
      return (each * CONNECTIONS * 1000) / taken;
    };
  const rates = await inTurns(
    5,
    Object.fromEntries(Object.entries(callers).map(([name, caller]) => [name, rate(caller)])),
  );
  return Object.keys(rates).map((name) => ({
    Direct: name,
    'Reviews a second': Math.round(median(rates[name])),
    'Of Pepr': ratioOf(rates[name], rates.Pepr),
    'Idle memory, MB': idle[name],
  }));
}

/** Each caller's p99. They take turns to send a review every 5 ms, whether or not the last one has been answered. */
async function paced(callers, review, during) {
  const [sent, state] = [callers.map(() => []), { done: false }];
  const work = during().finally(() => (state.done = true));
  for (let turn = 0; !state.done; turn = (turn + 1) % callers.length)
    await sleep(5, sent[turn].push(millisecondsOf(() => callers[turn].send(review))));
  await work;
  return Promise.all(sent.map(async (taken) => quantile(await Promise.all(taken), 0.99)));
}

/** The bare webhook does none of the work, so what it suffers is the machine's doing. */
async function underLoad(world, callers, review) {
  const [idle, busy] = [[], []];
  for (let round = 0; round < 3; round++) {
    const data = Object.fromEntries(
      Array.from({ length: 1000 }, (_, key) => [`key-${key}`, `value ${key} of ${round}`.padEnd(36, '.')]),
    );
    const manifest = writeYaml(
      Array.from({ length: 100 }, (_, index) => configMap(`kyma-system/large${round}-${index}`, data)),
    );
    assert.ok(manifest.length > 4.7e6);
    await world.publish(`large${round}`, '1.0.0', manifest);
    idle.push(await paced(Object.values(callers), review, () => sleep(5000)));
    const install = async () => {
      await world.patch(kyma([]), [{ op: 'add', path: '/spec/modules/-', value: { name: `large${round}` } }]);
      while ((await world.manifest(`large${round}`))?.status?.state !== 'Ready') await sleep(250);
    };
    busy.push(await paced(Object.values(callers), review, install));
    await sleep(3000);
  }
  return Object.keys(callers).map((name, index) => {
    const [calm, loaded] = [idle, busy].map((rounds) => rounds.map((round) => round[index]));
    return {
      'p99 of': name,
      'Idle, ms': median(calm),
      'While 5 MB is installed, ms': median(loaded),
      'Of the bare webhook': ratioOf(
        loaded,
        busy.map((round) => round.at(-1)),
      ),
    };
  });
}

/** `parts` picks among edits, direct and load. Idle memory is right only where it picks none. */
export default async function admission(...parts) {
  const wants = (part) => parts.length === 0 || parts.includes(part);
  const [world, peers, callers] = [new World(), {}, {}];
  try {
    await world.start();
    world.env = { NODE_OPTIONS: process.env.BENCH_NODE_OPTIONS ?? '' };
    await world.serve(`--kubeconfig=${world.plane.kubeconfig}`);
    for (const name of ['bare', 'pepr']) peers[name] = await startPeer(world, name);
    await sleep(parts.length === 0 ? 30_000 : 0);
    const idle = {
      Modwarden: residentOf(world.server),
      'A bare webhook': residentOf(peers.bare.running),
      Pepr: residentOf(peers.pepr.running),
    };
    const [names, edits] = [await publishModules(world), []];
    for (const count of [1, MODULES]) {
      await enable(world, names.slice(0, count));
      if (wants('edits')) edits.push(...(await throughApiServer(world, count)));
    }
    if (wants('edits')) printTable(edits);

    await world.client.patch(KYMAS, { namespace: 'bare', name: 'default' }, EDIT, {
      dryRun: true,
      fieldManager: 'shown',
    });
    const shown = await eventually(
      () => /^\{.*\}$/m.exec(peers.bare.running.stdout) ?? assert.fail('no review'),
    );
    const review = shown[0]
      .replace('"fieldManager":"shown"', '"fieldManager":"user"')
      .replaceAll('"namespace":"bare"', `"namespace":"${HOME}"`);
    Object.assign(callers, {
      Modwarden: await callerOfOurs(world, CONNECTIONS),
      'A bare webhook': peers.bare.caller(CONNECTIONS),
      Pepr: peers.pepr.caller(CONNECTIONS),
    });
    console.log(`\nA review has ${Math.round(review.length / 1000)} KB.\n`);
    if (wants('direct')) printTable(await direct(callers, review, idle));
    console.log();
    const { Pepr: _pepr, ...compared } = callers;
    if (wants('load')) printTable(await underLoad(world, compared, review));
  } finally {
    await Promise.all([
      ...Object.values(callers).map((caller) => caller.close()),
      ...Object.values(peers).map(({ running }) => running.stop('SIGKILL')),
    ]);
    if (process.env.BENCH_NODE_OPTIONS) await world.server.stop();
    await world.stop();
  }
}
