import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { burnAlerts } from '../../../src/slo/rules/burn-windows.ts';
import { difference } from '../../../src/slo/rules/difference.ts';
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

  it('are refused, with the field and the cause, for what would give wrong rules', () => {
    const other = (metricSource) => ({ metricSource: { spec: { query: 'x' }, ...metricSource } });
    for (const [spec, said, annotations, labels] of [
      [{ objectives: [{ target: 1 }] }, /objectives\[0\].target, 1 leaves no error budget/],
      [{ objectives: [{ targetPercent: -1 }] }, /outside 0..100/],
      [{ objectives: [{ target: '0,99' }] }, /"0,99" is no number/],
      [{ objectives: [{ target: 0.9, targetPercent: 90 }] }, /Keep one/],
      [{ objectives: [] }, /spec.objectives, a value is missing/],
      [{ objectives: [{ target: 0.9, indicatorRef: 'a' }] }, /composite SLOs are not supported/],
      [{ timeWindow: [{ duration: '1M' }] }, /months, quarters and years are not supported/],
      [{ budgetingMethod: 'Timeslices' }, /timeSliceWindow, a value is missing/],
      [{ indicatorRef: 'a', indicator: inline(REQUESTS) }, /stands in place too/],
      [{ indicatorRef: 'a' }, /there is no SLI "a"/],
      [{ indicator: inline({ thresholdMetric: metric('x') }) }, /Give op and value/],
      [{ indicator: inline(ratio({ good: 'a', bad: 'b', total: 'c' })) }, /it has good and bad and total/],
      [{ indicator: inline(ratio({ raw: 'a' })) }, /rawType, a value is missing/],
      [{ indicator: inline(ratio({ good: 'rate(a[5m])', total: 'rate(b[5m])' })) }, /no rate can be taken/],
      [
        { indicator: inline(ratio({ good: 'increase(a[{{.window}}])', total: 'b' })) },
        /in both or in neither/,
      ],
      [
        { indicator: inline({ thresholdMetric: other({ type: 'Datadog' }) }) },
        /the type "Datadog" is not supported/,
      ],
      [
        {
          indicator: inline({
            ratioMetric: { good: other({ metricSourceRef: 'a' }), total: other({ metricSourceRef: 'b' }) },
          }),
        },
        /several Datasources/,
      ],
      [{ alertPolicies: [policy('a'), policy('a')] }, /"a" is there twice/],
      [{ objectives: [{ targetPercent: 0.999 }] }, /less than one percent/],
      [{}, /Name it osko.dev\/magicAlerting/, { 'osko.dev/magicalerting': 'true' }],
      [
        {
          alertPolicies: [
            policy('a', { notificationTargets: [{ spec: { receiver: { emialConfigs: [{}] } } }] }),
          ],
        },
        /Name it emailConfigs/,
      ],
      [
        {
          indicator: inline(ratio({ good: 'a', total: `b{c="${'d'.repeat(16_000)}"}` })),
          objectives: Array.from({ length: 4 }, () => ({ target: 0.9 })),
        },
        /limit of 400 KiB/,
      ],
      [{}, /"True" is neither/, { 'osko.dev/magicAlerting': 'True' }],
      [{}, /"cost-centre" is no name of a Prometheus label/, {}, { 'label.osko.dev/cost-centre': 'a' }],
      [{}, /set the label window themselves/, {}, { 'label.osko.dev/window': 'a' }],
    ]) {
      const { groups, refusals } = render([slo('a/b', spec, annotations, labels)]);
      assert.match(refusals[0]?.message ?? JSON.stringify(spec), said);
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
    assert.deepEqual(difference('a.b', held({ for: '1h30m', record: '', annotations: {} }), wanted).send, []);
    for (const rule of [{ labels: { window: '1d' } }, { expr: 'y' }, { for: '5m' }])
      assert.deepEqual(difference('a.b', held(rule), wanted).send, wanted);
  });
});
