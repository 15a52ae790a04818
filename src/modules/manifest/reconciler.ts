import pLimit from 'p-limit';
import type { EventSpec } from '../../api/conditions.ts';
import { keysOf, without } from '../../api/inventory.ts';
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
  wantedRelease,
} from '../../api/manifest.ts';
import { templateName } from '../../api/names.ts';
import { kindOf } from '../../api/object.ts';
import { sameJson } from '../../base/json.ts';
import type { RecordEvent } from '../../controller/events.ts';
import { DONE, type ReconcileResult, REQUEUE, requeueAfter, RETRY } from '../../controller/work-queue.ts';
import type { Cluster } from '../../kube/cluster.ts';
import type { ManifestFetcher } from '../../sources/fetcher.ts';
import { releaseIfAbandoned } from '../abandoned.ts';
import type { LifecycleScope } from '../cache.ts';
import { type Outcome, type ReconcileContext, reportFailure } from './context.ts';
import { reportDowngrade } from './decide/downgrade.ts';
import { awaitsTakeover, inheritedStatus } from './decide/inherited.ts';
import { repairScope } from './decide/lifecycle.ts';
import { combine, isHold, type Report, reportManager, stateOf } from './decide/report.ts';
import { withWayBack } from './decide/rollback.ts';
import { PATIENCE_MS } from './decide/waits.ts';
import { advanceInstall } from './install/default-cr.ts';
import { type Convergence, Installer } from './install/installer.ts';
import { ManifestRecord } from './record.ts';
import { advanceRemoval } from './remove/removal.ts';
import { unmanage } from './remove/unmanage.ts';
import { interestsOf } from './watches.ts';
import { readWorkloads } from './workloads.ts';

// Watches bring nearly every change. This covers what none shows, such as a Namespace becoming empty.
const LOOK_AGAIN_MS = 30_000;
const SETTLED_MS = 300_000;

export interface ManifestReconcilerOptions {
  lifecycle: LifecycleScope;
  cluster: Cluster;
  fetcher: ManifestFetcher;
  recordEvent: RecordEvent;
  wake: (name: string, afterMs?: number) => void;
}

function nextAfter(report: Report): ReconcileResult {
  if (stateOf(report) === 'Error' && !isHold(report)) return RETRY;
  if (report.message === '') return requeueAfter(SETTLED_MS);
  return requeueAfter(report.reason === 'Removing' ? PATIENCE_MS : LOOK_AGAIN_MS);
}

/** What other modules' claims depend on. */
function claimOf({ status }: Manifest): unknown {
  return [status?.installed, status?.teardown];
}

async function takeOver({ lifecycle, cluster, record }: ReconcileContext): Promise<void> {
  const { manifest } = record;
  if (!awaitsTakeover(manifest)) return;
  const template = lifecycle.catalogue.template(
    templateName(moduleOf(manifest), manifest.spec?.version ?? ''),
  );
  const defaultCr = defaultCrOf(wantedRelease(manifest));
  const resource = defaultCr && (await cluster.discovery.locate(kindOf(defaultCr)));
  await record.write(inheritedStatus(manifest, template, resource?.namespaced ?? true));
}

/** One pass keeps the module applied, takes the next step of its lifecycle, and reports. */
export class ManifestReconciler {
  readonly #options: ManifestReconcilerOptions;
  readonly #installers = new Map<string, Installer>();
  readonly #inTurn = pLimit(1);

  constructor(options: ManifestReconcilerOptions) {
    this.#options = options;
  }

  async reconcile(name: string): Promise<ReconcileResult> {
    const { lifecycle } = this.#options;
    // Uncached: acting on an older record would repeat what may be done only once.
    const manifest = await lifecycle.live.manifest(name);
    if (!manifest || (await releaseIfAbandoned(lifecycle, manifest))) {
      this.#forget(name);
      return DONE;
    }

    const kyma = lifecycle.kyma(kymaOf(manifest));
    if (isPaused(manifest) || (kyma && isPaused(kyma))) return DONE;
    const { cluster } = this.#options;
    const record = new ManifestRecord(lifecycle, manifest);
    const context = {
      lifecycle,
      cluster,
      record,
      announce: (notice: EventSpec) => this.#announce(manifest, notice),
    };
    // The Kyma reconciler rewrites its spec next, which brings it back here.
    if (isInherited(manifest)) return takeOver(context).then(() => DONE);
    if (isUnmanaging(manifest)) return this.#unmanage(context);

    const next = await this.#advance(context);
    if (!sameJson(claimOf(manifest), claimOf(record.manifest))) this.#wakeEntangled(name);
    return next;
  }

  /** The Manifests that it holds something for, and must hear of again even if they vanish unseen. */
  known(): string[] {
    return [...this.#installers.keys()];
  }

  stop(): void {
    for (const name of this.known()) this.#forget(name);
  }

  async #unmanage(context: ReconcileContext): Promise<ReconcileResult> {
    const { report } = await unmanage(context).catch((error: unknown) => ({ report: reportFailure(error) }));
    if (!report) return REQUEUE;
    await context.record.report(report, new Date());
    return nextAfter(report);
  }

  async #advance(context: ReconcileContext): Promise<ReconcileResult> {
    const { cluster, record } = context;
    const { manifest } = record;
    const { name } = manifest.metadata;
    // Apart, so that an apply that fails holds up no removal, and a removal that fails no repair.
    const { applied, reports } = await this.#converge(context).catch((error: unknown) => ({
      applied: false,
      reports: [reportFailure(error)],
    }));
    const advance = isRemoving(manifest) ? advanceRemoval(context) : this.#advanceInstall(context, applied);
    const outcome = await advance.catch((error: unknown): Outcome => ({ report: reportFailure(error) }));
    if (outcome.moved && !outcome.report) return REQUEUE;

    const report = withWayBack(
      combine([...reports, reportDowngrade(record.manifest), outcome.report]),
      record.manifest,
    );
    const { version: lastReadyVersion, patches: lastReadyPatches } = record.manifest.status?.installed ?? {};
    // The installed version works, whatever is the matter with the next.
    const works = applied && !isRemoving(manifest) && !outcome.report;
    await record.report(report, new Date(), works ? { lastReadyVersion, lastReadyPatches } : {});
    cluster.watches.follow(
      `module ${name}`,
      await interestsOf(cluster, record.manifest, () => this.#options.wake(name)),
    );
    // Until just now, the watches took objects that this pass added for someone else's.
    const grew = without(inventoryOf(record.manifest), keysOf(inventoryOf(manifest))).length > 0;
    return outcome.moved || grew ? REQUEUE : nextAfter(report);
  }

  async #converge(context: ReconcileContext): Promise<Convergence> {
    const { manifest } = context.record;
    const scope = repairScope(manifest);
    return scope === 'nothing'
      ? { applied: false, reports: [] }
      : this.#installerOf(manifest).converge(context, scope);
  }

  #installerOf({ metadata: { name } }: Manifest): Installer {
    const { cluster, fetcher, wake } = this.#options;
    const installer =
      this.#installers.get(name) ??
      new Installer({
        cluster,
        fetcher,
        keep: (bytes, refer) => this.#inTurn(() => fetcher.keep(bytes, refer)),
        holdingsOf: (other) => this.#installerOf(other).holdings(other),
        wake: (afterMs) => wake(name, afterMs),
      });
    this.#installers.set(name, installer);
    return installer;
  }

  #wakeEntangled(cause: string): void {
    const { lifecycle, wake } = this.#options;
    const entangled = [...this.#installers]
      .filter(([, installer]) => installer.entangled)
      .map(([name]) => name);
    const leaving = lifecycle
      .allManifests()
      .filter(isRemoving)
      .map(({ metadata }) => metadata.name);
    for (const name of new Set([...entangled, ...leaving])) if (name !== cause) wake(name);
  }

  async #advanceInstall(context: ReconcileContext, applied: boolean): Promise<Outcome> {
    const managers = applied ? await readWorkloads(context.cluster, context.record.manifest, 'managers') : [];
    const managerAvailable = managers.every(({ available }) => available);
    const outcome = await advanceInstall(context, { applied, managerAvailable });
    const manager = reportManager(managers);
    return outcome.moved || !manager ? outcome : { report: combine([manager, outcome.report]) };
  }

  async #announce(manifest: Manifest, notice: EventSpec): Promise<void> {
    const { lifecycle, recordEvent } = this.#options;
    const message = `module "${moduleOf(manifest)}": ${notice.message}`;
    await recordEvent(lifecycle.kyma(kymaOf(manifest)) ?? manifest, { ...notice, message });
  }

  #forget(name: string): void {
    this.#installers.get(name)?.stop();
    if (this.#installers.delete(name)) this.#wakeEntangled(name);
    this.#options.cluster.watches.follow(`module ${name}`, []);
  }
}
