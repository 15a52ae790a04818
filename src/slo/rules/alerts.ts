import type { AlertPolicy } from '../spec/alerting.ts';
import type { SloPlan } from '../spec/plan.ts';
import { type Window, windowOf } from '../spec/values.ts';
import { burnAlerts } from './burn-windows.ts';
import type { Grouping } from './grouping.ts';
import { type PromRule, selector, SERIES, type SeriesLabels } from './rule.ts';

// Long enough for a restart, and for a new SLO's first series to be recorded.
const NO_DATA_FOR = '5m';
// A group that has had no data for this long is taken to be retired.
const GROUP_REMEMBERED = '24h';
const RATE = '{{ $value | printf "%.1f" }}';

/** The recorded series of one objective. */
export interface ObjectiveSeries {
  labels: SeriesLabels;
  grouping: Grouping;
  /** An expression for the number of events in a window. */
  events: (window: Window) => string;
}

interface Alert {
  name: string;
  expr: string;
  for?: string;
  labels: SeriesLabels;
  /** Goes on from the SLO's name, and is a template. */
  summary: string;
  description?: string;
}

/** Prometheus runs an alert's labels and annotations as Go templates. */
function asText(values: SeriesLabels): SeriesLabels {
  const escape = (text: string): string =>
    text.replaceAll(/\{+/g, (braces, at: number) =>
      braces.length > 1 || at === text.length - 1 ? `{{"${braces}"}}` : braces,
    );
  return Object.fromEntries(Object.entries(values).map(([key, value]) => [key, escape(value)]));
}

function ruleOf(plan: SloPlan, { labels, grouping }: ObjectiveSeries, alert: Alert): PromRule {
  const group = grouping.labels.map((name) => `{{ with index $labels "${name}" }} ${name}={{ . }}{{ end }}`);
  const owners = Object.entries(plan.owners).filter(
    ([key]) => !(key in labels || grouping.labels.includes(key)),
  );
  const { description, ...others } = plan.annotations;
  const descriptions: SeriesLabels = {};
  if (description) descriptions[alert.description ? 'slo_description' : 'description'] = description;
  if (alert.description) descriptions.description = alert.description;
  return {
    alert: `${plan.name}_alert_${alert.name}`,
    expr: alert.expr,
    ...(alert.for && { for: alert.for }),
    labels: asText({ ...labels, ...Object.fromEntries(owners), ...alert.labels }),
    annotations: {
      summary: `SLO ${plan.namespace}/${plan.name}${group.join('')} ${alert.summary}`,
      ...asText({ ...descriptions, ...others }),
    },
  };
}

function valueOf({ labels, grouping }: ObjectiveSeries, name: string, window: string): string {
  return grouping.max(selector(name, labels, [window]));
}

function noData({ indicator }: SloPlan, series: ObjectiveSeries, name: string, labels: SeriesLabels): Alert {
  const now = valueOf(series, SERIES.burnRate, '5m');
  const earlier = [SERIES.total, SERIES.good].map((part) => valueOf(series, part, GROUP_REMEMBERED));
  // Where all groups are gone, one alert says so.
  const ofGroups = `((${earlier.join(' or ')}) unless ${now}) and on () ${now} or `;
  const hasBuckets = indicator.form === 'histogram' && !indicator.isNative;
  return {
    name,
    expr: `${series.grouping.labels.length > 0 ? ofGroups : ''}absent(${now})`,
    for: NO_DATA_FOR,
    labels,
    summary: `has no data: its metric has vanished, ${hasBuckets ? 'no bucket ends at its value, ' : ''}or its rules fail.`,
  };
}

/** A rate is extrapolated, so the count is seldom a whole number. */
function hasEnoughEvents({ minEvents }: SloPlan, { events }: ObjectiveSeries, window: Window): string[] {
  return minEvents === undefined ? [] : [`round(${events(window)}) >= ${minEvents}`];
}

function standardAlerts(plan: SloPlan, series: ObjectiveSeries): Alert[] {
  const { severities, noDataSeverity } = plan;
  if (!severities) return [];
  const burning = burnAlerts(plan.period).map(({ name, long, short, factor }, index) => ({
    name,
    expr: [
      ...[long, short].map(({ label }) => `${valueOf(series, SERIES.burnRate, label)} > ${factor}`),
      ...hasEnoughEvents(plan, series, long),
    ].join(' and '),
    labels: { severity: severities[index] ?? '', long_window: long.label, short_window: short.label },
    summary: `has spent its error budget ${RATE} times as fast as it may over the last ${long.label}.`,
  }));
  if (noDataSeverity === undefined) return burning;
  return [...burning, noData(plan, series, 'no_data', { severity: noDataSeverity })];
}

function policyAlerts(plan: SloPlan, series: ObjectiveSeries, policy: AlertPolicy): Alert[] {
  const { name, description, when, condition, targets } = policy;
  const { severity, operator, threshold, window, afterSeconds } = condition;
  const targetNames = targets.map((target) => target.name).join();
  const labels: SeriesLabels = { severity, alert_policy: name };
  if (targetNames) labels.notification_targets = targetNames;
  const breach = {
    name,
    expr: [
      `${valueOf(series, SERIES.burnRate, window.label)} ${operator} ${threshold}`,
      ...hasEnoughEvents(plan, series, window),
    ].join(' and '),
    for: afterSeconds > 0 ? windowOf(afterSeconds).label : undefined,
    labels,
    summary: `has a burn rate of ${RATE} over the last ${window.label}.`,
    description,
  };
  return [
    ...(when.breaching ? [breach] : []),
    ...(when.noData ? [noData(plan, series, `${name}_no_data`, labels)] : []),
  ];
}

export function alertsOf(plan: SloPlan, series: ObjectiveSeries): PromRule[] {
  const ofPolicies = plan.policies.flatMap((policy) => policyAlerts(plan, series, policy));
  return [...standardAlerts(plan, series), ...ofPolicies].map((alert) => ruleOf(plan, series, alert));
}
