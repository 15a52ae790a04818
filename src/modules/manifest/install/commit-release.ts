// Records a fetched release as the installed one, if all of it can be applied.
import { isMandatory } from '../../../api/manifest.ts';
import type { Preflight } from '../../../apply/preflight.ts';
import { isDowngrade } from '../../../catalogue/versions.ts';
import { ManifestStore } from '../../../sources/manifest-store.ts';
import { sentence } from '../../../text/wording.ts';
import type { ReconcileContext } from '../context.ts';
import { inventoryWith } from '../decide/drops.ts';
import type { LoadedRelease } from './loaded.ts';
import { explainMisfits, toRecord } from './misfits.ts';
import {
  findConflict,
  type Rejection,
  type ReleaseReview,
  type Reviewed,
  reviewRelease,
} from './review-release.ts';

export interface ReleaseCommit extends ReleaseReview {
  bytes: Uint8Array;
  /** Stores the manifest and then runs `refer`, for one module of a cluster at a time. */
  keep: ManifestStore['keep'];
}

async function recordRelease(
  record: ReconcileContext['record'],
  { installed }: LoadedRelease,
  { targets, found }: Reviewed,
): Promise<void> {
  const { manifest } = record;
  await record.write({
    installed: { ...installed, channel: manifest.status?.installed?.channel },
    ...inventoryWith(manifest, targets),
    replacing: found.blockedUpdates.length === 0 ? undefined : found.blockedUpdates.map(({ ref }) => ref),
    misfits: toRecord(manifest.status?.misfits, found.misfits),
    // The last report spoke of the release before, and does not count until this reconciliation makes its own.
    observedGeneration: undefined,
  });
}

async function emitFindings(emit: ReconcileContext['emit'], { misfits, doubts }: Preflight): Promise<void> {
  if (misfits.length > 0)
    await emit({ type: 'Warning', reason: 'SchemaTightened', message: explainMisfits(misfits) });
  if (doubts.length === 0) return;
  const message = `objects were not checked against the new CRD schema: ${doubts.map(sentence).join(' ')}`;
  await emit({ type: 'Warning', reason: 'SchemaUnchecked', message });
}

/** The record comes before the first object is applied, so that no crash can leave one that the inventory lacks. */
export async function commitRelease(
  { lifecycle, cluster, record, emit }: ReconcileContext,
  commit: ReleaseCommit,
): Promise<Rejection | undefined> {
  const { manifest } = record;
  const reviewed = await reviewRelease(cluster, manifest, lifecycle.allManifests(), commit);
  if (reviewed.rejection) return reviewed.rejection;

  // Checked again, one module at a time: of two that are enabled together, the second must see the first.
  const late = await commit.keep(commit.bytes, async () => {
    const report = await findConflict(manifest, await lifecycle.live.manifests(), commit);
    if (!report) await recordRelease(record, commit.next, reviewed);
    return report;
  });
  if (late) return { report: late, proposed: reviewed.targets };
  await emitFindings(emit, reviewed.found);
  const [from, to] = [manifest.status?.installed?.version, commit.next.installed.version];
  // Any other module goes back only where a person has pinned it.
  if (isMandatory(manifest) && isDowngrade(from, to))
    await emit({
      type: 'Warning',
      reason: 'Downgraded',
      message: `its mandatory version was lowered from ${from} to ${to}`,
    });
  return undefined;
}
