// What a release leaves behind of the one before it, and what a removal takes of the inventory.
import { isNamespace, isPermanentNamespace, keysOf, union, without } from '../../../api/inventory.ts';
import type { InventoryEntry, Manifest, ManifestStatus } from '../../../api/kinds.ts';
import { inventoryOf, isDefaultPlace, isForced, sharedKeys } from '../../../api/manifest.ts';
import {
  foreignFinalizers,
  isTerminating,
  type KubeObject,
  type ObjectRef,
  refKey,
} from '../../../api/object.ts';
import type { Target } from '../../../apply/decide/plan.ts';
import type { DisposalRules } from '../../../protection/disposal.ts';
import { isVolume, markOf } from '../../../protection/retention.ts';
import { footprintOf } from './footprint.ts';

/** What the manifests say of the data in this inventory. Of a dropped object, the manifest that last had it counts. */
export function retentionOf(
  { status }: Manifest,
  targets: readonly Target[],
  inventory: readonly ObjectRef[],
): NonNullable<ManifestStatus['retention']> {
  const dropped = keysOf(without(inventory, keysOf(targets.map(({ ref }) => ref))));
  const marks = targets.flatMap(({ ref, object }) => {
    const mark = markOf(object);
    return mark ? [{ ...ref, ...mark }] : [];
  });
  return [...marks, ...(status?.retention ?? []).filter((ref) => dropped.has(refKey(ref)))];
}

/** The status once these objects are the module's. None leaves the inventory before it has been pruned. */
export function inventoryWith(manifest: Manifest, targets: readonly Target[]): Partial<ManifestStatus> {
  const refs = targets.map(({ ref }) => ref);
  const synced = union([...inventoryOf(manifest), ...(manifest.status?.dropped ?? [])], refs);
  return {
    synced,
    dropped: without(synced, keysOf(refs)),
    retention: retentionOf(manifest, targets, synced),
  };
}

export interface Going {
  refs: InventoryEntry[];
  rules: DisposalRules & { staying: ReadonlySet<string> };
}

function goingWithout(manifest: Manifest, rules: Going['rules']): Going {
  const isPermanent = (ref: ObjectRef): boolean =>
    isNamespace(ref) && isPermanentNamespace(ref.name, manifest.metadata.namespace ?? '');
  return { refs: without(inventoryOf(manifest), rules.staying).filter((ref) => !isPermanent(ref)), rules };
}

/** Whatever still runs in a dropped Namespace keeps it, and so do the default CR and other modules' objects. */
export function goingInPrune(
  manifest: Manifest,
  wanted: readonly ObjectRef[],
  all: readonly Manifest[],
): Going {
  const defaults = inventoryOf(manifest).filter((ref) => isDefaultPlace(manifest, ref));
  const recorded = manifest.status?.defaultResource;
  const staying = new Set([
    ...keysOf([...wanted, ...defaults, ...(recorded ? [recorded] : [])]),
    ...sharedKeys(manifest, all),
  ]);
  return goingWithout(manifest, { occasion: 'prune', ownership: footprintOf(manifest), staying });
}

export function goingInRemoval(manifest: Manifest, all: readonly Manifest[]): Going {
  const [ownership, staying] = [footprintOf(manifest), sharedKeys(manifest, all)];
  return goingWithout(manifest, {
    occasion: 'removal',
    ownership,
    staying,
    pastBlockers: isForced(manifest),
  });
}

/** A claim that only Kubernetes still holds goes once no pod uses it, and needs nothing of the module for that. */
export function isAwaited(object: KubeObject): boolean {
  return !(isVolume(object) && isTerminating(object) && foreignFinalizers(object).length === 0);
}

export function replacementRules(manifest: Manifest): DisposalRules {
  return { occasion: 'replacement', ownership: footprintOf(manifest) };
}
