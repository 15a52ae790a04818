import { uniqueBy } from '../base/collections.ts';
import type { InventoryEntry } from './kinds.ts';
import { LABEL, MODULE_NAMESPACE } from './names.ts';
import {
  foreignFinalizers,
  type GroupKind,
  kindKey,
  kindOf,
  type KubeObject,
  type ObjectRef,
  refKey,
  sameKind,
} from './object.ts';
import {
  API_SERVICES,
  CRDS,
  MUTATING_WEBHOOKS,
  NAMESPACES,
  RBAC_KINDS,
  VALIDATING_WEBHOOKS,
  WORKLOADS,
} from './resources.ts';

const HOOKS = new Set([
  'ValidatingWebhookConfiguration.admissionregistration.k8s.io',
  'MutatingWebhookConfiguration.admissionregistration.k8s.io',
  'ValidatingAdmissionPolicyBinding.admissionregistration.k8s.io',
  'MutatingAdmissionPolicyBinding.admissionregistration.k8s.io',
  'APIService.apiregistration.k8s.io',
]);

export function isCrd(kind: GroupKind): boolean {
  return sameKind(kind, CRDS);
}

export function isNamespace(kind: GroupKind): boolean {
  return sameKind(kind, NAMESPACES);
}

export function isRbac(kind: GroupKind): boolean {
  return RBAC_KINDS.some((other) => sameKind(other, kind));
}

/** Whether deleting it deletes the objects in it. */
export function isContainer(kind: GroupKind): boolean {
  return isCrd(kind) || isNamespace(kind);
}

/** What every applied object matches, and so what the watches for drift select. */
export const APPLIED = { labelSelector: LABEL.managedBy };

/** Whether the API server sends requests to the module through it. It is applied after its backend, and deleted before. */
export function isHook(kind: GroupKind): boolean {
  return HOOKS.has(kindKey(kind));
}

export function isWebhookConfiguration(kind: GroupKind): boolean {
  return sameKind(kind, MUTATING_WEBHOOKS) || sameKind(kind, VALIDATING_WEBHOOKS);
}

/** A hook that can refuse requests for other kinds. */
export function isAdmissionHook(kind: GroupKind): boolean {
  return isHook(kind) && !sameKind(kind, API_SERVICES);
}

export function isPermanentNamespace(name: string, ownNamespace: string): boolean {
  return ['default', MODULE_NAMESPACE, ownNamespace].includes(name) || name.startsWith('kube-');
}

export function keysOf(refs: readonly ObjectRef[]): Set<string> {
  return new Set(refs.map(refKey));
}

export function union(old: readonly InventoryEntry[], added: readonly InventoryEntry[]): InventoryEntry[] {
  return uniqueBy([...old, ...added], refKey);
}

export function without<T extends ObjectRef>(refs: readonly T[], keys: ReadonlySet<string>): T[] {
  return refs.filter((ref) => !keys.has(refKey(ref)));
}

/** Lower ranks are deleted first: hooks, workloads and the rest, RBAC, CRDs, Namespaces. */
export function deletionRank(kind: GroupKind): number {
  if (isHook(kind)) return 0;
  if (isRbac(kind) || kindKey(kind) === 'ServiceAccount') return 2;
  if (isCrd(kind)) return 3;
  return isNamespace(kind) ? 4 : 1;
}

export function isWorkload(kind: GroupKind): boolean {
  return WORKLOADS.some((workload) => sameKind(workload, kind));
}

/** A template need not name a namespace, and may name one for a kind that has none. */
export function isAtPlace(ref: ObjectRef, place: ObjectRef): boolean {
  const inNamespace = ref.namespace === '' || ref.namespace === (place.namespace || MODULE_NAMESPACE);
  return sameKind(ref, place) && ref.name === place.name && inNamespace;
}

export function distinctKinds(kinds: readonly GroupKind[]): GroupKind[] {
  return uniqueBy(kinds, kindKey).map(({ group, kind }) => ({ group, kind }));
}

/**
 * The same for an object. One with a finalizer goes before the workloads and their RBAC, because the manager may be
 * what releases it.
 */
export function removalRank(object: KubeObject): number {
  const [kind, rank] = [kindOf(object), deletionRank(kindOf(object))];
  if (rank === 0 || isNamespace(kind) || foreignFinalizers(object).length === 0) return rank;
  // What the manager needs to release the others comes last among them.
  return isWorkload(kind) ? 0.9 : rank === 2 ? 0.8 : rank / 10;
}
