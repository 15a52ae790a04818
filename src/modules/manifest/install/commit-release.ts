// Records a fetched release as the installed one, if all of it can be applied.
import { keysOf, union, without } from '../../../api/inventory.ts';
import type { Manifest } from '../../../api/kinds.ts';
import { inventoryOf } from '../../../api/manifest.ts';
import type { Target } from '../../../apply/decide/plan.ts';
import { conflictsOf } from '../../../apply/decide/sharing.ts';
import { isAnyPresent, type Preflight, preflight } from '../../../apply/preflight.ts';
import type { ManifestStore } from '../../../sources/manifest-store.ts';
import { sentence } from '../../../text/wording.ts';
import type { ReconcileContext } from '../context.ts';
import type { Report } from '../decide/report.ts';
import { ClaimRegistry } from './claims.ts';
import { judgeConflicts, judgePreflight } from './holds.ts';
import { type LoadedRelease, targetsOf } from './loaded.ts';
import { explainMisfits, toRecord } from './misfits.ts';

export interface ReleaseCommit {
  next: LoadedRelease;
  bytes: Uint8Array;
  previous?: LoadedRelease;
  /** Narrows targets to those that may differ from the cluster. */
  changed(targets: readonly Target[]): Target[];
  /** Stores the manifest and then runs `refer`, for one module of a cluster at a time. */
  keep: ManifestStore['keep'];
  claims: ClaimRegistry;
}

export interface Rejection {
  report: Report;
  /** Set where only other modules stand in the way. */
  proposed?: Target[];
}

const NOTHING_FOUND: Preflight = { refusals: [], blockedUpdates: [], misfits: [], doubts: [] };

async function recordRelease(
  record: ReconcileContext['record'],
  { installed }: LoadedRelease,
  targets: readonly Target[],
  found: Preflight,
): Promise<void> {
  const { manifest } = record;
  const refs = targets.map(({ ref }) => ref);
  const synced = union(inventoryOf(manifest), refs);
  await record.write({
    installed: { ...installed, channel: manifest.status?.installed?.channel },
    synced,
    dropped: without(synced, keysOf(refs)),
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
  context: ReconcileContext,
  commit: ReleaseCommit,
): Promise<Rejection | undefined> {
  const { lifecycle, cluster, record, emit } = context;
  const [{ client }, { manifest }] = [cluster, record];
  const { next, bytes, previous, keep, claims: registry } = commit;
  if (next.plan.waitingFor !== undefined)
    return { report: { reason: 'Installing', message: next.plan.waitingFor } };
  const targets = targetsOf(next, manifest);
  const step = { ...next.installed, isUpgrade: manifest.status?.installed !== undefined };
  const findConflict = async (all: readonly Manifest[]): Promise<Report | undefined> => {
    const claims = await registry.claimsOn(targets, manifest, all);
    // Where the installed version is only being fetched again, it is in the cluster as it is.
    const refetched = !previous && manifest.status?.installed?.version === next.installed.version;
    const installed = refetched ? targets : (previous?.plan.targets ?? []);
    return judgeConflicts(conflictsOf(targets, installed, claims), step);
  };

  // A first install can harm nothing that runs, so it skips the dry run.
  const running = step.isUpgrade || (await isAnyPresent(client, targets));
  const found = running ? await preflight(client, targets, commit.changed(targets)) : NOTHING_FOUND;
  const [blocked, conflict] = [judgePreflight(found, step), await findConflict(lifecycle.allManifests())];
  // allow-replace must not be suggested for another module's object.
  if (blocked) return { report: conflict ?? blocked };
  if (conflict) return { report: conflict, proposed: targets };

  // Checked again, one module at a time: of two that are enabled together, the second must see the first.
  const late = await keep(bytes, async () => {
    const report = await findConflict(await lifecycle.live.manifests());
    if (!report) await recordRelease(record, next, targets, found);
    return report;
  });
  if (late) return { report: late, proposed: targets };
  await emitFindings(emit, found);
  return undefined;
}
