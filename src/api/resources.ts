import { GROUP, MONITORS_GROUP, OPENSLO_GROUP } from './names.ts';
import { type GroupKind, type KubeObject, sameKind } from './object.ts';

/** A kind at one version, with what it takes to build its URL. */
export interface Resource extends GroupKind {
  version: string;
  plural: string;
  namespaced: boolean;
}

function resource(group: string, version: string, kind: string, plural: string): Resource {
  return { group, version, kind, plural, namespaced: true };
}

function clusterResource(group: string, kind: string): Resource {
  return { group, version: 'v1', kind, plural: `${kind.toLowerCase()}s`, namespaced: false };
}

export const KYMAS = resource(GROUP, 'v1beta2', 'Kyma', 'kymas');
export const MANIFESTS = resource(GROUP, 'v1beta2', 'Manifest', 'manifests');
export const MODULE_TEMPLATES = resource(GROUP, 'v1beta2', 'ModuleTemplate', 'moduletemplates');
export const MODULE_RELEASE_METAS = resource(GROUP, 'v1beta2', 'ModuleReleaseMeta', 'modulereleasemetas');
export const MODULE_CONFIGS = resource(GROUP, 'v1alpha1', 'ModuleConfig', 'moduleconfigs');

export const LIFECYCLE_KINDS = [KYMAS, MANIFESTS, MODULE_TEMPLATES, MODULE_RELEASE_METAS, MODULE_CONFIGS];

export function isLifecycleKind(kind: GroupKind): boolean {
  return LIFECYCLE_KINDS.some((own) => sameKind(own, kind));
}

function monitor(kind: string, namespaced: boolean): Resource {
  return { group: MONITORS_GROUP, version: 'v1alpha1', kind, plural: `${kind.toLowerCase()}s`, namespaced };
}

export const MONITOR_STORES = monitor('MonitorStore', false);
export const MONITOR_STACKS = monitor('MonitorStack', false);
export const MONITOR_MAVEN_SOURCES = monitor('MonitorMavenSource', true);
export const MONITOR_GIT_SOURCES = monitor('MonitorGitSource', true);
export const MONITOR_MODULES = monitor('MonitorModule', true);

export const SLOS = resource(OPENSLO_GROUP, 'v1', 'SLO', 'slos');
export const SLIS = resource(OPENSLO_GROUP, 'v1', 'SLI', 'slis');
export const DATASOURCES = resource(OPENSLO_GROUP, 'v1', 'Datasource', 'datasources');
export const SLO_SERVICES = resource(OPENSLO_GROUP, 'v1', 'Service', 'services');
export const ALERT_POLICIES = resource(OPENSLO_GROUP, 'v1', 'AlertPolicy', 'alertpolicies');
export const ALERT_CONDITIONS = resource(OPENSLO_GROUP, 'v1', 'AlertCondition', 'alertconditions');
export const ALERT_TARGETS = resource(
  OPENSLO_GROUP,
  'v1',
  'AlertNotificationTarget',
  'alertnotificationtargets',
);

const OPERATOR = 'monitoring.coreos.com';
export const PROMETHEUS_RULES = resource(OPERATOR, 'v1', 'PrometheusRule', 'prometheusrules');
export const ALERTMANAGER_CONFIGS = resource(
  OPERATOR,
  'v1alpha1',
  'AlertmanagerConfig',
  'alertmanagerconfigs',
);

export const SECRETS = resource('', 'v1', 'Secret', 'secrets');
export const LEASES = resource('coordination.k8s.io', 'v1', 'Lease', 'leases');
export const CLUSTER_ROLE_BINDINGS = clusterResource('rbac.authorization.k8s.io', 'ClusterRoleBinding');
export const PODS = resource('', 'v1', 'Pod', 'pods');
export const EVENTS = resource('', 'v1', 'Event', 'events');
export const NAMESPACES = clusterResource('', 'Namespace');
export const CRDS = clusterResource('apiextensions.k8s.io', 'CustomResourceDefinition');

const ADMISSION = 'admissionregistration.k8s.io';
export const VALIDATING_WEBHOOKS = clusterResource(ADMISSION, 'ValidatingWebhookConfiguration');
export const MUTATING_WEBHOOKS = clusterResource(ADMISSION, 'MutatingWebhookConfiguration');

export const DEPLOYMENTS = resource('apps', 'v1', 'Deployment', 'deployments');
export const WORKLOADS = [
  DEPLOYMENTS,
  resource('apps', 'v1', 'StatefulSet', 'statefulsets'),
  resource('apps', 'v1', 'DaemonSet', 'daemonsets'),
];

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
