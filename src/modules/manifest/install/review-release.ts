// Finds out, changing nothing, whether a release would be applied or held. The reconciler and `plan` both ask here.
import { describeRef } from '../../../api/describe.ts';
import type { Manifest } from '../../../api/kinds.ts';
import { MAX_RECORD_BYTES } from '../../../api/limits.ts';
import { inventoryOf } from '../../../api/manifest.ts';
import type { ObjectReader } from '../../../api/reader.ts';
import type { Migration } from '../../../apply/decide/migration.ts';
import type { Target } from '../../../apply/decide/plan.ts';
import { conflictsOf } from '../../../apply/decide/sharing.ts';
import type { Failure } from '../../../apply/failure.ts';
import { type BlockedUpdate, isAnyPresent, type Preflight, preflight } from '../../../apply/preflight.ts';
import { mapParallel } from '../../../base/map-parallel.ts';
import { Cluster } from '../../../kube/cluster.ts';
import { dispose, whyNotDeleted } from '../../../protection/disposal.ts';
import { surveyDeletion } from '../../../protection/survey.ts';
import { inventoryWith, replacementRules } from '../decide/drops.ts';
import { explainRecordSize, recordBytesWith } from '../decide/record-size.ts';
import type { Report } from '../decide/report.ts';
import { ClaimRegistry } from './claims.ts';
import {
  type DueMigration,
  excuses,
  findMigrations,
  outageHolds,
  pruneHolds,
  quotaHolds,
  storageHolds,
} from './cluster-holds.ts';
import { dropHolds } from './drop-holds.ts';
import {
  type HeldRelease,
  judgeConflicts,
  judgeHolds,
  judgePreflight,
  type Proposal,
  type ReleaseHold,
} from './holds.ts';
import { ignoringIn, type LoadedRelease, targetsOf } from './loaded.ts';
import { toRecord } from './misfits.ts';
import { placeHolds } from './place-holds.ts';
import { takeoverHolds } from './takeover-holds.ts';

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
  /** Set where only these migrations have to come first. */
  migrations?: Migration[];
}

export interface Reviewed {
  targets: Target[];
  found: Preflight;
  rejection?: Rejection;
  /** What is migrated before the release is applied, with no need for a person. */
  migrations: Migration[];
  /** None of it is in the cluster. */
  isFirst?: boolean;
}

const NOTHING_FOUND: Preflight = {
  refusals: [],
  outages: [],
  schemaChanges: [],
  blockedUpdates: [],
  misfits: [],
  doubts: [],
};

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

/** Both versions' objects are in the inventory until the old ones have been pruned. */
function sizeHold(
  manifest: Manifest,
  review: ReleaseReview,
  targets: readonly Target[],
  found: Preflight,
): Report | undefined {
  const bytes = recordBytesWith(manifest, {
    installed: review.next.installed,
    ...inventoryWith(manifest, targets),
    replacing: found.blockedUpdates.map(({ ref }) => ref),
    misfits: toRecord(manifest.status?.misfits, found.misfits),
  });
  if (bytes <= MAX_RECORD_BYTES || isRefetched(manifest, review)) return undefined;
  const steps = manifest.status?.installed
    ? ', or spread the change over several versions that each drop fewer objects'
    : '';
  const hold = {
    fact: explainRecordSize(bytes),
    remedy: `Split it into several modules${steps}.`,
    awaits: [],
  };
  return judgeHolds([hold], heldRelease(manifest, review));
}

/** Each kind of hold is looked for only if none before it was found. */
async function findHold(
  cluster: Cluster,
  proposal: Proposal,
  review: ReleaseReview,
  found: Preflight,
  due: readonly DueMigration[],
): Promise<Report | undefined> {
  const { manifest } = proposal;
  const step = heldRelease(manifest, review);
  const isNew = !isRefetched(manifest, review);
  const ofData = isNew
    ? [
        ...(await placeHolds(proposal, cluster.live)),
        ...(await dropHolds(proposal, cluster.live)),
        ...(await takeoverHolds(proposal, cluster)),
      ]
    : [];
  const ofCluster = async (): Promise<ReleaseHold[]> => [
    ...(await outageHolds(found.outages, cluster.live)),
    ...(await quotaHolds(proposal, cluster)),
    ...(await pruneHolds(proposal, cluster)),
  ];
  // allow-replace must not be suggested for a user's object, nor a migration for a release that would be held anyway.
  return (
    judgeHolds(ofData, step) ??
    judgeHolds(isNew ? await ofCluster() : [], step) ??
    judgePreflight(found, step) ??
    judgeHolds(storageHolds(due, proposal), step)
  );
}

/** `alsoExcused` is for someone who lacks the right to make dry runs. */
export async function reviewRelease(
  cluster: Cluster,
  manifest: Manifest,
  all: readonly Manifest[],
  review: ReleaseReview,
  alsoExcused: (failure: Failure) => boolean = () => false,
): Promise<Reviewed> {
  const { next } = review;
  const { targets, mismatch } = ignoringIn(next, manifest);
  const rejected = (report: Report): Reviewed => ({
    targets,
    found: NOTHING_FOUND,
    migrations: [],
    rejection: { report },
  });
  if (next.plan.waitingFor !== undefined)
    return rejected({ reason: 'Installing', message: next.plan.waitingFor, awaitsKind: true });
  if (mismatch && !isRefetched(manifest, review))
    return rejected({ reason: 'PatchFailed', message: mismatch.message });
  const tooLarge = sizeHold(manifest, review, targets, NOTHING_FOUND);
  if (tooLarge) return rejected(tooLarge);

  // A first install can harm nothing that runs, so it skips the dry run.
  const running =
    manifest.status?.installed !== undefined ||
    inventoryOf(manifest).length > 0 ||
    (await isAnyPresent(cluster.client, targets));
  const proposal = { manifest, all, targets, changed: review.changed(targets), release: next.installed };
  const isExcused = excuses(proposal, cluster.live);
  const tried = running
    ? await preflight(
        cluster.client,
        targets,
        proposal.changed,
        async (failure) => alsoExcused(failure) || isExcused(failure),
      )
    : NOTHING_FOUND;
  const blockedUpdates = await mapParallel(tried.blockedUpdates, (update) =>
    withReplacementChecked(update, manifest, cluster.live),
  );
  const found = { ...tried, blockedUpdates };
  const due = await findMigrations(found.schemaChanges, cluster.live);
  const [blocked, conflict] = [
    running
      ? ((await findHold(cluster, proposal, review, found, due)) ??
        sizeHold(manifest, review, targets, found))
      : undefined,
    await findConflict(manifest, all, review),
  ];
  // Nor may allow-replace be suggested for another module's object.
  const report = conflict ?? blocked;
  const migrations = report ? [] : due.flatMap(({ migration }) => migration ?? []);
  return {
    targets,
    found,
    migrations,
    isFirst: !running,
    rejection: report && { report, proposed: blocked ? undefined : targets },
  };
}
