import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { parseJson, toJson } from '../../../src/base/json.ts';
import { readQuickly } from '../../../src/yaml/quick.ts';
import { readRawManifest } from '../../../src/yaml/raw-manifest.ts';
import { decodeText, readYaml } from '../../../src/yaml/read.ts';
import { readThoroughly, ValueReader } from '../../../src/yaml/thorough.ts';
import { writeYaml } from '../../../src/yaml/write.ts';

const read = (text) => readYaml(text)[0].value;

// Each value is what kubectl 1.34 printed for that scalar.
const SCALARS = [
  ['0644', 420],
  ['0o644', 420],
  ['08', 8],
  ['1_000', 1000],
  ['0x1F', 31],
  ['-0b11', -3],
  ['+12', 12],
  ['1e3', 1000],
  ['.5', 0.5],
  ['1.', 1],
  ['1:30', '1:30'],
  ['2020-01-01', '2020-01-01'],
  ['y', true],
  ['on', true],
  ['N', false],
  ['Off', false],
  ['~', null],
  ['=', '='],
  ['_1', '_1'],
  ['._5', '._5'],
  ['0x', '0x'],
  ['1e999', '1e999'],
  ['9223372036854775807', 9223372036854775807n],
  ['99999999999999999999', 1e20],
  ['!!binary aGk=', 'hi'],
  ['!!str 1', '1'],
  ['!!timestamp 2020-01-01', '2020-01-01'],
  ['!!int "3"', 3],
  ['"on"', 'on'],
  ['!foo bar', 'bar'],
];

describe('YAML, as kubectl reads it', () => {
  it('types each scalar as kubectl does', () => {
    assert.deepEqual(
      SCALARS.map(([text]) => [text, read(`v: ${text}`).v]),
      SCALARS,
    );
  });

  it('makes text of keys, and lets a later key or merge win', () => {
    assert.deepEqual(read('{on: 1, 0x10: 2, "<<": 3, a: 1, a: 2}'), { true: 1, 16: 2, '<<': 3, a: 2 });
    const merged = read('b: &b {x: 1, z: 1}\nm: {x: 2, <<: *b, z: 3}\nl: {<<: [*b, {x: 5, w: 1}]}');
    assert.deepEqual(
      [merged.m, merged.l],
      [
        { x: 1, z: 3 },
        { x: 1, z: 1, w: 1 },
      ],
    );
  });

  it('takes __proto__ for a key like any other', () => {
    assert.deepEqual(Object.keys(read('__proto__: {polluted: true}')), ['__proto__']);
  });

  it('passes over empty documents, and gives the line of the others', () => {
    assert.deepEqual(
      readYaml('---\n# note\n---\na: 1\n---\nnull\n---\nb: 2\n').map((d) => ({
        value: d.value,
        line: d.locate().line,
      })),
      [
        { value: { a: 1 }, line: 4 },
        { value: { b: 2 }, line: 8 },
      ],
    );
  });

  it('reads UTF-8 with a mark and UTF-16 in both byte orders, and refuses other encodings', () => {
    const little = Buffer.from('\uFEFFa: é', 'utf16le');
    for (const bytes of [Buffer.from('\uFEFFa: é'), little, Buffer.from(little).swap16()])
      assert.equal(decodeText(bytes), 'a: é');
    for (const bytes of [Buffer.from('a: é', 'latin1'), Buffer.from('a: b', 'utf16le')]) {
      assert.throws(() => decodeText(bytes), /Save it as UTF-8/);
    }
  });

  it('gives the line and cause of a fault, and never quotes the file', () => {
    assert.throws(
      () => read('a: 1\npassword: "hunter2\n'),
      (error) => /^line \d/.test(error.message) && !error.message.includes('hunter2'),
    );
    assert.throws(
      () => read('a: 1\nb: {{ .Values.b }}'),
      /line 2, column 4: this looks like an unrendered Helm template/,
    );
    assert.throws(() => read('a: *.example.com'), /line 1.*quote it/);
    assert.throws(() => read('a: &a [*a]'), /has no anchor before it/);
    assert.throws(() => read('a: .inf'), /no JSON form/);
  });

  it('refuses an alias bomb and endless nesting', () => {
    const levels = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]`);
    assert.throws(() => read(`a0: &a0 x\n${levels.join('\n')}`), /aliases expand to more than/);
    assert.throws(() => read('['.repeat(300) + ']'.repeat(300)), /nests more than 200/);
    assert.throws(() => read('['.repeat(50_000) + ']'.repeat(50_000)), { name: 'InputError' });
  });

  it('reads back whatever it writes', () => {
    const text = fc.oneof(fc.string(), fc.constantFrom('<<', '', ...SCALARS.map(([scalar]) => scalar)));
    const value = fc.dictionary(text, fc.oneof(text, fc.integer(), fc.boolean(), fc.array(text)), {
      noNullPrototype: true,
    });
    fc.assert(
      fc.property(value, (v) => assert.deepEqual(read(writeYaml([v])), v)),
      { seed: 1, numRuns: 300 },
    );
  });
});

describe('the quick way through YAML', () => {
  const TEXTS = [
    'a: 1\nb:\n  - x\n  - k: "v w"\n    l: [1, 2]\nc: |\n  t\n\n   u\nd: e\n',
    "# note\n---\na: {p: 1,\n  q: 'z\n  y'}\nb:\n  r: >-\n    f\n    g\n---\n- a\n  b\n- on # c\n",
    '{\n "a": [\n  1\n ],\n "b": "c\\n"\n}\n',
    'f: |+\n  x\n\ng: |2\n    y\n--- {h: ~}\n',
  ];
  const BITS = [
    ...Array.from(' \t\n:-#"\'[]{},|>\\?!%é'),
    '',
    '\r\n',
    ': ',
    '- ',
    ' #',
    '&a ',
    '---\n',
    '...\n',
  ];

  it('gives the values and places of the thorough way, or nothing', () => {
    const edit = fc.tuple(fc.nat(), fc.nat(3), fc.constantFrom(...BITS));
    const lastKey = ({ value }) => [Object.keys(value).at(-1)];
    let compared = 0;
    const agrees = (original, edits) => {
      const text = edits.reduce(
        (all, [at, cut, bit]) => all.slice(0, at % all.length) + bit + all.slice((at % all.length) + cut),
        original,
      );
      if (!readQuickly(text)) return;
      compared++;
      const thorough = readThoroughly(text, new ValueReader({ uniqueKeys: true }));
      assert.deepEqual(
        readYaml(text).map((one) => [one.value, one.locate(lastKey(one)).line]),
        thorough.map((one) => [one.value, text.slice(0, one.offsetOf(lastKey(one))).split('\n').length]),
      );
    };
    fc.assert(fc.property(fc.constantFrom(...TEXTS), fc.array(edit, { maxLength: 2 }), agrees), {
      seed: 1,
      numRuns: 3000,
    });
    assert.ok(compared > 1000, `${compared}`);
  });

  it('leaves a bracket that closes under its key to the thorough way, which takes it as kubectl does', () => {
    assert.deepEqual(read('a:\n  b: [\n    1,\n  ]'), { a: { b: [1] } });
  });
});

describe('JSON', () => {
  it('keeps integers of 64 bits, and leaves digits in strings alone', () => {
    const text = '{"big":9007199254740993,"small":1.5,"text":"[9007199254740993]"}';
    assert.deepEqual(parseJson(text), { big: 9007199254740993n, small: 1.5, text: '[9007199254740993]' });
    assert.equal(toJson(parseJson(text)), text);
  });
});

describe('a raw manifest', () => {
  const names = (text) =>
    readRawManifest(Buffer.from(text)).map(({ kind, metadata }) => `${kind}/${metadata.name}`);

  it('has its lists flattened, but not a kind that only ends in List', () => {
    const text = `{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: Secret, metadata: {name: a}}]}
---
{apiVersion: v1, kind: ConfigMapList, items: [{metadata: {name: b}}]}
---
{apiVersion: a/v1, kind: AllowList, metadata: {name: c}}`;
    assert.deepEqual(names(text), ['Secret/a', 'ConfigMap/b', 'AllowList/c']);
  });

  it('is refused, with the line, where a document is no object', () => {
    assert.throws(
      () => names('# a\n---\napiVersion: v1\nkind: Secret\nmetadata: {}'),
      /line 3.*metadata must have required property 'name'/,
    );
    const crd = '{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: a}}';
    assert.throws(() => names(crd), /required property 'spec'/);
  });
});
