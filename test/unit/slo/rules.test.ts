import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { problemText } from '../../../src/problems/problem.ts';
import { diffGroups } from '../../../src/slo/rulers/ruler-api.ts';
import { burnAlerts } from '../../../src/slo/rules/burn-windows.ts';
import { render } from '../../../src/slo/rules/render.ts';
import { inline, MAGIC, metric, policy, ratio, REQUESTS, slo } from '../../support/slos.ts';

const SEEDED = { seed: 9, numRuns: 100 };
const days = (count) => ({ label: `${count}d`, seconds: count * 86_400 });
const table = (period) =>
  burnAlerts(period).map(({ long, short, factor }) => `${long.label}/${short.label} ${factor}`);

describe('burn-rate alerts', () => {
  it("have the workbook's windows and factors, and shrink for a short period", () => {
    assert.deepEqual(table(days(30)), ['1h/5m 14.4', '6h/30m 6', '24h/2h 3', '3d/6h 1']);
    assert.deepEqual(table(days(28)), ['1h/5m 13.44', '6h/30m 5.6', '24h/2h 2.8', '3d/6h 1']);
    assert.deepEqual(table(days(7)), ['15m/2m 13.44', '90m/8m 5.6', '6h/30m 2.8', '18h/90m 1']);
  });

  it("take the severities of osko's tools where one is named", () => {
    const { groups } = render([slo('a/b', {}, { ...MAGIC, 'osko.dev/alertingTool': 'opsgenie' })]);
    assert.deepEqual(
      groups[1].rules.map(({ labels }) => labels.severity),
      ['P1', 'P2', 'P3', 'P4', 'P1'],
    );
  });
});

describe("an SLO's groups", () => {
  it("fit Mimir's 20 rules, have names of their own, and record every window that an alert reads", () => {
    const minutes = fc.integer({ min: 5, max: 60_000 }).map((count) => `${count}m`);
    fc.assert(
      fc.property(
        minutes,
        fc.array(minutes, { maxLength: 20 }),
        fc.integer({ min: 1, max: 3 }),
        fc.boolean(),
        (duration, lookbacks, count, sampled) => {
          const spec = {
            timeWindow: [{ duration }],
            ...(sampled && {
              indicator: inline({ thresholdMetric: metric('x') }),
              budgetingMethod: 'Timeslices',
            }),
            objectives: Array.from({ length: count }, () => ({
              target: 0.99,
              op: 'lt',
              value: 1,
              timeSliceWindow: 1,
              timeSliceTarget: 1,
            })),
            alertPolicies: lookbacks.map((lookbackWindow, index) =>
              policy(`p${index}`, { alertWhenNoData: true }, { lookbackWindow }),
            ),
          };
          const { groups } = render(
            ['a', 'b'].map((namespace) => slo(`${namespace}/${'x'.repeat(253)}`, spec, MAGIC)),
          );
          assert.ok(
            groups.length >= 6 && groups.every(({ name, rules }) => rules.length <= 20 && name.length < 230),
          );
          assert.equal(new Set(groups.map(({ name }) => name)).size, groups.length);
          const rules = groups.flatMap((group) => group.rules);
          const recorded = new Set(
            rules.filter(({ record }) => record === 'osko_sli_total').map(({ labels }) => labels.window),
          );
          for (const { expr } of rules)
            for (const [, window] of expr.matchAll(/window="(\w+)"/g))
              assert.ok(recorded.has(window), window);
        },
      ),
      { ...SEEDED, numRuns: 30 },
    );
  });

  it('are refused, with the reason and the field, for what would give wrong rules', () => {
    const other = (metricSource) => ({ metricSource: { spec: { query: 'x' }, ...metricSource } });
    const objective = (fields) => ({ objectives: [fields] });
    const indicator = (spec) => ({ indicator: inline(spec) });
    const [first, sli] = ['spec.objectives.0', 'spec.indicator.spec'];
    const query = (name) => `${sli}.ratioMetric.${name}.metricSource.spec.query`;
    const [long, four] = [`b{c="${'d'.repeat(16_000)}"}`, Array.from({ length: 4 }, () => ({ target: 0.9 }))];
    const twoSources = { good: other({ metricSourceRef: 'a' }), total: other({ metricSourceRef: 'b' }) };
    const misspelt = policy('a', { notificationTargets: [{ spec: { receiver: { emialConfigs: [{}] } } }] });
    // A `fact` is something that the text must tell, and that the reason and the field do not.
    for (const [spec, expected, { fact = '', annotations, labels } = {}] of [
      [objective({ target: 1 }), `value ${first}.target`, { fact: 'error budget' }],
      [objective({ targetPercent: -1 }), `value ${first}.targetPercent`, { fact: '0..100' }],
      [objective({ target: '0,99' }), `value ${first}.target`, { fact: '"0,99"' }],
      [objective({ target: 0.9, targetPercent: 90 }), `value ${first}.targetPercent`],
      [objective({ targetPercent: 0.999 }), `value ${first}.targetPercent`, { fact: 'one percent' }],
      [objective({ target: 0.9, indicatorRef: 'a' }), `unsupported ${first}.indicatorRef`],
      [{ objectives: [] }, 'value spec.objectives'],
      [{ timeWindow: [{ duration: '1M' }] }, 'unsupported spec.timeWindow.0.duration'],
      [{ budgetingMethod: 'Timeslices' }, `value ${first}.timeSliceWindow`],
      [{ indicatorRef: 'a', ...indicator(REQUESTS) }, 'value spec.indicatorRef'],
      [{ indicatorRef: 'a' }, 'MissingReference spec.indicatorRef', { fact: 'SLI "a"' }],
      [indicator({ thresholdMetric: metric('x') }), `value ${first}`, { fact: 'op and value' }],
      [
        indicator(ratio({ good: 'a', bad: 'b', total: 'c' })),
        `value ${sli}.ratioMetric`,
        { fact: 'good and bad and total' },
      ],
      [indicator(ratio({ raw: 'a' })), `value ${sli}.ratioMetric.rawType`],
      [indicator(ratio({ good: 'rate(a[5m])', total: 'rate(b[5m])' })), `query ${query('good')}`],
      [indicator(ratio({ good: 'increase(a[{{.window}}])', total: 'b' })), `query ${query('total')}`],
      [
        indicator({ thresholdMetric: other({ type: 'Datadog' }) }),
        `unsupported ${sli}.thresholdMetric.metricSource.type`,
        { fact: '"Datadog"' },
      ],
      [indicator({ ratioMetric: twoSources }), `unsupported ${sli}`],
      [{ alertPolicies: [policy('a'), policy('a')] }, 'value spec.alertPolicies.1', { fact: '"a"' }],
      [
        { alertPolicies: [misspelt] },
        'value spec.alertPolicies.0.spec.notificationTargets.0.spec.receiver.emialConfigs',
        { fact: 'emailConfigs' },
      ],
      [
        { ...indicator(ratio({ good: 'a', total: long })), objectives: four },
        'value spec',
        { fact: '400 KiB' },
      ],
      [
        {},
        'value metadata.annotations.osko.dev/magicalerting',
        { fact: 'osko.dev/magicAlerting', annotations: { 'osko.dev/magicalerting': 'true' } },
      ],
      [
        {},
        'value metadata.annotations.osko.dev/magicAlerting',
        { fact: '"True"', annotations: { 'osko.dev/magicAlerting': 'True' } },
      ],
      [{}, 'value metadata.labels.label.osko.dev/a-b', { labels: { 'label.osko.dev/a-b': 'a' } }],
      [{}, 'value metadata.labels.label.osko.dev/window', { labels: { 'label.osko.dev/window': 'a' } }],
    ]) {
      const { groups, errors } = render([slo('a/b', spec, annotations, labels)]);
      assert.deepEqual(
        errors.map(({ reason, path }) => `${reason} ${path.join('.')}`),
        [expected],
      );
      assert.ok(problemText(errors[0]).includes(fact), problemText(errors[0]));
      assert.deepEqual(groups, []);
    }
  });

  it('are the same where osko has written what was left out as empty objects', () => {
    const empty = { metricSource: { spec: {} } };
    const padded = {
      ratioMetric: { ...REQUESTS.ratioMetric, bad: empty, raw: empty },
      thresholdMetric: empty,
    };
    const written = slo('a/b', {
      indicator: inline(padded),
      timeWindow: [{ duration: '28d', calendar: {} }],
      objectives: [{ target: '0.99', compositeWeight: '0' }],
    });
    assert.deepEqual(render([written]).groups, render([slo('a/b')]).groups);
  });
});

describe("a ruler's copy of a group", () => {
  it('differs by a label or a rule, and not by how a duration or an unset field is written', () => {
    const wanted = [
      {
        name: 'a.b:1',
        interval: '2m',
        rules: [{ alert: 'a', expr: 'x', for: '90m', labels: { window: '24h' } }],
      },
    ];
    const held = (rule) => [
      { name: 'a.b:1', interval: '120s', limit: 0, rules: [{ ...wanted[0].rules[0], ...rule }] },
    ];
    assert.deepEqual(diffGroups('a.b', held({ for: '1h30m', record: '', annotations: {} }), wanted).send, []);
    for (const rule of [{ labels: { window: '1d' } }, { expr: 'y' }, { for: '5m' }])
      assert.deepEqual(diffGroups('a.b', held(rule), wanted).send, wanted);
  });
});
