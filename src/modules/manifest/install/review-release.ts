// Finds out, changing nothing, whether a release would be applied or held. The reconciler and `plan` both ask here.
import { describeRef } from '../../../api/describe.ts';
import type { Manifest } from '../../../api/kinds.ts';
import type { ObjectReader } from '../../../api/reader.ts';
import type { Target } from '../../../apply/decide/plan.ts';
import { conflictsOf } from '../../../apply/decide/sharing.ts';
import { type BlockedUpdate, isAnyPresent, type Preflight, preflight } from '../../../apply/preflight.ts';
import { mapParallel } from '../../../base/map-parallel.ts';
import { Cluster } from '../../../kube/cluster.ts';
import { dispose, whyNotDeleted } from '../../../protection/disposal.ts';
import { surveyDeletion } from '../../../protection/survey.ts';
import { replacementRules } from '../decide/drops.ts';
import type { Report } from '../decide/report.ts';
import { ClaimRegistry } from './claims.ts';
import { findDataHolds } from './data-holds.ts';
import { type HeldRelease, judgeConflicts, judgeDataHolds, judgePreflight } from './holds.ts';
import { type LoadedRelease, targetsOf } from './loaded.ts';

export interface ReleaseReview {
  next: LoadedRelease;
  previous?: LoadedRelease;
  /** Narrows targets to those that may differ from the cluster. */
  changed(targets: readonly Target[]): Target[];
  claims: ClaimRegistry;
}

export interface Rejection {
  report: Report;
  /** Set where only other modules stand in the way. */
  proposed?: Target[];
}

export interface Reviewed {
  targets: Target[];
  found: Preflight;
  rejection?: Rejection;
}

export const NOTHING_FOUND: Preflight = { refusals: [], blockedUpdates: [], misfits: [], doubts: [] };

function heldRelease({ status }: Manifest, { next }: ReleaseReview): HeldRelease {
  return { ...next.installed, isUpgrade: status?.installed !== undefined };
}

/** Where the installed version is only being fetched again, it is in the cluster as it is. */
function isRefetched({ status }: Manifest, { next, previous }: ReleaseReview): boolean {
  return !previous && status?.installed?.version === next.installed.version;
}

export async function findConflict(
  manifest: Manifest,
  all: readonly Manifest[],
  review: ReleaseReview,
): Promise<Report | undefined> {
  const targets = targetsOf(review.next, manifest);
  const claims = await review.claims.claimsOn(targets, manifest, all);
  const installed = isRefetched(manifest, review) ? targets : (review.previous?.plan.targets ?? []);
  return judgeConflicts(conflictsOf(targets, installed, claims), heldRelease(manifest, review));
}

/** `allow-replace` does not extend to an object whose deletion would lose something. */
async function withReplacementChecked(
  update: BlockedUpdate,
  manifest: Manifest,
  reader: ObjectReader,
): Promise<BlockedUpdate> {
  const live = update.replaceable ? await reader.get(update.ref) : undefined;
  if (!live) return update;
  const rules = replacementRules(manifest);
  const why = whyNotDeleted(dispose(await surveyDeletion([live], rules.ownership, reader), rules));
  if (why === undefined) return update;
  const remedy = `${describeRef(update.ref)} cannot be deleted and created again, because ${why}. Keep the field as it was.`;
  return { ...update, replaceable: false, changes: update.changes.map((change) => ({ ...change, remedy })) };
}

export async function reviewRelease(
  cluster: Cluster,
  manifest: Manifest,
  all: readonly Manifest[],
  review: ReleaseReview,
  tryOut: typeof preflight = preflight,
): Promise<Reviewed> {
  const { next } = review;
  const [targets, step] = [targetsOf(next, manifest), heldRelease(manifest, review)];
  if (next.plan.waitingFor !== undefined)
    return {
      targets,
      found: NOTHING_FOUND,
      rejection: { report: { reason: 'Installing', message: next.plan.waitingFor } },
    };

  // A first install can harm nothing that runs, so it skips the dry run.
  const running = step.isUpgrade || (await isAnyPresent(cluster.client, targets));
  const tried = running ? await tryOut(cluster.client, targets, review.changed(targets)) : NOTHING_FOUND;
  const blockedUpdates = await mapParallel(tried.blockedUpdates, (update) =>
    withReplacementChecked(update, manifest, cluster.live),
  );
  const found = { ...tried, blockedUpdates };
  const proposal = { manifest, all, targets, release: next.installed };
  const holds = running && !isRefetched(manifest, review) ? await findDataHolds(proposal, cluster) : [];
  // allow-replace must not be suggested for another module's object, or for a user's.
  const [blocked, conflict] = [
    judgeDataHolds(holds, step) ?? judgePreflight(found, step),
    await findConflict(manifest, all, review),
  ];
  if (blocked) return { targets, found, rejection: { report: conflict ?? blocked } };
  return { targets, found, rejection: conflict && { report: conflict, proposed: targets } };
}
