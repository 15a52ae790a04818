import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { orFieldError } from '../../../src/api/field-error.ts';
import { groupingOf } from '../../../src/slo/rules/grouping.ts';
import { rateOf } from '../../../src/slo/rules/sli-expressions.ts';
import { queryAt } from '../../../src/slo/spec/query.ts';
import { useFolder } from '../../support/checking.ts';
import { needsProgram } from '../../support/optional.ts';
import { start } from '../../support/process.ts';

const read = (text) => queryAt(text, ['query']);
const filled = (shapes, ...parts) =>
  fc
    .tuple(fc.constantFrom(...shapes), ...parts)
    .map(([shape, ...given]) => shape.replaceAll(/[AB]/g, (name) => given['AB'.indexOf(name)]));

const { query } = fc.letrec((tie) => ({
  query: fc.oneof(
    { maxDepth: 3 },
    { weight: 3, arbitrary: fc.constantFrom('x', 'y{a="b"}') },
    fc.constantFrom(
      'y{a="b"}',
      '{a=~".+"}',
      '{a=~".*"}',
      'x{a=~"("}',
      String.raw`x{a=~"\."}`,
      String.raw`x{a=~"\\."}`,
      '{}',
      'x{__name__="y"}',
      '2',
      '"t"',
      'x[5m]',
      'time()',
      'x[5]',
      'x[0s]',
      'x[-5m]',
      'x[(5m)]',
      'x[5m:0s]',
      'x offset 0s',
      'x\u00A0',
      '1_000',
      '1e999',
      '{"a.b"}',
      'x{"a"="c"}',
      'x{"y"}',
      '{""}',
      'x{le="1"}',
      ...[
        String.raw`"\'"`,
        String.raw`'\''`,
        String.raw`"\\\""`,
        String.raw`"\777"`,
        String.raw`"\ud800"`,
        String.raw`"\x28"`,
        String.raw`"\u00e9"`,
      ].map((text) => `x{a=~${text}}`),
      '5m',
    ),
    filled(
      [
        'sum(A)',
        'max_over_time(A[5m:])',
        'sum by (a) (A)',
        'rate(A)',
        'rate(A[5m])',
        '(A)[1h:]',
        'A offset 1m',
        'A @ 5',
        '(A)',
        '-A',
        'scalar(A)',
        'vector(A)',
        'round(A)',
        'A)',
        'nope(A)',
      ],
      tie('query'),
    ),
    filled(
      [
        'A + B',
        'A > B',
        'A > bool B',
        'A + bool B',
        'A or B',
        'A / on(a) B',
        'A and on(a) group_left() B',
        'A / on(a) group_left(a) B',
        'topk(A, B)',
        'clamp_min(A, B)',
        'sum(A, B)',
      ],
      tie('query'),
      tie('query'),
    ),
  ),
}));

describe('a query', () => {
  const folder = useFolder();

  it('is accepted exactly where Prometheus accepts a sum of it', async function () {
    needsProgram(this, 'promtool');
    const queries = [...new Set(fc.sample(query, { seed: 9, numRuns: 12_000 }))];
    // Prometheus 2 is given an accepted query as the rules have it, without quoted names.
    const sent = (text) => orFieldError(() => read(text)).over?.('5m') ?? text;
    const rules = queries.map((text, index) => ({ record: `r${index}`, expr: `sum(${sent(text)}\n)` }));
    folder.write('rules.json', JSON.stringify({ groups: [{ name: 'a', rules }] }));
    const { stdout, stderr } = await start('promtool', ['check', 'rules', 'rules.json'], { cwd: folder.path })
      .ended;
    const refused = new Set(
      Array.from((stdout + stderr).matchAll(/"r(\d+)"/g), ([, index]) => Number(index)),
    );
    assert.ok(refused.size > 100 && queries.length - refused.size > 100);
    const differing = queries.filter(
      (text, index) => orFieldError(() => read(text)) instanceof Error !== refused.has(index),
    );
    assert.deepEqual(differing.toSorted((a, b) => a.length - b.length).slice(0, 15), []);
  });

  it('that is invalid is refused with its line and column, placeholders counted as written', () => {
    for (const [text, said] of [
      ['sum(rate(x[{{ .window }}])))', /at 1:28: "\)" is unexpected/],
      ['sum(\n  rat(x[5m]))', /at 2:3: there is no function rat/],
      ['rate(x)', /at 1:1: rate takes a range vector, and is given an instant vector/],
      ['x{a=~"("}', /at 1:6: .* regular expression/],
      ['x[{{.period}}]', /at 1:3: .* Use no placeholder but/],
      ['rate(x[1h{{.window}}])', /the whole of its range/],
      ['x{code=500}', /value in quotes/],
      ['x[5m]', /gives a range vector/],
      [`${'('.repeat(5000)}x${')'.repeat(5000)}`, /more than 100 levels/],
      [`x${' + x'.repeat(5000)}`, /limit of 16384 characters/],
    ]) {
      const { problem, path, message } = orFieldError(() => read(text));
      assert.deepEqual([problem.reason, path], ['query', ['query']]);
      assert.match(message, said);
    }
  });

  it('matches a bucket or a quantile in the spellings of Prometheus 2 and 3, and stays as it is where they agree', () => {
    for (const [text, written = text] of [
      ['x{le="1"}', 'x{le=~"1|1[.]0"}'],
      ['x{le="1.0", a="1"}', 'x{le=~"1[.]0|1", a="1"}'],
      ['x{le!="0.50"}', 'x{le!~"0[.]50|0[.]5"}'],
      ['x{quantile="1"}', 'x{quantile=~"1|1[.]0"}'],
      ['x{le="1000000"}', 'x{le=~"1000000|1e[+]06"}'],
      ['x{le="0.00005"}', 'x{le=~"0[.]00005|5e-05"}'],
      ['rate(x{le=~"0.5|2"}[{{.window}}])', 'rate(x{le=~"0[.]5|2|2[.]0"}[1h])'],
      ['x{le="0.0005"}'],
      ['x{le="+Inf"}'],
      ['x{le=~"1|1.0"}'],
      ['x{le=~"1.*"}'],
    ])
      assert.equal(read(text).over('1h'), written);
  });

  it('keeps the quotes only of label names that cannot do without', () => {
    assert.equal(
      read(`sum by ("a", "b.c", "inf") ({'x.y', "d"="1", "e.f"!="2"})`).over(''),
      `sum by (a, "b.c", "inf") ({__name__='x.y', d="1", "e.f"!="2"})`,
    );
  });

  it('has the rate taken of each counter before any sum, whatever its strings and comments hold', () => {
    assert.equal(
      rateOf(read('sum(a{b="sum(c)[5m] # d"}) + sum by (e) (f) # )').summands, '1h', groupingOf([])),
      '(((sum(rate(a{b="sum(c)[5m] # d"}[1h])) or vector(0)) + (sum(rate(f[1h])) or vector(0))) and (sum(rate(a{b="sum(c)[5m] # d"}[1h])) or sum(rate(f[1h]))))',
    );
    for (const text of [
      'max(a)',
      'a * b',
      'sum(rate(a[5m]))',
      'a offset 1h',
      'a or b',
      'a + on(c) b',
      '{__name__=~"a|b"}',
    ])
      assert.equal(read(text).summands, undefined, text);
  });
});
