// Which objects still need an operator. Removals, their messages, the contracts and the manager's guard all count here.
import { without } from '../api/inventory.ts';
import {
  type GroupKind,
  isTerminating,
  kindKey,
  kindOf,
  type KubeObject,
  objectKey,
  type ObjectRef,
} from '../api/object.ts';
import type { ObjectReader } from '../api/reader.ts';
import { uniqueBy } from '../base/collections.ts';
import { mapParallel } from '../base/map-parallel.ts';
import { type AssociatedKind, declaredKinds, type FootprintObjects, isDefaultCr } from './footprint.ts';
import { sortByOrigin } from './ownership.ts';

export interface Usage {
  defaultCr?: KubeObject;
  /** Users' objects of the default CR's kind. Each user's object is in the first of these three lists that fits. */
  moduleCrs: KubeObject[];
  associated: KubeObject[];
  /** Users' objects of the operator's other CRDs. */
  instances: KubeObject[];
  /** Those of the three lists that Kubernetes would delete along with the operator's CRDs. */
  deletedWithCrds: KubeObject[];
  /** The operator's own objects among all these kinds, which teardown deletes while the manager still runs. */
  operatorOwned: KubeObject[];
  /** Those of its own objects that are associated resources, which a manager's finalizer may wait for. */
  ownAssociated: KubeObject[];
  /** Objects that no user made and that teardown does not delete, but that the manager must outlive too. */
  lingering: KubeObject[];
}

/** The users' objects that block a removal. */
export function blockersIn({ moduleCrs, associated, instances }: Usage): KubeObject[] {
  return [...moduleCrs, ...associated, ...instances];
}

/** A forced removal deletes the users' objects of the operator's CRDs, and waits for none of the others. */
export function asForced(usage: Usage): Usage {
  const operatorOwned = [...usage.deletedWithCrds, ...usage.operatorOwned];
  return { ...usage, moduleCrs: [], associated: [], instances: [], operatorOwned };
}

/** The kinds that these CRDs define, where they exist. */
export async function kindsDefinedBy(crds: readonly ObjectRef[], reader: ObjectReader): Promise<GroupKind[]> {
  return (await mapParallel(crds, ({ name }) => reader.definedBy(name))).filter((kind) => kind !== undefined);
}

function ofKinds(kinds: readonly GroupKind[]): (object: { apiVersion: string; kind: string }) => boolean {
  const keys = new Set(kinds.map(kindKey));
  return (object) => keys.has(kindKey(kindOf(object)));
}

async function listAll(kinds: readonly AssociatedKind[], reader: ObjectReader): Promise<KubeObject[]> {
  const distinct = uniqueBy(kinds, (kind) => kindKey(kind) + JSON.stringify(kind.scope));
  const all = (await mapParallel(distinct, (kind) => reader.list(kind, kind.scope))).flat();
  // Two scopes of one kind may overlap.
  return kinds.some(({ scope }) => scope) ? uniqueBy(all, objectKey) : all;
}

/**
 * Rejects where any kind cannot be listed. `shared` has the keys of the objects that another operator ships too.
 * A shared CRD stays, so its objects are not waited for.
 */
export async function findUsage(
  footprint: FootprintObjects,
  reader: ObjectReader,
  shared: ReadonlySet<string> = new Set(),
): Promise<Usage> {
  const crdKinds = await kindsDefinedBy(without(footprint.crds, shared), reader);
  const all = await listAll([...declaredKinds(footprint), ...crdKinds], reader);

  const defaultCr = all.find((object) => isDefaultCr(footprint, object));
  const others = all.filter((object) => object !== defaultCr);
  const origins = await sortByOrigin(others, footprint, reader);
  const isModuleCr = ofKinds(footprint.moduleCrKinds ?? []);
  const isAssociated = ofKinds(footprint.associatedKinds);
  const goesWithCrd = ofKinds(crdKinds);
  const isShared = (object: KubeObject): boolean => shared.has(objectKey(object));

  // Garbage may have been a user's, with a finalizer that only the manager can release. Teardown begins only when
  // there is none, so from then on it is what teardown itself has orphaned.
  const [garbage, orphaned] = footprint.teardown ? [[], origins.garbage] : [origins.garbage, []];
  // An object that another operator also ships is that operator's use of this one.
  const othersUse = origins.operator.filter((o) => isShared(o) && goesWithCrd(o));
  const users = [...origins.user, ...garbage, ...othersUse];

  const uids = new Set(all.map(({ metadata }) => metadata.uid));
  const outlivedItsCrs = ({ metadata: { ownerReferences: owners = [] } }: KubeObject): boolean =>
    owners.length > 0 && owners.every((owner) => isModuleCr(owner) && !uids.has(owner.uid));
  const isTornDown = (o: KubeObject): boolean =>
    goesWithCrd(o) || footprint.objects.has(objectKey(o)) || outlivedItsCrs(o);
  const own = origins.operator.filter((object) => !isShared(object));
  const operatorOwned = own.filter(isTornDown);
  return {
    defaultCr,
    moduleCrs: users.filter(isModuleCr),
    associated: users.filter((object) => !isModuleCr(object) && isAssociated(object)),
    instances: users.filter((object) => !isModuleCr(object) && !isAssociated(object)),
    deletedWithCrds: users.filter(goesWithCrd),
    operatorOwned,
    ownAssociated: operatorOwned.filter((object) => !isModuleCr(object) && isAssociated(object)),
    lingering: [...orphaned, ...own.filter((o) => !isTornDown(o) && (isModuleCr(o) || isTerminating(o)))],
  };
}
