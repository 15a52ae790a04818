import type { GroupKind, KubeObject, ObjectRef } from './object.ts';
import type { Resource } from './resources.ts';

export interface ListScope {
  namespace?: string;
  labelSelector?: string;
  fieldSelector?: string;
}

/** Saves memory: the objects for which it is false may be left out, as each page arrives. */
export type ObjectFilter = (object: KubeObject) => boolean;

export interface ListPage {
  objects: readonly KubeObject[];
  isLast: boolean;
}

/**
 * Reads objects of any kind: their metadata, unless it says otherwise. A kind that does not exist has no objects; every other
 * failure rejects, so an empty answer always means "none".
 */
export interface ObjectReader {
  list(kind: GroupKind, scope?: ListScope, keeps?: ObjectFilter): Promise<KubeObject[]>;
  get(ref: ObjectRef): Promise<KubeObject | undefined>;
  /** The whole object. */
  read(ref: ObjectRef): Promise<KubeObject | undefined>;
  /** Lists whole objects, and keeps of each only what `trim` gives. */
  listWhole<T extends KubeObject>(
    kind: GroupKind,
    trim: (object: KubeObject) => T,
    keeps?: ObjectFilter,
  ): Promise<T[]>;
  /** Every kind that the deletion of a Namespace would take with it. */
  namespacedKinds(): Promise<GroupKind[]>;
  serves(kind: GroupKind): Promise<boolean>;
  /** The kind that the CRD of this name defines. */
  definedBy(crdName: string): Promise<GroupKind | undefined>;
}

/** Reads whole objects of kinds that are known beforehand. Here too, a kind that does not exist has none. */
export interface WholeReader {
  get(resource: Resource, name: { name: string; namespace?: string }): Promise<KubeObject | undefined>;
  list(resource: Resource, namespace?: string): Promise<readonly KubeObject[]>;
}
