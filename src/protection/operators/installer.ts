// Who installed an object, from the marks that each tool leaves on it.
import { FIELD_MANAGER, LABEL } from '../../api/names.ts';
import type { KubeObject } from '../../api/object.ts';

export interface Installer {
  tool: 'modwarden' | 'helm' | 'flux' | 'argocd' | 'olm' | 'kubectl' | 'unknown';
  /** Of the Helm release, the Flux Kustomization, the Argo CD Application or the ClusterServiceVersion. */
  name?: string;
  namespace?: string;
}

export const HELM_RELEASE = {
  name: 'meta.helm.sh/release-name',
  namespace: 'meta.helm.sh/release-namespace',
};
const FLUX = { name: 'kustomize.toolkit.fluxcd.io/name', namespace: 'kustomize.toolkit.fluxcd.io/namespace' };

function managersOf({ metadata }: KubeObject): string[] {
  return (metadata.managedFields ?? []).map(({ manager = '' }) => manager);
}

function isByKubectl(manager: string): boolean {
  return /^kubectl(-(client-side-apply|create|replace))?$/.test(manager);
}

function helmReleaseOf(object: KubeObject): Installer | undefined {
  const { annotations = {} } = object.metadata;
  const [name, namespace] = [annotations[HELM_RELEASE.name], annotations[HELM_RELEASE.namespace]];
  const managers = managersOf(object);
  // Someone who copies an object with kubectl copies its annotations too.
  const isCopy = managers.some(isByKubectl) && !managers.some((manager) => manager.startsWith('helm'));
  return name === undefined || isCopy ? undefined : { tool: 'helm', name, namespace };
}

/** It needs the object's managedFields, where it has any. */
export function installerOf(object: KubeObject): Installer {
  const { labels = {}, annotations = {} } = object.metadata;
  const [managedBy, managers] = [labels[LABEL.managedBy], managersOf(object)];
  if (managedBy === 'kyma' || (managedBy !== undefined && managers.includes(FIELD_MANAGER.applier)))
    return { tool: 'modwarden' };
  const release = helmReleaseOf(object);
  if (release) return release;
  if (FLUX.name in labels)
    return { tool: 'flux', name: labels[FLUX.name], namespace: labels[FLUX.namespace] };
  const tracked = annotations['argocd.argoproj.io/tracking-id'];
  if (typeof tracked === 'string') return { tool: 'argocd', name: tracked.split(':')[0] };
  if (managers.includes('argocd-controller')) return { tool: 'argocd' };
  if ('olm.owner' in labels) return { tool: 'olm', name: labels['olm.owner'] };
  const wasApplied = 'kubectl.kubernetes.io/last-applied-configuration' in annotations;
  return { tool: wasApplied || managers.some(isByKubectl) ? 'kubectl' : 'unknown' };
}

/** `helm cert-manager/cert-manager`. It is the same for two objects only if their installer is. */
export function installerText({ tool, namespace, name }: Installer): string {
  return `${tool} ${[namespace, name].filter(Boolean).join('/')}`.trim();
}

export function sameInstaller(a: Installer, b: Installer): boolean {
  return installerText(a) === installerText(b);
}
