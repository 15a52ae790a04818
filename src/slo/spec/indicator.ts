import { FieldError } from '../../api/field-error.ts';
import type { FieldPath } from '../../api/object.ts';
import { datasourceTypeAt } from './datasource.ts';
import type { SliSpec } from './kinds.ts';
import { type Query, queryAt } from './query.ts';
import { required } from './values.ts';

type Metric = SliSpec['thresholdMetric'];
type Ratio = NonNullable<SliSpec['ratioMetric']>;

export type Indicator =
  | { form: 'ratio'; total: Query; part: Query; partIs: 'good' | 'bad'; counters: boolean }
  | { form: 'raw'; query: Query; isFailure: boolean }
  | { form: 'threshold'; query: Query }
  /** `name` is without `_bucket`. */
  | { form: 'histogram'; query: Query; name: string; matchers: string[]; isNative: boolean };

/** osko writes every field that was left out as an empty object. */
function isGiven(metric: Metric): boolean {
  const { spec = {}, ...source } = metric?.metricSource ?? {};
  return Object.keys({ ...source, ...spec }).length > 0;
}

function queryOf(metric: Metric, path: FieldPath): Query {
  const { type, spec } = metric?.metricSource ?? {};
  if (type) datasourceTypeAt(type, [...path, 'metricSource', 'type']);
  const at = [...path, 'metricSource', 'spec', 'query'];
  return queryAt(required(spec?.query, at, 'Give its PromQL.'), at);
}

function readRatio(ratio: Ratio, path: FieldPath): Indicator {
  const given = (['good', 'bad', 'total', 'raw'] as const).filter((name) => isGiven(ratio[name]));
  if (given.join() === 'raw') {
    const type = required(ratio.rawType, [...path, 'rawType'], 'Say success or failure.');
    return { form: 'raw', query: queryOf(ratio.raw, [...path, 'raw']), isFailure: type === 'failure' };
  }
  if (!/^(good|bad),total$/.test(given.join())) {
    const message = `it has ${given.join(' and ') || 'no metric'}.`;
    throw new FieldError(path, message, 'Give good and total, bad and total, or raw.');
  }
  const partIs = given[0] === 'bad' ? 'bad' : 'good';
  const [part, total] = [queryOf(ratio[partIs], [...path, partIs]), queryOf(ratio.total, [...path, 'total'])];
  // Otherwise one could be a rate per second, and the other a count over the window.
  if (part.isTemplate !== total.isTemplate)
    throw new FieldError(
      (part.isTemplate ? total : part).path,
      'it has no {{.window}}, and the other query has one.',
      'Use it in both or in neither.',
      'query',
    );
  const counters = ratio.counter !== false;
  const withoutRate = [part, total].find(({ isTemplate, summands }) => counters && !isTemplate && !summands);
  if (withoutRate)
    throw new FieldError(
      withoutRate.path,
      'it is more than a sum of counters, so no rate can be taken of it.',
      'Write its ranges as [{{.window}}], or set counter to false.',
      'query',
    );
  return { form: 'ratio', total, part, partIs, counters };
}

/** The buckets of a classic histogram are known by their name. A native one looks like any other metric. */
function readThreshold(metric: Metric, path: FieldPath): Indicator {
  const [query, stated] = [queryOf(metric, path), metric?.metricSource?.spec?.histogram];
  const { name = '', matchers } = query.selectors[0] ?? { matchers: [] };
  const isWhole = query.summands?.length === 1 && !matchers.some(({ label }) => label === 'le');
  if (!stated && !(isWhole && name.endsWith('_bucket'))) return { form: 'threshold', query };
  const isNative = stated === 'native';
  if (!isWhole || (isNative && name.endsWith('_bucket'))) {
    const remedy = `Give one selector, with no le and no rate, such as request_seconds${isNative ? '' : '_bucket'}{job="web"}.`;
    throw new FieldError(query.path, `it does not just select a ${stated} histogram.`, remedy, 'query');
  }
  const base = name.replace(/_bucket$/, '');
  return { form: 'histogram', query, name: base, matchers: matchers.map(({ text }) => text), isNative };
}

export function queriesOf(indicator: Indicator): Query[] {
  return indicator.form === 'ratio' ? [indicator.part, indicator.total] : [indicator.query];
}

/** What a template gives for its window. Undefined where its text does not tell. */
export function unitOf({ selectors, operators }: Query): 'rate' | 'count' | undefined {
  const allAre = (functions: RegExp): boolean =>
    selectors.every(({ within }) => functions.test(within[0] ?? ''));
  if (operators.has('Mul') || operators.has('Div')) return undefined;
  return allAre(/^i?rate$/) ? 'rate' : allAre(/^(increase|(sum|count)_over_time)$/) ? 'count' : undefined;
}

/** Whether the total is events a second, or events. Undefined where it counts no events. */
export function totalUnitOf(indicator: Indicator): 'rate' | 'count' | undefined {
  if (indicator.form !== 'ratio') return indicator.form === 'histogram' ? 'rate' : undefined;
  return indicator.total.isTemplate ? unitOf(indicator.total) : indicator.counters ? 'rate' : undefined;
}

function metricsOf({ ratioMetric: { good, bad, total, raw } = {}, thresholdMetric }: SliSpec): Metric[] {
  return [good, bad, total, raw, thresholdMetric];
}

export function datasourcesOf(spec: SliSpec): string[] {
  return [...new Set(metricsOf(spec).flatMap((metric) => metric?.metricSource?.metricSourceRef || []))];
}

export function checkOneDatasource(spec: SliSpec, path: FieldPath): void {
  const names = datasourcesOf(spec);
  if (names.length > 1) {
    const message = `queries from several Datasources (${names.join(', ')}) are not supported.`;
    throw new FieldError(path, message, 'Use one.', 'unsupported');
  }
}

export function readIndicator(spec: SliSpec, path: FieldPath): Indicator {
  const [isThreshold, isRatio] = [isGiven(spec.thresholdMetric), metricsOf(spec).slice(0, -1).some(isGiven)];
  if (isThreshold === isRatio) {
    const message = `it has ${isRatio ? 'both ratioMetric and' : 'neither ratioMetric nor'} thresholdMetric.`;
    throw new FieldError(path, message, 'Give one.');
  }
  if (isRatio) return readRatio(spec.ratioMetric ?? {}, [...path, 'ratioMetric']);
  return readThreshold(spec.thresholdMetric, [...path, 'thresholdMetric']);
}
