// What one operator occupies in a cluster. Blockers and deletion guards work from this alone, whoever installed it.
import { isAtPlace } from '../api/inventory.ts';
import { type GroupKind, type KubeObject, objectKey, type ObjectRef, refKey } from '../api/object.ts';
import type { ListScope } from '../api/reader.ts';
import type { Ownership } from './ownership.ts';

/** A kind whose objects need the operator. The scope narrows it where several operators share its CRD. */
export interface AssociatedKind extends GroupKind {
  scope?: ListScope;
}

/** The custom resource that configures the operator. */
export interface DefaultCr {
  at: ObjectRef;
  /** The finalizer that the manager holds on it. */
  finalizer?: string;
  /** The installer made it and deletes it. Otherwise it counts as a user's. */
  managed: boolean;
  /** Set once the installer has deleted it. A later object of that name is a user's. */
  deletedUid?: string;
}

/** The part of a footprint that tells which objects still need the operator. */
export interface FootprintObjects extends Ownership {
  crds: readonly ObjectRef[];
  managers?: readonly ObjectRef[];
  defaultCr?: DefaultCr;
  associatedKinds: readonly AssociatedKind[];
  /** What is being deleted, once nothing blocks the removal: the objects that the operator made, and then the rest. */
  teardown?: 'Objects' | 'Manager';
}

export interface Footprint extends FootprintObjects {
  name: string;
  /** How messages name it, such as `module "keda"`. */
  title: string;
  moduleCrKinds: readonly GroupKind[];
  /** The workloads that serve its objects. */
  managers: readonly ObjectRef[];
  /** Whether deletions are guarded. They are not once it is unmanaged, or its removal is forced. */
  guarded: boolean;
  /** The names of those of its CRDs that the installed version no longer ships. */
  droppedCrds: readonly string[];
  /** The keys of the objects that an upgrade is deleting and creating again. */
  replacing: ReadonlySet<string>;
  removing: boolean;
  /** What to tell someone who tries to delete its manager by hand. */
  howToRemove: string;
}

/** The kinds that count whether or not the operator ships their CRDs. */
export function declaredKinds({ moduleCrKinds = [], associatedKinds }: FootprintObjects): AssociatedKind[] {
  return [...moduleCrKinds, ...associatedKinds];
}

export function isDefaultCr({ defaultCr }: FootprintObjects, object: KubeObject): boolean {
  if (!defaultCr?.managed || refKey(defaultCr.at) !== objectKey(object)) return false;
  return defaultCr.deletedUid === undefined || defaultCr.deletedUid === object.metadata.uid;
}

/** By its place alone, whoever made it: that is all that a manager goes by. */
export function hasDefaultCrAt({ defaultCr }: FootprintObjects, ref: ObjectRef): boolean {
  return defaultCr !== undefined && isAtPlace(ref, defaultCr.at);
}
