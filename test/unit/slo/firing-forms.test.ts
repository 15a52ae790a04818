// Histograms, groups, quoted names, a minimum of events, and v1alpha. Every expected value is worked out by hand, for a
// target of 0.99: a burn rate is the bad share times 100.
import { readContents } from '../../../src/check/documents.ts';
import { useFolder } from '../../support/checking.ts';
import { needsProgram } from '../../support/optional.ts';
import { assertStories, counter, firing, gauge, is, isAbsent } from '../../support/promtool.ts';
import { inline, MAGIC, metric, policy, ratio, slo } from '../../support/slos.ts';

const burn = (window, more = '') => `osko_error_budget_burn_rate{window="${window}"${more}}`;
const REMAINING = 'osko_error_budget_remaining';
const ALL = { page_critical: 'page', page_high: 'page', ticket_high: 'ticket', ticket_medium: 'ticket' };
const MIN_EVENTS = 'modwarden.dev/min-events';
const groupBy = (labels) => ({ ...MAGIC, 'modwarden.dev/group-by': labels });
const rated = (name, call = 'rate', by = '') => `sum${by}(${call}(${name}[{{.window}}]))`;
const under = (value, more) => ({ objectives: [{ target: 0.99, op: 'lte', value, ...more }] });
const histogram = (query, kind) => ({
  thresholdMetric: { metricSource: { spec: { query, histogram: kind } } },
});

// Each takes the minutes, the events and the bad events of each minute, and the labels.
const counters =
  (all = 'total', bad = 'bad', good = 'good') =>
  (minutes, events, failures, labels = '') => [
    counter(`{__name__="${all}", ${labels}}`, minutes, events),
    counter(`{__name__="${bad}", ${labels}}`, minutes, failures),
    counter(`{__name__="${good}", ${labels}}`, minutes, (minute) => events(minute) - failures(minute)),
  ];

const buckets =
  (le, name = 'seconds') =>
  (minutes, events, slow, labels = '') => [
    counter(`{__name__="${name}_count", ${labels}}`, minutes, events),
    counter(`{__name__="${name}_bucket", le="0.1", ${labels}}`, minutes, () => 0),
    counter(
      `{__name__="${name}_bucket", le="${le}", ${labels}}`,
      minutes,
      (minute) => events(minute) - slow(minute),
    ),
    counter(`{__name__="${name}_bucket", le="+Inf", ${labels}}`, minutes, events),
  ];

/** With schema 0 and no offset, the buckets end at 1 and 2. */
function native(minutes, events, slow, labels = '') {
  const [all, late] = [events, slow].map((eventsIn) => counter('', minutes, eventsIn).values.split(' '));
  const values = all.map(
    (count, at) => `{{schema:0 count:${count} sum:${count} buckets:[${count - late[at]} ${late[at]}]}}`,
  );
  return [{ series: `seconds{${labels}}`, values: values.join(' ') }];
}

const V1ALPHA = `apiVersion: openslo/v1alpha
kind: SLO
metadata: { name: web, namespace: shop }
spec:
  service: web
  objectives:
    - target: 0.99
      ratioMetrics:
        good: { source: prometheus, queryType: promql, query: '${rated('good')}' }
        total: { source: sloth, queryType: promql, query: '${rated('total')}' }
  timeWindows: [{ count: 28, unit: Day }]`;
const [{ object: converted }] = readContents([{ name: 'a', bytes: Buffer.from(V1ALPHA) }], 'shop').documents;

const of = (indicator, spec) => ({ indicator: inline(indicator), ...spec });
const FORMS = {
  counters: [of(ratio({ bad: 'bad', total: 'total' })), counters()],
  'a template of increases': [
    of(ratio({ good: rated('good', 'increase'), total: rated('total', 'increase') })),
    counters(),
  ],
  'a classic histogram with le="1"': [of(histogram('seconds_bucket'), under(1)), buckets('1')],
  'a classic histogram with le="1.0"': [of(histogram('sum(seconds)', 'classic'), under('1')), buckets('1.0')],
  'a native histogram': [of(histogram('seconds', 'native'), under(1)), native, 3],
  'quoted metric names': [
    of(ratio({ bad: '{"http.errors"}', total: 'sum({"http.requests"})' })),
    counters('http.requests', 'http.errors'),
    3,
  ],
  'a histogram with a quoted name': [
    of(histogram('{"http.duration_bucket", "a.b"=""}'), under(1)),
    buckets('1.0', 'http.duration'),
    3,
  ],
  'a file of v1alpha': [converted.spec, counters()],
};

describe("an SLO's rules, in promtool,", function () {
  this.timeout(120_000).slow(10_000);
  const folder = useFolder();
  before(function () {
    needsProgram(this, 'promtool');
  });
  const run = (spec, annotations, stories, options) =>
    assertStories(folder, [slo('shop/web', spec, annotations)], stories, options);

  for (const [form, [spec, series, version]] of Object.entries(FORMS)) {
    it(`tell an outage from health and from low traffic, for ${form}`, async function () {
      const options = { in3: version && this };
      const [busy, outage] = [() => 1000, (minute) => (minute > 50 ? 1000 : 0)];
      // Five good requests, and twenty minutes later a bad one.
      const quiet = series(
        42,
        (minute) => ({ 20: 5, 40: 1 })[minute] ?? 0,
        (minute) => Number(minute === 40),
      );
      const stories = {
        // 10 of 60 minutes are 16.67 budgets.
        'an outage': {
          series: series(60, busy, outage),
          checks: [
            firing(50, {}, 50),
            is(60, burn('5m'), 100),
            is(60, REMAINING, -15.67, 0.2),
            firing(60, ALL),
          ],
        },
        'a healthy service': {
          series: series(60, busy, () => 2),
          checks: [is(60, burn('1h'), 0.2), is(60, REMAINING, 0.8), firing(60, {}, 60)],
        },
        'no traffic': {
          series: series(
            20,
            () => 0,
            () => 0,
          ),
          checks: [is(20, burn('5m'), 0), firing(20, {}, 20)],
        },
        'low traffic': { series: quiet, checks: [is(42, burn('1h'), 100 / 6, 0.2), firing(42, {}, 42)] },
      };
      await run(spec, { ...MAGIC, [MIN_EVENTS]: '7' }, stories, options);
      await run(
        spec,
        { ...MAGIC, [MIN_EVENTS]: '6' },
        { 'just enough': { series: quiet, checks: [firing(42, ALL)] } },
        options,
      );
    });
  }

  it('count events, and not slices, towards the minimum, in the alerts of a policy too', () => {
    const spec = {
      budgetingMethod: 'RatioTimeslices',
      objectives: [{ target: 0.99, timeSliceWindow: '1m' }],
      alertPolicies: [policy('slow', {}, { lookbackWindow: '10m' })],
    };
    const failing = (rate) =>
      counters()(
        20,
        () => rate,
        () => rate,
      );
    return run(
      spec,
      { [MIN_EVENTS]: '50' },
      {
        '40 in ten minutes': { series: failing(4), checks: [is(20, burn('10m'), 100), firing(20, {}, 20)] },
        '60 in ten minutes': { series: failing(6), checks: [firing(20, { slow: 'warning' })] },
      },
    );
  });

  it('lower no_data, or leave it out, and no other alert', async () => {
    const series = ['good', 'total'].map((name) =>
      counter(name, 30, (minute) => (minute > 10 ? undefined : name === 'total' ? 100 : 0)),
    );
    const story = (alerts) => ({
      story: {
        series,
        checks: [firing(10, ALL), firing(30, { ...ALL, page_critical: undefined, ...alerts })],
      },
    });
    for (const [choice, severity] of [
      ['page', 'page'],
      ['ticket', 'ticket'],
      ['none', undefined],
    ])
      await run({}, { ...MAGIC, 'modwarden.dev/no-data-alert': choice }, story({ no_data: severity }));
  });

  it('compare a histogram with the value of each objective', () => {
    const objectives = [
      { displayName: 'fast', op: 'lt', value: 0.1, target: 0.99 },
      { displayName: 'ok', op: 'lte', value: 1, target: 0.99 },
      { displayName: 'long', op: 'gt', value: 1, target: 0.99 },
      { displayName: 'no-bucket', op: 'lte', value: 0.3, target: 0.99 },
    ];
    const checks = [
      is(20, burn('5m', ', objective="fast"'), 100),
      is(20, burn('5m', ', objective="ok"'), 3),
      is(20, burn('5m', ', objective="long"'), 97),
      isAbsent(20, burn('5m', ', objective="no-bucket"')),
      is(
        20,
        'ALERTS{objective="no-bucket"} and ALERTS{alertname="web_alert_no_data", alertstate="firing"}',
        1,
      ),
    ];
    return run(of(histogram('seconds_bucket'), { objectives }), MAGIC, {
      story: {
        series: buckets('1')(
          20,
          () => 100,
          () => 3,
        ),
        checks,
      },
    });
  });

  it('follow a bucket whose le gets a ".0" when Prometheus is upgraded', async () => {
    const series = [
      { series: 'seconds_bucket{le="1"}', values: '0+50x60 stale' },
      { series: 'seconds_bucket{le="1.0"}', values: '_x61 3050+50x60' },
      { series: 'seconds_count', values: '0+50x121' },
    ];
    const checks = [is(45, burn('5m'), 0), is(60, burn('1h'), 0, 0.1), firing(60, {}, 60)];
    for (const spec of [
      of(ratio({ good: 'seconds_bucket{le="1"}', total: 'seconds_count' })),
      of(ratio({ good: rated('seconds_bucket{le="1.0"}'), total: rated('seconds_count') })),
      of(histogram('seconds_bucket'), under(1)),
    ])
      await run(spec, MAGIC, { story: { series, checks } });
  });

  const byRoute = (name) => rated(name, 'rate', ' by (route) ');
  const shares = (name, ofShare) => (minutes, events, failures, labels) => [
    gauge(
      `${name}{${labels}}`,
      minutes,
      (minute) => events(minute) && ofShare(failures(minute) / events(minute)),
    ),
  ];
  const GROUPED = {
    'bad and total': FORMS.counters,
    'a difference of sums': [
      of(ratio({ good: 'sum(total) - sum(bad) - sum(never)', total: 'sum(total)' })),
      counters(),
    ],
    'templates with a default': [
      of(ratio({ bad: `${byRoute('bad')} or vector(0)`, total: byRoute('total') })),
      counters(),
    ],
    'a classic histogram': FORMS['a classic histogram with le="1"'],
    'a native histogram': FORMS['a native histogram'],
    'a raw share': [of(ratio({ raw: 'share' }, { rawType: 'failure' })), shares('share', (share) => share)],
    'a threshold': [
      of({ thresholdMetric: metric('latency') }, under(0.5)),
      shares('latency', (share) => 0.1 + share),
    ],
    'time slices': [
      {
        budgetingMethod: 'Timeslices',
        objectives: [{ target: 0.99, timeSliceWindow: '1m', timeSliceTarget: 0.9 }],
      },
      counters(),
    ],
  };

  for (const [form, [spec, series, version]] of Object.entries(GROUPED)) {
    it(`alert for the one route that always fails, and for one that vanishes, for ${form}`, function () {
      const route = (name, minutes, events, failures) =>
        series(
          minutes,
          () => events,
          () => failures,
          `route="${name}"`,
        );
      const routes = [
        route('home', 30, 10_000, 0),
        route('pay', 30, 50, 50),
        route('idle', 30, 0, 0),
        route('gone', 10, 50, 0),
      ];
      const checks = [
        is(30, burn('5m', ', route="pay"'), 100),
        is(30, `${REMAINING}{route="pay"}`, -99),
        is(30, `${REMAINING}{route="home"}`, 1),
        is(30, burn('1h', ', route="idle"'), 0),
        is(30, 'count(ALERTS{route="pay", alertstate="firing"})', 4),
        is(30, 'ALERTS{route="gone", alertname="web_alert_no_data", alertstate="firing"}', 1),
        is(30, 'count(ALERTS)', 5),
        // Once all are gone, one alert says so.
        is(55, 'count(ALERTS{alertname="web_alert_no_data"})', 1),
      ];
      return run(
        spec,
        groupBy('route'),
        { story: { series: routes.flat(), checks } },
        { in3: version && this },
      );
    });
  }

  it('alert where the bad events lack the label to group by', async () => {
    const series = [counter('total{route="pay"}', 15, () => 50), counter('bad', 15, () => 50)];
    const [[counted], [sliced]] = [FORMS.counters, GROUPED['time slices']];
    const sampled = of(ratio({ bad: 'rate(bad[5m])', total: 'rate(total[5m])' }, { counter: false }));
    for (const spec of [counted, { ...counted, ...sliced }, sampled, { ...sampled, ...sliced }])
      await run(spec, groupBy('route'), { story: { series, checks: [firing(15, { no_data: 'page' })] } });
  });

  it('count the minimum of events for each group', () => {
    const series = Object.entries({ busy: 10, quiet: 1 }).flatMap(([route, rate]) =>
      counters()(
        10,
        () => rate,
        () => rate,
        `route="${route}"`,
      ),
    );
    const checks = [is(10, 'count(ALERTS{route="busy"})', 4), is(10, 'count(ALERTS)', 4)];
    return run({}, { ...groupBy('route'), [MIN_EVENTS]: '50' }, { story: { series, checks } });
  });

  it('take no sample for their own that was grouped in another way', async () => {
    const past = (name) =>
      ['good', 'total'].map((part) => gauge(`${name.replace('PART', part)}`, 2, () => 1));
    const series = [
      ...past('modwarden_sli_sample_PART{namespace="shop", slo_name="web"}'),
      ...past(
        'modwarden_sli_grouped_sample_PART{namespace="shop", slo_name="web", group_by="route,zone", route="pay", zone="a"}',
      ),
      gauge('latency{route="pay"}', 10, () => 1),
    ];
    await run(GROUPED['a threshold'][0], groupBy('route'), {
      story: { series, checks: [is(10, burn('1h'), 100)] },
    });
  });

  it("give an alert its group, and the SLO's owner, description and runbook, each as it was written", function () {
    const text = 'a "b" \\ {{ $labels.route }} {{{ query "up" }}\n}} {';
    const annotations = {
      ...groupBy('namespace, "http.route"'),
      'runbook-url': `https://example.com/${text}`,
      'example.com/tool': 'a',
    };
    const spec = { description: text, alertPolicies: [policy('slow', { description: 'Slow.' })] };
    const target = slo('shop/web', spec, annotations, { team: 'payments', prometheus: 'k8s' });
    const labels = {
      namespace: 'shop',
      service: 'web',
      sli_name: 'requests',
      slo_name: 'web',
      team: 'payments',
      exported_namespace: 'eu',
      'http.route': '{{ 1 }}',
    };
    const subject = 'SLO shop/web exported_namespace=eu http.route={{ 1 }}';
    const expected = (name, more, summary, descriptions) => ({
      eval_time: '10m',
      alertname: `web_alert_${name}`,
      exp_alerts: [
        {
          exp_labels: { ...labels, ...more },
          exp_annotations: {
            summary: `${subject} ${summary}`,
            runbook_url: annotations['runbook-url'],
            ...descriptions,
          },
        },
      ],
    });
    const alerts = [
      expected(
        'page_critical',
        { severity: 'page', long_window: '1h', short_window: '5m' },
        'has spent its error budget 50.0 times as fast as it may over the last 1h.',
        { description: text },
      ),
      expected(
        'slow',
        { severity: 'warning', alert_policy: 'slow' },
        'has a burn rate of 50.0 over the last 1h.',
        { description: 'Slow.', slo_description: text },
      ),
    ];
    const series = counters()(
      10,
      () => 100,
      () => 50,
      'namespace="eu", "http.route"="{{ 1 }}"',
    );
    return assertStories(folder, [target], { story: { series, alerts } }, { in3: this });
  });
});
