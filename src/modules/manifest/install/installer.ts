import { describeRef } from '../../../api/describe.ts';
import { isAdmissionHook, isCrd, isWebhookConfiguration, keysOf } from '../../../api/inventory.ts';
import type { Installed, Manifest, Release } from '../../../api/kinds.ts';
import { isRemoving, moduleCommand, releaseOf } from '../../../api/manifest.ts';
import { sameKind } from '../../../api/object.ts';
import { Applier, type ApplyResult } from '../../../apply/applier.ts';
import type { Target } from '../../../apply/decide/plan.ts';
import { conflictsOf, contestedKeys, withSharedMetadata } from '../../../apply/decide/sharing.ts';
import { deleteSafely } from '../../../apply/delete.ts';
import { type Drift, explainRepair } from '../../../apply/drift.ts';
import { REPAIR_INTERVAL_MS } from '../../../apply/repair-budget.ts';
import { sameJson } from '../../../base/json.ts';
import type { Cluster } from '../../../kube/cluster.ts';
import { InputError } from '../../../problems/errors.ts';
import { remedyText } from '../../../problems/problem.ts';
import { whyNotDeleted } from '../../../protection/disposal.ts';
import { declaredKinds } from '../../../protection/footprint.ts';
import { whyKept } from '../../../protection/retention.ts';
import type { RawManifest } from '../../../sources/fetch-manifest.ts';
import type { ManifestFetcher } from '../../../sources/fetcher.ts';
import { firstFew } from '../../../text/wording.ts';
import { type ReconcileContext, reportFailure } from '../context.ts';
import { followedChannel, targetRelease } from '../decide/downgrade.ts';
import { inventoryWith, replacementRules } from '../decide/drops.ts';
import { footprintOf } from '../decide/footprint.ts';
import { keepsItsHooks } from '../decide/lifecycle.ts';
import { isHold, type Report } from '../decide/report.ts';
import { pastDeadWebhooks, retireWebhooks } from '../hooks.ts';
import { ClaimRegistry } from './claims.ts';
import { commitRelease, type ReleaseCommit } from './commit-release.ts';
import { Downloads } from './downloads.ts';
import { judgeHolds, reportConflicts, reportIgnoring } from './holds.ts';
import {
  following,
  ignoringIn,
  isLoaded,
  load,
  type LoadedRelease,
  loadInstalled,
  targetsOf,
} from './loaded.ts';
import { Migrations } from './migrations.ts';
import { reviewMisfits } from './misfits.ts';
import { prune } from './prune.ts';
import type { Rejection } from './review-release.ts';

export interface InstallerOptions {
  cluster: Cluster;
  fetcher: ManifestFetcher;
  keep: ReleaseCommit['keep'];
  claims: ClaimRegistry;
  /** Asks for another reconciliation. */
  wake: (afterMs?: number) => void;
}

export interface InstallResult {
  /** The recorded release is in the cluster, whole, and no other is on its way. */
  applied: boolean;
  reports: (Report | undefined)[];
}

/** Without the objects that a removal may delete while the manager still runs, which repair must leave alone. */
function toRepair(manifest: Manifest, targets: readonly Target[], scope: 'everything' | 'manager'): Target[] {
  const declared = declaredKinds(footprintOf(manifest));
  const goesFirst = ({ stage, ref }: Target): boolean =>
    stage === 'instances' || isCrd(ref) || declared.some((kind) => sameKind(kind, ref));
  // One that is marked to be kept may block the removal, and whoever then deletes it must not see it come back.
  const mayBlock = ({ object }: Target): boolean =>
    isRemoving(manifest) && whyKept(object, 'removal') !== undefined;
  return targets.filter(
    (target) =>
      (!goesFirst(target) || (scope === 'everything' && !mayBlock(target))) &&
      (keepsItsHooks(manifest) || !isAdmissionHook(target.ref)),
  );
}

/** After a restore, or where an earlier Modwarden wrote the record. */
async function completeInventory({ record }: ReconcileContext, loaded: LoadedRelease): Promise<void> {
  const { manifest } = record;
  if (!manifest.status?.synced || !manifest.status.retention)
    await record.write(inventoryWith(manifest, targetsOf(loaded, manifest)));
}

async function recordComplete({ record, emit }: ReconcileContext, installed: Installed): Promise<void> {
  const replaced = (record.manifest.status?.replacing ?? []).map(describeRef);
  const channel = followedChannel(record.manifest);
  await record.write({ installed: { ...installed, channel, complete: true }, replacing: undefined });
  if (replaced.length === 0) return;
  const message = `deleted and created again: ${firstFew(replaced, 10)}`;
  await emit({ type: 'Normal', reason: 'Replaced', message });
}

/** Brings one module to the release that its spec asks for, and where it cannot, keeps reconciling the installed one. */
export class Installer {
  readonly #options: InstallerOptions;
  readonly #applier: Applier;
  readonly #downloads: Downloads;
  readonly #migrations: Migrations;
  #loaded: LoadedRelease | undefined;
  /** From when a first install is recorded until its first apply. */
  #isFirst = false;

  constructor(options: InstallerOptions) {
    this.#options = options;
    this.#applier = new Applier(options.cluster);
    this.#downloads = new Downloads(options.fetcher, options.wake);
    this.#migrations = new Migrations(options.cluster.client, options.wake);
  }

  async install(context: ReconcileContext, scope: 'everything' | 'manager'): Promise<InstallResult> {
    const { record } = context;
    const wanted = targetRelease(record.manifest);
    const isSettled = (): boolean => {
      const { installed } = record.manifest.status ?? {};
      return installed?.complete === true && sameJson(releaseOf(installed), wanted);
    };
    this.#loaded = await loadInstalled(this.#options, record.manifest.status?.installed, this.#loaded);
    if (this.#loaded) await completeInventory(context, this.#loaded);
    const rejection = this.#loaded && isSettled() ? undefined : await this.#upgrade(context, wanted);
    const upgrade = rejection?.report;
    this.#options.claims.publish(record.manifest, {
      proposed: { targets: rejection?.proposed, generation: record.manifest.metadata.generation },
      dependsOnOthers: upgrade !== undefined && isHold(upgrade.reason),
    });
    await this.#recover(context, wanted);

    const { installed } = record.manifest.status ?? {};
    if (!installed || !this.#loaded) return { applied: false, reports: [upgrade] };
    const { waitingFor } = this.#loaded.plan;
    const ignoring = ignoringIn(this.#loaded, record.manifest);
    const { targets } = ignoring;
    if (!installed.complete) await retireWebhooks(context, targets);
    // A migration may be passing over a webhook that is down, which a repair would put back in force.
    const due = targets.filter(({ ref }) => !(this.#migrations.isRunning && isWebhookConfiguration(ref)));
    const { result, conflict } = await this.#apply(context, toRepair(record.manifest, due, scope));
    if (result.state !== 'applied') {
      // The remedy may be a corrected file behind the same link.
      if (result.state === 'failed') this.#downloads.repeat();
      const reason = result.state === 'failed' ? 'ApplyFailed' : 'Installing';
      return { applied: false, reports: [upgrade, { reason, message: result.message }] };
    }
    // A CRD that the module needs has gone since it was installed. The rest is repaired, and nothing is pruned.
    if (waitingFor !== undefined)
      return {
        applied: false,
        reports: [upgrade ?? { reason: 'Installing', message: waitingFor, awaitsKind: true }],
      };

    await recordComplete(context, installed);
    const reports = [upgrade, conflict, await prune(context, targets), await reviewMisfits(context)];
    reports.push(this.#loaded.misplaced);
    // An item of ignore may be meant for the release that is on its way.
    reports.push(
      ...reportIgnoring(
        upgrade ? { targets, idle: [] } : ignoring,
        this.#applier.fights.current(),
        record.manifest,
      ),
    );
    if (isSettled()) this.stop();
    return { applied: upgrade?.reason !== 'Installing', reports };
  }

  stop(): void {
    this.#downloads.keepOnly([]);
    this.#migrations.stop();
  }

  /** Fetches an installed release that the store lacks, so that it is still reconciled until the next is applied. */
  async #recover(context: ReconcileContext, wanted: Release): Promise<void> {
    const { installed } = context.record.manifest.status ?? {};
    const lost =
      installed && !this.#loaded && !sameJson(releaseOf(installed), wanted) ? [releaseOf(installed)] : [];
    this.#downloads.keepOnly([wanted, ...lost]);
    const decided = this.#downloads.has(wanted);
    for (const release of decided ? lost : []) await this.#upgrade(context, release);
  }

  async #apply(
    context: ReconcileContext,
    targets: readonly Target[],
  ): Promise<{ result: ApplyResult; conflict?: Report }> {
    const {
      lifecycle,
      cluster,
      record: { manifest },
      emit,
    } = context;
    const { claims: registry, wake } = this.#options;
    const claims = await registry.claimsOn(targets, manifest, lifecycle.allManifests());
    registry.publish(manifest, { installed: this.#loaded });
    if (claims.size > 0) registry.publish(manifest, { dependsOnOthers: true });
    const repairs: Drift[] = [];
    const isFirst = this.#isFirst && claims.size === 0;
    this.#isFirst = false;
    const result = await this.#applier.apply(
      targets.map((target) => withSharedMetadata(target, claims)),
      {
        complete: manifest.status?.installed?.complete === true,
        isFirst,
        contested: contestedKeys(targets, claims),
        replacing: keysOf(manifest.status?.replacing ?? []),
        async remove(live) {
          const why = whyNotDeleted(await deleteSafely(cluster, [live], replacementRules(manifest)));
          if (why !== undefined)
            throw new InputError(`it cannot be deleted and created again, because ${why}`);
        },
        pastDeadWebhooks: (write) => pastDeadWebhooks(context, write),
        onRepair: (drift) => repairs.push(drift),
        onPostponed: () => wake(REPAIR_INTERVAL_MS),
      },
    );
    const message = firstFew(repairs.map(explainRepair).toSorted(), 5);
    if (repairs.length > 0) await emit({ type: 'Warning', reason: 'DriftRepaired', message });
    return { result, conflict: reportConflicts(conflictsOf(targets, [], claims)) };
  }

  /** Makes the wanted release the recorded one, or reports why not: no failure here may stop the repair that follows. */
  async #upgrade(context: ReconcileContext, wanted: Release): Promise<Rejection | undefined> {
    const { installed } = context.record.manifest.status ?? {};
    const fetch = this.#downloads.of(wanted, installed);
    const { result } = fetch;
    const message = `fetching the manifest of version ${wanted.version}`;
    if (!result) return { report: { reason: 'Installing', message } };

    const rejection: Rejection | undefined = result.known
      ? await this.#commit(context, wanted, result.value).catch((error: unknown) => ({
          report: reportFailure(error),
        }))
      : { report: { reason: 'ManifestUnavailable', message: result.reason } };
    if (!rejection) return undefined;
    const { report } = rejection;
    // A hold may last for weeks, and is rarely lifted by another file behind the same link.
    fetch.repeat(isHold(report.reason) ? 'seldom' : 'soon');
    if (!installed) return rejection;
    const stays = `Version ${installed.version} stays installed.`;
    // Nothing may follow a command.
    const remedy = report.command ? `${stays} ${report.remedy}` : `${remedyText(report)} ${stays}`.trim();
    return { ...rejection, report: { ...report, remedy } };
  }

  async #commit(
    context: ReconcileContext,
    release: Release,
    { digest, images, bytes, objects }: RawManifest,
  ): Promise<Rejection | undefined> {
    const { cluster, keep, claims } = this.#options;
    const previous = this.#loaded;
    const installed = { ...release, digest, images };
    if (isLoaded(previous, installed)) return undefined;
    const next = following(previous, await load(installed, objects, cluster));
    const changed = (targets: readonly Target[]): Target[] => this.#applier.changed(targets);
    const outcome = await commitRelease(context, { next, bytes, previous, changed, keep, claims });
    if ('report' in outcome) return outcome.migrations ? this.#migrate(context, release, outcome) : outcome;
    [this.#loaded, this.#isFirst] = [next, outcome.isFirst];
    return undefined;
  }

  #migrate(context: ReconcileContext, release: Release, { report, migrations = [] }: Rejection): Rejection {
    const done = migrations.map(({ live, to }) => `${live.metadata.name} to ${to}`);
    const { manifest } = context.record;
    const failure = this.#migrations.ensure(migrations, {
      pastDeadWebhooks: (work) => pastDeadWebhooks(context, work),
      onDone: () =>
        context.emit({
          type: 'Normal',
          reason: 'StorageMigrated',
          message: `migrated ${firstFew(done, 10)}`,
        }),
    });
    if (failure === undefined) return { report };
    const hold = {
      fact: `its migration failed: ${failure}`,
      remedy: 'It is tried again. To see what to do, run',
      command: moduleCommand('migrate', manifest, '--dry-run'),
      awaits: [],
    };
    return {
      report:
        judgeHolds([hold], { ...release, isUpgrade: manifest.status?.installed !== undefined }) ?? report,
    };
  }
}
