// An SLO of openslo/v1alpha, which Sloth reads, as the SLOs of v1 that say the same.
import type { XStatic as Static } from 'typebox/schema';
import type { FieldPath } from '../../api/object.ts';
import { withoutNulls } from '../../api/validation/crd-schema.ts';
import { errorFinder, type SchemaError, schemaError } from '../../api/validation/validate.ts';

export interface Conversion {
  value: Record<string, unknown>;
  /** Where a field of `value` is written. */
  sourcePath: (path: FieldPath) => FieldPath;
  /** What keeps the document from being converted. Their paths are the document's own. */
  errors: SchemaError[];
}

// The schema of v1 judges whatever is only passed on.
const any = {} as const;
const [text, flag] = [{ type: 'string' }, { type: 'boolean' }] as const;
const closed = { type: 'object', additionalProperties: false } as const;

const metric = { ...closed, properties: { source: text, queryType: text, query: any } } as const;
const ratio = {
  ...closed,
  properties: { good: metric, total: metric, incremental: flag, counter: flag },
} as const;
const objective = {
  ...closed,
  properties: {
    displayName: any,
    op: any,
    value: any,
    target: any,
    timeSliceTarget: any,
    ratioMetrics: ratio,
  },
} as const;
const timeWindow = {
  ...closed,
  required: ['unit', 'count'],
  properties: { unit: text, count: { type: 'integer', minimum: 1 }, isRolling: any, calendar: any },
} as const;
const specSchema = {
  ...closed,
  properties: {
    description: any,
    service: any,
    budgetingMethod: any,
    indicator: { ...closed, properties: { thresholdMetric: metric } },
    objectives: { type: 'array', items: objective },
    timeWindows: { type: 'array', items: timeWindow },
  },
} as const;
const schema = {
  type: 'object',
  required: ['spec'],
  properties: { metadata: { type: 'object', properties: { name: text } }, spec: specSchema },
} as const;

type Spec = Static<typeof specSchema>;
type Objective = Static<typeof objective>;

const errorsIn = errorFinder(schema);
// The last three are refused later, by name.
const UNITS = {
  second: 's',
  minute: 'm',
  hour: 'h',
  day: 'd',
  week: 'w',
  month: 'M',
  quarter: 'Q',
  year: 'Y',
};
// As in Sloth.
const DEFAULT_WINDOW = { unit: 'Day', count: 30 };

function unitOf(name: string): string | undefined {
  return new Map(Object.entries(UNITS)).get(name.toLowerCase());
}

function misfitsOf({ indicator, objectives = [], timeWindows = [] }: Spec): SchemaError[] {
  const hasThreshold = indicator?.thresholdMetric !== undefined;
  const ofObjectives = objectives.flatMap(({ ratioMetrics }, index) => {
    if (hasThreshold !== (ratioMetrics !== undefined)) return [];
    const [problem, remedy] = hasThreshold
      ? ['is given, and so is spec.indicator', 'Keep one of them.']
      : ['is missing', 'Add it, or spec.indicator.thresholdMetric.'];
    return [schemaError(['spec', 'objectives', index, 'ratioMetrics'], problem, remedy)];
  });
  const ofWindows = timeWindows.flatMap(({ unit }, index) =>
    unitOf(unit)
      ? []
      : [schemaError(['spec', 'timeWindows', index, 'unit'], 'is not a unit', 'Write Day or Week.')],
  );
  return [...ofObjectives, ...ofWindows];
}

function metricOf({ source, query }: Static<typeof metric>): object {
  const type = source === 'sloth' ? 'prometheus' : source;
  return { metricSource: { ...(type && { type }), spec: query === undefined ? {} : { query } } };
}

function indicatorOf({ indicator }: Spec, ratioMetrics: Objective['ratioMetrics']): object {
  if (!ratioMetrics) return { thresholdMetric: metricOf(indicator?.thresholdMetric ?? {}) };
  const { good = {}, total = {}, incremental, counter = incremental ?? true } = ratioMetrics;
  return { ratioMetric: { counter, good: metricOf(good), total: metricOf(total) } };
}

function specOf(spec: Spec, objectives: readonly Objective[]): object {
  const { indicator: _indicator, timeWindows, ...same } = spec;
  const windows = timeWindows?.length ? timeWindows : [DEFAULT_WINDOW];
  return {
    ...same,
    indicator: { spec: indicatorOf(spec, objectives[0]?.ratioMetrics) },
    timeWindow: windows.map(({ unit, count, ...rest }) => ({ ...rest, duration: `${count}${unitOf(unit)}` })),
    objectives: objectives.map(({ ratioMetrics, value, ...rest }) => ({
      ...rest,
      // That version wants a value in every objective, even where it is compared with nothing.
      ...(value !== undefined && (!ratioMetrics || rest.op !== undefined) && { value }),
      // It has no such field, and means minutes.
      ...(spec.budgetingMethod === 'Timeslices' && { timeSliceWindow: '1m' }),
    })),
  };
}

/** `index` is that of the one objective that was converted, where each has metrics of its own. */
function sourcePath(path: FieldPath, index: number | undefined): FieldPath {
  const [top, field, ...rest] = path;
  if (top !== 'spec') return path;
  if (field === 'timeWindow') return ['spec', 'timeWindows', ...rest];
  if (field === 'objectives' && index !== undefined) return ['spec', field, index, ...rest.slice(1)];
  if (field !== 'indicator') return path;
  const inner = rest.filter((step) => !['spec', 'metricSource', 'ratioMetric'].includes(String(step)));
  const holder = index === undefined ? [field] : ['objectives', index, 'ratioMetrics'];
  return ['spec', ...holder, ...inner.map((step) => (step === 'type' ? 'source' : step))];
}

/** An SLO of v1 has one indicator. So several ratios become several SLOs, numbered from 0 as Sloth numbers them. */
export function fromV1alpha(written: Record<string, unknown>): Conversion[] {
  const document = withoutNulls(written, schema) as Static<typeof schema>;
  const invalid = errorsIn(document);
  const errors = invalid.length > 0 ? invalid : misfitsOf(document.spec);
  if (errors.length > 0) return [{ value: { ...written, spec: {} }, sourcePath: (path) => path, errors }];
  const { metadata, spec } = document;
  const { objectives = [] } = spec;
  if (!objectives[0]?.ratioMetrics) {
    const value = { ...document, spec: specOf(spec, objectives) };
    return [{ value, sourcePath: (path) => sourcePath(path, undefined), errors }];
  }
  return objectives.map((only, index) => {
    const name = objectives.length > 1 && metadata?.name ? { name: `${metadata.name}-${index}` } : {};
    const value = { ...document, metadata: { ...metadata, ...name }, spec: specOf(spec, [only]) };
    return { value, sourcePath: (path) => sourcePath(path, index), errors };
  });
}
