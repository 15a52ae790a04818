import { describeObject, summarise } from '../../../api/describe.ts';
import { isNamespace, isPermanentNamespace, keysOf, without } from '../../../api/inventory.ts';
import { inventoryOf, isDefaultPlace, sharedKeys } from '../../../api/manifest.ts';
import { isTerminating, objectKey, refKey, refOf } from '../../../api/object.ts';
import type { Target } from '../../../apply/decide/plan.ts';
import { deleteInOrder, findApplied, type KeptObject } from '../../../apply/delete.ts';
import type { ReconcileContext } from '../context.ts';
import { footprintOf } from '../decide/footprint.ts';
import type { Report } from '../decide/report.ts';

export function explainKept(kept: KeptObject): string {
  const why = 'data' in kept ? `it holds ${summarise(kept.data)}` : `its contents are unknown: ${kept.doubt}`;
  return `${describeObject(kept.object)} is kept, because ${why}`;
}

/** Deletes what the inventory lists and the manifest no longer has. Reports what had to stay. */
export async function prune(
  { lifecycle, cluster, record, emit }: ReconcileContext,
  targets: readonly Target[],
): Promise<Report | undefined> {
  const { manifest } = record;
  const wanted = targets.map(({ ref }) => ref);
  const stale = without(inventoryOf(manifest), keysOf(wanted));
  if (stale.length === 0) return undefined;

  // Whatever still runs in a dropped Namespace keeps it, and so do the default CR and other modules' objects.
  const defaults = stale.filter((ref) => isDefaultPlace(manifest, ref));
  if (manifest.status?.defaultResource) defaults.push(manifest.status.defaultResource);
  const shared = sharedKeys(manifest, await lifecycle.live.manifests());
  const keep = new Set([...keysOf([...wanted, ...defaults]), ...shared]);
  const unwanted = without(stale, keep).filter(
    (ref) => !(isNamespace(ref) && isPermanentNamespace(ref.name, lifecycle.namespace)),
  );
  // An inherited inventory may give a namespace to an object that has none, and so list a wanted one under another key.
  const live = (await findApplied(unwanted, cluster.live)).filter((object) => !keep.has(objectKey(object)));
  const kept = await deleteInOrder(cluster, live, { ownership: footprintOf(manifest), keep });

  const staying = keysOf(kept.map(({ object }) => refOf(object)));
  const dropped = stale.filter((ref) => staying.has(refKey(ref)));
  await record.write({ synced: [...wanted, ...dropped], dropped });
  const deleted = live.filter((object) => !staying.has(objectKey(object)) && !isTerminating(object));
  if (deleted.length > 0)
    await emit({ type: 'Normal', reason: 'Pruned', message: `pruned ${summarise(deleted)}` });
  if (kept.length === 0) return undefined;
  return { reason: 'Ready', message: `no longer in the manifest: ${kept.map(explainKept).join('; ')}` };
}
