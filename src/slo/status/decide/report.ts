// From the recorded series to what `slo status` knows. This is also its JSON output, so fields are only ever added.
import { groupBy, uniqueBy } from '../../../base/collections.ts';
import { SERIES, type SeriesLabels } from '../../rules/rule.ts';

export interface Sample {
  labels: SeriesLabels;
  value: number;
}

/** A number that is missing has no series. */
export interface ObjectiveStatus {
  namespace: string;
  slo: string;
  objective?: string;
  /** What tells it from the others of its objective: the labels of `modwarden.dev/group-by`, or of a server. */
  group: SeriesLabels;
  target?: number;
  period?: string;
  /** The good share over the period. It is 1 where `hasTraffic` is false. */
  sli?: number;
  hasTraffic?: boolean;
  budgetRemaining?: number;
  burnRate: { '5m'?: number; '1h'?: number };
  alerts: { name: string; severity?: string }[];
}

export interface SloReport {
  objectives: ObjectiveStatus[];
  /** Why an SLO has no numbers, or may have old ones. */
  problems: string[];
}

export type Readings = Record<keyof ReturnType<typeof queriesFor>, Sample[]>;

export interface Scope {
  namespace?: string;
  name?: string;
}

/** Only the remaining budget tells which window is the period. */
export function queriesFor({
  namespace,
  name,
}: Scope): Record<'target' | 'remaining' | 'sli' | 'total' | 'burn' | 'alerts', string> {
  const scope = [
    ...(namespace === undefined ? [] : [`namespace=${JSON.stringify(namespace)}`]),
    name === undefined ? 'slo_name!=""' : `slo_name=${JSON.stringify(name)}`,
  ].join(', ');
  const remaining = `${SERIES.remaining}{${scope}}`;
  return {
    target: `${SERIES.target}{${scope}}`,
    remaining,
    sli: `${SERIES.measurement}{${scope}} and ${remaining}`,
    total: `${SERIES.total}{${scope}} and ${remaining}`,
    burn: `${SERIES.burnRate}{${scope}, window=~"5m|1h"}`,
    alerts: `ALERTS{${scope}, alertstate="firing"}`,
  };
}

const NOT_A_GROUP = ['__name__', 'window', 'namespace', 'slo_name', 'objective'];

function objectiveKey({ labels: { namespace, slo_name: slo, objective } }: Sample): string {
  return JSON.stringify([namespace, slo, objective]);
}

function otherLabels({ labels }: Sample): [string, string][] {
  return Object.entries(labels)
    .filter(([key]) => !NOT_A_GROUP.includes(key))
    .toSorted(([a], [b]) => a.localeCompare(b, 'en'));
}

const seriesKey = (sample: Sample): string => JSON.stringify(otherLabels(sample));

function isWithin(part: Sample, whole: Sample): boolean {
  return otherLabels(part).every(([key, value]) => whole.labels[key] === value);
}

function ofObjective(readings: Readings): ObjectiveStatus[] {
  const { target: targets, remaining, sli, total, burn, alerts } = readings;
  const measured = uniqueBy([...remaining, ...burn], seriesKey);
  // The target is recorded whether or not there is data, and has all labels but those of the groups.
  const silent = targets.filter((target) => !measured.some((series) => isWithin(target, series)));
  const rows = [...measured, ...silent];
  const isShared = ([key, value]: [string, string]): boolean =>
    (targets.length > 0 ? targets : rows).every(({ labels }) => labels[key] === value);
  const groups = rows.map((row) => Object.fromEntries(otherLabels(row).filter((label) => !isShared(label))));
  const [budgets, shares, totals, burns] = [remaining, sli, total, burn].map((samples) =>
    groupBy(samples, seriesKey),
  );
  const firesFor = ({ labels }: Sample, group: SeriesLabels): boolean =>
    Object.entries(group).every(([key, value]) => (labels[key] ?? value) === value);
  return rows.map((row, index) => {
    const [key, group = {}] = [seriesKey(row), groups[index]];
    const { namespace = '', slo_name: slo = '', objective } = row.labels;
    const [budget, events] = [budgets?.get(key)?.[0], totals?.get(key)?.[0]];
    const burnOver = (window: string): number | undefined =>
      burns?.get(key)?.find(({ labels }) => labels.window === window)?.value;
    const firing = alerts
      .filter((alert) => firesFor(alert, group))
      .map(({ labels: { alertname: name = '', severity } }) => ({ name, severity }));
    return {
      namespace,
      slo,
      objective,
      group,
      target: targets.find((target) => isWithin(target, row))?.value,
      period: budget?.labels.window,
      sli: shares?.get(key)?.[0].value,
      hasTraffic: events && events.value > 0,
      budgetRemaining: budget?.value,
      burnRate: { '5m': burnOver('5m'), '1h': burnOver('1h') },
      alerts: uniqueBy(firing, ({ name }) => name).toSorted((a, b) => a.name.localeCompare(b.name, 'en')),
    };
  });
}

export function objectivesIn(readings: Readings): ObjectiveStatus[] {
  const indexed = Object.entries(readings).map(
    ([name, samples]) => [name, groupBy(samples, objectiveKey)] as const,
  );
  // Other tools' alerts may have these labels too, so an alert alone makes no objective.
  const keys = new Set([...readings.target, ...readings.remaining, ...readings.burn].map(objectiveKey));
  return [...keys].flatMap((key) =>
    ofObjective(
      Object.fromEntries(
        indexed.map(([name, index]) => [name, index.get(key) ?? ([] as Sample[])]),
      ) as Readings,
    ),
  );
}

export function inOrder(objectives: readonly ObjectiveStatus[]): ObjectiveStatus[] {
  const rank = ({ namespace, slo, objective = '', group }: ObjectiveStatus): string =>
    [namespace, slo, objective, ...Object.values(group)].join(' ');
  return objectives.toSorted((a, b) => rank(a).localeCompare(rank(b), 'en', { numeric: true }));
}
