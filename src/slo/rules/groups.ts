// The generator: from a plan to rule groups.
import { FieldError } from '../../api/field-error.ts';
import { uniqueBy } from '../../base/collections.ts';
import { sha256 } from '../../base/hash.ts';
import type { Objective } from '../spec/objectives.ts';
import type { Plan } from '../spec/plan.ts';
import { alertsOf } from './alerts.ts';
import { burnAlerts, STANDARD_WINDOWS } from './burn-windows.ts';
import { measurement, type Meter, meterOf } from './meter.ts';
import { type Labels, type Rule, type RuleGroup, selector, SERIES, valueOf } from './rule.ts';

/** Mimir's default limit. */
const MOST_RULES = 20;
// The period's queries read weeks of samples. Under half of the 5 minutes after which a series goes stale, so one may fail.
const PERIOD_INTERVAL = '2m';
// The Prometheus Operator refuses 512 KiB of YAML.
const MOST_KIB = 400;
// A ruler makes a file of it.
const LONGEST_NAME = 200;

/** A namespace holds no dot, so no two SLOs share this. It starts the name of each of its groups. */
export function stemOf({ namespace, name }: { namespace?: string; name: string }): string {
  const stem = `${namespace}.${name}`;
  if (stem.length <= LONGEST_NAME) return stem;
  return `${stem.slice(0, LONGEST_NAME - 17)}_${sha256(stem).slice(0, 16)}`;
}

/**
 * Two rules for each window, and three for all of them together. They must share a group: only there are good and total
 * sure to be of the same moment.
 */
function windowRules(
  meter: Meter,
  windows: readonly string[],
  labels: Labels,
  { budget }: Objective,
): Rule[] {
  const each = (name: string): string => `max by (window) (${selector(name, labels, windows)})`;
  // One window is stated, or promtool would take the rules of several groups for duplicates.
  const shared = windows.length === 1 ? { ...labels, window: windows.join() } : labels;
  return [
    ...windows.flatMap((window) => [
      { record: SERIES.total, expr: meter.total(window), labels: { ...labels, window } },
      {
        record: SERIES.good,
        expr: meter.good(window, valueOf(SERIES.total, labels, window)),
        labels: { ...labels, window },
      },
    ]),
    { record: SERIES.measurement, expr: measurement(each(SERIES.good), each(SERIES.total)), labels: shared },
    { record: SERIES.errorRatio, expr: `1 - ${each(SERIES.measurement)}`, labels: shared },
    { record: SERIES.burnRate, expr: `${each(SERIES.errorRatio)} / ${budget}`, labels: shared },
  ];
}

function windowsOf({ period, baseWindow, severities, policies }: Plan): string[] {
  const burns = severities ? burnAlerts(period).flatMap(({ long, short }) => [long, short]) : [];
  const all = [
    ...STANDARD_WINDOWS,
    baseWindow,
    ...burns,
    ...policies.map(({ condition }) => condition.window),
  ];
  return uniqueBy(all, ({ label }) => label)
    .toSorted((a, b) => a.seconds - b.seconds)
    .map(({ label }) => label);
}

function inGroups(rules: readonly Rule[]): Rule[][] {
  return Array.from({ length: Math.ceil(rules.length / MOST_RULES) }, (_, index) =>
    rules.slice(index * MOST_RULES, (index + 1) * MOST_RULES),
  );
}

function objectiveGroups(plan: Plan, objective: Objective, stem: string): RuleGroup[] {
  const { namespace, name, service, sliName, baseWindow, period } = plan;
  const identity = {
    namespace,
    slo_name: name,
    ...(objective.name !== undefined && { objective: objective.name }),
  };
  const labels = Object.fromEntries(
    Object.entries({ ...identity, service, sli_name: sliName, ...plan.labels }).filter(
      ([, value]) => value !== '',
    ),
  );
  const { meter, rules: samples } = meterOf(plan.indicator, objective, baseWindow.label, identity);
  const named = (purpose: string) => (rules: Rule[], index: number) => ({
    name: `${stem}:${purpose}${index > 0 ? `-${index + 1}` : ''}`,
    rules,
  });

  const windows = windowsOf(plan);
  const together = Math.floor((MOST_RULES - 3 - samples.length) / 2);
  const others = windows.slice(together).flatMap((window) => windowRules(meter, [window], labels, objective));
  // Each of the others has five rules, so no window is split between groups.
  const recorded = [
    [...samples, ...windowRules(meter, windows.slice(0, together), labels, objective)],
    ...inGroups(others),
  ];
  const budget = [
    ...(windows.includes(period.label) ? [] : windowRules(meter, [period.label], labels, objective)),
    {
      record: SERIES.remaining,
      expr: `1 - ${valueOf(SERIES.burnRate, labels, period.label)}`,
      labels: { ...labels, window: period.label },
    },
    {
      record: SERIES.target,
      expr: `vector(${objective.target})`,
      labels: { ...labels, window: baseWindow.label },
    },
  ];
  // Alerts come after what they read, so that a ruler which takes only some groups raises no false alarm.
  return [
    ...recorded.map(named('windows')),
    ...inGroups(alertsOf(plan, labels)).map(named('alerts')),
    { name: `${stem}:period`, interval: PERIOD_INTERVAL, rules: budget },
  ];
}

export function groupsOf(plan: Plan): RuleGroup[] {
  const groups = plan.objectives.flatMap((objective, index) =>
    objectiveGroups(plan, objective, `${stemOf(plan)}${index > 0 ? `:${index + 1}` : ''}`),
  );
  if (JSON.stringify(groups).length <= MOST_KIB * 1024) return groups;
  throw new FieldError(
    ['spec'],
    `its rules take more than the limit of ${MOST_KIB} KiB.`,
    'Split its objectives, or move its queries into recording rules.',
  );
}
