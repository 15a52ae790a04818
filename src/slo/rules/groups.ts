// The generator: from a plan to rule groups.
import { FieldError } from '../../api/field-error.ts';
import { uniqueBy } from '../../base/collections.ts';
import { sha256 } from '../../base/hash.ts';
import { totalUnitOf } from '../spec/indicator.ts';
import type { Objective } from '../spec/objectives.ts';
import type { SloPlan } from '../spec/plan.ts';
import type { Window } from '../spec/values.ts';
import { alertsOf } from './alerts.ts';
import { burnAlerts, STANDARD_WINDOWS } from './burn-windows.ts';
import { type Grouping, groupingOf } from './grouping.ts';
import { type PromRule, type RuleGroup, selector, SERIES, type SeriesLabels } from './rule.ts';
import { expressionsOf, measurement, ofEvents, type SliExpressions } from './sli-expressions.ts';

// Mimir's default limit for one group.
const MAX_RULES = 20;
// The period's queries read weeks of samples, so they run less often. A series goes stale after 5 minutes, so one
// evaluation may fail without leaving a gap.
const PERIOD_INTERVAL = '2m';
// The Prometheus Operator refuses 512 KiB of YAML.
const MAX_KIB = 400;
// A ruler uses the prefix in a file name.
const MAX_NAME_LENGTH = 200;

/** Starts the name of each of an SLO's groups. A namespace cannot contain a dot, so no two SLOs share a prefix. */
export function groupPrefixOf({ namespace, name }: { namespace?: string; name: string }): string {
  const prefix = `${namespace}.${name}`;
  if (prefix.length <= MAX_NAME_LENGTH) return prefix;
  return `${prefix.slice(0, MAX_NAME_LENGTH - 17)}_${sha256(prefix).slice(0, 16)}`;
}

function recording(record: string, expr: string, labels: SeriesLabels, window: string): PromRule {
  return { record, expr, labels: { ...labels, window } };
}

/**
 * Two rules for each window, and three for all of them together. They must share a group, since only then are good
 * and total evaluated at the same moment.
 */
function windowRules(
  sli: SliExpressions,
  windows: readonly string[],
  labels: SeriesLabels,
  { budget }: Objective,
  grouping: Grouping,
): PromRule[] {
  const each = (name: string): string => grouping.max(selector(name, labels, windows), 'window');
  const totalOver = (window: string): string => grouping.max(selector(SERIES.total, labels, [window]));
  // A single window is stated as a label, or promtool would report the rules of several groups as duplicates.
  const shared = windows.length === 1 ? { ...labels, window: windows.join() } : labels;
  return [
    ...windows.flatMap((window) => [
      recording(SERIES.total, sli.total(window), labels, window),
      recording(SERIES.good, sli.good(window, totalOver(window)), labels, window),
    ]),
    {
      record: SERIES.measurement,
      expr: measurement(each(SERIES.good), each(SERIES.total)),
      labels: shared,
    },
    { record: SERIES.errorRatio, expr: `1 - ${each(SERIES.measurement)}`, labels: shared },
    { record: SERIES.burnRate, expr: `${each(SERIES.errorRatio)} / ${budget}`, labels: shared },
  ];
}

function windowsOf({ period, baseWindow, severities, policies }: SloPlan): string[] {
  const burns = severities ? burnAlerts(period).flatMap(({ long, short }) => [long, short]) : [];
  const ofPolicies = policies.map(({ condition }) => condition.window);
  return uniqueBy([...STANDARD_WINDOWS, baseWindow, ...burns, ...ofPolicies], ({ label }) => label)
    .toSorted((a, b) => a.seconds - b.seconds)
    .map(({ label }) => label);
}

function inGroups(rules: readonly PromRule[]): PromRule[][] {
  return Array.from({ length: Math.ceil(rules.length / MAX_RULES) }, (_, index) =>
    rules.slice(index * MAX_RULES, (index + 1) * MAX_RULES),
  );
}

function objectiveGroups(plan: SloPlan, objective: Objective, prefix: string): RuleGroup[] {
  const { namespace, name, service, sliName, indicator, baseWindow, period } = plan;
  const identity: SeriesLabels = { namespace, slo_name: name };
  if (objective.name !== undefined) identity.objective = objective.name;
  const allLabels = { ...identity, service, sli_name: sliName, ...plan.labels };
  const labels = Object.fromEntries(Object.entries(allLabels).filter(([, value]) => value !== ''));
  const grouping = groupingOf(plan.groupBy);
  const { sli, rules: samples } = expressionsOf(indicator, objective, baseWindow.label, {
    identity,
    grouping,
  });
  // The recorded total of time slices counts slices.
  const events = ({ label, seconds }: Window): string => {
    const total = objective.slices
      ? `(${ofEvents(indicator, objective, grouping).sli.total(label)})`
      : grouping.max(selector(SERIES.total, labels, [label]));
    return totalUnitOf(indicator) === 'rate' ? `${total} * ${seconds}` : total;
  };
  const named = (purpose: string) => (rules: PromRule[], index: number) => ({
    name: `${prefix}:${purpose}${index > 0 ? `-${index + 1}` : ''}`,
    rules,
  });

  const windows = windowsOf(plan);
  const inFirstGroup = Math.floor((MAX_RULES - 3 - samples.length) / 2);
  const rulesFor = (some: readonly string[]): PromRule[] =>
    windowRules(sli, some, labels, objective, grouping);
  const others = windows.slice(inFirstGroup).flatMap((window) => rulesFor([window]));
  // Each of the others has five rules, so no window is split between groups.
  const recorded = [[...samples, ...rulesFor(windows.slice(0, inFirstGroup))], ...inGroups(others)];
  const remaining = `1 - ${grouping.max(selector(SERIES.burnRate, labels, [period.label]))}`;
  const budget = [
    ...(windows.includes(period.label) ? [] : rulesFor([period.label])),
    recording(SERIES.remaining, remaining, labels, period.label),
    recording(SERIES.target, `vector(${objective.target})`, labels, baseWindow.label),
  ];
  // Alerts come after what they read, so that a ruler which accepts only some groups raises no false alarm.
  return [
    ...recorded.map(named('windows')),
    ...inGroups(alertsOf(plan, { labels, grouping, events })).map(named('alerts')),
    { name: `${prefix}:period`, interval: PERIOD_INTERVAL, rules: budget },
  ];
}

export function groupsOf(plan: SloPlan): RuleGroup[] {
  const groups = plan.objectives.flatMap((objective, index) =>
    objectiveGroups(plan, objective, `${groupPrefixOf(plan)}${index > 0 ? `:${index + 1}` : ''}`),
  );
  if (JSON.stringify(groups).length <= MAX_KIB * 1024) return groups;
  const remedy = 'Split its objectives, or move its queries into recording rules.';
  throw new FieldError(['spec'], `its rules take more than the limit of ${MAX_KIB} KiB.`, remedy);
}
