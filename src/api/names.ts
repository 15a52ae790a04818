// Names that are stored in clusters or read by other programs. Changing one breaks both.

export const GROUP = 'operator.kyma-project.io';
export const API_VERSION = `${GROUP}/v1beta2`;

export const DEFAULT_NAMESPACE = 'kcp-system';
/** Where a module's namespaced objects go when they name no namespace. */
export const MODULE_NAMESPACE = 'kyma-system';

export const LABEL = {
  managedBy: `${GROUP}/managed-by`,
  kymaName: `${GROUP}/kyma-name`,
  moduleName: `${GROUP}/module-name`,
  channel: `${GROUP}/channel`,
  storedManifest: 'modwarden.dev/stored-manifest',
  probe: 'modwarden.dev/probe',
} as const;

export const ANNOTATION = {
  managerFinalizer: 'modwarden.dev/manager-finalizer',
  manifestDigest: 'modwarden.dev/manifest-digest',
  operatorMade: 'modwarden.dev/operator-made',
  allowDeletion: 'modwarden.dev/allow-deletion',
  forceRemoval: 'modwarden.dev/force-removal',
  chunks: 'modwarden.dev/chunks',
} as const;

export const FINALIZER = {
  kyma: `${GROUP}/Kyma`,
  manifest: 'declarative.kyma-project.io/finalizer',
} as const;

export const FIELD_MANAGER = {
  own: 'modwarden',
  // What a person does through the command line is not the reconciler's work.
  cli: 'modwarden-cli',
  // Lifecycle Manager's name for the same job: fields that it applied become ours to drop.
  applier: 'declarative.kyma-project.io/applier',
} as const;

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
