// Every form of indicator, as two numbers over a window: all that happened, and the good part of it.
import type { Indicator } from '../spec/indicator.ts';
import type { Objective } from '../spec/objectives.ts';
import type { Query } from '../spec/query.ts';
import { type Labels, type Rule, selector } from './rule.ts';

/** Each gives one series with no labels. With nothing to measure the total is 0, and with no metric it is absent. */
export interface Meter {
  total(window: string): string;
  /** `total` stands for that window's total. */
  good(window: string, total: string): string;
}

// A NaN fails every comparison. One that was recorded would spoil an average for the whole period.
const numbers = (expression: string): string => `(${expression}) > -Inf`;

function ratioMeter({ total, part, partIs, counters }: Extract<Indicator, { form: 'ratio' }>): Meter {
  const amount = ({ rate, over }: Query, window: string): string =>
    counters && rate ? rate(window) : `sum(${numbers(over(window))})`;
  return {
    total: (window) => amount(total, window),
    // A series is often born with its first event. So no good series means that none was good, and no bad one that all were.
    good: (window, all) =>
      partIs === 'good'
        ? `${amount(part, window)} or 0 * ${all}`
        : `clamp_min(${all} - (${amount(part, window)} or vector(0)), 0)`,
  };
}

/** Each series counts as one, and one that is NaN, as a quantile of no requests is, as idle. */
function seriesMeter(query: Query, goodAmong: (values: string) => string): Meter {
  return {
    total: (window) => `count(${numbers(query.over(window))}) or 0 * count(${query.over(window)})`,
    good: (window, all) => `${goodAmong(query.over(window))} or 0 * ${all}`,
  };
}

/** An idle window has failed nobody. With traffic and no good record, which is a rule that failed, there is no answer. */
export function measurement(good: string, total: string): string {
  return `clamp(${good} / (${total} > 0), 0, 1) or 1 + (${total} == 0)`;
}

/** Whether the slice that ends now was good. */
function sliceMeter(events: Meter, label: string, target: number | undefined): Meter {
  const total = `(${events.total(label)})`;
  const share = `(${measurement(`(${events.good(label, total)})`, total)})`;
  // 99 of 100 can come out a hair below 0.99.
  return {
    total: () => `1 + 0 * ${total}`,
    good: () => (target === undefined ? share : `${share} >= bool ${target} - 1e-9`),
  };
}

/** For what can only be asked of the present: it is recorded at each evaluation, and windows are averages of that record. */
function sampled(
  meter: Meter,
  window: string,
  name: string,
  identity: Labels,
): { meter: Meter; rules: Rule[] } {
  const [total, good] = [`modwarden_sli_${name}_total`, `modwarden_sli_${name}_good`];
  const now = `max(${selector(total, identity)})`;
  const average = (series: string) => (over: string) =>
    `max(avg_over_time(${selector(series, identity)}[${over}]))`;
  return {
    rules: [
      { record: total, expr: meter.total(window), labels: identity },
      { record: good, expr: `(${meter.good(window, now)}) and ${now}`, labels: identity },
    ],
    meter: { total: average(total), good: average(good) },
  };
}

function eventMeter(indicator: Indicator, { test }: Objective): { meter: Meter; takesWindow: boolean } {
  if (indicator.form === 'ratio')
    return { meter: ratioMeter(indicator), takesWindow: indicator.counters || indicator.total.isTemplate };
  const { query } = indicator;
  if (indicator.form === 'threshold')
    return {
      meter: seriesMeter(query, (values) => `count((${values}) ${test?.operator} ${test?.value})`),
      takesWindow: false,
    };
  const flip = indicator.isFailure ? '1 - ' : '';
  return {
    meter: seriesMeter(query, (values) => `sum(${flip}clamp(${numbers(values)}, 0, 1))`),
    takesWindow: query.isTemplate,
  };
}

/** `rules` must run first. `identity` is what stays the same when the SLO is relabelled, so that their history does. */
export function meterOf(
  indicator: Indicator,
  objective: Objective,
  base: string,
  identity: Labels,
): { meter: Meter; rules: Rule[] } {
  const { meter, takesWindow } = eventMeter(indicator, objective);
  const events = takesWindow ? { meter, rules: [] } : sampled(meter, base, 'sample', identity);
  if (!objective.slices) return events;
  const { window, target } = objective.slices;
  // Before Prometheus 3 a range holds both its ends, so a recorded sample would be in two slices.
  const slice = takesWindow ? window.label : `${window.seconds * 1000 - 1}ms`;
  const slices = sampled(sliceMeter(events.meter, slice, target), base, 'slice', identity);
  return { meter: slices.meter, rules: [...events.rules, ...slices.rules] };
}
