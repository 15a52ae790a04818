import { GROUP, MONITORS_GROUP, OPENSLO_GROUP } from './names.ts';
import { type GroupKind, type KubeObject, sameKind } from './object.ts';

/** A kind at one version, with what it takes to build its URL. */
export interface Resource extends GroupKind {
  version: string;
  plural: string;
  namespaced: boolean;
}

function resource(group: string, version: string, kind: string, namespaced: boolean = true): Resource {
  return { group, version, kind, plural: `${kind.toLowerCase().replace(/y$/, 'ie')}s`, namespaced };
}

export const KYMAS = resource(GROUP, 'v1beta2', 'Kyma');
export const MANIFESTS = resource(GROUP, 'v1beta2', 'Manifest');
export const MODULE_TEMPLATES = resource(GROUP, 'v1beta2', 'ModuleTemplate');
export const MODULE_RELEASE_METAS = resource(GROUP, 'v1beta2', 'ModuleReleaseMeta');
export const MODULE_CONFIGS = resource(GROUP, 'v1alpha1', 'ModuleConfig');

export const LIFECYCLE_KINDS = [KYMAS, MANIFESTS, MODULE_TEMPLATES, MODULE_RELEASE_METAS, MODULE_CONFIGS];

export function isLifecycleKind(kind: GroupKind): boolean {
  return LIFECYCLE_KINDS.some((own) => sameKind(own, kind));
}

export const MONITOR_STORES = resource(MONITORS_GROUP, 'v1alpha1', 'MonitorStore', false);
export const MONITOR_STACKS = resource(MONITORS_GROUP, 'v1alpha1', 'MonitorStack', false);
export const MONITOR_MAVEN_SOURCES = resource(MONITORS_GROUP, 'v1alpha1', 'MonitorMavenSource');
export const MONITOR_GIT_SOURCES = resource(MONITORS_GROUP, 'v1alpha1', 'MonitorGitSource');
export const MONITOR_MODULES = resource(MONITORS_GROUP, 'v1alpha1', 'MonitorModule');

export const SLOS = resource(OPENSLO_GROUP, 'v1', 'SLO');
export const SLIS = resource(OPENSLO_GROUP, 'v1', 'SLI');
export const DATASOURCES = resource(OPENSLO_GROUP, 'v1', 'Datasource');
export const SLO_SERVICES = resource(OPENSLO_GROUP, 'v1', 'Service');
export const ALERT_POLICIES = resource(OPENSLO_GROUP, 'v1', 'AlertPolicy');
export const ALERT_CONDITIONS = resource(OPENSLO_GROUP, 'v1', 'AlertCondition');
export const ALERT_TARGETS = resource(OPENSLO_GROUP, 'v1', 'AlertNotificationTarget');

const OPERATOR = 'monitoring.coreos.com';
export const PROMETHEUS_RULES = resource(OPERATOR, 'v1', 'PrometheusRule');
export const ALERTMANAGER_CONFIGS = resource(OPERATOR, 'v1alpha1', 'AlertmanagerConfig');

/** In a webhook's rules, it stands for every resource. */
export const ANY_RESOURCE: Resource = { group: '*', version: '*', kind: '*', plural: '*', namespaced: true };

export const SECRETS = resource('', 'v1', 'Secret');
export const CONFIG_MAPS = resource('', 'v1', 'ConfigMap');
export const CLAIMS = resource('', 'v1', 'PersistentVolumeClaim');
export const VOLUMES = resource('', 'v1', 'PersistentVolume', false);
export const QUOTAS = resource('', 'v1', 'ResourceQuota');
export const AUTOSCALERS = resource('autoscaling', 'v2', 'HorizontalPodAutoscaler');
export const API_SERVICES = resource('apiregistration.k8s.io', 'v1', 'APIService', false);
export const JOBS = resource('batch', 'v1', 'Job');
export const LEASES = resource('coordination.k8s.io', 'v1', 'Lease');
export const CLUSTER_ROLE_BINDINGS = resource('rbac.authorization.k8s.io', 'v1', 'ClusterRoleBinding', false);
export const RBAC_KINDS = ['Role', 'RoleBinding', 'ClusterRole', 'ClusterRoleBinding'].map((kind) =>
  resource(CLUSTER_ROLE_BINDINGS.group, 'v1', kind, !kind.startsWith('Cluster')),
);
export const SERVICES = resource('', 'v1', 'Service');
export const ACCOUNTS = resource('', 'v1', 'ServiceAccount');
export const SELF_REVIEWS = resource('authentication.k8s.io', 'v1', 'SelfSubjectReview', false);
export const PODS = resource('', 'v1', 'Pod');
export const EVENTS = resource('', 'v1', 'Event');
export const NAMESPACES = resource('', 'v1', 'Namespace', false);
export const CRDS = resource('apiextensions.k8s.io', 'v1', 'CustomResourceDefinition', false);

const ADMISSION = 'admissionregistration.k8s.io';
export const POLICY_BINDINGS = resource(ADMISSION, 'v1', 'ValidatingAdmissionPolicyBinding', false);
export const VALIDATING_WEBHOOKS = resource(ADMISSION, 'v1', 'ValidatingWebhookConfiguration', false);
export const MUTATING_WEBHOOKS = resource(ADMISSION, 'v1', 'MutatingWebhookConfiguration', false);

export const DEPLOYMENTS = resource('apps', 'v1', 'Deployment');
export const STATEFUL_SETS = resource('apps', 'v1', 'StatefulSet');
export const WORKLOADS = [DEPLOYMENTS, STATEFUL_SETS, resource('apps', 'v1', 'DaemonSet')];

export interface CrdVersion {
  name: string;
  served: boolean;
  storage: boolean;
  schema?: { openAPIV3Schema?: unknown } | null;
}

export interface Crd extends KubeObject {
  spec: {
    group: string;
    scope: string;
    names: { kind: string; plural: string };
    versions?: CrdVersion[];
    conversion?: { strategy?: string } | null;
  };
  status?: {
    conditions?: { type: string; status: string; message?: string }[] | null;
    storedVersions?: string[] | null;
  } | null;
}

export function crdNameOf({ plural, group }: Resource): string {
  return `${plural}.${group}`;
}

export function resourceOf({ spec: { group, names, scope } }: Crd, version: string): Resource {
  return { group, version, kind: names.kind, plural: names.plural, namespaced: scope === 'Namespaced' };
}

/** The versions that a CRD serves, the stored one first: reading it needs no conversion webhook. */
export function servedBy(crd: Crd): Resource[] {
  return (crd.spec.versions ?? [])
    .filter((version) => version.served)
    .toSorted((a, b) => Number(b.storage) - Number(a.storage))
    .map(({ name }) => resourceOf(crd, name));
}

export function isEstablished(crd: Crd): boolean {
  return crd.status?.conditions?.some((c) => c.type === 'Established' && c.status === 'True') ?? false;
}

/** A CRD's group must hold a dot, so `apps` and the core group are always the API server's own. */
export function canBeCustom(group: string): boolean {
  return group.includes('.');
}

/** What decides which objects a CRD takes, and what it keeps of them. */
export function schemasOf({ spec }: Crd): unknown {
  return spec.versions?.map(({ name, served, storage, schema }) => [name, served, storage, schema]);
}

export function schemaOf({ spec }: Crd, version: string): unknown {
  return spec.versions?.find(({ name }) => name === version)?.schema?.openAPIV3Schema;
}
