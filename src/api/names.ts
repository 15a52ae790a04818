// Names that are stored in clusters or read by other programs. Changing one breaks both.

export const GROUP = 'operator.kyma-project.io';
export const API_VERSION = `${GROUP}/v1beta2`;

export const MONITORS_GROUP = 'monitors.modwarden.dev';
export const OPENSLO_GROUP = 'openslo.com';

/** Each runs as a process of its own. All but the first are add-ons. */
export const COMPONENTS = ['modules', 'monitors', 'slo', 'protect'] as const;
export type ComponentName = (typeof COMPONENTS)[number];

/** The name of a component's Deployment, Service, Lease, binding and webhook configurations. */
export function installedName(component: ComponentName): string {
  return `modwarden-${component}`;
}

/** The Secrets that go with an installed name. */
export function secretNames(name: string): { tls: string; routes: string } {
  return { tls: `${name}-tls`, routes: `${name}-routes` };
}

export const MODULES_COMPONENT = installedName('modules');

/** The name of the webhook configurations in a runtime. */
export const RUNTIME_WEBHOOKS = 'modwarden-runtime';

export const DEFAULT_NAMESPACE = 'kcp-system';
/** Where a module's namespaced objects go when neither they nor its template name a namespace. */
export const MODULE_NAMESPACE = 'kyma-system';

/** The Kyma in a runtime, whose spec says what the runtime should run. */
export const RUNTIME_KYMA = { namespace: MODULE_NAMESPACE, name: 'default' } as const;

export const LABEL = {
  managedBy: `${GROUP}/managed-by`,
  watchedBy: `${GROUP}/watched-by`,
  kymaName: `${GROUP}/kyma-name`,
  moduleName: `${GROUP}/module-name`,
  channel: `${GROUP}/channel`,
  controllerName: `${GROUP}/controller-name`,
  mandatoryModule: `${GROUP}/mandatory-module`,
  skipReconciliation: `${GROUP}/skip-reconciliation`,
  beta: `${GROUP}/beta`,
  internal: `${GROUP}/internal`,
  globalAccount: 'kyma-project.io/global-account-id',
  subaccount: 'kyma-project.io/subaccount-id',
  runtimeId: 'kyma-project.io/runtime-id',
  plan: 'kyma-project.io/broker-plan-name',
  region: 'kyma-project.io/region',
  platformRegion: 'kyma-project.io/platform-region',
  instance: 'kyma-project.io/instance-id',
  storedManifest: 'modwarden.dev/stored-manifest',
  probe: 'modwarden.dev/probe',
  defaultCr: 'modwarden.dev/default-cr',
} as const;

export const ANNOTATION = {
  managerFinalizer: 'modwarden.dev/manager-finalizer',
  manifestDigest: 'modwarden.dev/manifest-digest',
  operatorMade: 'modwarden.dev/operator-made',
  allowDeletion: 'modwarden.dev/allow-deletion',
  approved: 'modwarden.dev/approved',
  requires: 'modwarden.dev/requires',
  allowReplace: 'modwarden.dev/allow-replace',
  forceRemoval: 'modwarden.dev/force-removal',
  operatorMadeObjects: 'modwarden.dev/operator-made-objects',
  targetNamespace: 'modwarden.dev/target-namespace',
  secretRef: 'modwarden.dev/secret-ref',
  renderedFrom: 'modwarden.dev/rendered-from',
  allowSecondCopy: 'modwarden.dev/allow-second-copy',
  keep: 'modwarden.dev/keep',
  createOnce: 'modwarden.dev/create-once',
  adopt: 'modwarden.dev/adopt',
  retainedFrom: 'modwarden.dev/retained-from',
  servedBy: 'modwarden.dev/served-by',
  record: 'modwarden.dev/record',
  migrateStorage: 'modwarden.dev/migrate-storage',
  storageMovedFrom: 'modwarden.dev/storage-moved-from',
  suspended: 'modwarden.dev/suspended-webhooks',
  chunks: 'modwarden.dev/chunks',
  pollNow: 'modwarden.dev/poll-now',
  fqdn: `${GROUP}/fqdn`,
  componentName: `${GROUP}/ocm-component-name`,
  unmanaged: `${GROUP}/is-unmanaged`,
  runtimeDomain: 'skr-domain',
  ownedBy: `deprecated-${GROUP}/owned-by`,
} as const;

/** The annotations of an SLO. Those that osko defined keep their names. */
export const SLO_ANNOTATION = {
  datasource: 'osko.dev/datasourceRef',
  magicAlerting: 'osko.dev/magicAlerting',
  alertingTool: 'osko.dev/alertingTool',
  baseWindow: 'osko.dev/baseWindow',
  groupBy: 'modwarden.dev/group-by',
  minEvents: 'modwarden.dev/min-events',
  noDataAlert: 'modwarden.dev/no-data-alert',
  abandonRulers: 'modwarden.dev/abandon-rulers',
} as const;

/** An SLO's labels with this prefix become labels of its series. */
export const SERIES_LABEL_PREFIX = 'label.osko.dev/';

/** The conditions of a Kyma. */
export const CONDITION = {
  ready: 'Ready',
  modules: 'Modules',
  mandatory: 'MandatoryModules',
  paused: 'Paused',
  limits: 'WithinLimits',
  runtime: 'Runtime',
  crds: 'CRDsSync',
  catalogue: 'ModuleCatalog',
  webhooks: 'SKRWebhook',
} as const;

export const FINALIZER = {
  kyma: `${GROUP}/Kyma`,
  manifest: 'declarative.kyma-project.io/finalizer',
  mandatoryModule: `${GROUP}/mandatory-module`,
  ruler: 'modwarden.dev/ruler',
} as const;

/** Lifecycle Manager's own, which nothing else would ever release once it is gone. */
export const INHERITED_FINALIZERS: readonly string[] = [
  'label-removal-finalizer',
  'resource.kyma-project.io/finalizer',
  `${GROUP}/purge-finalizer`,
];

export const FIELD_MANAGER = {
  own: 'modwarden',
  // What a person does through the command line is not the reconciler's work.
  cli: 'modwarden-cli',
  monitors: 'modwarden-monitors',
  slo: 'modwarden-slo',
  // Lifecycle Manager's name for the same job: fields that it applied become ours to drop.
  applier: 'declarative.kyma-project.io/applier',
  // For what server-side apply cannot do, such as removing another manager's field. It keeps no field.
  repair: 'modwarden-repair',
  migrate: 'modwarden-migrate',
  // Owns the keys of a Secret or ConfigMap that someone has filled, so that a release which drops such a key leaves its value.
  filled: 'modwarden-filled-keys',
  // Lifecycle Manager's too, and it tells copies of the catalogue from templates that a runtime's users have added.
  catalogue: 'catalog-sync',
} as const;

/** The OCM component of a module that names none. */
export function defaultComponent(module: string): string {
  return `kyma-project.io/module/${module}`;
}

/** `<module>-<version>`, with the two things that SemVer allows and object names do not spelled otherwise. */
export function templateName(module: string, version: string): string {
  return `${module}-${version.replace('+', '-').toLowerCase()}`;
}

export function isFinalizerName(name: string): boolean {
  return /^([a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?\/)?[A-Za-z0-9]([\w.-]{0,61}[A-Za-z0-9])?$/.test(name);
}

export function isNamespaceName(name: string): boolean {
  return /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/.test(name);
}

export function isObjectName(name: string): boolean {
  return (
    name.length <= 253 && name.split('.').every((label) => /^[a-z0-9]([a-z0-9-]*[a-z0-9])?$/.test(label))
  );
}
