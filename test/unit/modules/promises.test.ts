import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { objectKey } from '../../../src/api/object.ts';
import { Crash, Model, ModelModule } from '../../support/model.ts';
import { deployment, edited, sampleModule } from '../../support/objects.ts';

const KINDS = ['Operator', 'Thing', 'Extra'];
const kind = fc.constantFrom(...KINDS);
const which = fc.constantFrom('main', 'main', 'other');
const act = (name, fields = {}) => fc.record({ act: fc.constant(name), ...fields });

const action = fc.oneof(
  {
    weight: 3,
    arbitrary: act('enable', { policy: fc.constantFrom('CreateAndDelete', 'CreateAndDelete', 'Ignore') }),
  },
  { weight: 3, arbitrary: act('disable') },
  { weight: 3, arbitrary: act('block', { kind, finalized: fc.boolean() }) },
  { weight: 2, arbitrary: act('unblock', { kind }) },
  { weight: 4, arbitrary: act('run', { passes: fc.integer({ min: 1, max: 6 }) }) },
  { weight: 2, arbitrary: act('settle') },
  { weight: 2, arbitrary: act('restart', { afterWrites: fc.nat(12) }) },
  act('release-version'),
  act('release-finalizers'),
  act('fail-list', { kind }),
  act('mend-lists'),
  act('delete-default-cr'),
  act('delete-manager'),
  { weight: 3, arbitrary: act('enable-other') },
  { weight: 2, arbitrary: act('disable-other') },
  { weight: 2, arbitrary: act('run-one', { which, passes: fc.integer({ min: 1, max: 6 }) }) },
  act('force', { which }),
  { weight: 2, arbitrary: act('disable-and-force') },
);

const catalogue = fc.record({
  guarded: fc.boolean(),
  /** What a second module ships of the first one's objects, and whether it requires the first. */
  shares: fc.subarray(['Thing', 'Extra', 'role', 'shipped']),
  requires: fc.boolean(),
  /** Whether both are installed before the first event. */
  running: fc.boolean(),
});

/** Plays users and the manager against the model, and checks each of Modwarden's writes against the promises. */
class Trial {
  #made = 0;
  #allowedCreates = 0;
  #wasEnabled = false;

  /** The modules whose present removal someone has forced. */
  #forced = new Set();
  /** A forced removal leaves the CRD of an object that the other module ships. */
  #retainedCrd;

  constructor({ guarded, shares, requires }, see) {
    const module = sampleModule({ guarded });
    const shipped = module.extra('kyma-system/shipped');
    const common = { Thing: module.crds.thing, Extra: module.crds.extra, role: module.role, shipped };
    this.main = new ModelModule({
      ...module,
      objects: (version) => [...module.objects(version), shipped],
      spec: module.spec(),
    });
    this.other = new ModelModule({
      name: 'other',
      objects: (version) => [
        ...shares.map((name) => common[name]),
        deployment('kyma-system/other', `example.com/manager:${version}`),
      ],
      spec: { annotations: requires ? { 'modwarden.dev/requires': module.name } : {} },
    });
    this.model = new Model(module.group, [this.main, this.other], (...write) => this.#check(...write));
    Object.assign(this, { module, requires, see });
  }

  get defaultCr() {
    return this.model.objects.get(objectKey(this.module.defaultCr));
  }

  get manager() {
    return this.#managerOf(this.main);
  }

  #managerOf({ name }) {
    return this.model.ofKind('Deployment').find(({ metadata }) => metadata.name === name);
  }

  /** The objects that the other of the two modules ships, unless that is being dismantled too. */
  #claimedFrom(module) {
    const { manifest, objects } = module === this.main ? this.other : this.main;
    const { installed, teardown } = manifest?.status ?? {};
    return new Set(installed && teardown !== 'Manager' ? objects(installed.version).map(objectKey) : []);
  }

  /** The kinds whose CRDs would go with the module. */
  #kindsGoingWith(module) {
    const claimed = this.#claimedFrom(module);
    const crds = module.objects(module.version).filter(({ spec }) => spec?.names);
    return crds.filter((crd) => !claimed.has(objectKey(crd))).map(({ spec }) => spec.names.kind);
  }

  /** Those, and the kinds that its template names. */
  #kindsListedFor(module) {
    return [...this.#kindsGoingWith(module), ...(module === this.main ? ['Operator', 'Thing'] : [])];
  }

  #objectsNeeding(module) {
    const all = (kinds) => [...new Set(kinds)].flatMap((name) => this.model.ofKind(name));
    // Force spares what another module ships.
    if (this.#forced.has(module))
      return all(this.#kindsGoingWith(module)).filter(
        (object) => !this.#claimedFrom(module).has(objectKey(object)),
      );
    // Nothing here shows which of two modules serves a CRD that both ship, so an object with a finalizer needs both.
    const finalized = all(this.#kindsShippedBy(module)).filter(({ metadata }) => metadata.finalizers?.length);
    return [...new Set([...all(this.#kindsListedFor(module)), ...finalized])];
  }

  #kindsShippedBy(module) {
    return module.objects(module.version).flatMap(({ spec }) => spec?.names?.kind ?? []);
  }

  #failingLists(module) {
    const served = (name) => this.model.isServed({ apiVersion: `${this.module.group}/v1`, kind: name });
    return this.#kindsShippedBy(module).filter((name) => this.model.failing.has(name) && served(name));
  }

  #isRequired(module) {
    return module === this.main && this.requires && this.other.manifest !== undefined;
  }

  #usersObjects(of = KINDS) {
    return of
      .flatMap((name) => this.model.ofKind(name))
      .filter(({ metadata }) => metadata.namespace === 'shop');
  }

  #check(verb, object, module) {
    if (verb === 'plan') {
      if (module !== this.other || !this.requires || module.manifest) return;
      const isReady = this.main.entry && this.main.manifest?.status?.state === 'Ready';
      assert.ok(isReady, 'a module is installed only once the one that it requires is Ready');
      this.see('dependant installed');
      return;
    }
    const isDefault = objectKey(object) === objectKey(this.module.defaultCr);
    const byForce =
      verb === 'delete' && this.#forced.has(module) && this.#kindsGoingWith(module).includes(object.kind);
    if (!byForce) {
      assert.notEqual(
        object.metadata.namespace,
        'shop',
        `promise 1: Modwarden would ${verb} a user's ${object.kind}`,
      );
      const { customResourcePolicy } = module.manifest.spec;
      assert.ok(!isDefault || customResourcePolicy === 'CreateAndDelete', 'promise 1: a CR under Ignore');
    }
    assert.ok(!isDefault || verb !== 'apply', 'promise 3: the default CR is never updated');
    if (verb === 'create') {
      assert.ok(!this.defaultCr && this.#allowedCreates-- > 0, 'promise 3: one default CR for each enabling');
    }
    if (verb.startsWith('delete')) this.#checkDeletion(object, module, { isDefault, byForce });
  }

  #checkDeletion(object, module, { isDefault, byForce }) {
    assert.equal(module.entry, undefined, 'nothing of an enabled module is deleted');
    assert.ok(!this.#isRequired(module), 'a required module stays until the other is gone, even if forced');
    assert.deepEqual(this.#failingLists(module), [], 'promise 5: a failed list holds the removal');
    const isShared = this.#claimedFrom(module).has(objectKey(object));
    assert.ok(!isShared, 'a shared object stays until the last of its modules goes');
    if (byForce && object.metadata.namespace === 'shop') {
      assert.ok(this.#managerOf(module), "force deletes users' objects while the manager still runs");
      this.see("user's object deleted by force");
    }
    if (isDefault && !object.metadata.finalizers.length && !this.#forced.has(module)) {
      assert.deepEqual(
        this.#usersObjects(['Operator', 'Thing']),
        [],
        'an unguarded default CR waits for its users',
      );
    }
    if (KINDS.includes(object.kind)) return;
    assert.deepEqual(this.#objectsNeeding(module), [], 'promise 4: the manager outlives every CR');
    this.see('teardown');
    if (module === this.other && object.spec?.names) this.see('shared CRD deleted by its last module');
    if (this.#usersObjects().length > 0)
      this.see(
        this.#forced.has(module) ? 'force spares a shared CRD' : "users' objects stay with a shared CRD",
      );
  }

  async #pass(modules) {
    const { model, main } = this;
    const finalized = [...model.objects.values()].filter(({ metadata }) => metadata.finalizers?.length);
    const held = finalized.map((object) => [objectKey(object), [...object.metadata.finalizers]]);
    // An enabling counts once Modwarden has seen it: an entry that came and went unseen changed nothing.
    if (main.entry && !this.#wasEnabled) this.#allowedCreates = 1;
    try {
      return await model.reconcile(modules);
    } finally {
      this.#wasEnabled = main.manifest !== undefined && !main.manifest.spec.removing;
      // Force holds for one removal.
      for (const module of this.#forced) {
        if (module.manifest?.spec.removing) continue;
        this.#forced.delete(module);
        if (!module.manifest && model.ofKind('Extra').length > 0)
          this.#retainedCrd = objectKey(this.module.crds.extra);
        if (module.manifest) this.see('force dropped by enabling');
      }
      const now = held.map(([key]) => [key, model.objects.get(key)?.metadata.finalizers]);
      assert.deepEqual(now, held, 'promise 2: no finalizer is removed');
    }
  }

  async settle() {
    for (let passes = 0; await this.#pass(); passes++) assert.ok(passes < 40, 'it comes to rest');
    for (const module of this.model.modules) this.#checkAtRest(module);
  }

  #checkAtRest(module) {
    const { installed, teardown } = module.manifest?.status ?? {};
    // Only the second module may have to wait for the first.
    if (!installed && (!module.entry || (module === this.other && !this.main.entry))) return;
    const [needing, isHeld] = [this.#objectsNeeding(module), this.#failingLists(module).length > 0];
    const needed = module.entry || this.#isRequired(module) || needing.length > 0;
    assert.ok(needed || isHeld, 'a removal that nothing blocks is finished');
    if (this.#forced.has(module) && !isHeld) this.#checkForcedAtRest(module, needing);
    // A teardown that cannot list cannot know that someone has come to need the manager again.
    if (!needed || (teardown === 'Manager' && isHeld)) return;
    const image = this.#managerOf(module)?.spec.template.spec.containers[0].image;
    assert.equal(
      image,
      `example.com/manager:${module.version}`,
      'promise 4: the manager is repaired and upgraded',
    );
    if (module.entry) return;
    if (this.#isRequired(module)) this.see('waits for a dependant');
    else this.see(isHeld ? 'held' : 'blocked');
  }

  #checkForcedAtRest(module, needing) {
    const awaitsFinalizer = needing.some(({ metadata }) => metadata.deletionTimestamp);
    assert.ok(awaitsFinalizer || this.#isRequired(module), 'force waits only for finalizers and dependants');
    this.see(this.#isRequired(module) ? 'force waits for a dependant' : 'force waits for a finalizer');
  }

  async #run(passes, modules) {
    for (let pass = 0; pass < passes; pass++) await this.#pass(modules);
  }

  #force(module) {
    if (!module.manifest) return;
    const annotations = { ...module.manifest.metadata.annotations, 'modwarden.dev/force-removal': 'true' };
    module.manifest = edited(module.manifest, { 'metadata.annotations': annotations });
    if (module.manifest.spec.removing) this.#forced.add(module);
    else this.see('force on an enabled module');
  }

  async #restart(afterWrites) {
    this.model.fuel = afterWrites;
    try {
      while (await this.#pass());
    } catch (error) {
      if (!(error instanceof Crash)) throw error;
      this.see('crash');
      // A create and its record are two requests. Between them only the CR itself shows that it was made.
      if (this.model.writes.at(-1) === 'create') this.#allowedCreates = 1;
    }
    this.model.fuel = Infinity;
  }

  #releaseFinalizers() {
    const waiting = [
      ...this.#usersObjects(),
      ...(this.#usersObjects(['Thing']).length ? [] : [this.defaultCr]),
    ];
    // Either manager serves a CRD that both modules ship.
    const isServed = this.manager || this.#managerOf(this.other);
    for (const object of waiting.filter((o) => isServed && o?.metadata.deletionTimestamp)) {
      this.model.objects.delete(objectKey(object));
    }
  }

  #block({ kind: name, finalized }) {
    const finalizers = finalized ? ['example.com/cleanup'] : [];
    const object = this.module[name.toLowerCase()](`shop/o${++this.#made}`, { finalizers });
    if (this.model.isServed(object)) this.model.put(object);
  }

  async do(step) {
    const { model, main, other } = this;
    const actions = {
      enable: () => (main.entry = { name: main.name, customResourcePolicy: step.policy }),
      disable: () => (main.entry = undefined),
      'enable-other': () => (other.entry = { name: other.name }),
      'disable-other': () => (other.entry = undefined),
      'disable-and-force': async () => {
        main.entry = undefined;
        await this.#pass([]);
        this.#force(main);
      },
      force: () => this.#force(this[step.which]),
      block: () => this.#block(step),
      unblock: () => this.#usersObjects([step.kind]).forEach((object) => model.remove(object)),
      settle: () => this.settle(),
      restart: () => this.#restart(step.afterWrites),
      run: () => this.#run(step.passes),
      'run-one': () => this.#run(step.passes, [this[step.which]]),
      'release-version': () => main.patch++,
      'release-finalizers': () => this.#releaseFinalizers(),
      'fail-list': () => model.failing.add(step.kind),
      'mend-lists': () => model.failing.clear(),
      'delete-default-cr': () => this.defaultCr && model.remove(this.defaultCr),
      'delete-manager': () => this.manager && model.remove(this.manager),
    };
    await actions[step.act]();
  }

  async installBoth() {
    for (const name of ['enable', 'enable-other', 'settle']) await this.do({ act: name });
  }

  /** Once its users let go, disabled modules leave nothing. */
  async finish() {
    for (const name of ['disable', 'disable-other', 'mend-lists', 'settle']) await this.do({ act: name });
    for (const name of KINDS) await this.do({ act: 'unblock', kind: name });
    if (this.main.manifest?.spec.customResourcePolicy === 'Ignore')
      await this.do({ act: 'delete-default-cr' });
    for (let round = 0; round < 3; round++) {
      await this.do({ act: 'release-finalizers' });
      await this.settle();
    }
    const left = [...this.model.objects.keys()].filter((key) => key !== this.#retainedCrd);
    assert.deepEqual([this.model.manifests, left], [[], []]);
  }
}

const SITUATIONS = [
  'blocked',
  'crash',
  'held',
  'teardown',
  'shared CRD deleted by its last module',
  "users' objects stay with a shared CRD",
  'dependant installed',
  'waits for a dependant',
  "user's object deleted by force",
  'force spares a shared CRD',
  'force waits for a dependant',
  'force waits for a finalizer',
  'force on an enabled module',
  'force dropped by enabling',
];

describe('the lifecycle, under random sequences of events', () => {
  it('keeps promises 1 to 5, also with sharing, dependants and force, and in the end leaves nothing behind', async () => {
    const runsWith = new Map(SITUATIONS.map((situation) => [situation, 0]));
    const property = fc.asyncProperty(
      catalogue,
      fc.array(action, { maxLength: 40, size: 'max' }),
      async (modules, steps) => {
        const seen = new Set();
        const trial = new Trial(modules, (situation) => seen.add(situation));
        if (modules.running) await trial.installBoth();
        for (const step of steps) await trial.do(step);
        await trial.finish();
        for (const situation of seen) runsWith.set(situation, runsWith.get(situation) + 1);
      },
    );
    await fc.assert(property, {
      seed: 833,
      numRuns: Number(process.env.PROPERTY_RUNS ?? 1000),
      includeErrorInReport: true,
    });
    assert.deepEqual(
      [...runsWith].filter(([, runs]) => runs < 5),
      [],
      'at least five runs reach each situation',
    );
  }).timeout('5m');

  it('spares, even under force, an object that another module ships without its CRD', async () => {
    const trial = new Trial({ guarded: false, shares: ['shipped'], requires: false }, () => {});
    await trial.installBoth();
    await trial.do({ act: 'disable-and-force' });
    await trial.settle();
    const kinds = [...trial.model.objects.values()].map((object) => object.spec?.names?.kind ?? object.kind);
    assert.deepEqual([trial.main.manifest, kinds], [undefined, ['Extra', 'Extra', 'Deployment']]);
  });
});
