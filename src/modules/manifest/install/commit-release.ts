// Records a fetched release as the installed one, if all of it can be applied.
import { summarise } from '../../../api/describe.ts';
import { keysOf } from '../../../api/inventory.ts';
import type { Manifest } from '../../../api/kinds.ts';
import { isMandatory } from '../../../api/manifest.ts';
import { objectKey } from '../../../api/object.ts';
import { relabelOwners } from '../../../apply/migrate.ts';
import type { Preflight } from '../../../apply/preflight.ts';
import type { SchemaChange } from '../../../apply/schema-checks.ts';
import { mapParallel } from '../../../base/map-parallel.ts';
import { isDowngrade } from '../../../catalogue/versions.ts';
import { KubeClient } from '../../../kube/client.ts';
import { attempt } from '../../../problems/errors.ts';
import { ManifestStore } from '../../../sources/manifest-store.ts';
import { firstFew, sentence } from '../../../text/wording.ts';
import type { ReconcileContext } from '../context.ts';
import { inventoryWith } from '../decide/drops.ts';
import { historyAfterRelease } from '../decide/history.ts';
import { dropFormerInventory, readFormerInventory } from '../former-inventory.ts';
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
  manifest: Manifest,
  { installed }: LoadedRelease,
  { targets, found }: Reviewed,
): Promise<void> {
  await record.write({
    installed: { ...installed, channel: manifest.status?.installed?.channel },
    history: historyAfterRelease(manifest, installed, new Date()),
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

// A client that cannot be served this way is no reason to hold the release: modwarden migrate --crd mends its objects later too.
async function beforeVersionsGo(
  client: KubeClient,
  { live, crd }: SchemaChange,
  emit: ReconcileContext['emit'],
): Promise<void> {
  if (!live?.spec.versions?.some(({ name }) => !crd.spec.versions?.some((version) => version.name === name)))
    return;
  const done = await attempt(() => relabelOwners(client, live, crd));
  if (done.known) return;
  const { name } = crd.metadata;
  const message = `server-side apply may fail for objects of ${name} that were written at a version which is dropped: ${sentence(done.reason)} Once that is solved, run: modwarden migrate --crd ${name}`;
  await emit({ type: 'Warning', reason: 'MigrationIncomplete', message });
}

/** The record comes before the first object is applied, so that no crash can leave one that the inventory lacks. */
export async function commitRelease(
  { lifecycle, cluster, record, emit }: ReconcileContext,
  commit: ReleaseCommit,
): Promise<Rejection | { isFirst: boolean }> {
  const former = await readFormerInventory(lifecycle.client, record.manifest, cluster.live);
  const { manifest } = former ?? record;
  const reviewed = await reviewRelease(cluster, manifest, lifecycle.allManifests(), commit);
  const { rejection, migrations, found, targets } = reviewed;
  if (rejection) return rejection;
  if (migrations.length > 0) {
    const message = `migrating the stored objects of ${firstFew(migrations.map(({ live }) => live.metadata.name))}`;
    return { report: { reason: 'Installing', message }, migrations };
  }
  await mapParallel(found.schemaChanges, (change) => beforeVersionsGo(cluster.client, change, emit));

  // Checked again, one module at a time: of two that are enabled together, the second must see the first.
  // The list is read before that, so that many modules can share one.
  const all = await lifecycle.live.manifests();
  const late = await commit.keep(commit.bytes, async () => {
    const report = await findConflict(manifest, commit.claims.withRecorded(all), commit);
    if (report) return report;
    const written = await attempt(() => recordRelease(record, manifest, commit.next, reviewed));
    // A write that failed may have been stored all the same.
    const recorded = written.known ? record.manifest : await lifecycle.live.manifest(manifest.metadata.name);
    commit.claims.publish(manifest, { recorded });
    if (!written.known) throw written.cause;
    return undefined;
  });
  if (late) return { report: late, proposed: targets };
  await emitFindings(emit, found);
  if (former) {
    const shipped = keysOf(targets.map(({ ref }) => ref));
    const left = former.others.filter((object) => !shipped.has(objectKey(object)));
    const message = `its old version shipped ${summarise(left)}, which someone has installed anew since, and which is not pruned`;
    if (left.length > 0) await emit({ type: 'Warning', reason: 'NotPruned', message });
    await dropFormerInventory(lifecycle.client, manifest);
  }
  const [from, to] = [manifest.status?.installed?.version, commit.next.installed.version];
  // Any other module goes back only where a person has pinned it.
  if (isMandatory(manifest) && isDowngrade(from, to))
    await emit({
      type: 'Warning',
      reason: 'Downgraded',
      message: `its mandatory version was lowered from ${from} to ${to}`,
    });
  return { isFirst: reviewed.isFirst ?? false };
}
