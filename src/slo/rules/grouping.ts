// How the rules aggregate: into one series, or into one for each value of the labels in `modwarden.dev/group-by`.
import { writeLabelName } from '../promql/selectors.ts';
import type { GroupLabel } from '../spec/metadata.ts';

export interface Grouping {
  /** As they are named on the recorded series. */
  labels: readonly string[];
  /** Aggregates the user's series. */
  aggregate(operator: 'sum' | 'count', expression: string): string;
  /** Drops the other labels of recorded series, so that those which a server adds, or the SLO just lost, cannot split them. */
  max(expression: string, ...also: string[]): string;
  /** 0 for each group that `present` has. */
  zero(present: string): string;
}

function by(operator: string, labels: readonly string[], expression: string): string {
  if (labels.length === 0) return `${operator}(${expression})`;
  return `${operator} by (${labels.map(writeLabelName).join(', ')}) (${expression})`;
}

export function groupingOf(groupBy: readonly GroupLabel[]): Grouping {
  const [sources, labels] = [groupBy.map(({ source }) => source), groupBy.map(({ name }) => name)];
  const renamed = groupBy.filter(({ source, name }) => source !== name);
  return {
    labels,
    aggregate(operator, expression) {
      const copied = renamed.reduce(
        (inner, { source, name }) => `label_replace(${inner}, "${name}", "$1", "${source}", "(.*)")`,
        by(operator, sources, expression),
      );
      return renamed.length === 0 ? copied : by('sum', labels, copied);
    },
    max: (expression, ...also) => by('max', [...also, ...labels], expression),
    zero: (present) => (labels.length === 0 ? 'vector(0)' : `0 * ${present}`),
  };
}
