// Places a manifest's objects with no cluster to ask for their scope.
import { isCrd, isHook } from '../../api/inventory.ts';
import {
  type GroupKind,
  kindKey,
  kindOf,
  type KubeObject,
  splitApiVersion,
  type Unstructured,
} from '../../api/object.ts';
import type { Crd } from '../../api/resources.ts';
import { planApply, type Target } from './plan.ts';

const CLUSTER_SCOPED = new Set(
  [
    'Namespace Node PersistentVolume CustomResourceDefinition.apiextensions.k8s.io RuntimeClass.node.k8s.io',
    'ClusterRole.rbac.authorization.k8s.io ClusterRoleBinding.rbac.authorization.k8s.io',
    'StorageClass.storage.k8s.io CSIDriver.storage.k8s.io VolumeAttributesClass.storage.k8s.io',
    'PriorityClass.scheduling.k8s.io IngressClass.networking.k8s.io DeviceClass.resource.k8s.io',
    'FlowSchema.flowcontrol.apiserver.k8s.io PriorityLevelConfiguration.flowcontrol.apiserver.k8s.io',
    'ValidatingAdmissionPolicy.admissionregistration.k8s.io MutatingAdmissionPolicy.admissionregistration.k8s.io',
  ].flatMap((line) => line.split(' ')),
);

export function isNamespaced(kind: GroupKind, crds: readonly Crd[]): boolean {
  const crd = crds.find(({ spec }) => spec.group === kind.group && spec.names.kind === kind.kind);
  return crd ? crd.spec.scope === 'Namespaced' : !isHook(kind) && !CLUSTER_SCOPED.has(kindKey(kind));
}

/** A kind that is neither Kubernetes' own nor defined among `definitions` is taken to be namespaced. */
export async function planOffline(
  objects: readonly Unstructured[],
  definitions: readonly KubeObject[],
): Promise<Target[]> {
  const crds = definitions.filter((object) => isCrd(kindOf(object))) as Crd[];
  const { targets } = await planApply(objects, async (type) => ({
    ...splitApiVersion(type.apiVersion),
    kind: type.kind,
    plural: '',
    namespaced: isNamespaced(kindOf(type), crds),
  }));
  return targets;
}
