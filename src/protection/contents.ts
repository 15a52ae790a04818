// What is in a CRD or a Namespace, and would be deleted with it.
import { isCrd } from '../api/inventory.ts';
import { type GroupKind, kindKey, kindOf, type KubeObject } from '../api/object.ts';
import type { ObjectReader } from '../api/reader.ts';
import { mapParallel } from '../base/map-parallel.ts';
import { type Ownership, sortByOrigin } from './ownership.ts';

/** What Kubernetes, Istio and OpenShift put into every Namespace. */
const IN_EVERY_NAMESPACE = new Set([
  'ServiceAccount default',
  'ConfigMap kube-root-ca.crt',
  'ConfigMap istio-ca-root-cert',
  'ConfigMap istio-ca-crl',
  'ConfigMap openshift-service-ca.crt',
  'ServiceAccount builder',
  'ServiceAccount deployer',
  'RoleBinding system:deployers',
  'RoleBinding system:image-builders',
  'RoleBinding system:image-pullers',
]);

const OPENSHIFT_CREDENTIALS = /^(default|builder|deployer)-(dockercfg|token)-[a-z0-9]{5}$/;
const ACCOUNT_ANNOTATIONS = [
  'kubernetes.io/service-account.name',
  'openshift.io/internal-registry-auth-token.service-account',
];

const PASSING_KINDS = new Set(['Endpoints', 'Event', 'Event.events.k8s.io', 'Lease.coordination.k8s.io']);

/** Whether objects of this kind can be anyone's work. Those of the others come and go by themselves. */
export function isLasting(kind: GroupKind): boolean {
  return !PASSING_KINDS.has(kindKey(kind));
}

export function isMadeByPlatform({ kind, metadata }: KubeObject): boolean {
  const { name, labels, annotations = {} } = metadata;
  if (IN_EVERY_NAMESPACE.has(`${kind} ${name}`)) return true;
  if (kind === 'Secret')
    return OPENSHIFT_CREDENTIALS.test(name) && ACCOUNT_ANNOTATIONS.some((key) => key in annotations);
  return labels?.['endpointslice.kubernetes.io/managed-by']?.endsWith('controller.k8s.io') ?? false;
}

export interface ContainerContents {
  users: KubeObject[];
  /** The operator's own objects. */
  own: KubeObject[];
}

/** Rejects where anything cannot be listed. */
export async function contentsOf(
  container: KubeObject,
  ownership: Ownership,
  reader: ObjectReader,
): Promise<ContainerContents> {
  const { name } = container.metadata;
  if (isCrd(kindOf(container))) {
    const kind = await reader.definedBy(name);
    const { user, garbage, operator } = await sortByOrigin(
      kind ? await reader.list(kind) : [],
      ownership,
      reader,
    );
    // Garbage may have been a user's, and counts until it has been collected.
    return { users: [...user, ...garbage], own: operator };
  }
  const kinds = (await reader.namespacedKinds()).filter(isLasting);
  const lists = await mapParallel(kinds, (kind) => reader.list(kind, { namespace: name }));
  const objects = lists.flat().filter((object) => !isMadeByPlatform(object));
  // Garbage does not count here: it is what the pods of the workloads just deleted look like.
  const { user, operator } = await sortByOrigin(objects, ownership, reader);
  return { users: user, own: operator };
}
