import pLimit from 'p-limit';
import type { EventSpec } from '../../api/conditions.ts';
import { assertWhole, faultOf } from '../../api/invalid.ts';
import { without } from '../../api/inventory.ts';
import type { Manifest } from '../../api/kinds.ts';
import { isPaused } from '../../api/kyma.ts';
import {
  defaultCrOf,
  inventoryOf,
  isInherited,
  isRemoving,
  isUnmanaging,
  kymaOf,
  moduleOf,
  readyCondition,
  wantedRelease,
} from '../../api/manifest.ts';
import { templateName } from '../../api/names.ts';
import { kindOf, type KubeObject, objectKey } from '../../api/object.ts';
import { sameJson } from '../../base/json.ts';
import type { RecordEvent } from '../../controller/events.ts';
import { DONE, type ReconcileResult, REQUEUE, requeueAfter, RETRY } from '../../controller/work-queue.ts';
import type { Cluster } from '../../kube/cluster.ts';
import { attempt } from '../../problems/errors.ts';
import type { ManifestFetcher } from '../../sources/fetcher.ts';
import { releaseIfAbandoned } from '../abandoned.ts';
import type { LifecycleScope } from '../cache.ts';
import { type Outcome, type ReconcileContext, reportFailure } from './context.ts';
import { awaitsRestore, restoredStatus } from './decide/backup.ts';
import { reportDowngrade, rollbackAdvice } from './decide/downgrade.ts';
import { footprintOf } from './decide/footprint.ts';
import { awaitsTakeover, inheritedStatus } from './decide/inherited.ts';
import { repairScope } from './decide/lifecycle.ts';
import { isHold, mostUrgent, type Report, reportManager, reportTroubled, stateOf } from './decide/report.ts';
import { SLOW_DELETION_MS } from './decide/waits.ts';
import { ClaimRegistry } from './install/claims.ts';
import { advanceDefaultCr } from './install/default-cr.ts';
import { reportHelmClaim } from './install/helm-claim.ts';
import { Installer, type InstallResult } from './install/installer.ts';
import { loadInstalled } from './install/loaded.ts';
import { ManifestRecord } from './record.ts';
import type { RemovalAttempts } from './remove/own-hooks.ts';
import { advanceRemoval } from './remove/removal.ts';
import { unmanage } from './remove/unmanage.ts';
import { subscriptionsOf } from './watches.ts';
import { readTroubled, readWorkloads } from './workloads.ts';

// Watches bring nearly every change. This covers what none shows, such as a Namespace becoming empty.
const RESYNC_MS = 30_000;
const SETTLED_RESYNC_MS = 300_000;

export interface ManifestReconcilerOptions {
  lifecycle: LifecycleScope;
  cluster: Cluster;
  fetcher: ManifestFetcher;
  recordEvent: RecordEvent;
  wake: (name: string, afterMs?: number) => void;
}

function resultOf(reports: readonly Report[]): ReconcileResult {
  const reason = mostUrgent(reports);
  if (stateOf(reason) === 'Error' && !isHold(reason)) return RETRY;
  if (reports.length === 0) return requeueAfter(SETTLED_RESYNC_MS);
  return requeueAfter(reason === 'Removing' ? SLOW_DELETION_MS : RESYNC_MS);
}

async function restore(record: ManifestRecord): Promise<ReconcileResult> {
  const status = await attempt(async () => restoredStatus(record.manifest));
  await (status.known
    ? record.write(status.value)
    : record.report([{ reason: 'RequestFailed', message: status.reason }]));
  return status.known ? REQUEUE : DONE;
}

/** What other modules' claims depend on. */
function claimOf({ status }: Manifest): unknown {
  return [status?.installed, status?.teardown, status?.synced === undefined];
}

async function advanceEnabled(context: ReconcileContext, applied: boolean): Promise<Outcome[]> {
  const managers = applied ? await readWorkloads(context.cluster, context.record.manifest, 'managers') : [];
  const managerAvailable = managers.every(({ available }) => available);
  const outcome = await advanceDefaultCr(context, { applied, managerAvailable });
  if (outcome.moved) return [outcome];
  const troubled = applied ? await readTroubled(context.cluster, context.record.manifest) : [];
  return [{ report: reportManager(managers) }, { report: reportTroubled(troubled) }, outcome];
}

/** Each reconciliation keeps one module applied, takes the next step of its lifecycle, and reports. */
export class ManifestReconciler {
  readonly #options: ManifestReconcilerOptions;
  readonly #installers = new Map<string, Installer>();
  readonly #attempts = new Map<string, RemovalAttempts>();
  /** The keys of the inventory with which each module last set up its watches. */
  readonly #watched = new Map<string, ReadonlySet<string>>();
  readonly #claims: ClaimRegistry;
  readonly #oneAtATime = pLimit(1);

  constructor(options: ManifestReconcilerOptions) {
    this.#options = options;
    this.#claims = new ClaimRegistry((installed) => loadInstalled(options, installed));
  }

  async reconcile(name: string): Promise<ReconcileResult> {
    const { lifecycle, cluster } = this.#options;
    // Uncached: acting on an older record would repeat what may be done only once.
    const manifest = await lifecycle.live.manifest(name);
    if (manifest && !faultOf(manifest) && awaitsRestore(manifest))
      return restore(new ManifestRecord(lifecycle, manifest));
    if (!manifest || (await releaseIfAbandoned(lifecycle, manifest))) {
      this.#forget(name);
      return DONE;
    }
    assertWhole(manifest);

    const kyma = lifecycle.kyma(kymaOf(manifest));
    if (isPaused(manifest) || (kyma && isPaused(kyma))) return DONE;
    const record = new ManifestRecord(lifecycle, manifest);
    const context = { lifecycle, cluster, record, emit: (event: EventSpec) => this.#emit(manifest, event) };
    // The Kyma reconciler rewrites its spec next, which brings it back here.
    if (isInherited(manifest)) return this.#takeOver(record).then(() => DONE);
    if (isUnmanaging(manifest)) {
      const { report } = await unmanage(context).catch((error: unknown) => ({
        report: reportFailure(error),
      }));
      return report ? record.report([report]).then(() => resultOf([report])) : REQUEUE;
    }

    const result = await this.#advance(context, record);
    if (!sameJson(claimOf(manifest), claimOf(record.manifest))) this.#wakeOthers(name);
    return result;
  }

  /** The Manifests that it keeps state for, which must be reconciled again even if they vanish unseen. */
  known(): string[] {
    return this.#claims.names();
  }

  stop(): void {
    for (const name of this.known()) this.#forget(name);
  }

  // An object is recorded before it is applied, so its first event finds it here.
  readonly #isApplied = (object: KubeObject): boolean => {
    const key = objectKey(object);
    return this.#options.lifecycle.allManifests().some((manifest) => footprintOf(manifest).objects.has(key));
  };

  #attemptsOf(name: string): RemovalAttempts {
    const attempts = this.#attempts.get(name) ?? { rounds: 0 };
    this.#attempts.set(name, attempts);
    return attempts;
  }

  async #takeOver(record: ManifestRecord): Promise<void> {
    const [{ lifecycle, cluster }, { manifest }] = [this.#options, record];
    if (!awaitsTakeover(manifest)) return;
    const template = lifecycle.catalogue.template(
      templateName(moduleOf(manifest), manifest.spec?.version ?? ''),
    );
    const defaultCr = defaultCrOf(wantedRelease(manifest));
    const resource = defaultCr && (await cluster.discovery.locate(kindOf(defaultCr)));
    await record.write(inheritedStatus(manifest, template, resource?.namespaced ?? true));
  }

  async #advance(context: ReconcileContext, record: ManifestRecord): Promise<ReconcileResult> {
    const { manifest } = record;
    const { name } = manifest.metadata;
    // Caught apart, so that an apply that fails holds up no removal, and a removal that fails holds up no repair.
    const { applied, reports: ofInstall } = await this.#install(context).catch((error: unknown) => ({
      applied: false,
      reports: [reportFailure(error)],
    }));
    if (!isRemoving(manifest)) this.#attempts.delete(name);
    const step = isRemoving(manifest)
      ? advanceRemoval(context, this.#attemptsOf(name)).then((outcome) => [outcome])
      : advanceEnabled(context, applied);
    const outcomes = await step.catch((error: unknown): Outcome[] => [{ report: reportFailure(error) }]);
    const [moved, ofStep] = [outcomes.some((o) => o.moved), outcomes.flatMap((o) => o.report ?? [])];
    if (moved && ofStep.length === 0) return REQUEUE;

    const ofHelm =
      applied && !isRemoving(manifest) ? await reportHelmClaim(context.cluster, record.manifest) : undefined;
    const reports = [...ofInstall, reportDowngrade(record.manifest), ...ofStep, ofHelm].filter(
      (r) => r !== undefined,
    );
    const advice = [rollbackAdvice(reports, record.manifest) ?? []].flat();
    const { version: lastReadyVersion, patches: lastReadyPatches } = record.manifest.status?.installed ?? {};
    // The installed version works, whatever is the matter with the next.
    const works = applied && !isRemoving(manifest) && ofStep.length === 0;
    await record.report([...reports, ...advice], works ? { lastReadyVersion, lastReadyPatches } : {});
    const [before, after] = [readyCondition(manifest), readyCondition(record.manifest)];
    // Only when it starts, since the blockers change with every object that goes.
    if (after?.reason === 'RemovalBlocked' && before?.reason !== after.reason)
      await context.emit({ type: 'Warning', reason: after.reason, message: after.message });

    const { cluster, wake } = this.#options;
    // Until now the watches ignored the objects that were just added, so a change of one may have been missed.
    const grew = without(inventoryOf(record.manifest), this.#watched.get(name) ?? new Set()).length > 0;
    const watching = { cluster, isApplied: this.#isApplied, grew, wake: () => wake(name) };
    cluster.watches.follow(`module ${name}`, await subscriptionsOf(record.manifest, reports, watching));
    this.#watched.set(name, footprintOf(record.manifest).objects);
    return moved || grew ? REQUEUE : resultOf(reports);
  }

  async #install(context: ReconcileContext): Promise<InstallResult> {
    const { manifest } = context.record;
    const scope = repairScope(manifest);
    if (scope === 'nothing') return { applied: false, reports: [] };
    const [{ cluster, fetcher, wake }, { name }] = [this.#options, manifest.metadata];
    const installer =
      this.#installers.get(name) ??
      new Installer({
        cluster,
        fetcher,
        claims: this.#claims,
        keep: (bytes, refer) => this.#oneAtATime(() => fetcher.keep(bytes, refer)),
        wake: (afterMs) => wake(name, afterMs),
      });
    this.#installers.set(name, installer);
    this.#claims.publish(manifest, {});
    return installer.install(context, scope);
  }

  /** Wakes the modules that may be waiting for this one's objects to change. */
  #wakeOthers(changed: string): void {
    const { lifecycle, wake } = this.#options;
    const removing = lifecycle
      .allManifests()
      .filter(isRemoving)
      .map(({ metadata }) => metadata.name);
    for (const name of new Set([...this.#claims.dependingOnOthers(), ...removing]))
      if (name !== changed) wake(name);
  }

  async #emit(manifest: Manifest, event: EventSpec): Promise<void> {
    const { lifecycle, recordEvent } = this.#options;
    const message = `module "${moduleOf(manifest)}": ${event.message}`;
    await recordEvent(lifecycle.kyma(kymaOf(manifest)) ?? manifest, { ...event, message });
  }

  #forget(name: string): void {
    this.#installers.get(name)?.stop();
    this.#installers.delete(name);
    this.#attempts.delete(name);
    this.#watched.delete(name);
    if (this.#claims.forget(name)) this.#wakeOthers(name);
    this.#options.cluster.watches.follow(`module ${name}`, []);
  }
}
