import type { AlertPolicy } from '../spec/alerting.ts';
import type { SloPlan } from '../spec/plan.ts';
import { windowOf } from '../spec/values.ts';
import { burnAlerts } from './burn-windows.ts';
import { type PromRule, SERIES, type SeriesLabels, valueOf } from './rule.ts';

// Long enough for a restart, and for a new SLO's first series to be recorded.
const NO_DATA_FOR = '5m';
const RATE = '{{ $value | printf "%.1f" }}';

/** Prometheus runs an alert's labels and annotations as Go templates. */
function escapeTemplate(text: string): string {
  return text.replaceAll(/\{+/g, (braces, at: number) =>
    braces.length > 1 || at === text.length - 1 ? `{{"${braces}"}}` : braces,
  );
}

function alert(
  name: string,
  expr: string,
  labels: SeriesLabels,
  summary: string,
  more: { for?: string; description?: string } = {},
): PromRule {
  return {
    alert: name,
    expr,
    ...(more.for && { for: more.for }),
    labels: Object.fromEntries(Object.entries(labels).map(([key, value]) => [key, escapeTemplate(value)])),
    annotations: { summary, ...(more.description && { description: escapeTemplate(more.description) }) },
  };
}

const subject = ({ namespace, name }: SloPlan): string => `SLO ${namespace}/${name}`;

function noData(plan: SloPlan, name: string, series: SeriesLabels, labels: SeriesLabels): PromRule {
  const summary = `${subject(plan)} has no data: its metric has vanished, or its rules fail.`;
  const expr = `absent(${valueOf(SERIES.burnRate, series, '5m')})`;
  return alert(name, expr, labels, summary, { for: NO_DATA_FOR });
}

function standardAlerts(plan: SloPlan, series: SeriesLabels): PromRule[] {
  const { name: slo, severities } = plan;
  if (!severities) return [];
  const burning = burnAlerts(plan.period).map(({ name, long, short, factor }, index) =>
    alert(
      `${slo}_alert_${name}`,
      [long, short]
        .map(({ label }) => `${valueOf(SERIES.burnRate, series, label)} > ${factor}`)
        .join(' and '),
      { ...series, severity: severities[index] ?? '', long_window: long.label, short_window: short.label },
      `${subject(plan)} has spent its error budget ${RATE} times as fast as it may over the last ${long.label}.`,
    ),
  );
  // A service that is completely down reports nothing, so this is as severe as a fast burn.
  const labels = { ...series, severity: severities[0] ?? '' };
  return [...burning, noData(plan, `${slo}_alert_no_data`, series, labels)];
}

function policyAlerts(plan: SloPlan, series: SeriesLabels, policy: AlertPolicy): PromRule[] {
  const { name, description, when, condition, targets } = policy;
  const { severity, operator, threshold, window, afterSeconds } = condition;
  const targetNames = targets.map((target) => target.name).join();
  const labels: SeriesLabels = { ...series, severity, alert_policy: name };
  if (targetNames) labels.notification_targets = targetNames;
  const breach = alert(
    `${plan.name}_alert_${name}`,
    `${valueOf(SERIES.burnRate, series, window.label)} ${operator} ${threshold}`,
    labels,
    `${subject(plan)} has a burn rate of ${RATE} over the last ${window.label}.`,
    { for: afterSeconds > 0 ? windowOf(afterSeconds).label : undefined, description },
  );
  return [
    ...(when.breaching ? [breach] : []),
    ...(when.noData ? [noData(plan, `${plan.name}_alert_${name}_no_data`, series, labels)] : []),
  ];
}

/** The alerts of one objective, whose series have these labels. */
export function alertsOf(plan: SloPlan, series: SeriesLabels): PromRule[] {
  const ofPolicies = plan.policies.flatMap((policy) => policyAlerts(plan, series, policy));
  return [...standardAlerts(plan, series), ...ofPolicies];
}
