// What a workload's ServiceAccount may do, from RBAC objects.
import { fieldAt, type KubeObject, listAt, type ObjectRef } from '../api/object.ts';
import { type LabelSelector, matchesSelector } from '../api/selector.ts';

/** One rule of a role. */
export interface Right {
  apiGroups: unknown[];
  resources: unknown[];
  verbs: unknown[];
}

function rulesOf(role: KubeObject, rbac: readonly KubeObject[], path: readonly KubeObject[] = []): unknown[] {
  // A cluster has filled these in already, and a file has not.
  const selectors = listAt(role, ['aggregationRule', 'clusterRoleSelectors']) as LabelSelector[];
  const parts = rbac.filter(
    (other) =>
      other.kind === 'ClusterRole' &&
      !path.includes(other) &&
      selectors.some((selector) => matchesSelector(selector, other.metadata.labels)),
  );
  return [
    ...listAt(role, ['rules']),
    ...parts.flatMap((part) => rulesOf(part, rbac, [...path, role, ...parts])),
  ];
}

export function runsAs(workload: KubeObject): ObjectRef {
  const pod = fieldAt(workload, ['spec', 'template', 'spec']);
  const name = fieldAt(pod, ['serviceAccountName']) || fieldAt(pod, ['serviceAccount']);
  return {
    group: '',
    kind: 'ServiceAccount',
    namespace: workload.metadata.namespace ?? '',
    name: typeof name === 'string' && name !== '' ? name : 'default',
  };
}

function binds(binding: KubeObject, account: ObjectRef): boolean {
  return listAt(binding, ['subjects']).some((subject) => {
    const [kind, name, namespace] = ['kind', 'name', 'namespace'].map((field) => fieldAt(subject, [field]));
    if (kind === 'User') return name === `system:serviceaccount:${account.namespace}:${account.name}`;
    if (kind === 'Group') return name === `system:serviceaccounts:${account.namespace}`;
    return name === account.name && (namespace ?? binding.metadata.namespace) === account.namespace;
  });
}

/** `rbac` has the roles and the bindings. What every ServiceAccount of the cluster may do is left out. */
export function rightsOf(workload: KubeObject, rbac: readonly KubeObject[]): Right[] {
  const account = runsAs(workload);
  const roles = rbac
    .filter((binding) => binds(binding, account))
    .flatMap((binding) => {
      const [kind, name] = ['kind', 'name'].map((field) => fieldAt(binding, ['roleRef', field]));
      const inScope = ({ metadata }: KubeObject): boolean =>
        kind === 'ClusterRole' || metadata.namespace === binding.metadata.namespace;
      return rbac.filter((role) => role.kind === kind && role.metadata.name === name && inScope(role));
    });
  return roles
    .flatMap((role) => rulesOf(role, rbac))
    .map((rule) => ({
      apiGroups: listAt(rule, ['apiGroups']),
      resources: listAt(rule, ['resources']),
      verbs: listAt(rule, ['verbs']),
    }));
}

/** Whether a rule that names the group allows one of these verbs. A rule for every group says nothing about an operator. */
export function allows(
  rights: readonly Right[],
  verbs: readonly string[],
  group: string,
  resource: string,
): boolean {
  const [, subresource] = resource.split('/');
  const names = ['*', resource, ...(subresource ? [`*/${subresource}`] : [])];
  return rights.some(
    (right) =>
      right.apiGroups.includes(group) &&
      names.some((name) => right.resources.includes(name)) &&
      ['*', ...verbs].some((verb) => right.verbs.includes(verb)),
  );
}
