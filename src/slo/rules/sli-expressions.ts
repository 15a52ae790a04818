// Turns every form of indicator into two PromQL expressions over a window: total events, and good events.
import type { Summand } from '../promql/counters.ts';
import { numberMatcher, writeSelector } from '../promql/selectors.ts';
import type { Indicator } from '../spec/indicator.ts';
import type { Objective } from '../spec/objectives.ts';
import type { Query } from '../spec/query.ts';
import type { Grouping } from './grouping.ts';
import { type PromRule, selector, type SeriesLabels } from './rule.ts';

/** Each returns one series for each group. The total is 0 if there is no traffic, and absent if there is no metric. */
export interface SliExpressions {
  total(window: string): string;
  /** `total` is an expression for that window's total. */
  good(window: string, total: string): string;
}

type Form<Name> = Extract<Indicator, { form: Name }>;

// A NaN fails every comparison. If one were recorded, it would spoil an average for the whole period.
const withoutNaN = (expression: string): string => `(${expression}) > -Inf`;

/** A counter with no series yet counts as 0. PromQL's own `+` would return nothing then, or if the labels differ. */
export function rateOf(summands: readonly Summand[], window: string, grouping: Grouping): string {
  const rate = (summand: Summand): string =>
    grouping.aggregate('sum', `rate(${summand.selector}[${window}])`);
  const anyAdded = summands
    .filter(({ added }) => added)
    .map(rate)
    .join(' or ');
  if (summands.length === 1) return anyAdded;
  const zero = grouping.zero(`(${anyAdded})`);
  const sum = summands.map(
    (summand, index) => `${index === 0 ? '' : summand.added ? ' + ' : ' - '}(${rate(summand)} or ${zero})`,
  );
  return `((${sum.join('')}) and (${anyAdded}))`;
}

function ofRatio({ total, part, partIs, counters }: Form<'ratio'>, grouping: Grouping): SliExpressions {
  const amount = ({ summands, over }: Query, window: string): string =>
    counters && summands
      ? rateOf(summands, window, grouping)
      : grouping.aggregate('sum', withoutNaN(over(window)));
  const isGrouped = grouping.labels.length > 0;
  return {
    total: (window) => amount(total, window),
    // A series often appears only with its first event. So a missing good or bad series counts as 0.
    good(window, all) {
      const some = amount(part, window);
      if (partIs === 'good') return `${isGrouped ? `(${some} and ${all})` : some} or 0 * ${all}`;
      const rest = `clamp_min(${all} - (${some} or ${grouping.zero(all)}), 0)`;
      // Bad events that lack the labels belong to no total. Their group is recorded, so that `no_data` fires for it.
      return isGrouped ? `${rest} or 0 * (${some} > 0)` : rest;
    },
  };
}

function ofHistogram(
  { name, matchers, isNative }: Form<'histogram'>,
  { operator = '<=', value = 0 }: Partial<Objective['threshold']> = {},
  grouping: Grouping,
): SliExpressions {
  const rate = (suffix: string, window: string, ...more: string[]): string =>
    grouping.aggregate('sum', `rate(${writeSelector(name + suffix, [...matchers, ...more])}[${window}])`);
  // A bucket that does not exist gives no reading. Counted as 0, it would look like an outage, or like health.
  const atMost = (window: string, all: string): string =>
    isNative
      ? `(${withoutNaN(`histogram_fraction(-Inf, ${value}, ${rate('', window)}) * ${all}`)} or ${all} == 0)`
      : rate('_bucket', window, numberMatcher('le', [`${value}`]));
  return {
    total: (window) => (isNative ? `histogram_count(${rate('', window)})` : rate('_count', window)),
    good: (window, all) =>
      operator.startsWith('<') ? atMost(window, all) : `clamp_min(${all} - ${atMost(window, all)}, 0)`,
  };
}

/** Each series counts as one event. A NaN, such as a quantile of no requests, counts as no traffic. */
function ofSeries(query: Query, grouping: Grouping, goodAmong: (values: string) => string): SliExpressions {
  const count = (values: string): string => grouping.aggregate('count', values);
  return {
    total: (window) => `${count(withoutNaN(query.over(window)))} or 0 * ${count(query.over(window))}`,
    good: (window, all) => `${goodAmong(query.over(window))} or 0 * ${all}`,
  };
}

/** The good share. It is 1 with no traffic, and absent if there is traffic but the rule for `good` has failed. */
export function measurement(good: string, total: string): string {
  return `clamp(${good} / (${total} > 0), 0, 1) or 1 + (${total} == 0)`;
}

/** Whether the slice that ends now was good. A group that has no total is passed on, so that `no_data` fires for it. */
function ofTimeSlice(
  events: SliExpressions,
  label: string,
  target: number | undefined,
  isGrouped: boolean,
): SliExpressions {
  const total = `(${events.total(label)})`;
  const good = `(${events.good(label, total)})`;
  const share = `(${measurement(good, total)}${isGrouped ? ` or ${good}` : ''})`;
  // 99 of 100 can come out just below 0.99.
  return {
    total: () => `1 + 0 * ${total}`,
    good: () => (target === undefined ? share : `${share} >= bool ${target} - 1e-9`),
  };
}

/** Which series are the history of one objective. */
export interface History {
  identity: SeriesLabels;
  grouping: Grouping;
}

/** For a query that takes no window: its value is recorded at each evaluation, and a window is the average of those. */
function sampled(
  sli: SliExpressions,
  window: string,
  name: string,
  { identity, grouping }: History,
): { sli: SliExpressions; rules: PromRule[] } {
  // Samples that were grouped in another way must not count.
  const [prefix, labels] =
    grouping.labels.length === 0
      ? [`modwarden_sli_${name}`, identity]
      : [`modwarden_sli_grouped_${name}`, { ...identity, group_by: grouping.labels.toSorted().join() }];
  const [total, good] = [`${prefix}_total`, `${prefix}_good`];
  const now = grouping.max(selector(total, labels));
  const average = (series: string) => (over: string) =>
    grouping.max(`avg_over_time(${selector(series, labels)}[${over}])`);
  return {
    rules: [
      { record: total, expr: sli.total(window), labels },
      {
        record: good,
        expr: `(${sli.good(window, now)}) and ${grouping.labels.length > 0 ? 'on () ' : ''}${now}`,
        labels,
      },
    ],
    sli: { total: average(total), good: average(good) },
  };
}

export function ofEvents(
  indicator: Indicator,
  { threshold }: Objective,
  grouping: Grouping,
): { sli: SliExpressions; takesWindow: boolean } {
  if (indicator.form === 'histogram')
    return { sli: ofHistogram(indicator, threshold, grouping), takesWindow: true };
  if (indicator.form === 'ratio')
    return {
      sli: ofRatio(indicator, grouping),
      takesWindow: indicator.counters || indicator.total.isTemplate,
    };
  const { query } = indicator;
  if (indicator.form === 'threshold') {
    const passing = (values: string): string =>
      grouping.aggregate('count', `(${values}) ${threshold?.operator} ${threshold?.value}`);
    return { sli: ofSeries(query, grouping, passing), takesWindow: false };
  }
  const flip = indicator.isFailure ? '1 - ' : '';
  const shares = (values: string): string =>
    grouping.aggregate('sum', `${flip}clamp(${withoutNaN(values)}, 0, 1)`);
  return { sli: ofSeries(query, grouping, shares), takesWindow: query.isTemplate };
}

/** The returned `rules` must run first. They have only the `identity` labels, so relabelling the SLO keeps their history. */
export function expressionsOf(
  indicator: Indicator,
  objective: Objective,
  base: string,
  history: History,
): { sli: SliExpressions; rules: PromRule[] } {
  const { sli, takesWindow } = ofEvents(indicator, objective, history.grouping);
  const events = takesWindow ? { sli, rules: [] } : sampled(sli, base, 'sample', history);
  if (!objective.slices) return events;
  const { window, target } = objective.slices;
  // Before Prometheus 3 a range includes both its ends, so a recorded sample would be in two slices.
  const slice = takesWindow ? window.label : `${window.seconds * 1000 - 1}ms`;
  const slices = sampled(
    ofTimeSlice(events.sli, slice, target, history.grouping.labels.length > 0),
    base,
    'slice',
    history,
  );
  return { sli: slices.sli, rules: [...events.rules, ...slices.rules] };
}
