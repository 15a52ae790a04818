import assert from 'node:assert/strict';
import { validateAgainstCrd } from '../../../src/apply/schema/crd-fit.ts';
import { tighteningsOf } from '../../../src/apply/schema/schema-changes.ts';
import { crd, object } from '../../support/objects.ts';

const text = { type: 'string' };
const map = (properties, more = {}) => ({ type: 'object', properties, ...more });
const definition = (spec, root = {}) =>
  crd('example.com', 'Thing', { schema: map({ spec, status: map({ ok: text }) }, root) });
const errorOf = (schema, spec, root) =>
  validateAgainstCrd({
    crd: definition(schema, root),
    objects: [object('example.com/v1', 'Thing', 'a', { spec, status: { other: 1 } })],
    stored: true,
  })[0]?.message;

describe('an object against a CRD that is yet to be applied', () => {
  const FITS = {
    'a null that is allowed': [map({ a: { ...text, enum: ['x'], nullable: true } }), { a: null }],
    'a decimal multiple': [map({ a: { type: 'number', multipleOf: 0.1 } }), { a: 0.3 }],
    'a required field with a default': [map({ a: { ...text, default: 'x' } }, { required: ['a'] }), {}],
    'an integer or a string': [
      map({ a: { 'x-kubernetes-int-or-string': true, anyOf: [{ type: 'integer' }, text] } }),
      { a: '1Gi' },
    ],
    'unknown fields that are preserved': [
      map({}, { 'x-kubernetes-preserve-unknown-fields': true }),
      { a: { b: 1 } },
    ],
    'an embedded object': [
      map({ data: text }, { 'x-kubernetes-embedded-resource': true }),
      { apiVersion: 'v1', kind: 'A', metadata: { name: 'a' } },
    ],
    'fields that a oneOf does not mention': [
      map({ a: text, b: text }, { oneOf: [{ required: ['a'] }, { required: ['c'] }] }),
      { a: 'x', b: 'y' },
    ],
    "a pattern in Go's syntax": [map({ a: { ...text, pattern: '(?i)^[[:alpha:]]+$' } }), { a: 'Abc' }],
    'an integer of 64 bits': [map({ a: { type: 'integer', maximum: 2n ** 63n - 1n } }), { a: 2n ** 60n }],
    'a field named like a keyword': [
      map({ id: text, $ref: text, pattern: text }),
      { id: 'x', $ref: 'y', pattern: '(' },
    ],
    'a status that is required': [map({}), {}, { required: ['status'] }],
  };
  for (const [what, [schema, spec, root]] of Object.entries(FITS)) {
    it(`fits with ${what}`, () => assert.equal(errorOf(schema, spec, root), undefined));
  }

  it('names version, field and rule, and no value', () => {
    const list = map({
      a: { type: 'array', items: map({ n: { type: 'integer', minimum: 0, exclusiveMinimum: true } }) },
    });
    assert.equal(errorOf(list, { a: [{ n: 1 }, { n: 0 }] }), 'in v1, spec.a[1].n must be > 0');
    assert.equal(
      errorOf(map({}), { password: 'secret' }),
      'in v1, spec.password is not in the schema, and is lost',
    );
    assert.match(
      errorOf(map({ a: { ...text, pattern: '^(a+)+$' }, b: { ...text, pattern: 'b' } }), {
        a: `${'a'.repeat(5000)}!`,
        b: 'b',
      }),
      /spec.a must match/,
    );
  });

  it('is judged by the version that it will be stored at, unless a webhook converts it', () => {
    const base = definition(map({ old: text }));
    const [[v1], [next]] = [base.spec.versions, definition(map({})).spec.versions];
    const versions = [
      { ...v1, storage: false },
      { ...next, name: 'v2' },
    ];
    const objects = [object('example.com/v1', 'Thing', 'a', { spec: { old: 'x' } })];
    const error = (conversion) =>
      validateAgainstCrd({
        crd: { ...base, spec: { ...base.spec, versions, conversion } },
        objects,
        stored: true,
      })[0]?.message;
    assert.deepEqual(
      [error(), error({ strategy: 'Webhook' })],
      ['in v2, spec.old is not in the schema, and is lost', undefined],
    );
  });
});

describe('a change of schema', () => {
  const changes = (before, after) =>
    tighteningsOf(definition(map({ a: before })), definition(map(after ? { a: after } : {}))).map(
      ({ property, rule }) => `${property} ${rule}`,
    );
  const CASES = [
    [text, undefined, 'spec.a is gone, and what objects hold there is lost'],
    [text, { type: 'integer' }, 'spec.a changes its type from string to integer'],
    [{ ...text, enum: ['x', 'y'] }, { ...text, enum: ['x', 'z'] }, 'spec.a no longer allows y'],
    [text, { ...text, enum: ['x'] }, 'spec.a now allows only x'],
    [{ ...text, maxLength: 9 }, { ...text, maxLength: 8 }, 'spec.a now has maxLength 8'],
    [text, { ...text, pattern: '^a' }, 'spec.a now has the pattern ^a'],
    [map({ b: text }), map({ b: text }, { required: ['b'] }), 'spec.a now requires b'],
    [
      text,
      { ...text, 'x-kubernetes-validations': [{ rule: "self != ''" }] },
      "spec.a has the new rule self != ''",
    ],
    [
      { type: 'array', items: { type: 'integer' } },
      { type: 'array', items: { type: 'integer', minimum: 1 } },
      'spec.a[] now has minimum 1',
    ],
    [
      map({}, { 'x-kubernetes-preserve-unknown-fields': true }),
      map({}),
      'spec.a now drops the fields that it does not declare',
    ],
  ];

  it('is named where it is tighter', () => {
    for (const [before, after, expected] of CASES) assert.deepEqual(changes(before, after), [expected]);
  });

  it('is passed over where it is looser, or only described otherwise', () => {
    for (const index of [3, 4, 5, 6, 7, 8, 9])
      assert.deepEqual(changes(CASES[index][1], CASES[index][0]), []);
    assert.deepEqual(changes({ type: 'integer' }, { type: 'number', description: 'new' }), []);
    assert.deepEqual(changes(map({}), map({ b: { ...text, default: 'x' } }, { required: ['b'] })), []);
  });
});
