// Alerts that can never fire. A burn rate lies between 0 and 1 / budget, which is a total outage.
import type { Finding } from '../../../rules/contract.ts';
import type { AlertPolicy } from '../../spec/alerting.ts';
import type { Objective } from '../../spec/objectives.ts';
import type { AlertingPlan } from '../../spec/plan.ts';
import { quoted } from '../../spec/values.ts';
import { burnAlerts } from '../burn-windows.ts';

const highestBurn = ({ budget }: Objective): number => Number((1 / budget).toPrecision(6));

function ofStandard({ period, severities }: AlertingPlan, objective: Objective): Finding[] {
  const highest = highestBurn(objective);
  const silent = severities ? burnAlerts(period).filter(({ factor }) => factor >= highest) : [];
  if (silent.length === 0) return [];
  const needs = silent.map(({ name, factor }) => `${name} needs over ${factor}`).join(', ');
  const message = `a total outage is a burn rate of ${highest} at this target, and ${needs}.`;
  const remedy = 'Raise the target, or add an AlertPolicy with a lower threshold.';
  return [{ message, remedy, path: objective.path }];
}

function ofPolicy({ name, path, when, condition }: AlertPolicy, objectives: readonly Objective[]): Finding[] {
  const { operator, threshold } = condition;
  if (!when.breaching) {
    const message = `the policy ${quoted(name)} alerts neither when breaching nor when there is no data.`;
    return when.noData ? [] : [{ message, remedy: 'Set alertWhenBreaching to true.', path }];
  }
  const highest = Math.min(...objectives.map(highestBurn));
  const possible = {
    '>': highest > threshold,
    '>=': highest >= threshold,
    '<': threshold > 0,
    '<=': threshold >= 0,
  };
  const message = `the policy ${quoted(name)} needs a burn rate ${operator} ${threshold}, and it lies between 0 and ${highest}.`;
  return possible[operator] ? [] : [{ message, remedy: 'Correct the threshold.', path }];
}

export function silentAlertsOf(plan: AlertingPlan): Finding[] {
  return [
    ...plan.objectives.flatMap((objective) => ofStandard(plan, objective)),
    ...plan.policies.flatMap((policy) => ofPolicy(policy, plan.objectives)),
  ];
}
