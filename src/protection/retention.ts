// Which objects are data, judged one at a time. disposal.ts adds what follows from owners, references and containers.
import { isContainer } from '../api/inventory.ts';
import { ANNOTATION, FIELD_MANAGER } from '../api/names.ts';
import { fieldAt, type FieldOwner, isTerminating, kindKey, kindOf, type KubeObject } from '../api/object.ts';
import { isRecord } from '../base/json.ts';
import { firstFew } from '../text/wording.ts';

/** Why objects are about to go: a release dropped them, their module is removed, or they are to be created again. */
export type Occasion = 'prune' | 'removal' | 'replacement';

/** What a raw manifest says of one object's data. It is recorded, because it still counts once the manifest is gone. */
export interface DataMark {
  /** Those of its annotations that are read here. */
  annotations?: Record<string, string>;
  /** The keys that the manifest leaves empty, for someone else to fill. */
  emptyKeys?: string[];
  /** The manifest is not at hand, so any key may be such a one. */
  unknown?: boolean;
}

const HELM_HOOK = 'helm.sh/hook';
export const HELM_POLICY = 'helm.sh/resource-policy';
export const FLUX_PRUNE = 'kustomize.toolkit.fluxcd.io/prune';
export const ARGO_OPTIONS = 'argocd.argoproj.io/sync-options';

const MARKS = new Set([ANNOTATION.keep, ANNOTATION.createOnce, HELM_POLICY, FLUX_PRUNE, ARGO_OPTIONS]);

function hasKind(object: KubeObject, ...kinds: string[]): boolean {
  return kinds.includes(kindKey(kindOf(object)));
}

export function isVolume(object: KubeObject): boolean {
  return hasKind(object, 'PersistentVolumeClaim', 'PersistentVolume');
}

export function hasKeys(object: KubeObject): boolean {
  return hasKind(object, 'Secret', 'ConfigMap');
}

function words(list: unknown): string[] {
  return typeof list === 'string' ? list.split(',').map((word) => word.trim()) : [];
}

export function helmHookEvents({ metadata }: KubeObject): string[] {
  return words(metadata.annotations?.[HELM_HOOK]);
}

/** Whether it is created when missing, and never changed. A misspelt value counts as "true", which loses nothing. */
export function isCreateOnce(object: KubeObject): boolean {
  const declared = object.metadata.annotations?.[ANNOTATION.createOnce];
  if (declared !== undefined) return declared !== 'false';
  const events = hasKeys(object) ? helmHookEvents(object) : [];
  return events.length > 0 && events.every((event) => event === 'pre-install' || event === 'post-install');
}

const KEY_FIELDS = ['data', 'binaryData', 'stringData'];

function entriesOf(object: KubeObject): [string, unknown][] {
  return KEY_FIELDS.flatMap((field) => {
    const values = fieldAt(object, [field]);
    return Object.entries(isRecord(values) ? values : {});
  });
}

/** The keys that a manifest's Secret or ConfigMap leaves empty. */
export function emptyKeysOf(object: KubeObject): string[] {
  const entries = hasKeys(object) ? entriesOf(object) : [];
  return entries.filter(([, value]) => value === '').map(([key]) => key);
}

/** Undefined for the many objects of which the manifest says nothing. */
export function markOf(shipped: KubeObject): DataMark | undefined {
  const found = Object.entries(shipped.metadata.annotations ?? {}).filter(
    ([key, value]) => MARKS.has(key) && typeof value === 'string',
  );
  if (isCreateOnce(shipped)) found.push([ANNOTATION.createOnce, 'true']);
  const emptyKeys = emptyKeysOf(shipped);
  if (found.length + emptyKeys.length === 0) return undefined;
  return {
    annotations: found.length === 0 ? undefined : Object.fromEntries(found),
    emptyKeys: emptyKeys.length === 0 ? undefined : emptyKeys,
  };
}

export function ownsKey({ fieldsV1 }: FieldOwner, key: string): boolean {
  return KEY_FIELDS.some((field) => fieldAt(fieldsV1, [`f:${field}`, `f:${key}`]));
}

/** The keys whose values cannot be had from the manifest again. */
export function filledKeys(object: KubeObject, { emptyKeys = [], unknown }: DataMark): string[] {
  // An object of a file has no uid, and nobody has filled it. Kubernetes deletes a token with its ServiceAccount.
  if (!object.metadata.uid || fieldAt(object, ['type']) === 'kubernetes.io/service-account-token') return [];
  const isOwnedBy = (manager: string, key: string): boolean =>
    object.metadata.managedFields?.some((owner) => owner.manager === manager && ownsKey(owner, key)) ?? false;
  const isShipped = (key: string): boolean =>
    !unknown &&
    !emptyKeys.includes(key) &&
    isOwnedBy(FIELD_MANAGER.applier, key) &&
    !isOwnedBy(FIELD_MANAGER.filled, key);
  return entriesOf(object)
    .filter(([key, value]) => value !== '' && !isShipped(key))
    .map(([key]) => key);
}

function valuesOf(key: string, { metadata }: KubeObject, mark: DataMark): string[] {
  return [metadata.annotations?.[key], mark.annotations?.[key]].filter((value) => typeof value === 'string');
}

function installersWish(object: KubeObject, mark: DataMark, occasion: Occasion): string | undefined {
  const has = (key: string, wanted: string): string | undefined =>
    valuesOf(key, object, mark).some((list) => words(list.toLowerCase()).includes(wanted.toLowerCase()))
      ? `it is annotated ${key}: ${wanted}`
      : undefined;
  const byLabel = object.metadata.labels?.[FLUX_PRUNE] === 'disabled';
  return (
    has(HELM_POLICY, 'keep') ??
    has(FLUX_PRUNE, 'disabled') ??
    has(ARGO_OPTIONS, occasion === 'prune' ? 'Prune=false' : 'Delete=false') ??
    (byLabel ? `it is labelled ${FLUX_PRUNE}: disabled` : undefined)
  );
}

/** Whether it is marked for an installer to leave it in the cluster, once the files no longer have it. */
export function isKeptFromPruning(object: KubeObject): boolean {
  return installersWish(object, {}, 'prune') !== undefined;
}

export function isKeptFromFlux({ metadata }: KubeObject): boolean {
  return [metadata.labels, metadata.annotations].some(
    (marks) => marks?.[FLUX_PRUNE]?.toLowerCase() === 'disabled',
  );
}

/** Why someone wants this object kept, whoever made it. */
export function whyKept(object: KubeObject, occasion: Occasion, mark: DataMark = {}): string | undefined {
  if (isTerminating(object)) return undefined;
  if (valuesOf(ANNOTATION.keep, object, mark).some((value) => value !== 'false'))
    return `it is annotated ${ANNOTATION.keep}`;
  // Installers keep CRDs and Namespaces for fear of their contents, and we delete those only when they are empty.
  if (isContainer(kindOf(object)) || occasion === 'replacement') return undefined;
  return installersWish(object, mark, occasion);
}

/** Why an object that a manifest shipped is not deleted. A Secret or ConfigMap must be given whole. */
export function whyRetained(object: KubeObject, occasion: Occasion, mark: DataMark = {}): string | undefined {
  const wish = whyKept(object, occasion, mark);
  if (wish !== undefined || isTerminating(object)) return wish;
  if (valuesOf(ANNOTATION.keep, object, mark).includes('false')) return undefined;
  if (isVolume(object)) return 'its volume may hold data';
  const isOnce = isCreateOnce(object) || mark.annotations?.[ANNOTATION.createOnce] === 'true';
  if (isOnce && hasKind(object, 'Secret'))
    return 'it is created only once, so its values cannot be made again';
  const filled = hasKeys(object) ? filledKeys(object, mark).toSorted() : [];
  if (filled.length === 0) return undefined;
  return `someone has set its ${filled.length === 1 ? 'key' : 'keys'} ${firstFew(filled)}`;
}
