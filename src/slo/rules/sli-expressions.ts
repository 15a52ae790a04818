// Turns every form of indicator into two PromQL expressions over a window: total events, and good events.
import type { Indicator } from '../spec/indicator.ts';
import type { Objective } from '../spec/objectives.ts';
import type { Query } from '../spec/query.ts';
import { type PromRule, selector, type SeriesLabels } from './rule.ts';

/** Each returns one series with no labels. The total is 0 if there is no traffic, and absent if there is no metric. */
export interface SliExpressions {
  total(window: string): string;
  /** `total` is an expression for that window's total. */
  good(window: string, total: string): string;
}

// A NaN fails every comparison. If one were recorded, it would spoil an average for the whole period.
const withoutNaN = (expression: string): string => `(${expression}) > -Inf`;

function ofRatio({ total, part, partIs, counters }: Extract<Indicator, { form: 'ratio' }>): SliExpressions {
  const amount = ({ rate, over }: Query, window: string): string =>
    counters && rate ? rate(window) : `sum(${withoutNaN(over(window))})`;
  return {
    total: (window) => amount(total, window),
    // A series often appears only with its first event. So a missing good or bad series counts as 0.
    good: (window, all) =>
      partIs === 'good'
        ? `${amount(part, window)} or 0 * ${all}`
        : `clamp_min(${all} - (${amount(part, window)} or vector(0)), 0)`,
  };
}

/** Each series counts as one event. A NaN, such as a quantile of no requests, counts as no traffic. */
function ofSeries(query: Query, goodAmong: (values: string) => string): SliExpressions {
  return {
    total: (window) => `count(${withoutNaN(query.over(window))}) or 0 * count(${query.over(window)})`,
    good: (window, all) => `${goodAmong(query.over(window))} or 0 * ${all}`,
  };
}

/** The good share. It is 1 with no traffic, and absent if there is traffic but the rule for `good` has failed. */
export function measurement(good: string, total: string): string {
  return `clamp(${good} / (${total} > 0), 0, 1) or 1 + (${total} == 0)`;
}

/** Whether the slice that ends now was good. */
function ofTimeSlice(events: SliExpressions, label: string, target: number | undefined): SliExpressions {
  const total = `(${events.total(label)})`;
  const share = `(${measurement(`(${events.good(label, total)})`, total)})`;
  // 99 of 100 can come out just below 0.99.
  return {
    total: () => `1 + 0 * ${total}`,
    good: () => (target === undefined ? share : `${share} >= bool ${target} - 1e-9`),
  };
}

/** For a query that takes no window: its value is recorded at each evaluation, and a window is the average of those. */
function sampled(
  sli: SliExpressions,
  window: string,
  name: string,
  identity: SeriesLabels,
): { sli: SliExpressions; rules: PromRule[] } {
  const [total, good] = [`modwarden_sli_${name}_total`, `modwarden_sli_${name}_good`];
  const now = `max(${selector(total, identity)})`;
  const average = (series: string) => (over: string) =>
    `max(avg_over_time(${selector(series, identity)}[${over}]))`;
  return {
    rules: [
      { record: total, expr: sli.total(window), labels: identity },
      { record: good, expr: `(${sli.good(window, now)}) and ${now}`, labels: identity },
    ],
    sli: { total: average(total), good: average(good) },
  };
}

function ofEvents(indicator: Indicator, objective: Objective): { sli: SliExpressions; takesWindow: boolean } {
  const { threshold } = objective;
  if (indicator.form === 'ratio')
    return { sli: ofRatio(indicator), takesWindow: indicator.counters || indicator.total.isTemplate };
  const { query } = indicator;
  if (indicator.form === 'threshold')
    return {
      sli: ofSeries(query, (values) => `count((${values}) ${threshold?.operator} ${threshold?.value})`),
      takesWindow: false,
    };
  const flip = indicator.isFailure ? '1 - ' : '';
  return {
    sli: ofSeries(query, (values) => `sum(${flip}clamp(${withoutNaN(values)}, 0, 1))`),
    takesWindow: query.isTemplate,
  };
}

/** The returned `rules` must run first. They have only the `identity` labels, so relabelling the SLO keeps their history. */
export function expressionsOf(
  indicator: Indicator,
  objective: Objective,
  base: string,
  identity: SeriesLabels,
): { sli: SliExpressions; rules: PromRule[] } {
  const { sli, takesWindow } = ofEvents(indicator, objective);
  const events = takesWindow ? { sli, rules: [] } : sampled(sli, base, 'sample', identity);
  if (!objective.slices) return events;
  const { window, target } = objective.slices;
  // Before Prometheus 3 a range includes both its ends, so a recorded sample would be in two slices.
  const slice = takesWindow ? window.label : `${window.seconds * 1000 - 1}ms`;
  const slices = sampled(ofTimeSlice(events.sli, slice, target), base, 'slice', identity);
  return { sli: slices.sli, rules: [...events.rules, ...slices.rules] };
}
