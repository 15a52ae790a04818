// The footprint of a module, from its Manifest.
import { lacksPartOf } from '../../../api/invalid.ts';
import { distinctKinds, isCrd, isWorkload, keysOf } from '../../../api/inventory.ts';
import type { Manifest, Release } from '../../../api/kinds.ts';
import {
  defaultCrOf,
  inventoryOf,
  isForced,
  isRemoving,
  moduleOf,
  otherModules,
  ownsDefaultCr,
  sharedKeys,
  shippedBy,
  targetNamespaceOf,
  wantedRelease,
} from '../../../api/manifest.ts';
import { kindOf, type ObjectRef, refKey, refOf, sameKind } from '../../../api/object.ts';
import type { ObjectReader } from '../../../api/reader.ts';
import { SECRETS } from '../../../api/resources.ts';
import type { DefaultCr, Footprint } from '../../../protection/footprint.ts';
import { type ObjectPattern, parseObjectPatterns } from '../../../protection/ownership.ts';
import type { DataMark } from '../../../protection/retention.ts';
import { findUsage, type Usage } from '../../../protection/usage.ts';

/** The manager that the template names, else every workload of the manifest. */
function managersOf(manifest: Manifest): ObjectRef[] {
  const objects = shippedBy(manifest);
  const manager = manifest.status?.installed?.manager;
  if (!manager) return objects.filter(isWorkload);
  const { group, kind, name } = manager;
  const shipped = objects.find((ref) => sameKind(ref, manager) && ref.name === name);
  return [
    {
      group,
      kind,
      name,
      namespace: manager.namespace || (shipped?.namespace ?? targetNamespaceOf(manifest.status?.installed)),
    },
  ];
}

/** Where the default CR is, or else where the installed template would put it. */
function placeDefaultCr(manifest: Manifest): DefaultCr | undefined {
  const { installed, defaultResource: recorded } = manifest.status ?? {};
  const template = defaultCrOf(installed);
  const at = recorded ?? (template && refOf(template));
  const managed = recorded !== undefined && ownsDefaultCr(manifest);
  return at && { at, managed, finalizer: installed?.managerFinalizer, deletedUid: recorded?.deletedUid };
}

function marksOf(manifest: Manifest): Map<string, DataMark> {
  const { installed, retention } = manifest.status ?? {};
  if (retention) return new Map(retention.map((mark) => [refKey(mark), mark]));
  // An earlier Modwarden left placeholders to be filled, and did not record which. Lifecycle Manager overwrites them.
  const secrets = installed?.digest ? inventoryOf(manifest).filter((ref) => sameKind(ref, SECRETS)) : [];
  return new Map(secrets.map((ref) => [refKey(ref), { unknown: true }]));
}

// Only a hand edit of the Manifest makes them unreadable. Their objects then count as users', which deletes nothing.
function patternsOf(text: string | undefined): ObjectPattern[] | undefined {
  try {
    return text === undefined ? undefined : parseObjectPatterns(text);
  } catch {
    return undefined;
  }
}

function readFootprint(manifest: Manifest): Footprint {
  const { installed, defaultResource, state, replacing = [], teardown } = manifest.status ?? {};
  // Both releases count: a newer template may know of more to wait for, though it has not been applied yet.
  const releases: Release[] = [installed ?? {}, wantedRelease(manifest)];
  const defaultCrs = releases.flatMap((release) => defaultCrOf(release) ?? []);
  const crds = inventoryOf(manifest).filter(isCrd);
  const shipped = new Set(shippedBy(manifest).flatMap((ref) => (isCrd(ref) ? [ref.name] : [])));
  const patterns = installed?.operatorMadeObjects;
  const [name, removing] = [moduleOf(manifest), isRemoving(manifest)];
  return {
    name,
    title: `module "${name}"`,
    managers: managersOf(manifest),
    crds,
    droppedCrds: crds.map((crd) => crd.name).filter((crd) => !shipped.has(crd)),
    defaultCr: placeDefaultCr(manifest),
    moduleCrKinds: distinctKinds([...defaultCrs.map(kindOf), ...(defaultResource ? [defaultResource] : [])]),
    associatedKinds: distinctKinds(releases.flatMap((release) => release.associatedResources ?? [])),
    objects: keysOf(inventoryOf(manifest)),
    inventory: inventoryOf(manifest),
    marks: marksOf(manifest),
    operatorMade: installed?.operatorMade,
    operatorMadeObjects: patternsOf(patterns),
    guarded:
      (installed !== undefined || lacksPartOf(manifest, ['status', 'installed'])) &&
      state !== 'Unmanaged' &&
      !isForced(manifest),
    replacing: keysOf(replacing),
    removing,
    teardown,
    howToRemove: removing
      ? 'See modwarden status for what its removal waits for'
      : 'Disable the module, which removes it safely',
  };
}

// A cache hands out the same Manifest until it changes, and each review asks for the footprints of all.
const known = new WeakMap<Manifest, Footprint>();

export function footprintOf(manifest: Manifest): Footprint {
  const footprint = known.get(manifest) ?? readFootprint(manifest);
  known.set(manifest, footprint);
  return footprint;
}

/** What blocks the removal of a module, among all the modules of its cluster. */
export function usageAmong(
  all: readonly Manifest[],
  manifest: Manifest,
  reader: ObjectReader,
): Promise<Usage> {
  const footprint = footprintOf(manifest);
  const crds = keysOf(footprint.crds);
  const sharing = otherModules(manifest, all).filter((other) =>
    shippedBy(other).some((ref) => crds.has(refKey(ref))),
  );
  const workloads = sharing.flatMap((other) => [
    ...shippedBy(other).filter(isWorkload),
    ...footprintOf(other).managers,
  ]);
  return findUsage(footprint, reader, { objects: sharedKeys(manifest, all), workloads });
}
