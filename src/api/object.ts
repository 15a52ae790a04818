export interface GroupKind {
  group: string;
  kind: string;
}

/** Names one object. Its identity has no version, and the namespace is empty where there is none. */
export interface ObjectRef extends GroupKind {
  namespace: string;
  name: string;
}

export interface OwnerReference {
  apiVersion: string;
  kind: string;
  name: string;
  uid: string;
  controller?: boolean;
}

export interface ObjectMeta {
  name: string;
  namespace?: string;
  uid?: string;
  resourceVersion?: string;
  generation?: number;
  creationTimestamp?: string;
  deletionTimestamp?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  finalizers?: string[];
  ownerReferences?: OwnerReference[];
  managedFields?: FieldOwner[];
}

export interface FieldOwner {
  manager?: string;
  operation?: string;
  apiVersion?: string;
  fieldsType?: string;
  subresource?: string;
  time?: string;
  fieldsV1?: Record<string, unknown>;
}

export interface KubeObject {
  apiVersion: string;
  kind: string;
  metadata: ObjectMeta;
}

/** An object of any kind, with whatever fields it has. */
export type Unstructured = KubeObject & Record<string, unknown>;

export function splitApiVersion(apiVersion: string): { group: string; version: string } {
  const slash = apiVersion.indexOf('/');
  return { group: slash < 0 ? '' : apiVersion.slice(0, slash), version: apiVersion.slice(slash + 1) };
}

export function apiVersionOf({ group, version }: { group: string; version: string }): string {
  return group === '' ? version : `${group}/${version}`;
}

export function kindOf(object: { apiVersion: string; kind: string }): GroupKind {
  return { group: splitApiVersion(object.apiVersion).group, kind: object.kind };
}

export function refOf(object: KubeObject): ObjectRef {
  // Spreading would make this several times slower, and every key is made from it.
  const { group, kind } = kindOf(object);
  return { group, kind, namespace: object.metadata.namespace ?? '', name: object.metadata.name };
}

/** `Kind.group`, the form that kubectl accepts. */
export function kindKey({ group, kind }: GroupKind): string {
  return group === '' ? kind : `${kind}.${group}`;
}

export function refKey(ref: ObjectRef): string {
  return `${kindKey(ref)}/${ref.namespace}/${ref.name}`;
}

export function objectKey(object: KubeObject): string {
  return refKey(refOf(object));
}

export function sameKind(a: GroupKind, b: GroupKind): boolean {
  return a.kind === b.kind && a.group === b.group;
}

export function isTerminating(object: KubeObject): boolean {
  return object.metadata.deletionTimestamp !== undefined;
}

export function hasFinalizer(object: KubeObject, finalizer: string): boolean {
  return object.metadata.finalizers?.includes(finalizer) ?? false;
}

const KUBERNETES_FINALIZER = /^(foregroundDeletion|orphan|kubernetes)$|^([^/]+\.)?(kubernetes|k8s)\.io(\/|$)/;

/** Its finalizers, without those of Kubernetes' own. Nobody else may remove those, and no operator is needed for them. */
export function foreignFinalizers({ metadata }: KubeObject): string[] {
  return (metadata.finalizers ?? []).filter((finalizer) => !KUBERNETES_FINALIZER.test(finalizer));
}

export function withoutManagedFields<T extends KubeObject>(object: T): T {
  return { ...object, metadata: { ...object.metadata, managedFields: undefined } };
}

/** Lifecycle Manager reads "true" in any letter case. */
export function isLabelTrue({ metadata }: Pick<KubeObject, 'metadata'>, label: string): boolean {
  return metadata.labels?.[label]?.toLowerCase() === 'true';
}

/** Where a field is in an object: keys and list indexes, from the top. */
export type FieldPath = readonly (string | number)[];

export function fieldAt(value: unknown, path: FieldPath): unknown {
  let found = value;
  for (const step of path) {
    if (typeof found !== 'object' || found === null || !Object.hasOwn(found, step)) return undefined;
    found = (found as Record<string | number, unknown>)[step];
  }
  return found;
}

/** The items of a field that should be a list, in an object that no schema has checked. */
export function listAt(value: unknown, path: FieldPath): unknown[] {
  const found = fieldAt(value, path);
  return Array.isArray(found) ? found : [];
}

/** A copy with one field set, or taken out by undefined. It shares all that is off the path, which must exist. */
export function withField<T>(value: T, [step, ...rest]: FieldPath, field: unknown): T {
  if (step === undefined) return field as T;
  const inner = withField(fieldAt(value, [step]), rest, field);
  if (Array.isArray(value)) return value.with(Number(step), inner) as T;
  const { [step]: _old, ...others } = value as Record<string, unknown>;
  return (inner === undefined ? others : { ...value, [step]: inner }) as T;
}

export function isAnnotated({ metadata }: KubeObject, key: string): boolean {
  return metadata.annotations?.[key] === 'true';
}
