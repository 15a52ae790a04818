import assert from 'node:assert/strict';
import { render } from '../../../src/slo/rules/render.ts';
import { checkText } from '../../support/checking.ts';
import { datasource, inline, MAGIC, metric, openslo, ratio, REQUESTS, slo } from '../../support/slos.ts';

const GROUP_BY = 'modwarden.dev/group-by';
const rated = (name, call = 'rate') => `sum(${call}(${name}[{{.window}}]))`;
const UNDER = { objectives: [{ target: 0.99, op: 'lt', value: 1 }] };
const of = (indicator, annotations, spec) =>
  slo('a/b', { indicator: inline(indicator), ...spec }, annotations);
const ofRatio = (queries, more, annotations) => of(ratio(queries, more), annotations);
const ofThreshold = (query, more) =>
  of({ thresholdMetric: { metricSource: { spec: { query, ...more } } } }, {}, UNDER);
const BY_ROUTE = { bad: 'sum by (route) (errors)', total: 'sum by (route) (requests)' };
const [OK, ALL] = ['requests_total{code="200"}', 'requests_total'];

/** `check` and `slo render` must agree. */
async function warningsOn(...objects) {
  const { findings } = await checkText(objects);
  const { warnings, errors } = render(objects);
  assert.deepEqual(errors, []);
  assert.deepEqual(
    warnings.map(({ message }) => message).toSorted(),
    findings.map(({ message }) => message).toSorted(),
  );
  assert.ok(findings.every(({ severity }) => severity === 'warn'));
  return findings.map(({ id, message, remedy }) => ({ id, text: `${message} ${remedy}` }));
}

// What is warned of, a fact that the warning must tell, and the same SLO after its remedy.
const SUSPECT = {
  'a counter with counter: false': [
    ofRatio({ good: OK, total: ALL }, { counter: false }),
    'counter to true',
    ofRatio({ good: OK, total: ALL }, { counter: true }),
  ],
  'a counter in a raw ratio': [
    ofRatio({ raw: `sum(${OK}) / sum(${ALL})` }, { rawType: 'success' }),
    '"requests_total"',
    ofRatio({ raw: `${rated(OK)} / ${rated(ALL)}` }, { rawType: 'success' }),
  ],
  'a counter against a threshold': [
    ofThreshold('seconds_sum / seconds_count'),
    '"seconds_sum"',
    ofThreshold('rate(seconds_sum[{{.window}}]) / rate(seconds_count[{{.window}}])'),
  ],
  'a counter that is averaged over time': [
    ofRatio({ good: rated(OK, 'avg_over_time'), total: rated(ALL, 'avg_over_time') }),
    'rate(',
    ofRatio({ good: rated(OK), total: rated(ALL) }),
  ],
  'a gauge that is read as a counter': [
    ofRatio({ good: 'kube_deployment_status_replicas_available', total: 'kube_deployment_spec_replicas' }),
    'counter to false',
    ofRatio(
      { good: 'kube_deployment_status_replicas_available', total: 'kube_deployment_spec_replicas' },
      { counter: false },
    ),
  ],
  'the rate of a recorded rate': [
    ofRatio({ bad: rated('job:errors:rate5m'), total: rated('job:requests:rate5m') }),
    'avg_over_time',
    ofRatio({
      bad: rated('job:errors:rate5m', 'avg_over_time'),
      total: rated('job:requests:rate5m', 'avg_over_time'),
    }),
  ],
  'one bucket against a threshold': [
    ofThreshold('seconds_bucket{le="0.5"}'),
    'no le',
    ofThreshold('seconds_bucket'),
  ],
  'the rate of buckets against a threshold': [
    ofThreshold('sum by (le) (rate(seconds_bucket[5m]))'),
    'no rate',
    ofThreshold('seconds_bucket'),
  ],
  'a sum of zeros': [
    ofRatio({ bad: 'up == 0', total: 'count(up)' }, { counter: false }),
    '== bool 0',
    ofRatio({ bad: 'up == bool 0', total: 'count(up)' }, { counter: false }),
  ],
  'a total that is 0 in an outage': [
    ofRatio({ good: 'up == 1', total: 'up' }, { counter: false }),
    'count(',
    ofRatio({ good: 'up == 1', total: 'count(up)' }, { counter: false }),
  ],
  'all buckets': [
    ofRatio({ good: 'seconds_bucket', total: 'seconds_count' }),
    'le=',
    ofRatio({ good: 'seconds_bucket{le="0.5"}', total: 'seconds_count' }),
  ],
  'good events that are all events': [
    ofRatio({ good: `sum(${ALL})`, total: ALL }),
    'every event is good',
    ofRatio({ good: OK, total: ALL }),
  ],
  'an increase over a rate': [
    ofRatio({ good: rated(OK, 'increase'), total: rated(ALL) }),
    'in both',
    ofRatio({ good: rated(OK, 'increase'), total: rated(ALL, 'increase') }),
  ],
  'a total with a default': [
    ofRatio({ good: rated(OK), total: `${rated(ALL)} or vector(1)` }),
    'no data',
    ofRatio({ good: `${rated(OK)} or vector(0)`, total: rated(ALL) }),
  ],
  'a grouping that is summed away': [
    ofRatio(BY_ROUTE),
    `${GROUP_BY}=route`,
    ofRatio(BY_ROUTE, {}, { [GROUP_BY]: 'route' }),
  ],
  'a part of a grouping': [
    ofRatio({ raw: 'avg by (zone, route) (share)' }, { rawType: 'success' }, { [GROUP_BY]: 'zone' }),
    `${GROUP_BY}=zone,route`,
    ofRatio({ raw: 'avg by (zone, route) (share)' }, { rawType: 'success' }, { [GROUP_BY]: 'zone,route' }),
  ],
  'a grouping with without': [
    ofRatio({ bad: 'sum without (pod) (errors)', total: 'requests' }),
    GROUP_BY,
    ofRatio({ bad: 'sum without (pod) (errors)', total: 'requests' }, {}, { [GROUP_BY]: 'route' }),
  ],
};

const SLICE = { target: 0.99, timeSliceWindow: '1m' };
const IGNORED = {
  "a ratio's value": [of(REQUESTS, {}, UNDER), 'objectives[0].value', ofThreshold('request_seconds_bucket')],
  'a slice that is not counted': [
    slo('a/b', { objectives: [SLICE] }),
    'timeSliceWindow',
    slo('a/b', { budgetingMethod: 'RatioTimeslices', objectives: [SLICE] }),
  ],
  "a slice's target": [
    slo('a/b', { budgetingMethod: 'RatioTimeslices', objectives: [{ ...SLICE, timeSliceTarget: 0.9 }] }),
    'timeSliceTarget',
    slo('a/b', { budgetingMethod: 'Timeslices', objectives: [{ ...SLICE, timeSliceTarget: 0.9 }] }),
  ],
  'a key beside the query': [ofThreshold('latency', { step: '1m' }), 'spec.step', ofThreshold('latency')],
  'a rawType with no raw': [
    of(ratio({ good: 'a', total: 'b' }, { rawType: 'failure' })),
    'rawType',
    of(REQUESTS),
  ],
  'a setting for alerts that are off': [
    slo('a/b', {}, { 'modwarden.dev/min-events': '5' }),
    'magicAlerting',
    slo('a/b', {}, { ...MAGIC, 'modwarden.dev/min-events': '5' }),
  ],
  'a setting on the inline indicator': [
    slo('a/b', { indicator: { metadata: { annotations: MAGIC }, spec: REQUESTS } }),
    'on the SLO',
    slo('a/b', {}, MAGIC),
  ],
  'a runbook that is too long': [
    slo('a/b', {}, { runbook: 'a'.repeat(2049) }),
    '2048',
    slo('a/b', {}, { runbook: 'a'.repeat(2048) }),
  ],
  syncPrometheusRules: [
    datasource('a/b', 'mimir', { syncPrometheusRules: true }),
    'syncPrometheusRules',
    datasource('a/b', 'mimir'),
  ],
};

describe('the warnings on OpenSLO objects', () => {
  for (const [id, cases] of Object.entries({ 'suspect-indicator': SUSPECT, 'ignored-field': IGNORED }))
    for (const [name, [object, fact, remedied]] of Object.entries(cases))
      it(`tell of ${name}, until the remedy is followed`, async () => {
        const found = await warningsOn(object);
        assert.deepEqual(
          found.map((warning) => warning.id),
          [id],
        );
        assert.ok(found[0].text.includes(fact), found[0].text);
        assert.deepEqual(await warningsOn(remedied), []);
      });

  it('keep silent on queries that only look like those', async () => {
    for (const object of [
      ofThreshold('histogram_quantile(0.9, sum by (le, route) (rate(seconds_bucket[5m])))'),
      ofThreshold('errors_total - errors_total offset 5m'),
      ofThreshold('sum by (le) (seconds_bucket)'),
      ofThreshold('kube_pod_container_count'),
      ofThreshold('kube_allocation_duration_seconds_bucket'),
      ofThreshold('sum(rate(seconds_bucket{le="1"}[5m])) / sum(rate(seconds_count[5m]))'),
      ofRatio({ good: 'app:duration_seconds_bucket{le="0.5"}', total: 'app:rate_limiter_count' }),
      ofRatio({ bad: 'sum by (job) (errors{job="a"})', total: 'sum by (job) (requests{job="a"})' }),
      ofRatio({ bad: 'count(up == 0)', total: 'count(up)' }, { counter: false }),
      ofRatio({
        bad: 'kube_pod_container_status_restarts_total',
        total: 'sum(sum by (pod) (requests)) or vector(0)',
      }),
      ofRatio({ good: 'count(up == 1)', total: 'count(requests_total)' }, { counter: false }),
    ])
      assert.deepEqual(await warningsOn(object), [], JSON.stringify(object.spec.indicator));
  });

  it("are given once for an SLI's own fault, and for each SLO that does not fit it", async () => {
    const using = (name, annotations) => slo(`a/${name}`, { indicatorRef: 'shared' }, annotations);
    const sli = openslo(
      'SLI',
      'a/shared',
      ratio({ good: `sum by (route) (${OK})`, total: `sum by (route) (${ALL})` }, { counter: false }),
    );
    const found = await warningsOn(sli, using('grouped', { [GROUP_BY]: 'route' }), using('summed'));
    assert.deepEqual(
      found.map(({ text }) => text.split(' ', 2).join(' ')),
      ['SLI a/shared', 'SLO a/summed'],
    );
    const { findings } = await checkText([
      openslo('SLI', 'a/shared', { thresholdMetric: metric('latency') }),
      using('web'),
    ]);
    assert.deepEqual(
      findings.map(({ id, severity }) => [id, severity]),
      [['suspect-indicator', 'warn']],
    );
  });

  it('leave out what an edit does not bring in', async () => {
    const [old] = SUSPECT['all buckets'];
    const edited = { ...old, spec: { ...old.spec, service: 'other' } };
    assert.deepEqual((await checkText([edited], [old])).findings, []);
  });
});

describe('the settings of an SLO', () => {
  it('are refused where the rules could not honour them', () => {
    const annotated = (key, value, indicator = REQUESTS, spec) => [
      of(indicator, { ...MAGIC, [`modwarden.dev/${key}`]: value }, spec),
      `modwarden.dev/${key}`,
    ];
    for (const [object, field] of [
      ...[
        '',
        'a,,b',
        'a b',
        'a,a',
        'le',
        '__name__',
        'a,b,c,d,e,f',
        'a"}}',
        'namespace,exported_namespace',
      ].map((labels) => annotated('group-by', labels)),
      annotated('group-by', 'route', ratio({ good: rated('a'), total: rated('b') })),
      annotated('group-by', 'route', { thresholdMetric: metric('a / ignoring (route) b') }, UNDER),
      annotated('group-by', 'route', { thresholdMetric: metric('max without (route) (a)') }, UNDER),
      ...['0', '1.5', 'many', ''].map((count) => annotated('min-events', count)),
      annotated('min-events', '5', { thresholdMetric: metric('a') }, UNDER),
      annotated('min-events', '5', ratio({ good: `60 * ${rated('a')}`, total: `60 * ${rated('b')}` })),
      annotated('no-data-alert', 'off'),
      [ofThreshold('rate(seconds[5m])', { histogram: 'native' }), 'query'],
      [ofThreshold('seconds_bucket', { histogram: 'native' }), 'query'],
      [ofThreshold('seconds_bucket{le="1"}', { histogram: 'classic' }), 'query'],
    ])
      assert.deepEqual(
        render([object]).errors.map(({ path }) => path.at(-1)),
        [field],
        JSON.stringify(object),
      );
  });

  it('may group by a label that a query makes or carries through', () => {
    for (const query of [
      'label_replace(sum(a), "route", "x", "", "")',
      'topk(3, a)',
      'a / on (pod) group_left sum by (pod) (b)',
      'sum by (route) (a) / on (route) b',
    ])
      assert.deepEqual(
        render([of({ thresholdMetric: metric(query) }, { [GROUP_BY]: 'route' }, UNDER)]).errors,
        [],
        query,
      );
  });
});
