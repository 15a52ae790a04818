// The webhook configurations, as a pure function of what the contracts must see.
import { type ComponentName, LABEL } from '../../src/api/names.ts';
import { kindKey, type OwnerReference, sameKind, type Unstructured } from '../../src/api/object.ts';
import {
  isLifecycleKind,
  KYMAS,
  MUTATING_WEBHOOKS,
  type Resource,
  VALIDATING_WEBHOOKS,
} from '../../src/api/resources.ts';
import { requirementsOf } from '../../src/api/selector.ts';
import { groupBy } from '../../src/base/collections.ts';
import type { Operation, Settings } from '../../src/rules/contract.ts';
import type { WebhookRule } from '../../src/rules/triggers.ts';
import { matchExpression } from './match-condition.ts';
import { type Phase, TIMEOUT_SECONDS } from './phases.ts';
import { PROBE_HOOK, probeLabel, PROBES } from './probe.ts';

export const CONFIGURATIONS: Record<Phase, Resource> = {
  mutate: MUTATING_WEBHOOKS,
  validate: VALIDATING_WEBHOOKS,
};

export interface Endpoint {
  component: ComponentName;
  /** The name of both configurations, and of the Service in front of the server. */
  name: string;
  namespace: string;
  /** Registers by URL instead of by Service. */
  url?: URL;
  /** Makes every request that would be judged fail while the server is down. */
  failClosed: boolean;
  /** Only these Kymas are judged here; other deployments have the rest. */
  kymaSelector?: string;
}

/** What the API server needs to call the server, and can change while it runs. */
export interface ClientConfig {
  caBundle: string;
  /** Goes before each path. */
  route: string;
}

/** One operation of a trigger, with its kind found. */
export type ResourceRule = Pick<WebhookRule, 'when' | 'elsewhere' | 'webhook'> & {
  resource: Resource;
  operation: Operation;
};

// One webhook for each way of selecting and failing. Only `lifecycle` blocks anything in an outage.
const HOOKS = {
  lifecycle: { failurePolicy: 'Fail', namespaces: 'In' },
  deletions: { failurePolicy: 'Ignore', namespaces: 'In' },
  elsewhere: { failurePolicy: 'Ignore', namespaces: 'NotIn' },
  modules: { failurePolicy: 'Ignore', namespaces: undefined },
} as const;

// Without this, one shard's outage would fail the probes of the others, and an add-on's contracts would judge its probe.
const NOT_A_PROBE = {
  name: 'not-a-probe',
  expression: `!(request.?dryRun.orValue(false) && object != null && '${LABEL.probe}' in object.metadata.?labels.orValue({}))`,
};

function hookOf({ resource, operation, elsewhere }: ResourceRule): keyof typeof HOOKS {
  if (!isLifecycleKind(resource)) return 'modules';
  if (elsewhere) return 'elsewhere';
  return operation === 'DELETE' ? 'deletions' : 'lifecycle';
}

function grouped(
  matches: readonly ResourceRule[],
  key: (match: ResourceRule) => string,
): [ResourceRule, ...ResourceRule[]][] {
  return [...groupBy(matches, key).values()];
}

function rulesOf(matches: readonly ResourceRule[]): object[] {
  return grouped(matches, ({ resource }) => kindKey(resource)).map((group) => ({
    apiGroups: [group[0].resource.group],
    apiVersions: ['*'],
    resources: [group[0].resource.plural],
    operations: [...new Set(group.map(({ operation }) => operation))],
  }));
}

function namespaceSelector(operator: string | undefined, namespace: string): object {
  if (operator === undefined) return {};
  return { matchExpressions: [{ key: 'kubernetes.io/metadata.name', operator, values: [namespace] }] };
}

export function configuration(
  phase: Phase,
  matches: readonly ResourceRule[],
  target: Endpoint & Pick<Settings, 'serviceAccount'> & { owner?: OwnerReference },
  { caBundle, route }: ClientConfig,
): Unstructured {
  const { component, name, namespace, url, failClosed, kymaSelector, serviceAccount, owner } = target;
  const base = (hook: string, path: string): object => ({
    name: `${hook}.modwarden.dev`,
    admissionReviewVersions: ['v1'],
    // It records an Event for each denial.
    sideEffects: component === 'protect' ? 'NoneOnDryRun' : 'None',
    timeoutSeconds: TIMEOUT_SECONDS,
    clientConfig: {
      ...(url
        ? { url: url.href.replace(/\/$/, '') + route + path }
        : { service: { namespace, name, path: route + path, port: 443 } }),
      caBundle: Buffer.from(caBundle).toString('base64') || undefined,
    },
  });
  const exemption = {
    name: 'not-modwarden',
    expression: `request.userInfo.username != ${JSON.stringify(serviceAccount)}`,
  };
  const selectorOf = ({ resource }: ResourceRule): string | undefined =>
    sameKind(resource, KYMAS) ? kymaSelector : undefined;
  const nameOf = (match: ResourceRule): string =>
    match.webhook
      ? `${match.webhook.name}.${component}`
      : `${component === 'modules' ? hookOf(match) : component}${selectorOf(match) === undefined ? '' : '-kymas'}`;
  const hooks = grouped(matches, nameOf).map((group) => {
    const [hook, selector, own] = [hookOf(group[0]), selectorOf(group[0]), group[0].webhook];
    return {
      ...base(nameOf(group[0]), `/${phase}`),
      objectSelector:
        selector === undefined
          ? own?.labels && { matchLabels: own.labels }
          : { matchExpressions: requirementsOf(selector) },
      rules: rulesOf(group),
      failurePolicy: failClosed || own?.failClosed ? 'Fail' : HOOKS[hook].failurePolicy,
      namespaceSelector: namespaceSelector(HOOKS[hook].namespaces, namespace),
      matchConditions: [
        ...(serviceAccount === undefined ? [] : [exemption]),
        ...(component !== 'modules' || (kymaSelector !== undefined && hook === 'lifecycle')
          ? [NOT_A_PROBE]
          : []),
        { name: 'judged', expression: matchExpression(group) },
      ],
    };
  });
  // It fails closed so that a probe hears why the server could not be reached. Nothing else has its label.
  const probe = {
    ...base(PROBE_HOOK, `/${phase}/probe`),
    rules: rulesOf([{ resource: PROBES[component].resource, operation: 'CREATE' }]),
    failurePolicy: 'Fail',
    namespaceSelector: namespaceSelector('In', namespace),
    objectSelector: { matchLabels: { [LABEL.probe]: probeLabel(name, url, route) } },
  };
  return {
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: CONFIGURATIONS[phase].kind,
    metadata: {
      name,
      labels: { 'app.kubernetes.io/part-of': 'modwarden' },
      ownerReferences: owner && [owner],
    },
    webhooks: [...hooks, probe],
  };
}
