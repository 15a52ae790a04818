// Every expected value is worked out by hand, for a target of 0.99: a burn rate is the bad share times 100.
import { useFolder } from '../../support/checking.ts';
import { needsProgram } from '../../support/optional.ts';
import { assertStories, counter, firing, gauge, is, isAbsent } from '../../support/promtool.ts';
import { inline, MAGIC, metric, policy, ratio, slo } from '../../support/slos.ts';

const burn = (window, more = '') => `osko_error_budget_burn_rate{window="${window}"${more}}`;
const REMAINING = 'osko_error_budget_remaining';
const TICKETS = { ticket_high: 'ticket', ticket_medium: 'ticket' };

// A story says of each minute what share was bad. NaN is a minute with no traffic, and undefined one with no metric.
const scaled = (story, ofShare) => (minute) => {
  const share = story(minute);
  if (share === undefined) return undefined;
  return Number.isNaN(share) ? 0 : ofShare(share);
};
const PARTS = { total: () => 600, good: (share) => 600 * (1 - share), bad: (share) => 600 * share };

// From two namespaces, neither of which is the SLO's.
const events = (kind) => (minutes, story, resetAt) =>
  Object.entries(PARTS).flatMap(([name, part]) =>
    ['a', 'b'].map((namespace) =>
      kind(`${name}{namespace="${namespace}"}`, minutes, scaled(story, part), resetAt),
    ),
  );
const [counters, gauges] = [events(counter), events(gauge)];
const values = (name, ofShare) => (minutes, story) => [
  gauge(name, minutes, (minute) => (story(minute) === undefined ? undefined : ofShare(story(minute)))),
];
const rated = (name) => `sum(rate(${name}[{{.window}}]))`;
const latency = values('latency', (share) => 0.1 + share);
const UNDER = { op: 'lt', value: '0.5' };
const sliced = (budgetingMethod, more) => ({
  budgetingMethod,
  objectives: [{ target: '0.99', timeSliceWindow: '1m', timeSliceTarget: '0.95', ...more }],
});

const FORMS = {
  'good and total, as selectors': [ratio({ good: 'good', total: 'total' }), counters],
  'bad and total, as sums': [ratio({ bad: 'sum(bad)', total: 'sum by (namespace) (total) # all' }), counters],
  'a difference of counters': [ratio({ good: 'sum(total) - sum(bad)', total: 'total' }), counters],
  templates: [ratio({ good: rated('good'), total: rated('total') }), counters],
  gauges: [ratio({ good: 'good', total: 'total' }, { counter: false }), gauges],
  'a raw share of successes': [
    ratio({ raw: 'share' }, { rawType: 'success' }),
    values('share', (bad) => 1 - bad),
  ],
  'a raw template of failures': [
    ratio({ raw: `${rated('bad')} / ${rated('total')}` }, { rawType: 'failure' }),
    counters,
  ],
  'a threshold': [
    { thresholdMetric: metric('latency') },
    latency,
    { objectives: [{ target: '0.99', ...UNDER }] },
  ],
  'time slices of counters': [ratio({ good: 'good', total: 'total' }), counters, sliced('Timeslices')],
  'time slices of a threshold': [
    { thresholdMetric: metric('latency') },
    latency,
    sliced('Timeslices', UNDER),
  ],
  'ratios of time slices': [ratio({ bad: 'bad', total: 'total' }), counters, sliced('RatioTimeslices')],
};

function storiesOf(series) {
  return {
    'an outage of 70 minutes after six healthy hours': {
      series: series(800, (minute) => Number(minute > 360 && minute <= 430)),
      checks: [
        firing(360, {}, 360),
        is(360, REMAINING, 1),
        // 10 of the last 60 minutes are a burn rate of 16.7, and 10 of 360 one of 2.8.
        firing(370, { page_critical: 'page', ticket_medium: 'ticket' }),
        is(430, burn('5m'), 100),
        is(430, burn('1h'), 100),
        // 70 of 430 minutes are 16.28 budgets.
        is(430, REMAINING, -15.28, 0.3),
        firing(430, { page_critical: 'page', page_high: 'page', ...TICKETS }),
        firing(437, { page_high: 'page', ...TICKETS }),
        firing(462, TICKETS),
        firing(795, {}),
      ],
    },
    'one bad minute in 25': {
      series: series(410, (minute) => Number(minute % 25 === 0)),
      // 16 of 410 minutes.
      checks: [is(410, burn('24h'), 3.9, 0.05), firing(410, TICKETS, 410)],
    },
    'twenty idle minutes': {
      series: series(40, (minute) => (minute > 20 ? Number.NaN : 0)),
      checks: [
        is(40, burn('5m'), 0),
        is(40, 'osko_sli_measurement{window="5m"}', 1),
        is(40, REMAINING, 1),
        firing(40, {}, 40),
      ],
    },
    'a restart': {
      series: series(40, () => 0, 38),
      checks: [is(40, burn('5m'), 0), is(40, REMAINING, 1), firing(40, {}, 40)],
    },
    'a metric that vanishes': {
      series: series(60, (minute) => (minute > 20 && minute <= 45 ? undefined : 0)),
      checks: [firing(24, {}, 24), isAbsent(42, burn('5m')), firing(42, { no_data: 'page' }), firing(50, {})],
    },
  };
}

describe("an SLO's rules, in promtool", function () {
  this.timeout(120_000).slow(10_000);
  const folder = useFolder();
  before(function () {
    needsProgram(this, 'promtool');
  });
  const run = (spec, story, annotations = MAGIC, labels) =>
    assertStories(folder, [slo('shop/web', spec, annotations, labels)], { story });

  for (const [form, [indicator, series, spec]] of Object.entries(FORMS)) {
    it(`page, ticket, keep silent and clear for ${form}`, () =>
      assertStories(
        folder,
        [slo('shop/web', { indicator: inline(indicator), ...spec }, MAGIC)],
        storiesOf(series),
      ));
  }

  it("have osko's names and labels", () => {
    const labels = 'namespace="shop", service="web", sli_name="requests", slo_name="web", team="a"';
    const named = (name, window) => `osko_${name}{${labels}, window="${window}"}`;
    const checks = [
      is(10, named('slo_target', '5m'), 0.999, 0),
      ...['5m', '30m', '1h', '2h', '6h', '24h', '3d', '4w'].flatMap((window) => [
        is(10, `${named('sli_good', window)} / ${named('sli_total', window)}`, 0.9),
        is(10, named('sli_measurement', window), 0.9),
        is(10, named('error_budget_ratio', window), 0.1),
        is(10, named('error_budget_burn_rate', window), 100),
      ]),
      is(10, named('sli_total', '5m'), 20),
    ];
    const spec = { objectives: [{ targetPercent: '99.9' }], timeWindow: [{ duration: '4w' }] };
    return run(spec, { series: counters(10, () => 0.1), checks }, MAGIC, { 'label.osko.dev/team': 'a' });
  });

  it('count the errors on both sides of a counter reset', () =>
    run(
      {},
      { series: counters(40, () => 0.005, 38), checks: [is(40, burn('5m'), 0.5), is(40, REMAINING, 0.5)] },
    ));

  it("weigh the period's budget by events", () => {
    // One event a minute for an hour, all bad, then 1,000 a minute, all good: 60 of 60,060, and not half.
    const series = [
      counter('total', 120, (minute) => (minute <= 60 ? 1 : 1000)),
      counter('good', 120, (minute) => (minute <= 60 ? 0 : 1000)),
    ];
    return run({}, { series, checks: [is(120, REMAINING, 0.9001, 0.001)] });
  });

  it('take a good series that is absent for an outage, and a bad one for health', async () => {
    const series = [counter('total', 10, () => 100)];
    const all = { page_critical: 'page', page_high: 'page', ...TICKETS };
    await run({}, { series, checks: [is(10, burn('5m'), 100), firing(10, all)] });
    await run(
      { indicator: inline(ratio({ bad: 'bad', total: 'total' })) },
      { series, checks: [is(10, burn('5m'), 0), firing(10, {})] },
    );
  });

  it('add and subtract counters of which some have no series yet, or other labels', async () => {
    const series = [
      counter('total', 10, () => 100),
      counter('errors{code="500"}', 10, () => 30),
      counter('errors{code="502"}', 10, () => 20),
    ];
    for (const [queries, rate] of [
      [{ good: 'sum(total) - sum(timeouts)' }, 0],
      [{ bad: 'errors{code="500"} + errors{code="502"} + errors{code="503"}' }, 50],
      [{ good: 'total - (errors - errors{code="502"})' }, 30],
      [{ bad: 'sum(errors) or vector(0)' }, 50],
    ])
      await run(
        { indicator: inline(ratio({ ...queries, total: 'total' })) },
        { series, checks: [is(10, burn('5m'), rate)] },
      );
  });

  it('take no history of objectives that are gone for their own', () => {
    const past = ['good', 'total'].map((part) =>
      gauge(`modwarden_sli_sample_${part}{namespace="shop", slo_name="web", objective="2"}`, 2, () => 1),
    );
    const spec = {
      indicator: inline({ thresholdMetric: metric('latency') }),
      objectives: [{ target: 0.99, ...UNDER }],
    };
    return run(spec, { series: [...past, ...latency(10, () => 1)], checks: [is(10, burn('1h'), 100)] });
  });

  it('give no reading, and alert, where the good events are not being recorded', async () => {
    const failing = (groups) =>
      groups.map((group) => ({
        ...group,
        rules: group.rules.filter(({ record }) => record !== 'osko_sli_good'),
      }));
    const story = {
      series: counters(10, () => 1),
      checks: [isAbsent(10, burn('5m')), firing(10, { no_data: 'page' })],
    };
    await assertStories(folder, [slo('shop/web', {}, MAGIC)], { story }, { alter: failing });
  });

  it('keep the ratio in 0..1 where good or bad exceeds the total', async () => {
    const series = ['good', 'bad', 'total'].map((name) =>
      counter(name, 10, () => (name === 'total' ? 100 : 120)),
    );
    const measured = (value) => ({ series, checks: [is(10, 'osko_sli_measurement{window="5m"}', value, 0)] });
    await run({}, measured(1));
    await run({ indicator: inline(ratio({ bad: 'bad', total: 'total' })) }, measured(0));
  });

  it('count a slice that just meets its target as good, and one that just misses it as wholly bad', () => {
    const series = counters(20, (minute) => (minute <= 10 ? 0.05 : 0.06));
    return run(sliced('Timeslices'), { series, checks: [is(10, burn('5m'), 0), is(20, burn('5m'), 100)] });
  });

  it('tell several objectives apart', () => {
    const objectives = [
      { displayName: 'strict', target: 0.999 },
      { displayName: 'contract', target: 0.98 },
    ];
    const checks = [
      is(10, burn('1h', ', objective="strict"'), 15),
      is(10, burn('1h', ', objective="contract"'), 0.75),
      is(10, 'count(ALERTS{objective="strict"})', 4),
      isAbsent(10, 'ALERTS{objective="contract"}'),
    ];
    return run({ objectives }, { series: counters(10, () => 0.015), checks });
  });

  it('page within minutes for a period of a week, and never for a service that just meets it', async () => {
    const spec = { timeWindow: [{ duration: '7d', isRolling: true }] };
    await run(spec, { series: counters(120, () => 0.0099), checks: [firing(120, {}, 120)] });
    // 3 of 15 minutes are a burn rate of 20, where 3 of 60 would be 5.
    const critical = 'ALERTS{alertname="web_alert_page_critical", long_window="15m", short_window="2m"}';
    await run(spec, {
      series: counters(123, (minute) => Number(minute > 120)),
      checks: [is(123, critical, 1)],
    });
  });

  it("fire a policy's alert after its delay, with the user's text as it was written", () => {
    const text = 'a "b" \\ {{ .Value }} {{{ $x';
    const notificationTargets = [{ metadata: { name: 'chat' }, spec: { target: 'slack' } }];
    const custom = policy(
      'slow',
      { description: text, alertWhenNoData: true, notificationTargets },
      { lookbackWindow: '10m', alertAfter: '5m' },
    );
    const alert = {
      exp_labels: {
        namespace: 'shop',
        service: text,
        sli_name: 'requests',
        slo_name: 'web',
        severity: 'warning',
        alert_policy: 'slow',
        notification_targets: 'chat',
      },
      exp_annotations: {
        summary: 'SLO shop/web has a burn rate of 3.0 over the last 10m.',
        description: text,
      },
    };
    const story = {
      series: counters(40, (minute) => (minute > 20 ? undefined : 0.03)),
      checks: [firing(5, {}), firing(40, { slow_no_data: 'warning' })],
      alerts: [{ eval_time: '6m', alertname: 'web_alert_slow', exp_alerts: [alert] }],
    };
    return run({ service: text, alertPolicies: [custom] }, story, {});
  });
});
