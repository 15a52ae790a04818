// Prometheus rules, and how one rule finds another's series.

export type SeriesLabels = Record<string, string>;

export interface PromRule {
  record?: string;
  alert?: string;
  expr: string;
  for?: string;
  labels: SeriesLabels;
  annotations?: SeriesLabels;
}

export interface RuleGroup {
  name: string;
  interval?: string;
  rules: PromRule[];
}

export const SERIES = {
  target: 'osko_slo_target',
  total: 'osko_sli_total',
  good: 'osko_sli_good',
  measurement: 'osko_sli_measurement',
  errorRatio: 'osko_error_budget_ratio',
  burnRate: 'osko_error_budget_burn_rate',
  remaining: 'osko_error_budget_remaining',
} as const;

/** PromQL reads a JSON string as the same text. `windows` are durations, which need no escaping in a pattern. */
export function selector(name: string, labels: SeriesLabels, windows: readonly string[] = []): string {
  // `objective=""` leaves out the old series of an SLO that used to have several objectives.
  const matchers = Object.entries({ ...labels, objective: labels.objective ?? '' }).map(
    ([key, value]) => `${key}=${JSON.stringify(value)}`,
  );
  const among =
    windows.length === 0 ? [] : [`window${windows.length > 1 ? '=~' : '='}"${windows.join('|')}"`];
  return `${name}{${[...matchers, ...among].join(', ')}}`;
}
