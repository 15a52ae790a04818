// The objects of the Prometheus Operator that an SLO becomes.
import { apiVersionOf, type KubeObject } from '../../api/object.ts';
import { ALERTMANAGER_CONFIGS, PROMETHEUS_RULES, type Resource } from '../../api/resources.ts';
import type { SloPlan } from '../spec/plan.ts';
import type { RuleGroup } from './rule.ts';

export const GENERATED_LABEL = { key: 'modwarden.dev/made-for', value: 'slo' } as const;

export interface GeneratedObject extends KubeObject {
  spec: object;
}

// `kubectl apply --prune` deletes objects that have this label and are not among its files.
const NOT_COPIED = 'applyset.kubernetes.io/part-of';

/** It has the SLO's labels, by which a Prometheus or an Alertmanager selects it. */
function generated(resource: Resource, slo: KubeObject, spec: object): GeneratedObject {
  const { name, namespace, labels } = slo.metadata;
  const { [NOT_COPIED]: _set, ...copied } = labels ?? {};
  const metadata = { name, namespace, labels: { ...copied, [GENERATED_LABEL.key]: GENERATED_LABEL.value } };
  return { apiVersion: apiVersionOf(resource), kind: resource.kind, metadata, spec };
}

export function prometheusRuleOf(slo: KubeObject, groups: readonly RuleGroup[]): GeneratedObject {
  return generated(PROMETHEUS_RULES, slo, { groups });
}

const matching = (name: string, value: string): object[] => [{ name, value, matchType: '=' }];
const escapeRegex = (text: string): string =>
  text.replaceAll(/[^\w -]/g, (sign) => (sign < '\u0080' ? `\\${sign}` : sign));

/** Undefined if no target has a receiver. The Prometheus Operator adds the matcher for the namespace. */
export function routingOf(slo: KubeObject, { name, policies }: SloPlan): GeneratedObject | undefined {
  const routed = policies.flatMap((policy) =>
    policy.targets.flatMap(({ name: target, receiver }) =>
      receiver ? [{ policy, receiver, id: `${policy.name}/${target}` }] : [],
    ),
  );
  if (routed.length === 0) return undefined;
  const receivers = routed.map(({ policy, receiver, id }) => {
    const lists = Object.entries(receiver).map(([key, list]) => [
      key,
      list.map((item) => ({ sendResolved: policy.when.resolved, ...item })),
    ]);
    return { name: id, ...Object.fromEntries(lists) };
  });
  const routes = routed.map(({ policy, id }) => ({
    receiver: id,
    matchers: matching('alert_policy', policy.name),
    continue: true,
  }));
  // The top route matches only alerts that have a child route. Any other would not reach the default receiver.
  const names = [...new Set(routed.map(({ policy }) => escapeRegex(policy.name)))].join('|');
  const matchers = [...matching('slo_name', name), { name: 'alert_policy', value: names, matchType: '=~' }];
  const route = { receiver: routed[0]?.id, matchers, routes };
  return generated(ALERTMANAGER_CONFIGS, slo, { route, receivers });
}
