import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { isCollection, isMap, parseAllDocuments, visit } from 'yaml';
import { parseJson, toJson } from '../../../src/base/json.ts';
import { readRawManifest } from '../../../src/yaml/raw-manifest.ts';
import { decodeText, readYaml, YamlError } from '../../../src/yaml/read.ts';
import { readPlainScalar } from '../../../src/yaml/scalar.ts';
import { writeYaml } from '../../../src/yaml/write.ts';

const read = (text) => readYaml(text)[0].value;
const placeText = ({ line, column }) => `${line}:${column}`;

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

  // Each value is what kubectl 1.34 printed. The YAML standard forbids them all.
  const LENIENT = {
    'single quotes that go on under their key': [
      "a:\n  b: 'it''s\n  long'\n  c: 1",
      { a: { b: "it's long", c: 1 } },
    ],
    'double quotes that go on under their key': ['a:\n  b: "x\n  y\\\n  z"', { a: { b: 'x yz' } }],
    'quotes that go on to the left of their key': [
      'a:\n  b: "x\n\ny: z"\n  c: 1',
      { a: { b: 'x\ny: z', c: 1 } },
    ],
    'quotes that go on under their dash': ["a:\n- 'x\n- y'\n- z", { a: ['x - y', 'z'] }],
    'a list that goes on under its key': ['a:\n  b: [1,\n  2]\n  c: 3', { a: { b: [1, 2], c: 3 } }],
    'a bracket that closes under its key': ['a:\n  b: [\n    1,\n  ]', { a: { b: [1] } }],
    'a mapping that goes on under its key': ['a: {b: 1,\nc: "x\nz"}', { a: { b: 1, c: 'x z' } }],
    'a comment right after a quote or a bracket': [
      `a: "x"# c\nb: 'y'# c\nc: [1]# c`,
      { a: 'x', b: 'y', c: [1] },
    ],
  };
  for (const [form, [text, value]] of Object.entries(LENIENT)) {
    it(`reads ${form}`, () => assert.deepEqual(read(text), value));
  }

  it('keeps the blanks of a block that holds nothing else', () => {
    assert.deepEqual(read('a: |2\n     \nb: |\n     \n'), { a: '   \n', b: '' });
  });

  it('keeps the empty lines after a backslash that ends a line', () => {
    assert.deepEqual(read('a: "x \\\n\n \n  y\\\\\n\n  z"'), { a: 'x \n\ny\\\nz' });
  });

  it('tells keys from values where some are left out', () => {
    assert.deepEqual(read('a: {b, c: d, e: }\nf: [g: h, i]\n? j\nk:\n-\n- l\nm: !!str\no: !!str\n  1'), {
      a: { b: null, c: 'd', e: null },
      f: [{ g: 'h' }, 'i'],
      j: null,
      k: [null, 'l'],
      m: '',
      o: '1',
    });
  });

  it('gives an alias the latest anchor of its name, within its document', () => {
    assert.deepEqual(read('a: &x "1"\nb: *x\nc: &x\n  k\nd:\n*x : 2\ne: &x\nf: *x'), {
      a: '1',
      b: '1',
      c: 'k',
      d: null,
      k: 2,
      e: null,
      f: null,
    });
    assert.throws(() => read('a: &x 1\n---\nb: *x'), { position: { line: 3, column: 4 } });
  });

  it('locates a field at its key, through aliases and merges, and a missing one at its parent', () => {
    const [document] = readYaml(
      '# note\nbase: &base\n  on: 1\n  z: [2, {k: 3}]\nlist:\n  - &first\n    <<: *base\n    z: 4\n  -\n  - *base\n',
    );
    const PLACES = {
      'base.true': '3:3',
      'base.z.1.k': '4:11',
      'list.0': '7:5',
      'list.0.true': '3:3',
      'list.0.z': '8:5',
      'list.1': '9:4',
      'list.2': '10:5',
      'list.2.z.0': '4:7',
      'list.7.z': '5:1',
      absent: '2:1',
    };
    for (const [path, place] of Object.entries(PLACES))
      assert.equal(placeText(document.locate(path.split('.'))), place, path);
  });

  it('refuses a key that stands twice only when asked to, and not one that overrides a merge', () => {
    const strictly = (text) => readYaml(text, { uniqueKeys: true })[0].value;
    assert.throws(() => strictly('a:\n  yes: 1\n  true: 2'), { position: { line: 3, column: 3 } });
    assert.deepEqual(strictly('{<<: {a: 1}, <<: {b: 1}, a: 2}'), { a: 2, b: 1 });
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

  it('gives the line and cause of an error, and never quotes the file', () => {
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

  it('points at the mistake, and not at where the parser gave up', () => {
    for (const [text, place, cause] of [
      ['a: 1\nb: "x\nc: 2\n', '2:4', /quote/],
      ['a: "x\nb: 1\n---\nc: 2\n', '1:4', /quote/],
      ['a: "x\nb: 1\nc: "y"\n', '1:4', /quote/],
      ['a: "x\nb: "y: z"\n', '1:4', /quote/],
      ['a: 1\nb:2\nc: 3', '2:1', /colon/],
      ['a: 1\nb: [x,\n  y\n', '2:4', /bracket/],
      ['a:\n  \tb: 1\n', '2:3', /Tabs/],
      ['{\n\t"a": 1\n\t"b": 2\n}', '3:5', /comma/],
      ['a: note: this', '1:8', /in quotes/],
      ['a:\n- @x', '2:3', /in quotes/],
      ['a:\n  b: 1\n c: 2', '3:2', /indentation/],
      ['a: {[b]: 1}', '1:5', /key must be text/],
      ['a:\n  <<: 1', '2:3', /takes a mapping/],
      ['password: !hunter^2', '1:20', /^(?!.*hunter)/],
    ]) {
      assert.throws(
        () => read(text),
        ({ position, reason }) => placeText(position) === place && cause.test(reason),
        text,
      );
    }
  });

  it('refuses an alias bomb and endless nesting', () => {
    const levels = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]`);
    assert.throws(() => read(`a0: &a0 x\n${levels.join('\n')}`), /aliases expand to more than/);
    const merges = levels.map((level) => level.replace(/\[.*/, '{<<: $&}'));
    assert.throws(() => read(`a0: &a0 {x: 1}\n${merges.join('\n')}`), /aliases expand to more than/);
    assert.equal(read('['.repeat(200) + ']'.repeat(200)).length, 1);
    assert.throws(() => read('['.repeat(300) + ']'.repeat(300)), /nests more than 200/);
    assert.throws(() => read('['.repeat(50_000) + ']'.repeat(50_000)), { name: 'InputError' });
  });

  it('reads back whatever it writes', () => {
    const text = fc.oneof(
      fc.string(),
      fc.constantFrom('<<', '', '--a=b', '--', '... a', ' a\n\n', ...SCALARS.map(([scalar]) => scalar)),
    );
    const value = fc.dictionary(
      text,
      fc.oneof(text, fc.integer(), fc.constant(2n ** 60n), fc.boolean(), fc.array(text)),
      {
        noNullPrototype: true,
      },
    );
    fc.assert(
      fc.property(value, (v) => assert.deepEqual(read(writeYaml([v])), v)),
      { seed: 1, numRuns: 300 },
    );
  });
});

describe('YAML with random edits', () => {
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

  /** The mappings and lists, and the line of each last key, by a parser that shares no code with ours. */
  function byOtherParser(text) {
    const documents = parseAllDocuments(text, { schema: 'failsafe', logLevel: 'silent' });
    if (documents.some(({ errors, warnings }) => errors.length + warnings.length > 0)) return undefined;
    return documents.flatMap((document) => {
      visit(document, {
        Scalar(_key, node) {
          if (node.type === 'PLAIN' && !node.tag) node.value = readPlainScalar(node.value);
        },
      });
      const root = document.contents;
      if (!isCollection(root)) return [];
      const last = root.items.at(-1);
      const { range } = (isMap(root) ? last?.key : last) ?? root;
      return [[document.toJS(), text.slice(0, range[0]).split('\n').length]];
    });
  }

  it('is refused with a position, or has the values and lines that another parser finds', () => {
    const edit = fc.tuple(fc.nat(), fc.nat(3), fc.constantFrom(...BITS));
    const lastKey = ({ value }) => [Object.keys(value).at(-1)];
    let compared = 0;
    const agrees = (original, edits) => {
      const text = edits.reduce(
        (all, [at, cut, bit]) => all.slice(0, at % all.length) + bit + all.slice((at % all.length) + cut),
        original,
      );
      let ours;
      try {
        ours = readYaml(text)
          .filter(({ value }) => typeof value === 'object')
          .map((one) => [one.value, one.locate(lastKey(one)).line]);
      } catch (error) {
        assert.ok(error instanceof YamlError && error.position.line <= text.split(/\r\n?|\n/).length, error);
        return;
      }
      const theirs = byOtherParser(text);
      // That parser drops the blanks of a block that holds nothing else, which kubectl keeps.
      if (!theirs || /\|2\s+\n---/.test(text)) return;
      compared++;
      assert.deepEqual(ours, theirs);
    };
    fc.assert(fc.property(fc.constantFrom(...TEXTS), fc.array(edit, { maxLength: 2 }), agrees), {
      seed: 1,
      numRuns: 3000,
    });
    assert.ok(compared > 1000, `${compared}`);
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
    assert.throws(() => names('# a\n---\napiVersion: v1\nkind: Secret\nmetadata: {}'), {
      position: { line: 3, column: 1 },
      reason: /metadata\.name/,
    });
    const crd = '{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: a}}';
    assert.throws(() => names(crd), { position: { line: 1, column: 1 }, reason: /\bspec\b/ });
  });
});
