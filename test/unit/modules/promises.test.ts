import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { objectKey } from '../../../src/api/object.ts';
import { Crash, Model } from '../../support/model.ts';
import { sampleModule } from '../../support/objects.ts';

const KINDS = ['Operator', 'Thing', 'Extra'];
const kind = fc.constantFrom(...KINDS);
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
);

/** Plays users and the manager against the model, and checks each of Modwarden's writes against the promises. */
class Trial {
  #made = 0;
  #allowedCreates = 0;
  #wasEnabled = false;

  constructor(guarded, seen) {
    this.module = sampleModule({ guarded });
    this.model = new Model(this.module, (verb, object) => this.#check(verb, object));
    this.seen = seen;
  }

  get defaultCr() {
    return this.model.objects.get(objectKey(this.module.defaultCr));
  }

  get manager() {
    return this.model.objects.get(objectKey(this.module.manager()));
  }

  #usersObjects(of = KINDS) {
    return of
      .flatMap((name) => this.model.ofKind(name))
      .filter(({ metadata }) => metadata.namespace === 'shop');
  }

  #check(verb, object) {
    const { model } = this;
    const isDefault = objectKey(object) === objectKey(this.module.defaultCr);
    assert.notEqual(
      object.metadata.namespace,
      'shop',
      `promise 1: Modwarden would ${verb} a user's ${object.kind}`,
    );
    if (isDefault) {
      assert.equal(
        model.manifest.spec.customResourcePolicy,
        'CreateAndDelete',
        'promise 1: a CR under Ignore',
      );
      assert.notEqual(verb, 'apply', 'promise 3: the default CR is never updated');
    }
    if (verb === 'create') {
      assert.ok(!this.defaultCr && this.#allowedCreates-- > 0, 'promise 3: one default CR for each enabling');
    }
    if (verb !== 'delete') return;
    assert.equal(model.entry, undefined, 'nothing of an enabled module is deleted');
    const served = (name) => model.isServed({ apiVersion: `${this.module.group}/v1`, kind: name });
    assert.deepEqual([...model.failing].filter(served), [], 'promise 5: a failed list holds the removal');
    if (isDefault && !object.metadata.finalizers.length) {
      assert.deepEqual(
        this.#usersObjects(['Operator', 'Thing']),
        [],
        'an unguarded default CR waits for its users',
      );
    }
    if (!KINDS.includes(object.kind)) {
      assert.deepEqual(
        KINDS.flatMap((name) => model.ofKind(name)),
        [],
        'promise 4: the manager outlives every CR',
      );
      this.seen.add('teardown');
    }
  }

  async #pass() {
    const { model } = this;
    const finalized = [...model.objects.values()].filter(({ metadata }) => metadata.finalizers?.length);
    const held = finalized.map((object) => [objectKey(object), [...object.metadata.finalizers]]);
    // An enabling counts once Modwarden has seen it: an entry that came and went unseen changed nothing.
    if (model.entry && !this.#wasEnabled) this.#allowedCreates = 1;
    try {
      return await model.reconcile();
    } finally {
      this.#wasEnabled = model.manifest !== undefined && !model.manifest.spec.removing;
      const now = held.map(([key]) => [key, model.objects.get(key)?.metadata.finalizers]);
      assert.deepEqual(now, held, 'promise 2: no finalizer is removed');
    }
  }

  async settle() {
    const { model } = this;
    for (let passes = 0; await this.#pass(); passes++) assert.ok(passes < 40, 'it comes to rest');
    const { installed, teardown } = model.manifest?.status ?? {};
    const needed = model.entry || (installed && KINDS.some((name) => model.ofKind(name).length > 0));
    // A teardown that cannot list cannot know that someone has come to need the manager again.
    if (!needed || (teardown === 'Manager' && model.failing.size > 0)) return;
    const image = this.manager?.spec.template.spec.containers[0].image;
    assert.equal(
      image,
      `example.com/manager:${model.version}`,
      'promise 4: the manager is repaired and upgraded',
    );
    if (!model.entry) this.seen.add(model.failing.size > 0 ? 'held' : 'blocked');
  }

  async #restart(afterWrites) {
    this.model.fuel = afterWrites;
    try {
      while (await this.#pass());
    } catch (error) {
      if (!(error instanceof Crash)) throw error;
      this.seen.add('crash');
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
    for (const object of waiting.filter((o) => this.manager && o?.metadata.deletionTimestamp)) {
      this.model.objects.delete(objectKey(object));
    }
  }

  #block({ kind: name, finalized }) {
    const finalizers = finalized ? ['example.com/cleanup'] : [];
    const object = this.module[name.toLowerCase()](`shop/o${++this.#made}`, { finalizers });
    if (this.model.isServed(object)) this.model.put(object);
  }

  async do(step) {
    const { model, module } = this;
    const actions = {
      enable: () => (model.entry = { name: module.name, customResourcePolicy: step.policy }),
      disable: () => (model.entry = undefined),
      block: () => this.#block(step),
      unblock: () => this.#usersObjects([step.kind]).forEach((object) => model.remove(object)),
      settle: () => this.settle(),
      restart: () => this.#restart(step.afterWrites),
      run: async () => {
        for (let pass = 0; pass < step.passes; pass++) await this.#pass();
      },
      'release-version': () => model.patch++,
      'release-finalizers': () => this.#releaseFinalizers(),
      'fail-list': () => model.failing.add(step.kind),
      'mend-lists': () => model.failing.clear(),
      'delete-default-cr': () => this.defaultCr && model.remove(this.defaultCr),
      'delete-manager': () => this.manager && model.remove(this.manager),
    };
    await actions[step.act]();
  }

  /** Once its users let go, a disabled module leaves nothing. */
  async finish() {
    for (const name of ['disable', 'mend-lists', 'settle']) await this.do({ act: name });
    for (const name of KINDS) await this.do({ act: 'unblock', kind: name });
    if (this.model.manifest?.spec.customResourcePolicy === 'Ignore')
      await this.do({ act: 'delete-default-cr' });
    for (let round = 0; round < 3; round++) {
      await this.do({ act: 'release-finalizers' });
      await this.settle();
    }
    assert.deepEqual([this.model.manifest, [...this.model.objects.keys()]], [undefined, []]);
  }
}

describe('the lifecycle, under random sequences of events', () => {
  it('keeps promises 1 to 5, and in the end leaves nothing behind', async () => {
    const seen = new Set();
    const property = fc.asyncProperty(
      fc.boolean(),
      fc.array(action, { maxLength: 40, size: 'max' }),
      async (guarded, steps) => {
        const trial = new Trial(guarded, seen);
        for (const step of steps) await trial.do(step);
        await trial.finish();
      },
    );
    await fc.assert(property, {
      seed: 833,
      numRuns: Number(process.env.PROPERTY_RUNS ?? 1000),
      includeErrorInReport: true,
    });
    assert.deepEqual(
      [...seen].toSorted(),
      ['blocked', 'crash', 'held', 'teardown'],
      'the runs reach every situation',
    );
  }).timeout('5m');
});
