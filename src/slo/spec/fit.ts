// What an SLO asks of its indicator, which may be an object of its own.
import { FieldError } from '../../api/field-error.ts';
import { SLO_ANNOTATION } from '../../api/names.ts';
import { writeLabelName } from '../promql/selectors.ts';
import { type Indicator, queriesOf, totalUnitOf } from './indicator.ts';
import { annotationPath, type SloOptions } from './metadata.ts';
import type { Objective } from './objectives.ts';

export function comparesValues({ form }: Indicator): boolean {
  return form === 'threshold' || form === 'histogram';
}

export function checkFit(
  indicator: Indicator,
  objectives: readonly Objective[],
  { groupBy, minEvents }: SloOptions,
): void {
  const incomplete = objectives.find(({ threshold }) => comparesValues(indicator) && !threshold);
  if (incomplete) {
    const message = 'a thresholdMetric has nothing to be compared with.';
    throw new FieldError(incomplete.path, message, 'Give op and value.');
  }
  // The rules write their own sums of counters and histograms, and use any other query as it is.
  const isRewritten = indicator.form === 'histogram' || (indicator.form === 'ratio' && indicator.counters);
  const verbatim = queriesOf(indicator).filter(({ isTemplate }) => isTemplate || !isRewritten);
  const lost = groupBy.find(({ source }) => verbatim.some(({ keeps }) => !keeps(source)));
  if (lost) {
    const message = `a query of the indicator drops the label ${lost.source}.`;
    const remedy = `Aggregate each with by (${groupBy.map(({ source }) => writeLabelName(source)).join(', ')}).`;
    throw new FieldError(annotationPath(SLO_ANNOTATION.groupBy), message, remedy);
  }
  if (minEvents !== undefined && totalUnitOf(indicator) === undefined)
    throw new FieldError(
      annotationPath(SLO_ANNOTATION.minEvents),
      'the indicator does not count events.',
      'Use counters or a histogram, or take this annotation off.',
      'unsupported',
    );
}
