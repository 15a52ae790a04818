import pLimit from 'p-limit';
import { sameJson } from '../api/json.ts';
import type { Manifest } from '../api/kinds.ts';
import { templateName } from '../api/names.ts';
import { kindOf } from '../api/object.ts';
import { keysOf, without } from '../apply/inventory.ts';
import type { Notice, RecordEvent } from '../controller/events.ts';
import { AGAIN, type Next, REST, RETRY } from '../controller/work-queue.ts';
import type { Cluster } from '../kube/cluster.ts';
import type { Supply } from '../sources/supply.ts';
import { advanceInstall } from './default-cr.ts';
import { reportDowngrade } from './downgrade.ts';
import type { HomeScope } from './home.ts';
import { awaitsTakeover, inheritedStatus } from './inherited.ts';
import {
  defaultCrOf,
  inventoryOf,
  isInherited,
  isRemoving,
  isUnmanaging,
  kymaOf,
  moduleOf,
  wantedRelease,
} from './installation.ts';
import { type Convergence, Installer } from './installer.ts';
import { isPaused } from './intent.ts';
import { interestsOf } from './interests.ts';
import { repairScope } from './lifecycle.ts';
import { ManifestRecord } from './manifest-record.ts';
import { type Outcome, type Pass, reportFailure } from './pass.ts';
import { releaseIfAbandoned } from './release.ts';
import { advanceRemoval } from './removal.ts';
import { combine, isHold, type Report, reportManager, stateOf } from './report.ts';
import { withWayBack } from './rollback.ts';
import { unmanage } from './unmanage.ts';
import { PATIENCE_MS } from './waits.ts';
import { readWorkloads } from './workloads.ts';

// Watches bring nearly every change. This covers what none shows, such as a Namespace becoming empty.
const LOOK_AGAIN_MS = 30_000;
const SETTLED_MS = 300_000;

export interface ManifestReconcilerOptions {
  home: HomeScope;
  cluster: Cluster;
  supply: Supply;
  recordEvent: RecordEvent;
  wake: (name: string, afterMs?: number) => void;
}

function nextAfter(report: Report): Next {
  if (stateOf(report) === 'Error' && !isHold(report)) return RETRY;
  if (report.message === '') return { next: 'again', afterMs: SETTLED_MS };
  return { next: 'again', afterMs: report.reason === 'Removing' ? PATIENCE_MS : LOOK_AGAIN_MS };
}

/** What other modules' claims depend on. */
function claimOf({ status }: Manifest): unknown {
  return [status?.installed, status?.teardown];
}

async function takeOver({ home, cluster, record }: Pass): Promise<void> {
  const { manifest } = record;
  if (!awaitsTakeover(manifest)) return;
  const template = home.catalogue.template(templateName(moduleOf(manifest), manifest.spec?.version ?? ''));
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

  async reconcile(name: string): Promise<Next> {
    const { home } = this.#options;
    // Uncached: acting on an older record would repeat what may be done only once.
    const manifest = await home.fresh.manifest(name);
    if (!manifest || (await releaseIfAbandoned(home, manifest))) {
      this.#forget(name);
      return REST;
    }

    const kyma = home.kyma(kymaOf(manifest));
    if (isPaused(manifest) || (kyma && isPaused(kyma))) return REST;
    const { cluster } = this.#options;
    const record = new ManifestRecord(home, manifest);
    const pass = { home, cluster, record, announce: (notice: Notice) => this.#announce(manifest, notice) };
    // The Kyma reconciler rewrites its spec next, which brings it back here.
    if (isInherited(manifest)) return takeOver(pass).then(() => REST);
    if (isUnmanaging(manifest)) return this.#unmanage(pass);

    const next = await this.#advance(pass);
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

  async #unmanage(pass: Pass): Promise<Next> {
    const { report } = await unmanage(pass).catch((error: unknown) => ({ report: reportFailure(error) }));
    if (!report) return AGAIN;
    await pass.record.report(report, new Date());
    return nextAfter(report);
  }

  async #advance(pass: Pass): Promise<Next> {
    const { cluster, record } = pass;
    const { manifest } = record;
    const { name } = manifest.metadata;
    // Apart, so that an apply that fails holds up no removal, and a removal that fails no repair.
    const { applied, reports } = await this.#converge(pass).catch((error: unknown) => ({
      applied: false,
      reports: [reportFailure(error)],
    }));
    const advance = isRemoving(manifest) ? advanceRemoval(pass) : this.#advanceInstall(pass, applied);
    const outcome = await advance.catch((error: unknown): Outcome => ({ report: reportFailure(error) }));
    if (outcome.moved && !outcome.report) return AGAIN;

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
    return outcome.moved || grew ? AGAIN : nextAfter(report);
  }

  async #converge(pass: Pass): Promise<Convergence> {
    const { manifest } = pass.record;
    const scope = repairScope(manifest);
    return scope === 'nothing'
      ? { applied: false, reports: [] }
      : this.#installerOf(manifest).converge(pass, scope);
  }

  #installerOf({ metadata: { name } }: Manifest): Installer {
    const { cluster, supply, wake } = this.#options;
    const installer =
      this.#installers.get(name) ??
      new Installer({
        cluster,
        supply,
        keep: (bytes, refer) => this.#inTurn(() => supply.keep(bytes, refer)),
        holdingsOf: (other) => this.#installerOf(other).holdings(other),
        wake: (afterMs) => wake(name, afterMs),
      });
    this.#installers.set(name, installer);
    return installer;
  }

  #wakeEntangled(cause: string): void {
    const { home, wake } = this.#options;
    const entangled = [...this.#installers]
      .filter(([, installer]) => installer.entangled)
      .map(([name]) => name);
    const leaving = home
      .allManifests()
      .filter(isRemoving)
      .map(({ metadata }) => metadata.name);
    for (const name of new Set([...entangled, ...leaving])) if (name !== cause) wake(name);
  }

  async #advanceInstall(pass: Pass, applied: boolean): Promise<Outcome> {
    const managers = applied ? await readWorkloads(pass.cluster, pass.record.manifest, 'managers') : [];
    const managerAvailable = managers.every(({ available }) => available);
    const outcome = await advanceInstall(pass, { applied, managerAvailable });
    const manager = reportManager(managers);
    return outcome.moved || !manager ? outcome : { report: combine([manager, outcome.report]) };
  }

  async #announce(manifest: Manifest, notice: Notice): Promise<void> {
    const { home, recordEvent } = this.#options;
    const message = `module "${moduleOf(manifest)}": ${notice.message}`;
    await recordEvent(home.kyma(kymaOf(manifest)) ?? manifest, { ...notice, message });
  }

  #forget(name: string): void {
    this.#installers.get(name)?.stop();
    if (this.#installers.delete(name)) this.#wakeEntangled(name);
    this.#options.cluster.watches.follow(`module ${name}`, []);
  }
}
