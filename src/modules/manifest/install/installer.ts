import { describeRef } from '../../../api/describe.ts';
import { keysOf } from '../../../api/inventory.ts';
import type { Installed, Manifest, Release } from '../../../api/kinds.ts';
import { isPaused } from '../../../api/kyma.ts';
import { releaseOf } from '../../../api/manifest.ts';
import { sameKind } from '../../../api/object.ts';
import { Applier, type ApplyResult } from '../../../apply/applier.ts';
import type { Target } from '../../../apply/decide/plan.ts';
import { conflictsOf, contestedKeys, withSharedMetadata } from '../../../apply/decide/sharing.ts';
import { type Drift, explainRepair } from '../../../apply/drift.ts';
import { REPAIR_INTERVAL_MS } from '../../../apply/repair-budget.ts';
import { sameJson } from '../../../base/json.ts';
import type { Cluster } from '../../../kube/cluster.ts';
import { declaredKinds } from '../../../protection/footprint.ts';
import type { RawManifest } from '../../../sources/fetch-manifest.ts';
import type { ManifestFetcher } from '../../../sources/fetcher.ts';
import { firstFew, sentence } from '../../../text/wording.ts';
import { type ReconcileContext, reportFailure } from '../context.ts';
import { followedChannel, targetRelease } from '../decide/downgrade.ts';
import { footprintOf } from '../decide/footprint.ts';
import { isHold, type Report } from '../decide/report.ts';
import { claimsOn, type Holdings, type HoldingsOf } from './claims.ts';
import { adopt, type Adoption, type Refusal } from './commit-release.ts';
import { Downloads } from './downloads.ts';
import { reportContest } from './holds.ts';
import { holds, load, type Loaded, targetsOf } from './loaded.ts';
import { reviewMisfits } from './misfits.ts';
import { prune } from './prune.ts';

export interface InstallerOptions {
  cluster: Cluster;
  fetcher: ManifestFetcher;
  keep: Adoption['keep'];
  holdingsOf: HoldingsOf;
  /** Asks for another pass. */
  wake: (afterMs?: number) => void;
}

export interface Convergence {
  /** The recorded release is in the cluster, whole, and no other is on its way. */
  applied: boolean;
  reports: (Report | undefined)[];
}

/** Without the objects that teardown deletes while the manager still runs, which repair must leave alone. */
function sparingLeftovers(manifest: Manifest, targets: readonly Target[]): Target[] {
  const declared = declaredKinds(footprintOf(manifest));
  return targets.filter(
    ({ stage, ref }) => stage !== 'instances' && !declared.some((kind) => sameKind(kind, ref)),
  );
}

async function recordComplete({ record, announce }: ReconcileContext, installed: Installed): Promise<void> {
  const replaced = (record.manifest.status?.replacing ?? []).map(describeRef);
  const channel = followedChannel(record.manifest);
  await record.write({ installed: { ...installed, channel, complete: true }, replacing: undefined });
  if (replaced.length === 0) return;
  await announce({
    type: 'Normal',
    reason: 'Replaced',
    message: `deleted and created again: ${firstFew(replaced, 10)}`,
  });
}

/** Brings one module to the release that its spec asks for, and failing that keeps the installed one in repair. */
export class Installer {
  readonly #options: InstallerOptions;
  readonly #applier: Applier;
  readonly #downloads: Downloads;
  #loaded: Loaded | undefined;
  #proposed: { targets?: Target[]; generation?: number } = {};
  #entangled = false;

  constructor(options: InstallerOptions) {
    this.#options = options;
    this.#applier = new Applier(options.cluster);
    this.#downloads = new Downloads(options.fetcher, options.wake);
  }

  /** Whether it depends on what other modules have installed. */
  get entangled(): boolean {
    return this.#entangled;
  }

  /** For another module's pass, which may come before this one's first. */
  async holdings(manifest: Manifest): Promise<Holdings> {
    const { metadata, status } = manifest;
    const standing = this.#proposed.generation === metadata.generation && !isPaused(manifest);
    const loaded = holds(this.#loaded, status?.installed)
      ? this.#loaded
      : await this.#load(status?.installed);
    return { installed: loaded?.plan.targets, proposed: standing ? this.#proposed.targets : undefined };
  }

  async converge(context: ReconcileContext, scope: 'everything' | 'manager'): Promise<Convergence> {
    const { record } = context;
    const wanted = targetRelease(record.manifest);
    const isSettled = (): boolean => {
      const { installed } = record.manifest.status ?? {};
      return installed?.complete === true && sameJson(releaseOf(installed), wanted);
    };
    this.#loaded = await this.#load(record.manifest.status?.installed);
    const refusal = this.#loaded && isSettled() ? undefined : await this.#upgrade(context, wanted);
    const upgrade = refusal?.report;
    this.#proposed = { targets: refusal?.proposed, generation: record.manifest.metadata.generation };
    this.#entangled = upgrade !== undefined && isHold(upgrade);
    await this.#recover(context, wanted);

    const { installed } = record.manifest.status ?? {};
    if (!installed || !this.#loaded) return { applied: false, reports: [upgrade] };
    const { waitingFor } = this.#loaded.plan;
    const targets = targetsOf(this.#loaded, record.manifest);
    const { result, contest } = await this.#apply(
      context,
      scope === 'everything' ? targets : sparingLeftovers(record.manifest, targets),
    );
    if (result.state !== 'applied') {
      // The remedy may be a corrected file behind the same link.
      if (result.state === 'failed') this.#downloads.repeat();
      const reason = result.state === 'failed' ? 'ApplyFailed' : 'Installing';
      return { applied: false, reports: [upgrade, { reason, message: result.message }] };
    }
    // A CRD that the module needs has gone since it was installed. The rest is repaired, and nothing is pruned.
    if (waitingFor !== undefined)
      return { applied: false, reports: [upgrade ?? { reason: 'Installing', message: waitingFor }] };

    await recordComplete(context, installed);
    const reports = [upgrade, contest, await prune(context, targets), await reviewMisfits(context)];
    if (isSettled()) this.stop();
    return { applied: upgrade?.reason !== 'Installing', reports };
  }

  stop(): void {
    this.#downloads.keepOnly([]);
  }

  /** An inherited release, or one that the store has lost, is fetched again to be kept in repair while the next is not in. */
  async #recover(context: ReconcileContext, wanted: Release): Promise<void> {
    const { installed } = context.record.manifest.status ?? {};
    const lost =
      installed && !this.#loaded && !sameJson(releaseOf(installed), wanted) ? [releaseOf(installed)] : [];
    this.#downloads.keepOnly([wanted, ...lost]);
    const decided = this.#downloads.has(wanted);
    for (const release of decided ? lost : []) await this.#upgrade(context, release);
  }

  async #apply(
    { lifecycle, record: { manifest }, announce }: ReconcileContext,
    targets: readonly Target[],
  ): Promise<{ result: ApplyResult; contest?: Report }> {
    const { holdingsOf, wake } = this.#options;
    const claims = await claimsOn(targets, manifest, lifecycle.allManifests(), holdingsOf);
    this.#entangled ||= claims.size > 0;
    const repairs: Drift[] = [];
    const result = await this.#applier.apply(
      targets.map((target) => withSharedMetadata(target, claims)),
      {
        complete: manifest.status?.installed?.complete === true,
        contested: contestedKeys(targets, claims),
        replacing: keysOf(manifest.status?.replacing ?? []),
        onRepair: (drift) => repairs.push(drift),
        onPostponed: () => wake(REPAIR_INTERVAL_MS),
      },
    );
    if (repairs.length > 0) {
      await announce({
        type: 'Warning',
        reason: 'DriftRepaired',
        message: firstFew(repairs.map(explainRepair).toSorted(), 5),
      });
    }
    return { result, contest: reportContest(conflictsOf(targets, [], claims)) };
  }

  /** The installed release, from the store if need be. */
  async #load(installed: Installed | undefined): Promise<Loaded | undefined> {
    const { cluster, fetcher } = this.#options;
    const held = holds(this.#loaded, installed) ? this.#loaded : undefined;
    if (!installed?.digest || (held && held.plan.waitingFor === undefined)) return held;
    const objects = held?.objects ?? (await fetcher.stored(installed.digest));
    // A kind that the API server no longer has leaves this release unusable, but must not bar the next one.
    return objects && load(installed, objects, cluster).catch(() => undefined);
  }

  /** Makes the wanted release the recorded one, or reports why not: no failure here may stop the repair that follows. */
  async #upgrade(context: ReconcileContext, wanted: Release): Promise<Refusal | undefined> {
    const { installed } = context.record.manifest.status ?? {};
    const fetch = this.#downloads.of(wanted, installed);
    const { result } = fetch;
    if (!result)
      return {
        report: { reason: 'Installing', message: `fetching the manifest of version ${wanted.version}` },
      };

    const refusal: Refusal | undefined = result.known
      ? await this.#adopt(context, wanted, result.value).catch((error: unknown) => ({
          report: reportFailure(error),
        }))
      : { report: { reason: 'ManifestUnavailable', message: result.reason } };
    if (!refusal) return undefined;
    const { report } = refusal;
    // A hold may last for weeks, and is rarely lifted by another file behind the same link.
    fetch.repeat(isHold(report) ? 'seldom' : 'soon');
    if (!installed) return refusal;
    return {
      ...refusal,
      report: {
        ...report,
        message: `${sentence(report.message)} Version ${installed.version} stays installed.`,
      },
    };
  }

  async #adopt(
    context: ReconcileContext,
    release: Release,
    { digest, images, bytes, objects }: RawManifest,
  ): Promise<Refusal | undefined> {
    const { cluster, keep, holdingsOf } = this.#options;
    const previous = this.#loaded;
    const installed = { ...release, digest, images };
    if (holds(previous, installed)) return undefined;
    const next = await load(installed, objects, cluster);
    const changed = (targets: readonly Target[]): Target[] => this.#applier.changed(targets);
    const refusal = await adopt(context, { next, bytes, previous, changed, keep, holdingsOf });
    if (!refusal) this.#loaded = next;
    return refusal;
  }
}
