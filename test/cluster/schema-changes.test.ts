// `diff` against the API server, on generated schema changes. SCHEMA_SEED and SCHEMA_CASES try others.
import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { CRDS } from '../../src/api/resources.ts';
import { mapParallel } from '../../src/base/map-parallel.ts';
import { compareManifests } from '../../src/check/upgrade.ts';
import { hasStatus } from '../../src/kube/api-error.ts';
import { crd, object } from '../support/objects.ts';
import { useWorld } from '../support/world.ts';

const [SEED, CASES] = [Number(process.env.SCHEMA_SEED ?? 1), Number(process.env.SCHEMA_CASES ?? 200)];

const rules = (...texts) => texts.map((rule) => [{ rule }]);
const [TEXT, COUNT] = [{ type: 'string' }, { type: 'integer' }];
const BOUNDS = {
  minimum: [0, 2],
  maximum: [2, 10],
  exclusiveMinimum: [true],
  exclusiveMaximum: [true],
  multipleOf: [2, 4],
};

// For each type: the values that its keywords can take, and values to try.
const TYPES = {
  string: {
    keywords: {
      minLength: [0, 1, 3],
      maxLength: [1, 40],
      pattern: ['^a', 'b$'],
      enum: [['a'], ['a', 'ab']],
      format: ['date-time', 'uuid'],
      default: ['a', 'ab'],
      not: [{ enum: ['a'] }],
      anyOf: [[{ minLength: 2 }], [{ minLength: 2 }, { pattern: '^a' }]],
      'x-kubernetes-validations': rules("self != 'a'", 'size(self) < 2'),
    },
    values: ['', 'a', 'ab', 'abc', 'b', '2026-01-01T00:00:00Z'],
  },
  integer: {
    keywords: { ...BOUNDS, format: ['int32', 'int64'], enum: [[2], [0, 2]], default: [2] },
    values: [-1, 0, 2, 4, 10, 2 ** 40],
  },
  number: { keywords: { ...BOUNDS, format: ['float', 'double'] }, values: [0, 0.5, 2, 4, 10, 1e300] },
  array: {
    keywords: {
      items: [TEXT, COUNT, { ...TEXT, maxLength: 1 }, { ...TEXT, nullable: true }],
      minItems: [1, 2],
      maxItems: [1, 5],
      'x-kubernetes-list-type': ['atomic', 'set'],
    },
    always: { items: TEXT },
    values: [[], ['a'], ['a', 'a'], ['a', 'ab'], [1], [null]],
  },
  object: {
    keywords: {
      properties: [
        { a: TEXT },
        { a: TEXT, b: TEXT },
        { a: COUNT, b: TEXT },
        { a: { ...TEXT, default: 'x' }, b: TEXT },
        { a: TEXT, b: TEXT, c: { ...TEXT, default: 'x' } },
        { a: { ...TEXT, nullable: true } },
      ],
      additionalProperties: [TEXT, COUNT, true],
      required: [['a'], ['a', 'b']],
      minProperties: [1, 2],
      maxProperties: [1, 2],
      default: [{}],
      oneOf: [[{ required: ['a'] }, { required: ['b'] }]],
      allOf: [[{ required: ['a'] }]],
      not: [{ required: ['b'] }],
      'x-kubernetes-preserve-unknown-fields': [true],
      'x-kubernetes-validations': rules('has(self.a)', "!has(self.b) || self.b != 'x'", '!has(self.c)'),
    },
    values: [
      {},
      { a: 'x' },
      { b: 'x' },
      { a: 'x', b: 'x' },
      { a: 1 },
      { a: null },
      { z: 'x' },
      { z: { y: 1 } },
    ],
  },
};

function edits(type, minLength, maxLength) {
  const choices = Object.entries({ ...TYPES[type].keywords, nullable: [true] });
  const edit = fc
    .constantFrom(...choices)
    .chain(([key, values]) => fc.constantFrom(...values, undefined).map((value) => [key, value]));
  return fc.array(edit, { minLength, maxLength }).map((pairs) => Object.fromEntries(pairs));
}

const types = fc.constantFrom(...Object.keys(TYPES), 'object');
const change = types.chain((type) =>
  fc
    .tuple(
      edits(type, 0, 5),
      edits(type, 1, 1),
      fc.oneof({ weight: 12, arbitrary: fc.constant(type) }, types),
      fc.boolean(),
      fc.boolean(),
    )
    .map(([first, second, nextType, isRequired, isReversed]) => {
      const of = (name, keywords) => {
        const x = { type: name, ...TYPES[name].always, ...JSON.parse(JSON.stringify(keywords)) };
        return { type: 'object', properties: { x }, ...(isRequired && { required: ['x'] }) };
      };
      const sides = [
        of(type, first),
        nextType === type ? of(type, { ...first, ...second }) : of(nextType, {}),
      ];
      const [before, after] = isReversed ? sides.toReversed() : sides;
      return { before, after, values: [...TYPES[before.properties.x.type].values, null, undefined] };
    }),
);

const crdOf = (kind, properties) =>
  crd('schemas.example.com', kind, { schema: { type: 'object', properties } });
const passes = (request) =>
  request.then(
    () => true,
    (error) => (hasStatus(error, 400) || hasStatus(error, 422) ? false : Promise.reject(error)),
  );

describe('schema changes', () => {
  const world = useWorld({ serve: false });

  it('diff never passes in silence a change that makes a valid object invalid', async () => {
    const generated = fc.sample(change, { seed: SEED, numRuns: CASES });
    const isLegal = (spec) => passes(world.client.create(CRDS, crdOf('Trial', { spec }), { dryRun: true }));
    const legal = await mapParallel(
      generated,
      async ({ before, after }) => (await isLegal(before)) && isLegal(after),
    );
    const cases = generated.filter((_, at) => legal[at]).map((one, at) => ({ ...one, field: `case${at}` }));
    // Each case is a field of its own, so two CRDs do for all.
    const side = (kind, name) => crdOf(kind, Object.fromEntries(cases.map((one) => [one.field, one[name]])));
    await world.apply(side('Before', 'before'), side('After', 'after'));
    const takes = async (kind, field, x) => {
      const tried = object('schemas.example.com/v1', kind, 'default/a', { [field]: { x } });
      return passes(
        world.client.create(await world.resourceOf(tried), tried, { dryRun: true, strict: true }),
      );
    };

    const verdicts = await mapParallel(cases, async ({ before, after, values, field }) => {
      const { findings } = await compareManifests(
        [crdOf('Trial', { spec: before })],
        [crdOf('Trial', { spec: after })],
        {},
      );
      const broken = [];
      for (const value of values)
        if ((await takes('Before', field, value)) && !(await takes('After', field, value)))
          broken.push(value);
      return { before, after, broken, isSilent: findings.length === 0 };
    });
    const missed = verdicts.filter(({ broken, isSilent }) => broken.length > 0 && isSilent);
    assert.deepEqual(
      missed.map((one) => JSON.stringify(one)),
      [],
    );
    // Neither a generator that breaks nothing nor a diff that always warns may pass.
    const [breaking, silent] = [
      verdicts.filter(({ broken }) => broken.length > 0),
      verdicts.filter(({ isSilent }) => isSilent),
    ];
    console.log(
      `      ${cases.length} changes: ${breaking.length} break an object, ${silent.length} pass in silence`,
    );
    assert.ok(breaking.length > CASES / 10 && silent.length > CASES / 10);
  });
});
