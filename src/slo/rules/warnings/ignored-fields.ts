// Fields and annotations that are valid, and that change nothing in the rules.
import { SLO_ANNOTATION } from '../../../api/names.ts';
import { fieldAt, type FieldPath, listAt } from '../../../api/object.ts';
import { isRecord } from '../../../base/json.ts';
import type { Finding } from '../../../rules/contract.ts';
import { annotationsForPeople, LONGEST_ANNOTATION } from '../../spec/alert-context.ts';
import { comparesValues } from '../../spec/fit.ts';
import type { Indicator } from '../../spec/indicator.ts';
import type { Datasource, SliSpec, Slo } from '../../spec/kinds.ts';
import { annotationPath } from '../../spec/metadata.ts';

const TAKE_OUT = 'Take it out.';
const TO_HISTOGRAM =
  'To compare latency with each value, use a thresholdMetric on the histogram, such as request_seconds_bucket.';

export function ignoredInSli(spec: SliSpec, indicator: Indicator, path: FieldPath): Finding[] {
  const metrics = [
    ['thresholdMetric'],
    ...['good', 'bad', 'total', 'raw'].map((name) => ['ratioMetric', name]),
  ];
  const ofMetrics = metrics.flatMap((metric) => {
    const at = [...metric, 'metricSource', 'spec'];
    const [given, read] = [fieldAt(spec, at), metric.length === 1 ? ['query', 'histogram'] : ['query']];
    return Object.keys(isRecord(given) ? given : {})
      .filter((key) => !read.includes(key))
      .map((key) => ({
        path: [...path, ...at, key],
        message: `this metric has only ${read.join(' and ')}.`,
        remedy: key === 'histogram' ? TO_HISTOGRAM : TAKE_OUT,
      }));
  });
  if (!spec.ratioMetric?.rawType || indicator.form === 'raw') return ofMetrics;
  const rawType = [...path, 'ratioMetric', 'rawType'];
  return [...ofMetrics, { path: rawType, message: 'there is no raw metric.', remedy: TAKE_OUT }];
}

function ignoredInObjectives({ spec = {} }: Slo, indicator: Indicator | undefined): Finding[] {
  const method = spec.budgetingMethod ?? 'Occurrences';
  const [slices, comparison] = [`the budgetingMethod is ${method}.`, 'a ratio is not compared with a value.'];
  const toSlices = 'Set that to Timeslices, or take this out.';
  const isRatio = indicator !== undefined && !comparesValues(indicator);
  return (spec.objectives ?? []).flatMap((objective, index) => {
    const unread = [
      [objective.value === undefined ? 'op' : 'value', isRatio, comparison, TO_HISTOGRAM],
      ['timeSliceWindow', method === 'Occurrences', slices, toSlices],
      ['timeSliceTarget', method !== 'Timeslices', slices, toSlices],
    ] as const;
    return unread
      .filter(([field, isUnread]) => isUnread && objective[field] !== undefined)
      .map(([field, , message, remedy]) => ({ path: ['spec', 'objectives', index, field], message, remedy }));
  });
}

function ignoredAnnotations(slo: Slo): Finding[] {
  const { annotations = {} } = slo.metadata;
  const { magicAlerting, alertingTool, noDataAlert, minEvents } = SLO_ANNOTATION;
  const hasPolicies = listAt(slo, ['spec', 'alertPolicies']).length > 0;
  const forAlerts =
    annotations[magicAlerting] === 'true'
      ? []
      : [alertingTool, noDataAlert, ...(hasPolicies ? [] : [minEvents])];
  const inline = ['spec', 'indicator', 'metadata', 'annotations'];
  return [
    ...forAlerts
      .filter((key) => annotations[key])
      .map((key) => ({
        path: annotationPath(key),
        message: 'the standard alerts are off.',
        remedy: `Set ${magicAlerting} to "true", or take this off.`,
      })),
    ...annotationsForPeople(slo)
      .filter(([, value]) => value.length > LONGEST_ANNOTATION)
      .map(([key]) => ({
        path: annotationPath(key),
        message: `an alert carries none of over ${LONGEST_ANNOTATION} characters.`,
        remedy: 'Give a link instead.',
      })),
    ...Object.values(SLO_ANNOTATION)
      .filter((key) => fieldAt(slo, [...inline, key]) !== undefined)
      .map((key) => ({
        path: [...inline, key],
        message: 'it is on the indicator.',
        remedy: 'Put it on the SLO.',
      })),
  ];
}

/** `indicator` is undefined while its SLI is missing or invalid. */
export function ignoredInSlo(slo: Slo, indicator: Indicator | undefined): Finding[] {
  return [...ignoredInObjectives(slo, indicator), ...ignoredAnnotations(slo)];
}

export function ignoredInDatasource({ spec }: Datasource): Finding[] {
  if (!spec?.connectionDetails?.syncPrometheusRules) return [];
  const path = ['spec', 'connectionDetails', 'syncPrometheusRules'];
  return [{ path, message: "only an SLO's own rules are sent to a ruler.", remedy: TAKE_OUT }];
}
