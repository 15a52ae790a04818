// The kinds that can be stored in the API server's own groups, for commands that have no cluster to ask.
import type { GroupKind } from './object.ts';

const KINDS = new Map(
  Object.entries({
    '': 'ConfigMap Endpoints Event LimitRange Namespace Node PersistentVolume PersistentVolumeClaim Pod PodTemplate ReplicationController ResourceQuota Secret Service ServiceAccount',
    'admissionregistration.k8s.io':
      'MutatingAdmissionPolicy MutatingAdmissionPolicyBinding MutatingWebhookConfiguration ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration',
    'apiextensions.k8s.io': 'CustomResourceDefinition',
    'apiregistration.k8s.io': 'APIService',
    apps: 'ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet',
    'authentication.k8s.io': '',
    'authorization.k8s.io': '',
    autoscaling: 'HorizontalPodAutoscaler',
    batch: 'CronJob Job',
    'certificates.k8s.io': 'CertificateSigningRequest ClusterTrustBundle PodCertificateRequest',
    'coordination.k8s.io': 'Lease LeaseCandidate',
    'discovery.k8s.io': 'EndpointSlice',
    'events.k8s.io': 'Event',
    'flowcontrol.apiserver.k8s.io': 'FlowSchema PriorityLevelConfiguration',
    'networking.k8s.io': 'IPAddress Ingress IngressClass NetworkPolicy ServiceCIDR',
    'node.k8s.io': 'RuntimeClass',
    policy: 'PodDisruptionBudget',
    'rbac.authorization.k8s.io': 'ClusterRole ClusterRoleBinding Role RoleBinding',
    'resource.k8s.io': 'DeviceClass DeviceTaintRule ResourceClaim ResourceClaimTemplate ResourceSlice',
    'scheduling.k8s.io': 'PriorityClass',
    'storage.k8s.io':
      'CSIDriver CSINode CSIStorageCapacity StorageClass VolumeAttachment VolumeAttributesClass',
  }).map(([group, kinds]) => [group, kinds.split(' ').filter(Boolean)]),
);

export function isBuiltInGroup(group: string): boolean {
  return KINDS.has(group);
}

/** As of Kubernetes 1.34. */
export const BUILT_IN_KINDS: readonly GroupKind[] = [...KINDS].flatMap(([group, kinds]) =>
  kinds.map((kind) => ({ group, kind })),
);
