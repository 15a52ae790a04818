// Who still needs a module: the one count behind the removal steps, their messages and the contracts.
import { isCrd, without } from '../api/inventory.ts';
import type { Manifest } from '../api/kinds.ts';
import { associatedKinds, declaredKinds, inventoryOf, moduleKinds, ownsDefaultCr } from '../api/manifest.ts';
import {
  type GroupKind,
  isTerminating,
  kindKey,
  kindOf,
  type KubeObject,
  objectKey,
  refKey,
} from '../api/object.ts';
import type { ObjectReader } from '../api/reader.ts';
import { uniqueBy } from '../base/collections.ts';
import { each } from '../base/each.ts';
import { makerOf } from '../modules/manifest/decide/footprint.ts';
import { sortByOrigin } from './ownership.ts';

export interface Usage {
  defaultCr?: KubeObject;
  /** User-made, other than the default CR. Each object stands in the first of these three lists that fits. */
  moduleCrs: KubeObject[];
  associated: KubeObject[];
  instances: KubeObject[];
  /** Those of the three lists that the module's CRDs would take with them. */
  doomed: KubeObject[];
  /** The module's own objects among all these kinds, which teardown deletes while the manager still runs. */
  leftovers: KubeObject[];
  /** Those of the leftovers that are associated resources, which a manager's finalizer may wait for. */
  ownAssociated: KubeObject[];
  /** Objects that no user made and that are not ours to delete, but that the manager must outlive too. */
  lingering: KubeObject[];
}

/** The count as a forced removal sees it: users' objects of the departing kinds are deleted, and the rest are not waited for. */
export function disregardUsers(usage: Usage): Usage {
  const leftovers = [...usage.doomed, ...usage.leftovers];
  return { ...usage, moduleCrs: [], associated: [], instances: [], leftovers };
}

export function userMade({ moduleCrs, associated, instances }: Usage): KubeObject[] {
  return [...moduleCrs, ...associated, ...instances];
}

export function isDefaultCr(manifest: Manifest, object: KubeObject): boolean {
  const recorded = manifest.status?.defaultResource;
  if (!recorded || !ownsDefaultCr(manifest) || refKey(recorded) !== objectKey(object)) return false;
  return recorded.deletedUid === undefined || recorded.deletedUid === object.metadata.uid;
}

/** The kinds that go with the module's CRDs. A CRD that another module also ships stays, and is not waited for. */
export async function departingKinds(
  manifest: Manifest,
  shared: ReadonlySet<string>,
  reader: ObjectReader,
): Promise<GroupKind[]> {
  const crds = without(inventoryOf(manifest), shared).filter(isCrd);
  return (await each(crds, ({ name }) => reader.definedBy(name))).filter((kind) => kind !== undefined);
}

function ofKinds(kinds: readonly GroupKind[]): (object: { apiVersion: string; kind: string }) => boolean {
  const keys = new Set(kinds.map(kindKey));
  return (object) => keys.has(kindKey(kindOf(object)));
}

/** Rejects where any kind cannot be listed. */
export async function findUsage(
  manifest: Manifest,
  shared: ReadonlySet<string>,
  reader: ObjectReader,
): Promise<Usage> {
  const departing = await departingKinds(manifest, shared, reader);
  const kinds = uniqueBy([...declaredKinds(manifest), ...departing], kindKey);
  const all = (await each(kinds, (kind) => reader.list(kind))).flat();

  const defaultCr = all.find((object) => isDefaultCr(manifest, object));
  const ownership = makerOf(manifest);
  const origins = await sortByOrigin(
    all.filter((object) => object !== defaultCr),
    ownership,
    reader,
  );
  const isModuleCr = ofKinds(moduleKinds(manifest));
  const isAssociated = ofKinds(associatedKinds(manifest));
  const isDeparting = ofKinds(departing);
  const isShared = (object: KubeObject): boolean => shared.has(objectKey(object));

  // Garbage may have been a user's, with a finalizer that only the manager can release. Once teardown has
  // begun there was none, so it is what teardown itself has orphaned.
  const [garbage, orphaned] = manifest.status?.teardown ? [[], origins.garbage] : [origins.garbage, []];
  // An object that another module also ships is that module's use of this one.
  const users = [...origins.user, ...garbage, ...origins.module.filter((o) => isShared(o) && isDeparting(o))];

  const uids = new Set(all.map(({ metadata }) => metadata.uid));
  const outlivedItsCrs = ({ metadata: { ownerReferences: owners = [] } }: KubeObject): boolean =>
    owners.length > 0 && owners.every((owner) => isModuleCr(owner) && !uids.has(owner.uid));
  const isOurs = (o: KubeObject): boolean =>
    isDeparting(o) || ownership.objects.has(objectKey(o)) || outlivedItsCrs(o);
  const own = origins.module.filter((object) => !isShared(object));
  const leftovers = own.filter(isOurs);
  return {
    defaultCr,
    moduleCrs: users.filter(isModuleCr),
    associated: users.filter((object) => !isModuleCr(object) && isAssociated(object)),
    instances: users.filter((object) => !isModuleCr(object) && !isAssociated(object)),
    doomed: users.filter(isDeparting),
    leftovers,
    ownAssociated: leftovers.filter((object) => !isModuleCr(object) && isAssociated(object)),
    lingering: [...orphaned, ...own.filter((o) => !isOurs(o) && (isModuleCr(o) || isTerminating(o)))],
  };
}
