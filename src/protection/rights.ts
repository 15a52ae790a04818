// What a workload's ServiceAccount may do, from RBAC objects.
import { fieldAt, type KubeObject, listAt, type ObjectRef } from '../api/object.ts';
import { type LabelSelector, matchesSelector } from '../api/selector.ts';
import { groupBy } from '../base/collections.ts';

/** One rule of a role. */
export interface Right {
  apiGroups: unknown[];
  resources: unknown[];
  verbs: unknown[];
}

/** The rules of one role, and how they reach an account. */
export interface Grant {
  /** The binding, its role, and the ClusterRoles that are aggregated into that. The rights go with any of them. */
  through: readonly KubeObject[];
  /** Where the rights hold. Empty for the whole cluster. */
  namespace: string;
  rights: readonly Right[];
  /** From admin, edit or view, to which operators add rules for their users. */
  isForUsers: boolean;
}

const USER_FACING_ROLES = new Set(['admin', 'edit', 'view']);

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

/** The account, or with no name all accounts of a namespace. What every account of the cluster may do is left out. */
function accountsBoundBy(binding: KubeObject): { binding: KubeObject; namespace: string; name: string }[] {
  return listAt(binding, ['subjects']).flatMap((subject) => {
    const [kind, name, namespace] = ['kind', 'name', 'namespace'].map((field) => fieldAt(subject, [field]));
    if (typeof name !== 'string') return [];
    if (kind === 'ServiceAccount')
      return [
        {
          binding,
          name,
          namespace: typeof namespace === 'string' ? namespace : (binding.metadata.namespace ?? ''),
        },
      ];
    const form = kind === 'User' ? /^system:serviceaccount:([^:]+):(.+)$/ : /^system:serviceaccounts:(.+)$/;
    const [, scope, account = ''] = form.exec(name) ?? [];
    return scope === undefined ? [] : [{ binding, namespace: scope, name: account }];
  });
}

function rightsIn(role: KubeObject): Right[] {
  return listAt(role, ['rules']).map((rule) => ({
    apiGroups: listAt(rule, ['apiGroups']),
    resources: listAt(rule, ['resources']),
    verbs: listAt(rule, ['verbs']),
  }));
}

/** `rbac` has the roles and the bindings. They are indexed once, since a cluster may have thousands of each. */
export function grantsIn(rbac: readonly KubeObject[]): (workload: KubeObject) => Grant[] {
  const roleKey = (kind: unknown, name: unknown, namespace: string = ''): string =>
    JSON.stringify([kind, name, kind === 'Role' ? namespace : '']);
  const roles = new Map(rbac.map((o) => [roleKey(o.kind, o.metadata.name, o.metadata.namespace), o]));
  const clusterRoles = rbac.filter(({ kind }) => kind === 'ClusterRole');
  const bound = rbac.flatMap(accountsBoundBy);
  const byName = groupBy(bound, ({ name, namespace }) => name || `/${namespace}`);

  // A cluster copies the parts' rules into the aggregated role, and a file does not.
  const pathsFrom = (role: KubeObject, seen: Set<KubeObject>): KubeObject[][] => {
    const selectors = listAt(role, ['aggregationRule', 'clusterRoleSelectors']) as LabelSelector[];
    const parts = (selectors.length === 0 ? [] : clusterRoles).filter(
      (other) => !seen.has(other) && selectors.some((one) => matchesSelector(one, other.metadata.labels)),
    );
    for (const part of parts) seen.add(part);
    const below = parts.flatMap((part) => pathsFrom(part, seen));
    return parts.length === 0 ? [[role]] : below.map((path) => [role, ...path]);
  };
  const known = new Map<KubeObject, Grant[]>();
  const grantsOf = (binding: KubeObject): Grant[] => {
    const [kind, name] = ['kind', 'name'].map((field) => fieldAt(binding, ['roleRef', field]));
    const role = roles.get(roleKey(kind, name, binding.metadata.namespace));
    const grants =
      known.get(binding) ??
      (role ? pathsFrom(role, new Set([role])) : []).map((path) => ({
        through: [binding, ...path],
        namespace: binding.kind === 'RoleBinding' ? (binding.metadata.namespace ?? '') : '',
        rights: rightsIn(path.at(-1) ?? binding),
        isForUsers: kind === 'ClusterRole' && USER_FACING_ROLES.has(path[0]?.metadata.name ?? ''),
      }));
    known.set(binding, grants);
    return grants;
  };
  return (workload) => {
    const { name, namespace } = runsAs(workload);
    // A workload in a file may leave its namespace to whoever applies it.
    const subjects = [...(byName.get(name) ?? []), ...(byName.get(`/${namespace}`) ?? [])].filter(
      (subject) => namespace === '' || subject.namespace === namespace,
    );
    return [...new Set(subjects.map(({ binding }) => binding))].flatMap(grantsOf);
  };
}

/** Whether a rule that names the group allows one of these verbs. A rule for every group says nothing about an operator. */
export function allows(
  { rights }: Grant,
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

/** As the API server judges it, for which a rule for every group counts. */
export function permits(grant: Grant, verbs: readonly string[], group: string, resource: string): boolean {
  return allows(grant, verbs, group, resource) || allows(grant, verbs, '*', resource);
}

/** Such a workload may serve any CRD, and no rule says which. */
export function mayDoAnything(grants: readonly Grant[]): boolean {
  return grants.some((grant) => allows(grant, ['update', 'patch'], '*', '*'));
}
