import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { LABEL } from '../../../src/api/names.ts';
import { versionOn } from '../../../src/catalogue/resolve.ts';
import { stateOfRollout } from '../../../src/modules/rollout/decide/progress.ts';
import { wayBack, withVersionUndone } from '../../../src/publish/decide/rollout-edits.ts';
import { edited, releaseMeta } from '../../support/objects.ts';
import { ModelFleet } from '../../support/rollout-model.ts';

const RUNS = Number(process.env.PROPERTY_RUNS ?? 80);
const MINUTE = 60_000;
const TIERS = ['canary', 'prod', 'other'];

const stage = (name, fields = {}) => ({ name, selector: { matchLabels: { tier: name } }, ...fields });

function fleetOf(tiers, rollout, options) {
  const fleet = new ModelFleet(rollout, options);
  const runtimes = tiers.map((tier, at) => fleet.add(`${tier}${at}`, tier));
  fleet.settle();
  return [fleet, ...runtimes];
}

const states = (fleet) => fleet.survey().rollouts.map(stateOfRollout);
const versions = (fleet) => Object.values(fleet.versions()).join(' ');
const brokenAt =
  (version) =>
  ({ manifest }) =>
    manifest?.spec.version === version ? 'broken' : 'ready';

describe('a rollout', () => {
  const two = (more = {}, prod = {}) => ({
    stages: [stage('canary', { soak: '30m' }), stage('prod', prod)],
    ...more,
  });

  for (const mandatory of [false, true]) {
    it(`judges a stage by the new version alone, and then waits for its soak and an approval${mandatory ? ', for a mandatory module too' : ''}`, () => {
      const [fleet, canary, prod] = fleetOf(['canary', 'prod', 'other'], two({}, { approval: true }), {
        mandatory,
      });
      fleet.now += 60 * MINUTE;
      fleet.approved = ['prod=1.0.0'];
      fleet.version = '2.0.0';
      assert.deepEqual(
        [fleet.reconcile(prod), fleet.reconcile(canary), fleet.reconcile(prod)],
        [undefined, '2.0.0', undefined],
      );
      fleet.settle();
      assert.deepEqual([states(fleet), prod.kyma.status.state], [['Soaking'], 'Ready']);
      fleet.now += 30 * MINUTE;
      fleet.settle();
      assert.deepEqual([states(fleet), versions(fleet)], [['AwaitingApproval'], '2.0.0 1.0.0 1.0.0']);
      fleet.approved = ['prod=2.0.0'];
      fleet.settle();
      assert.deepEqual([states(fleet), versions(fleet)], [['Complete'], '2.0.0 2.0.0 2.0.0']);
    });
  }

  it('begins the soak again where a runtime stops being Ready during it', () => {
    const [fleet] = fleetOf(['canary', 'prod'], two());
    fleet.version = '2.0.0';
    fleet.settle();
    fleet.now += 29 * MINUTE;
    fleet.settle(({ name }) => (name === 'canary0' ? 'starting' : 'ready'));
    fleet.settle();
    fleet.now += 29 * MINUTE;
    fleet.settle();
    assert.equal(versions(fleet), '2.0.0 1.0.0');
  });

  it('is halted by one failure, or by the deadline, with no setting but its stages', () => {
    for (const health of ['broken', 'starting']) {
      const [fleet] = fleetOf(['canary', 'canary', 'prod'], { stages: [stage('canary')] });
      fleet.version = '2.0.0';
      fleet.settle(({ name }) => (name === 'canary1' ? health : 'ready'));
      fleet.now += 10 * MINUTE;
      assert.deepEqual([states(fleet), versions(fleet)], [['Halted'], '2.0.0 2.0.0 1.0.0']);
    }
  });

  it('goes on past as many failures as it allows, and stays halted where a failed runtime is lost', () => {
    const [fleet, , bad] = fleetOf(['canary', 'canary', 'prod'], {
      stages: [stage('canary', { maxConcurrent: 1 })],
    });
    const health = ({ name }) => (name === bad.name ? 'broken' : 'ready');
    fleet.version = '2.0.0';
    fleet.settle(health);
    fleet.lose(bad);
    fleet.settle();
    assert.deepEqual(states(fleet), ['Halted']);
    fleet.rollout = { ...fleet.rollout, maxFailures: 1 };
    fleet.settle();
    assert.equal(versions(fleet), '2.0.0 2.0.0 2.0.0');
  });

  it('counts a runtime that went out of reach after it had begun', () => {
    const [fleet, , bad] = fleetOf(['canary', 'canary', 'prod'], { stages: [stage('canary')] });
    fleet.version = '2.0.0';
    fleet.settle((runtime) => (runtime === bad ? 'starting' : 'ready'));
    fleet.lose(bad);
    fleet.settle();
    fleet.now += 10 * MINUTE;
    fleet.settle();
    assert.deepEqual([states(fleet), fleet.versions().prod2], [['Halted'], '1.0.0']);
  });

  it('does not count the time out of reach as a soak', () => {
    const [fleet, canary] = fleetOf(['canary', 'prod'], two());
    fleet.version = '2.0.0';
    fleet.settle();
    fleet.lose(canary);
    fleet.now += 40 * MINUTE;
    canary.isLost = false;
    fleet.settle();
    assert.deepEqual(states(fleet), ['Soaking']);
    fleet.now += 30 * MINUTE;
    fleet.settle();
    assert.equal(versions(fleet), '2.0.0 2.0.0');
  });

  it('remembers a failure when the maintenance window closes', () => {
    const [fleet, , bad] = fleetOf(['canary', 'canary', 'prod'], { stages: [stage('canary')] });
    Object.assign(fleet, { version: '2.0.0', templateFields: { requiresDowntime: true } });
    for (const runtime of fleet.runtimes.values()) runtime.window = { open: true };
    fleet.settle((runtime) => (runtime === bad ? 'held' : 'ready'));
    bad.window = { open: false, until: new Date(fleet.now + MINUTE) };
    fleet.settle((runtime) => (runtime === bad ? 'held' : 'ready'));
    assert.deepEqual([states(fleet), versions(fleet)], [['Halted'], '2.0.0 1.0.0 1.0.0']);
  });

  it('asks for an approval before the maintenance window opens', () => {
    const stages = [stage('canary'), stage('prod', { approval: true })];
    const [fleet, canary, prod] = fleetOf(['canary', 'prod'], { stages });
    Object.assign(fleet, { version: '2.0.0', templateFields: { requiresDowntime: true } });
    canary.window = { open: true };
    prod.window = { open: false, until: new Date(fleet.now + MINUTE) };
    fleet.settle();
    assert.deepEqual(states(fleet), ['AwaitingApproval']);
    fleet.approved = ['prod=2.0.0'];
    assert.deepEqual(states(fleet), ['Complete']);
  });

  it('does not wait for a Kyma that is being deleted, or that lists the module past its limit', () => {
    const others = Array.from({ length: 250 }, (_, at) => ({ name: `m${at}` }));
    for (const fields of [
      { 'metadata.deletionTimestamp': '2026-01-01T00:00:00Z' },
      { 'spec.modules': [...others, { name: 'op' }] },
    ]) {
      const [fleet] = fleetOf(['canary', 'prod'], { stages: [stage('canary')] });
      const idle = fleet.add('idle', 'canary');
      Object.assign(idle, { isLost: true, kyma: edited(idle.kyma, fields) });
      fleet.version = '2.0.0';
      fleet.settle();
      assert.deepEqual([states(fleet), fleet.versions().prod1], [['Complete'], '2.0.0']);
    }
  });

  it('gives a new runtime nothing where its stage has only a withdrawn version', () => {
    const [fleet] = fleetOf(['canary', 'prod'], two());
    Object.assign(fleet, { version: '2.0.0', withdrawn: ['1.0.0'] });
    fleet.settle(brokenAt('2.0.0'));
    fleet.add('late', 'prod');
    fleet.settle(brokenAt('2.0.0'));
    assert.equal(fleet.versions().late, undefined);
  });

  it('is undone to what each channel had', () => {
    const meta = releaseMeta('op', { regular: '3.0.0', fast: '3.0.0', unused: '3.0.0', next: '4.0.0' });
    const had = (channel, lastReadyVersion) => ({
      metadata: { labels: { [LABEL.channel]: channel, [LABEL.moduleName]: 'op' } },
      status: { lastReadyVersion },
    });
    const back = wayBack(meta, '3.0.0', [
      had('regular', '1.0.0'),
      had('fast', '2.0.0'),
      had('next', '2.5.0'),
    ]);
    const { spec } = withVersionUndone(meta, '3.0.0', back);
    assert.deepEqual(
      [spec.channels.map(({ version }) => version), spec.withdrawn],
      [['1.0.0', '2.0.0', '1.0.0', '4.0.0'], ['3.0.0']],
    );
    assert.throws(() => wayBack(meta, '3.0.0', []), /--to/);
    assert.throws(
      () => wayBack(meta, '3.0.0', [had('fast', '1.0.0'), had('fast', '2.0.0')]),
      /1\.0\.0 in 1 cluster, 2\.0\.0 in 1 cluster/,
    );
  });

  const SKIPS = {
    pinned: (fleet, runtime) => fleet.setEntry(runtime, { version: '1.0.0' }),
    paused: (fleet, runtime) => {
      fleet.relabel(runtime, { tier: 'canary', 'operator.kyma-project.io/skip-reconciliation': 'true' });
      runtime.isLost = true;
    },
    'out of reach': (fleet, runtime) => fleet.lose(runtime),
    'waiting for a window': (fleet, runtime) => {
      fleet.templateFields = { requiresDowntime: true };
      for (const other of fleet.runtimes.values())
        if (other !== runtime)
          other.kyma = { ...other.kyma, spec: { ...other.kyma.spec, skipMaintenanceWindows: true } };
    },
  };
  for (const [why, skip] of Object.entries(SKIPS)) {
    it(`passes a runtime that is ${why}, but not a stage that has no other`, () => {
      for (const [tiers, expected, state] of [
        [['canary', 'canary', 'prod'], '1.0.0 2.0.0 2.0.0', 'Complete'],
        [['canary', 'prod'], '1.0.0 1.0.0', 'Blocked'],
      ]) {
        const [fleet, first] = fleetOf(tiers, { stages: [stage('canary')] });
        skip(fleet, first);
        fleet.version = '2.0.0';
        fleet.settle();
        assert.deepEqual([versions(fleet), states(fleet)], [expected, [state]]);
      }
    });
  }

  it('gives a new runtime the version that its stage has', () => {
    const [fleet] = fleetOf(['canary', 'prod'], two());
    fleet.version = '2.0.0';
    fleet.settle();
    for (const tier of TIERS) fleet.add(`new-${tier}`, tier);
    fleet.settle();
    assert.equal(versions(fleet), '2.0.0 1.0.0 2.0.0 1.0.0 1.0.0');
    fleet.now += 30 * MINUTE;
    fleet.settle();
    fleet.rollout = { ...fleet.rollout, paused: true };
    fleet.add('late', 'prod');
    fleet.settle();
    assert.equal(fleet.versions().late, '2.0.0');
  });

  it('upgrades a module whose removal is blocked in its turn', () => {
    const [fleet, , prod] = fleetOf(['canary', 'prod'], two());
    fleet.setEntry(prod, undefined);
    fleet.version = '2.0.0';
    fleet.settle();
    assert.equal(versions(fleet), '2.0.0 1.0.0');
    fleet.now += 30 * MINUTE;
    fleet.settle();
    assert.deepEqual([versions(fleet), prod.manifest.spec.removing], ['2.0.0 2.0.0', true]);
  });

  it('lets a withdrawn version step down past a pause and the stages, and step up only through them', () => {
    for (const [offered, expected] of [
      ['1.0.0', '1.0.0 1.0.0'],
      ['2.0.0-rc1', '2.0.0-rc1 2.0.0-rc1'],
      ['2.0.1', '2.0.0 2.0.0'],
    ]) {
      const [fleet] = fleetOf(['canary', 'prod'], { stages: [stage('canary')] });
      fleet.version = '2.0.0';
      fleet.settle();
      Object.assign(fleet, { version: offered, withdrawn: ['2.0.0'], rollout: two({ paused: true }) });
      fleet.settle();
      assert.equal(versions(fleet), expected);
    }
  });

  it('gives nobody a version that is withdrawn, or one whose stages cannot be read', () => {
    for (const change of [
      { withdrawn: ['2.0.0'] },
      { rollout: { stages: [stage('canary', { soak: 'a day' })] } },
    ]) {
      const [fleet] = fleetOf(['canary', 'prod'], two());
      Object.assign(fleet, { version: '2.0.0', ...change });
      fleet.settle(brokenAt('2.0.0'));
      assert.equal(versions(fleet), '1.0.0 1.0.0');
    }
  });
});

describe('any rollout, seen by two shards whose caches lag', () => {
  const who = fc.nat(11);
  const event = (kind, weight, fields = {}) => ({
    weight,
    arbitrary: fc.record({ kind: fc.constant(kind), who, ...fields }),
  });
  const calm = [
    event('reconcile', 30, { crashes: fc.nat(9).map((n) => n === 0) }),
    event('run', 16),
    event('refresh', 12),
    event('wait', 5, { minutes: fc.constantFrom(1, 4) }),
    event('approve', 3),
  ];
  const rough = [
    event('break', 2),
    event('relabel', 1, { tier: fc.constantFrom(...TIERS) }),
    event('join', 1, { tier: fc.constantFrom(...TIERS) }),
    event('lose', 1),
    event('return', 1),
    event('delete', 1),
    event('move', 1),
  ];
  const story = (events) =>
    fc.record({
      tiers: fc.array(fc.constantFrom(...TIERS), { maxLength: 7 }),
      soak: fc.constantFrom(0, 3),
      maxConcurrent: fc.constantFrom(1, 2),
      approval: fc.boolean(),
      maxFailures: fc.constantFrom(0, 1),
      mandatory: fc.boolean(),
      events: fc.array(fc.oneof(...events), { minLength: 150, maxLength: 300 }),
    });
  const tierOf = ({ metadata }) => metadata.labels.tier;

  /** By what has really happened in the runtimes, and not by their records. The view says only who is in which stage. */
  function assertInTurn(fleet, view, runtime, version, { soak, approval, maxFailures }) {
    const tier = tierOf(view.kymas.find(({ metadata }) => metadata.name === runtime.name));
    for (const earlier of TIERS.slice(0, TIERS.indexOf(tier))) {
      const there = view.kymas
        .filter(
          (kyma) =>
            tierOf(kyma) === earlier && !kyma.status?.conditions.some(({ type }) => type === 'Runtime'),
        )
        .map(({ metadata }) => fleet.everyone.get(metadata.name));
      const soaked = there.filter(
        ({ ready }) => fleet.now - ready.get(version) >= (earlier === 'canary' ? soak : 0) * MINUTE,
      );
      assert.ok(soaked.length > 0, `${runtime.name} began ${version}, which nobody in ${earlier} has soaked`);
      assert.ok(
        there.length - soaked.length <= maxFailures,
        `${runtime.name} began ${version} before ${earlier} was through`,
      );
      assert.ok(there.every(({ begun }) => begun.has(version)));
    }
    if (approval && tier === 'prod')
      assert.ok(view.meta.metadata.annotations['modwarden.dev/approved'].includes(version));
  }

  function play(told, tally) {
    const { tiers, soak, maxConcurrent, approval, maxFailures, mandatory, events } = told;
    const stages = [stage('canary', { soak: `${soak}m` }), stage('prod', { maxConcurrent, approval })];
    const [fleet] = fleetOf(
      ['canary', 'prod', ...tiers],
      { stages, maxFailures, progressDeadline: '1000h' },
      { mandatory },
    );
    fleet.everyone = new Map(fleet.runtimes);
    let [moves, disturbances] = [2, 0];
    fleet.version = '2.0.0';
    const views = [fleet.view(), fleet.view()];
    const isUpgrading = ({ kyma, manifest, ready, hasFailed }, version) =>
      tierOf(kyma) === 'prod' &&
      manifest?.spec.version === version &&
      !ready.has(version) &&
      hasFailed !== version;
    const actions = {
      reconcile(runtime, { crashes }) {
        const view = views[Number(runtime.name.at(-1)) % 2];
        const [isNew, wasBegun] = [!runtime.manifest?.status, new Set(runtime.begun)];
        const began = fleet.reconcile(runtime, view, { crashes });
        // It may also go back to what it has, where the channel moves before it got to the last version.
        if (began === undefined || wasBegun.has(began)) return;
        if (isNew) {
          // It joins others of its stage that have had this version, or else it goes in its turn as anyone does.
          const isKnown = (kyma) =>
            tierOf(kyma) === tierOf(view.kymas.find(({ metadata }) => metadata.name === runtime.name)) &&
            fleet.everyone.get(kyma.metadata.name).ready.has(began);
          if (began !== versionOn(view.meta, 'regular')) return;
          // Where every runtime that had another version is gone, there is no other to give it.
          const hadOther = ({ metadata }) =>
            [...fleet.everyone.get(metadata.name).ready.keys()].some((one) => one !== began);
          if (!view.kymas.some(isKnown) && view.kymas.some(hadOther))
            assertInTurn(fleet, view, runtime, began, told);
          return;
        }
        assertInTurn(fleet, view, runtime, began, told);
        tally[tierOf(runtime.kyma)]++;
        const upgrading = [...fleet.runtimes.values()].filter((other) => isUpgrading(other, began));
        assert.ok(upgrading.length <= maxConcurrent + disturbances, `${upgrading.length} upgrade at once`);
      },
      run: (runtime) => fleet.run(runtime),
      break(runtime) {
        fleet.run(runtime, 'broken');
        runtime.hasFailed = runtime.manifest?.spec.version;
      },
      refresh: (_runtime, { who: shard }) => (views[shard % 2] = fleet.view()),
      wait: (_runtime, { minutes }) => (fleet.now += minutes * MINUTE),
      approve: () => (fleet.approved = [`prod=${fleet.version}`]),
      move: () => (fleet.version = `${++moves}.0.0`),
      relabel: (runtime, { tier }) => (disturbances++, fleet.relabel(runtime, { tier })),
      join(_runtime, { tier }) {
        const added = fleet.add(`a-new${fleet.everyone.size}`, tier);
        fleet.everyone.set(added.name, added);
        disturbances++;
      },
      lose: (runtime) => (disturbances++, fleet.lose(runtime)),
      return: (runtime) => (runtime.isLost = false),
      delete: ({ name }) => fleet.runtimes.size > 1 && fleet.runtimes.delete(name),
    };
    for (const one of events) {
      const all = [...fleet.runtimes.values()];
      actions[one.kind](all[one.who % all.length], one);
    }

    for (const runtime of fleet.runtimes.values()) runtime.isLost = false;
    for (const tier of ['canary', 'prod']) fleet.add(`last-${tier}`, tier);
    fleet.approved = [`prod=${fleet.version}`];
    fleet.settle();
    fleet.now += soak * MINUTE;
    fleet.settle();
    assert.deepEqual(
      [new Set(Object.values(fleet.versions())), states(fleet)],
      [new Set([fleet.version]), ['Complete']],
    );
  }

  for (const [name, events] of [
    ['never starts a stage early or exceeds maxConcurrent, and finishes', calm],
    [
      'does the same through failures, relabelling, new and lost runtimes and further moves',
      [...calm, ...rough],
    ],
  ]) {
    it(name, function () {
      this.timeout(RUNS * 500);
      const tally = { canary: 0, prod: 0, other: 0 };
      fc.assert(
        fc.property(story(events), (told) => play(told, tally)),
        { seed: Number(process.env.PROPERTY_SEED ?? 1), numRuns: RUNS, endOnFailure: true },
      );
      assert.ok(
        Object.values(tally).every((count) => count > 0),
        JSON.stringify(tally),
      );
    });
  }
});
