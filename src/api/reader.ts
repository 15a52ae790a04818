import type { GroupKind, KubeObject, ObjectRef } from './object.ts';
import type { Resource } from './resources.ts';

export interface ListScope {
  namespace?: string;
  labelSelector?: string;
  fieldSelector?: string;
}

/**
 * Reads the metadata of objects of any kind. A kind that does not exist has no objects; every other
 * failure rejects, so an empty answer always means "none".
 */
export interface ObjectReader {
  list(kind: GroupKind, scope?: ListScope): Promise<KubeObject[]>;
  get(ref: ObjectRef): Promise<KubeObject | undefined>;
  serves(kind: GroupKind): Promise<boolean>;
  /** The kind that the CRD of this name defines. */
  definedBy(crdName: string): Promise<GroupKind | undefined>;
}

/** Reads whole objects of kinds that are known beforehand. Here too, a kind that does not exist has none. */
export interface WholeReader {
  get(resource: Resource, name: { name: string; namespace?: string }): Promise<KubeObject | undefined>;
  list(resource: Resource, namespace?: string): Promise<readonly KubeObject[]>;
}
