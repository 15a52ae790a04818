// Each run takes one module through install, upgrade and removal, with kills and faults at seeded points. Several
// run at once in one cluster, so each also suffers the others' kills. The seed fixes the plan, and not the timing.
import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import pLimit from 'p-limit';
import { setTimeout as sleep } from 'node:timers/promises';
import { FIELD_MANAGER } from '../../src/api/names.ts';
import { MANIFESTS, SECRETS } from '../../src/api/resources.ts';
import { sameJson } from '../../src/base/json.ts';
import { eventually } from './eventually.ts';
import { naming } from './messages.ts';
import {
  claim,
  configMap,
  deployment,
  edited,
  HOME,
  KEEP,
  kyma,
  namespace,
  object,
  ownedBy,
  sampleModule,
  secret,
} from './objects.ts';
import { webhookConfiguration } from './webhook.ts';

export const SEED = Number(process.env.CHAOS_SEED ?? 1);
const LANES = 8;
const PATIENCE_MS = 180_000;
export const patiently = (check) => eventually(check, PATIENCE_MS);
const PHASES = ['install', 'upgrade', 'disable', 'unblock'];

const CONTAINER = '/spec/template/spec/containers/0';
const FROM_FIELD = { name: 'POD', valueFrom: { fieldRef: { apiVersion: 'v1', fieldPath: 'metadata.name' } } };
const HAND_EDITS = {
  'a value for a valueFrom': [
    'worker',
    { op: 'replace', path: `${CONTAINER}/env`, value: [{ name: 'POD', value: 'mine' }] },
  ],
  'another image': ['worker', { op: 'replace', path: `${CONTAINER}/image`, value: 'example.com/mine:1' }],
  'another port of the same name': ['service', { op: 'replace', path: '/spec/ports/0/port', value: 8080 }],
};
const ADDED = { key: 'example.com/provider', operator: 'DoesNotExist' };

/** The objects of a module that others write to. */
function contestedOf(name, version) {
  return {
    worker: edited(deployment(`kyma-system/${name}-worker`, `example.com/worker:${version}`), {
      'spec.replicas': 1,
      'spec.template.spec.containers.0.env': [FROM_FIELD],
    }),
    service: object('v1', 'Service', `kyma-system/${name}-web`, {
      spec: { ports: [{ name: 'http', port: 80 }] },
    }),
    hook: webhookConfiguration(name, ['CREATE'], { failurePolicy: 'Ignore', namespaceSelector: {} }),
  };
}

const fault = fc.record({ after: fc.nat(25), what: fc.constantFrom(403, 409, 429, 500, 'stall') });
const plan = fc.record({
  guarded: fc.boolean(),
  /** What is held before the upgrade, and whether the Manifest loses its status while the removal is blocked. */
  held: fc.constantFrom('cut short', "a user's name"),
  restored: fc.boolean(),
  sharesCrd: fc.boolean(),
  /** What someone does to the shipped objects by hand, before each of the first three phases ends. */
  edits: fc.tuple(...[1, 2, 3].map(() => fc.subarray(Object.keys(HAND_EDITS)))),
  policy: fc.constantFrom('CreateAndDelete', 'CreateAndDelete', 'Ignore'),
  faults: fc.tuple(...PHASES.map(() => fc.array(fault, { maxLength: 3 }))),
  kill: fc.record({ phase: fc.nat(PHASES.length - 1), afterWrites: fc.nat(5), lands: fc.boolean() }),
});

/**
 * `servers` has `start()`, `strike()` for a seeded write, `between(index)` for the middle of each run, `finish()`, and
 * perhaps `intercept(line)`, which sees every request first.
 */
export function chaosTest(world, runs, servers) {
  const lanes = new Set();
  const broken = [];
  const tally = { strikes: 0, faults: 0, edits: 0 };
  const edit = pLimit(1);
  const entries = new Map();

  /** What Modwarden must never ask for, judged before the request goes on. */
  async function watchOver({ module, mine, retained, writes }, line) {
    const [method, url] = line.split(' ');
    if (method === 'GET' || url.includes('dryRun')) return;
    if (!url.includes(`/namespaces/${HOME}/`)) writes?.push(line);
    const isFor = ({ metadata }) => url.split('?')[0].endsWith(`/${metadata.name}`);
    if (mine.some(isFor) || (method === 'DELETE' && retained.some(isFor))) broken.push(`promise 1: ${line}`);
    if (/\/(operators|things)\//.test(url) && method !== 'DELETE') broken.push(`promises 2 and 3: ${line}`);
    if (method !== 'DELETE' || !url.endsWith(`/deployments/${module.name}`)) return;
    const left = await Promise.all(
      ['Operator', 'Thing'].map((kind) => world.cluster.live.list({ group: module.group, kind })),
    ).catch(() => []);
    if (left.flat().length > 0) broken.push(`promise 4: ${line}`);
  }

  async function intercept(line) {
    const refusal = servers.intercept?.(line);
    if (refusal) return refusal;
    const lane = [...lanes].find(({ module }) => new RegExp(`\\b${module.name}\\b`).test(line));
    if (!lane) return undefined;
    await watchOver(lane, line);
    if (lane.kill && !line.startsWith('GET') && lane.kill.afterWrites-- === 0) {
      tally.strikes++;
      servers.strike();
      return lane.kill.lands ? undefined : 500;
    }
    const due = lane.faults.filter((planned) => planned.after-- === 0)[0]?.what;
    if (due) tally.faults++;
    return due === 'stall' ? sleep(2000) : due;
  }

  const list = (name, entry) =>
    edit(() => {
      if (entry) entries.set(name, entry);
      else entries.delete(name);
      return patiently(() => world.apply(kyma([...entries.values()])));
    });
  const reaches = (name, state, version, message = /(?:)/) =>
    patiently(async () => {
      const found = (await world.get(kyma([]))).status.modules?.find((module) => module.name === name);
      assert.deepEqual([found?.state, found?.version], [state, version], JSON.stringify(found));
      assert.match(found?.message ?? '', message);
    });
  const uidsOf = (objects) =>
    patiently(() => Promise.all(objects.map(async (o) => (await world.get(o))?.metadata.uid)));

  /** A second controller. It raises the webhook's policy, extends its selector, and scales the worker, whose replicas are ignored. */
  async function enforce(name) {
    const { hook, worker } = contestedOf(name);
    const [liveHook, liveWorker] = [await world.get(hook), await world.get(worker)];
    const [webhook] = liveHook.webhooks;
    const wanted = { ...webhook, failurePolicy: 'Fail', namespaceSelector: { matchExpressions: [ADDED] } };
    const writes = [
      ...(sameJson(webhook, wanted) ? [] : [[hook, { webhooks: [wanted] }]]),
      ...(liveWorker.spec.replicas === 3 ? [] : [[worker, { spec: { replicas: 3 } }]]),
    ];
    for (const [target, patch] of writes)
      await world.client.patch(await world.resourceOf(target), target.metadata, patch, {
        fieldManager: 'enforcer',
      });
    return writes.length;
  }

  /** Edits by hand, lets the controller work, and waits until neither it nor Modwarden has anything left to write. */
  async function meddle(lane, names, version) {
    const { name } = lane.module;
    const contested = contestedOf(name, version);
    for (const [part, operation] of names.map((each) => HAND_EDITS[each]))
      await patiently(() => world.patch(contested[part], [operation]));
    tally.edits += names.length;
    await patiently(async () => {
      assert.equal(await enforce(name), 0);
      const [{ image, env }] = (await world.get(contested.worker)).spec.template.spec.containers;
      const { ports } = (await world.get(contested.service)).spec;
      assert.deepEqual(
        [image, env, ports.map(({ port }) => port)],
        [`example.com/worker:${version}`, [FROM_FIELD], [80]],
      );
      // A repair sets the values first, and is over only once it has handed the fields back to the applier.
      for (const part of [contested.worker, contested.service]) {
        const { managedFields } = (await world.get(part)).metadata;
        assert.ok(!managedFields.some(({ manager }) => manager === FIELD_MANAGER.repair));
      }
    });
  }

  /** A whole pass, with no fault left to come, changes none of the module's objects. */
  async function staysSettled(lane, objects) {
    const { name } = lane.module;
    Object.assign(lane, { faults: [], kill: undefined });
    await patiently(() => world.pass(name));
    const before = await patiently(() => world.revisions(objects));
    lane.writes = [];
    await patiently(() => world.pass(name));
    assert.deepEqual(
      [lane.writes, await patiently(() => world.revisions(objects)), await patiently(() => enforce(name))],
      [[], before, 0],
    );
    lane.writes = undefined;
  }

  async function run({ guarded, policy, held, restored, sharesCrd, edits, faults, kill }, index) {
    const module = sampleModule({ guarded, name: `chaos${index}` });
    const { name } = module;
    const space = namespace(`${name}-system`);
    const [old, added] = ['old', 'new'].map((age) => configMap(`kyma-system/${name}-${age}`));
    const mine = [
      module.thing(`shop/${name}-thing`),
      module.extra(`shop/${name}-extra`),
      configMap(`${name}-system/${name}-mine`),
    ];
    const retained = [
      claim(`${name}-system/${name}-volume`),
      secret(`${name}-system/${name}-login`, { password: '' }),
      configMap(`${name}-system/${name}-kept`, {}, KEEP),
    ];
    const [volume, login, kept] = retained;
    const lane = { module, mine, retained, faults: [] };
    const begin = (phase) =>
      Object.assign(lane, {
        faults: faults[phase].map((planned) => ({ ...planned })),
        kill: kill.phase === phase && { ...kill },
      });
    const release = (version, objects) =>
      patiently(() =>
        world.publish(name, version, [...objects, ...Object.values(contestedOf(name, version))], {
          ...module.spec(),
          manager: { group: 'apps', version: 'v1', kind: 'Deployment', name },
        }),
      );
    lanes.add(lane);

    begin(0);
    await release('1.0.0', [...module.objects(), space, old, ...retained]);
    await list(name, {
      name,
      customResourcePolicy: policy,
      ignore: [{ target: { name: `${name}-worker` }, paths: ['/spec/replicas'] }],
    });
    await reaches(name, 'Ready', '1.0.0');
    await meddle(lane, edits[0], '1.0.0');
    await patiently(() => world.apply(...mine));
    await patiently(() => world.patch(login, { data: { password: btoa('only copy') } }));
    const collected = await patiently(async () => {
      const link = await world.apply(
        configMap(`kyma-system/${name}-link`, {}, ownedBy(await world.get(module.manager()))),
      );
      return world.apply(claim(`kyma-system/${name}-collected`, ownedBy(link)));
    });
    const watched = [module.manager(), ...mine.slice(0, 2), collected, mine[2], ...retained];
    const [uids, [defaultCr]] = [await uidsOf(watched), await uidsOf([module.defaultCr])];
    assert.equal(defaultCr !== undefined, policy === 'CreateAndDelete');

    begin(1);
    await release(
      '1.5.0',
      held === 'cut short' ? [module.crds.operator] : [...module.objects(), space, mine[2]],
    );
    await reaches(name, 'Warning', '1.0.0', /is held/);
    // The new version drops a claim, and a CRD that has a user's object.
    const next = (version) => [
      ...module.objects(version).filter((o) => o !== module.crds.extra),
      space,
      added,
      login,
      kept,
    ];
    await release('2.0.0', next('2.0.0'));
    await reaches(name, 'Ready', '2.0.0', naming(module.crds.extra.metadata.name, '1 Extra'));
    assert.deepEqual(await uidsOf([...watched, module.defaultCr, old]), [...uids, defaultCr, undefined]);
    assert.ok(
      !(await patiently(() => world.get(volume))).metadata.labels?.['operator.kyma-project.io/managed-by'],
    );
    await meddle(lane, edits[1], '2.0.0');
    await staysSettled(lane, [...next('2.0.0'), ...Object.values(contestedOf(name))]);
    await servers.between(index);

    begin(2);
    const bundler = `${name}-bundler`;
    if (sharesCrd) {
      await patiently(() => world.publish(bundler, '1.0.0', [module.crds.thing]));
      await list(bundler, { name: bundler });
      await reaches(bundler, 'Ready', '1.0.0');
    }
    await list(name);
    await release('2.0.1', next('2.0.1'));
    await reaches(name, 'Deleting', '2.0.1', /1 Thing/);
    await patiently(async () =>
      assert.equal(await world.image(module.manager()), 'example.com/manager:2.0.1'),
    );
    await meddle(lane, edits[2], '2.0.1');
    if (restored) {
      await patiently(async () =>
        world.client.update(
          MANIFESTS,
          { ...(await world.manifest(name)), status: undefined },
          { subresource: 'status' },
        ),
      );
      await patiently(async () => assert.equal((await world.manifest(name)).status?.state, 'Deleting'));
    }
    assert.deepEqual(await uidsOf(watched), uids);

    begin(3);
    await list(bundler);
    for (const each of [...mine.slice(0, 2), collected]) await patiently(() => world.delete(each));
    if (guarded)
      await patiently(
        async () => (await world.get(module.defaultCr)) && world.dropFinalizers(module.defaultCr),
      );
    await reaches(name, undefined, undefined);
    await patiently(async () =>
      assert.deepEqual(
        new Set(await uidsOf([...module.objects(), old, added, ...Object.values(contestedOf(name))])),
        new Set([undefined]),
      ),
    );
    assert.deepEqual(
      [await patiently(() => world.manifest(name)), await uidsOf(watched.slice(4))],
      [undefined, uids.slice(4)],
    );
    assert.equal(atob((await patiently(() => world.get(login))).data.password), 'only copy');
    await reaches(bundler, undefined, undefined);
    lanes.delete(lane);
  }

  it(`${runs} runs of seed ${SEED} converge, keep the promises, and lose and orphan nothing`, async function () {
    this.timeout(4 * PATIENCE_MS + runs * 60_000);
    world.proxy.intercept = intercept;
    await servers.start();
    const limit = pLimit(LANES);
    const plans = fc.sample(plan, { seed: SEED, numRuns: runs, unbiased: true });
    await Promise.all(
      plans.map((planned, index) =>
        limit(() =>
          run(planned, index).catch((error) => {
            broken.push(`run ${index} ${JSON.stringify(planned)}: ${error.message}`);
            // Mocha's own report comes only when all runs have ended.
            console.log(broken.at(-1));
          }),
        ),
      ),
    );
    const told = await servers.finish();
    console.log(`      ${told}, ${tally.faults} faults, ${tally.edits} hand edits`);
    assert.deepEqual(broken, []);
    assert.ok(tally.strikes > 0 && tally.faults > 0);
    await patiently(async () =>
      assert.deepEqual(
        (await world.client.list(SECRETS, { namespace: HOME, fieldSelector: 'type=modwarden.dev/manifest' }))
          .items,
        [],
      ),
    );
  });
}
