// Valid queries that probably do not measure what was meant. Most of them read as healthy in a total outage.
// A query does not state the type of its metric, so that is told from the conventions for names.
import { SLO_ANNOTATION } from '../../../api/names.ts';
import type { Finding } from '../../../rules/contract.ts';
import { firstFew } from '../../../text/wording.ts';
import type { UsedSelector } from '../../promql/shape.ts';
import { type Indicator, queriesOf, unitOf } from '../../spec/indicator.ts';
import type { GroupLabel } from '../../spec/metadata.ts';
import type { Query } from '../../spec/query.ts';
import { quoted } from '../../spec/values.ts';

// The first that matches a name decides.
const TYPES = [
  [/:(\w*_)?(i?rate|ratio|increase)(\d\w*|_\w*(?<!_total|_count|_sum|_bucket))?$/, 'gauge'],
  [/_(total|sum|bucket|(seconds|bytes)_count)$/, 'counter'],
  [/^(up|probe_success|kube_.*)$|_(up|ready|replicas|ratio|percent|info)$/, 'gauge'],
  [/_count$/, 'counter'],
] as const;
// These give the same result however high a counter has climbed.
const READS_CHANGE =
  /^(i?rate|increase|i?delta|deriv|resets|changes|timestamp|group|(absent|count|present)(_over_time)?)$/;

type Ratio = Extract<Indicator, { form: 'ratio' }>;

function typeOf(name: string): 'counter' | 'gauge' | undefined {
  return TYPES.find(([pattern]) => pattern.test(name))?.[1];
}

/** Whether the rules take the rate of each of its selectors. */
function isRated(indicator: Indicator, query: Query): boolean {
  return (
    indicator.form === 'histogram' || (indicator.form === 'ratio' && indicator.counters && !query.isTemplate)
  );
}

function counterAsGauge(indicator: Indicator, query: Query): Finding[] {
  const isSampled = ({ name = '', within }: UsedSelector): boolean =>
    typeOf(name) === 'counter' && !within.some((call) => READS_CHANGE.test(call));
  const sampled =
    isRated(indicator, query) || query.operators.has('Offset') ? undefined : query.selectors.find(isSampled);
  if (!sampled) return [];
  const message = `${quoted(sampled.name)} looks like a counter, and is read as a gauge, so all its past events hide an outage.`;
  const remedy =
    indicator.form === 'ratio' && query.summands
      ? 'Set counter to true.'
      : 'Take its rate, as in rate(…[{{.window}}]).';
  return [{ path: query.path, message, remedy }];
}

function gaugeAsCounter(indicator: Indicator, query: Query): Finding[] {
  const rated = query.selectors.find(
    ({ name = '', within }) =>
      indicator.form !== 'histogram' &&
      typeOf(name) === 'gauge' &&
      (isRated(indicator, query) || /^(i?rate|increase)$/.test(within[0] ?? '')),
  );
  if (!rated) return [];
  const message = `${quoted(rated.name)} looks like a gauge, and is read as a counter, so a steady value counts as no traffic.`;
  const remedy = query.isTemplate ? 'Use avg_over_time in place of its rate.' : 'Set counter to false.';
  return [{ path: query.path, message, remedy }];
}

function bareBuckets({ selectors }: Query): UsedSelector[] {
  return selectors.filter(
    ({ name = '', within }) =>
      name.endsWith('_bucket') && !within.some((call) => call.startsWith('histogram_')),
  );
}

/** Divided by all events, a bucket is a share, which may well be compared with a value. */
function bucketAsLatency(query: Query): Finding[] {
  const [bucket] = query.operators.has('Div') ? [] : bareBuckets(query);
  if (!bucket) return [];
  const message = `${quoted(bucket.name)} counts events, and that count is compared with the value as if it were a latency.`;
  return [{ path: query.path, message, remedy: 'Give the selector alone, with no le and no rate.' }];
}

/** The rules add up values, and a target that is down has the value 0. */
function zeroWhenDown({ part, total }: Ratio): Finding[] {
  const filtering = [part, total].find(({ keepsOnlyZeros }) => keepsOnlyZeros);
  if (filtering) {
    const message = '"== 0" keeps only zeros, whose sum is always 0.';
    return [{ path: filtering.path, message, remedy: 'Write "== bool 0", or count(…) the series.' }];
  }
  const status = total.selectors.find(
    ({ name = '', within }) =>
      /^(up|probe_success)$|_up$/.test(name) && within.every((call) => /^(sum|avg)/.test(call)),
  );
  if (!status || total.operators.size > 0) return [];
  const message = `${quoted(status.name)} is 0 in an outage, and a total of 0 counts as no traffic.`;
  return [{ path: total.path, message, remedy: 'Use count(…) of it as the total.' }];
}

function allBuckets(query: Query): Finding[] {
  const whole = bareBuckets(query).find(({ matchers }) => !matchers.some(({ label }) => label === 'le'));
  if (!whole) return [];
  const message = `${quoted(whole.name)} has no le, so each event counts once for every bucket that holds it.`;
  return [{ path: query.path, message, remedy: 'Choose one bucket, as in {le="0.5"}.' }];
}

function mismatched({ part, total, partIs }: Ratio): Finding[] {
  const textOf = ({ summands, over }: Query): string =>
    JSON.stringify(summands ?? over('')).replaceAll(/ |\{\}/g, '');
  if (textOf(part) === textOf(total)) {
    const message = `it is the same as the total, so every event is ${partIs}.`;
    return [{ path: part.path, message, remedy: `Select only the ${partIs} events.` }];
  }
  const units = new Set([unitOf(part), unitOf(total)]);
  if (!units.has('rate') || !units.has('count')) return [];
  const message = 'one query gives events a second, and the other a number of events.';
  return [{ path: part.path, message, remedy: 'Use rate in both, or increase in both.' }];
}

function defaulted(indicator: Indicator): Finding[] {
  const query = indicator.form === 'ratio' ? indicator.total : indicator.query;
  if (!query.hasDefault || isRated(indicator, query)) return [];
  const message = 'it has a result when its metric has vanished, so no alert says that there is no data.';
  return [{ path: query.path, message, remedy: 'Take out the "or vector(…)".' }];
}

export function suspectInSli(indicator: Indicator): Finding[] {
  const queries = queriesOf(indicator);
  // Both queries of a ratio mostly have the same fault, and the same remedy.
  const first = (find: (query: Query) => Finding[]): Finding[] => queries.flatMap(find).slice(0, 1);
  const buckets = indicator.form === 'threshold' ? bucketAsLatency(indicator.query) : [];
  return [
    ...(buckets.length > 0 ? buckets : first((query) => counterAsGauge(indicator, query))),
    ...first((query) => gaugeAsCounter(indicator, query)),
    ...(indicator.form === 'ratio'
      ? [...first(allBuckets), ...mismatched(indicator), ...zeroWhenDown(indicator)]
      : []),
    ...defaulted(indicator),
  ];
}

/** Against a threshold each series is an event of its own, so there a grouping has its effect. */
export function lostGrouping(indicator: Indicator, groupBy: readonly GroupLabel[]): Finding[] {
  if (indicator.form === 'threshold') return [];
  const kept = groupBy.map(({ source }) => source);
  const lost = queriesOf(indicator).flatMap(({ path, groupedBy, groupedWithout, selectors }) => {
    const hasOneValue = (name: string): boolean =>
      selectors.every(({ matchers }) => matchers.some(({ label, sign }) => label === name && sign === '='));
    const labels = groupedBy.filter(
      (label) => label !== 'le' && !kept.includes(label) && !hasOneValue(label),
    );
    if (labels.length === 0 && !(groupedWithout && kept.length === 0)) return [];
    const grouping = labels.length > 0 ? `by ${firstFew(labels.map(quoted))}` : 'with "without"';
    const annotation = labels.length > 0 ? `=${[...kept, ...labels].join()}` : ' with the labels to keep';
    const message = `its grouping ${grouping} is summed away, so one group that always fails may raise no alert.`;
    return [
      {
        path,
        message,
        remedy: `Annotate the SLO ${SLO_ANNOTATION.groupBy}${annotation}, or take the grouping out.`,
      },
    ];
  });
  return lost.slice(0, 1);
}
