// Who still needs a module: the one count behind the removal steps, their messages and the contracts.
import type { Manifest } from '../api/kinds.ts';
import {
  type GroupKind,
  kindKey,
  kindOf,
  type KubeObject,
  objectKey,
  refKey,
  uniqueBy,
} from '../api/object.ts';
import type { ObjectReader } from '../api/reader.ts';
import { each } from '../apply/each.ts';
import { isCrd, without } from '../apply/inventory.ts';
import { sortByOrigin } from '../apply/ownership.ts';
import { associatedKinds, inventoryOf, makerOf, moduleKinds, ownsDefaultCr } from './installation.ts';

export interface Census {
  defaultCr?: KubeObject;
  /** User-made, other than the default CR. Each object stands in the first of these three lists that fits. */
  moduleCrs: KubeObject[];
  associated: KubeObject[];
  instances: KubeObject[];
  /** The module's own objects among all these kinds, which teardown deletes while the manager still runs. */
  leftovers: KubeObject[];
  /** Module CRs that no user made and that are not ours to delete. The manager must outlive them too. */
  lingering: KubeObject[];
}

export function userMade({ moduleCrs, associated, instances }: Census): KubeObject[] {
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

function ofKinds(kinds: readonly GroupKind[]): (object: KubeObject) => boolean {
  const keys = new Set(kinds.map(kindKey));
  return (object) => keys.has(kindKey(kindOf(object)));
}

/** Rejects where any kind cannot be listed. */
export async function takeCensus(
  manifest: Manifest,
  shared: ReadonlySet<string>,
  reader: ObjectReader,
): Promise<Census> {
  const departing = await departingKinds(manifest, shared, reader);
  const kinds = uniqueBy([...moduleKinds(manifest), ...associatedKinds(manifest), ...departing], kindKey);
  const all = (await each(kinds, (kind) => reader.list(kind))).flat();

  const defaultCr = all.find((object) => isDefaultCr(manifest, object));
  const maker = makerOf(manifest);
  const origins = await sortByOrigin(
    all.filter((object) => object !== defaultCr),
    maker,
    reader,
  );
  // Garbage may have been a user's, with a finalizer that only the manager can release.
  const users = [...origins.user, ...origins.garbage];

  const isModuleCr = ofKinds(moduleKinds(manifest));
  const isAssociated = ofKinds(associatedKinds(manifest));
  const isDeparting = ofKinds(departing);
  const unshared = origins.module.filter((object) => !shared.has(objectKey(object)));
  const isOurs = (object: KubeObject): boolean => isDeparting(object) || maker.objects.has(objectKey(object));
  return {
    defaultCr,
    moduleCrs: users.filter(isModuleCr),
    associated: users.filter((object) => !isModuleCr(object) && isAssociated(object)),
    instances: users.filter((object) => !isModuleCr(object) && !isAssociated(object)),
    leftovers: unshared.filter(isOurs),
    lingering: unshared.filter((object) => !isOurs(object) && isModuleCr(object)),
  };
}
