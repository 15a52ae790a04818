import { summarise } from '../../../api/describe.ts';
import { isWorkload, keysOf, removalRank, without } from '../../../api/inventory.ts';
import { inventoryOf } from '../../../api/manifest.ts';
import { isTerminating, kindOf, type KubeObject, objectKey, refKey, refOf } from '../../../api/object.ts';
import type { ObjectReader } from '../../../api/reader.ts';
import type { Target } from '../../../apply/decide/plan.ts';
import { deleteSafely, findApplied } from '../../../apply/delete.ts';
import {
  type DeletionBlocker,
  type DisposalRules,
  dispose,
  explainBlockers,
  heldBy,
  type Retained,
} from '../../../protection/disposal.ts';
import { servicesGoing } from '../../../protection/hooks.ts';
import { surveyDeletion } from '../../../protection/survey.ts';
import type { ReconcileContext } from '../context.ts';
import { assertInventoriesKnown } from '../decide/backup.ts';
import { goingInPrune, retentionOf } from '../decide/drops.ts';
import type { Report } from '../decide/report.ts';
import { finalizersOf } from '../decide/waits.ts';
import { deleteStrayHooks } from '../hooks.ts';
import { explainKept, retain, retainDetached } from '../retain.ts';

function reportKept(
  containers: readonly Retained[],
  blockers: readonly DeletionBlocker[],
): Report | undefined {
  const held = heldBy(blockers).map(({ object, blockers: own }) => ({ object, why: explainBlockers(own) }));
  if (containers.length + held.length === 0) return undefined;
  return {
    reason: 'Ready',
    message: `no longer in the manifest: ${[...held, ...containers].map(explainKept).join('; ')}`,
    remedy: held.length === 0 ? undefined : 'It is pruned once those are gone, or no longer depend on it.',
    awaits: blockers.map(({ object }) => refOf(object)),
  };
}

/** Those that are to be deleted, and must go before the workloads. */
async function finalizedAmong(
  objects: readonly KubeObject[],
  rules: DisposalRules,
  reader: ObjectReader,
): Promise<KubeObject[]> {
  const early = objects.filter(
    (object) => removalRank(object) > 0 && removalRank(object) < 1 && !isWorkload(kindOf(object)),
  );
  if (early.length === 0) return [];
  const going = new Set(
    dispose(await surveyDeletion(early, rules.ownership, reader), rules).deleted.map(objectKey),
  );
  return early.filter((object) => going.has(objectKey(object)));
}

/** Deletes what the inventory lists and the manifest no longer has. Reports what has to wait. */
export async function prune(
  context: ReconcileContext,
  targets: readonly Target[],
): Promise<Report | undefined> {
  const { lifecycle, cluster, record, emit } = context;
  const { manifest } = record;
  const wanted = targets.map(({ ref }) => ref);
  const stale = without(inventoryOf(manifest), keysOf(wanted));
  if (stale.length === 0) return undefined;

  const all = await lifecycle.live.manifests();
  assertInventoriesKnown(all);
  const { refs, rules } = goingInPrune(manifest, wanted, all);
  // An inherited inventory may give a namespace to an object that has none, and so list a wanted one under another key.
  const live = (await findApplied(refs, cluster.live)).filter(
    (object) => !rules.staying.has(objectKey(object)),
  );
  // A dropped workload may be what releases the finalizers of the others.
  const finalized = live.some((object) => isWorkload(kindOf(object)))
    ? await finalizedAmong(live, rules, cluster.live)
    : [];
  const later = finalized.length === 0 ? [] : live.filter((object) => !finalized.includes(object));
  const now = live.filter((object) => !later.includes(object));
  await deleteStrayHooks(context, servicesGoing(now, rules), rules);
  const { deleted, retained, blockers, detachments } = await deleteSafely(cluster, now, rules);
  await retainDetached(context, detachments);
  // These are pruned once they are empty.
  const containers = retained.filter(({ holds, doubt }) => holds ?? doubt);
  await retain(
    context,
    retained.filter((kept) => !containers.includes(kept)),
  );

  const waiting = keysOf(
    [...[...containers, ...heldBy(blockers)].map(({ object }) => object), ...finalized, ...later].map(refOf),
  );
  const dropped = stale.filter((ref) => waiting.has(refKey(ref)));
  const synced = [...wanted, ...dropped];
  await record.write({ synced, dropped, retention: retentionOf(manifest, targets, synced) });
  const pruned = deleted.filter((object) => !isTerminating(object));
  if (pruned.length > 0)
    await emit({ type: 'Normal', reason: 'Pruned', message: `pruned ${summarise(pruned)}` });
  const message = `pruning waits for ${summarise(finalized)}, held by ${finalizersOf(finalized)}`;
  return finalized.length > 0 ? { reason: 'Ready', message } : reportKept(containers, blockers);
}
