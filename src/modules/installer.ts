import { sameJson } from '../api/json.ts';
import type { Installed, Manifest, Release } from '../api/kinds.ts';
import { sameKind, type Unstructured } from '../api/object.ts';
import { sentence } from '../api/wording.ts';
import { Applier } from '../apply/applier.ts';
import { findRefusals } from '../apply/dry-run.ts';
import { explainFailures } from '../apply/failure.ts';
import { keysOf, union, without } from '../apply/inventory.ts';
import { type Plan, planApply, type Target } from '../apply/plan.ts';
import type { Cluster } from '../kube/cluster.ts';
import { BackgroundFetch } from '../sources/background-fetch.ts';
import type { ManifestStore } from '../sources/manifest-store.ts';
import { obtainManifest, type RawManifest } from '../sources/obtain.ts';
import { parseManifest } from '../sources/parse.ts';
import { targetRelease } from './downgrade.ts';
import { declaredKinds, inventoryOf, isDefaultPlace, releaseOf, sharedKeys } from './installation.ts';
import { type Pass, reportFailure } from './pass.ts';
import { prune } from './prune.ts';
import type { Report } from './report.ts';

export interface InstallerOptions {
  cluster: Cluster;
  store: ManifestStore;
  allowHttp: boolean;
  /** Asks for another pass, once a download has ended. */
  wake: () => void;
}

export interface Convergence {
  /** The recorded release is in the cluster, whole, and no other is on its way. */
  applied: boolean;
  reports: (Report | undefined)[];
}

interface Loaded {
  digest: string;
  release: Release;
  objects: Unstructured[];
  plan: Plan;
}

/** Without the objects that teardown deletes while the manager still runs, which repair must leave alone. */
function sparingLeftovers(manifest: Manifest, targets: readonly Target[]): Target[] {
  const declared = declaredKinds(manifest);
  return targets.filter(
    ({ stage, ref }) => stage !== 'instances' && !declared.some((kind) => sameKind(kind, ref)),
  );
}

/** Brings one module to the release that its spec asks for, and failing that keeps the installed one in repair. */
export class Installer {
  readonly #options: InstallerOptions;
  readonly #applier: Applier;
  #download: { release: Release; fetch: BackgroundFetch<RawManifest> } | undefined;
  #loaded: Loaded | undefined;

  constructor(options: InstallerOptions) {
    this.#options = options;
    this.#applier = new Applier(options.cluster);
  }

  async converge(pass: Pass, scope: 'everything' | 'manager'): Promise<Convergence> {
    const { record } = pass;
    const wanted = targetRelease(record.manifest);
    const isSettled = (): boolean => {
      const { installed } = record.manifest.status ?? {};
      return installed?.complete === true && sameJson(releaseOf(installed), wanted);
    };
    await this.#load(record.manifest.status?.installed);
    const upgrade = this.#loaded && isSettled() ? undefined : await this.#upgrade(pass, wanted);

    const { installed } = record.manifest.status ?? {};
    if (!installed || !this.#loaded) return { applied: false, reports: [upgrade] };
    const { waitingFor, targets: planned } = this.#loaded.plan;
    // A manifest may ship the default CR as well. Applying it would update it, and bring it back once deleted.
    const targets = planned.filter(({ ref }) => !isDefaultPlace(record.manifest, ref));

    const due = scope === 'everything' ? targets : sparingLeftovers(record.manifest, targets);
    const result = await this.#applier.apply(due, sharedKeys(record.manifest, pass.home.allManifests()));
    if (result.state !== 'applied') {
      // The remedy may be a corrected file behind the same link.
      if (result.state === 'failed') this.#download?.fetch.repeat();
      const reason = result.state === 'failed' ? 'ApplyFailed' : 'Installing';
      return { applied: false, reports: [upgrade, { reason, message: result.message }] };
    }
    // A CRD that the module needs has gone since it was installed. The rest is repaired, and nothing is pruned.
    if (waitingFor !== undefined)
      return { applied: false, reports: [upgrade ?? { reason: 'Installing', message: waitingFor }] };
    await record.write({ installed: { ...installed, complete: true } });
    const pruned = await prune(pass, targets);
    if (!isSettled()) return { applied: upgrade?.reason !== 'Installing', reports: [upgrade, pruned] };
    this.stop();
    return { applied: true, reports: [pruned] };
  }

  stop(): void {
    this.#download?.fetch.stop();
    this.#download = undefined;
  }

  /** Makes the installed release ready to apply, from the store if need be. */
  async #load(installed: Installed | undefined): Promise<void> {
    const held = installed && this.#holds(installed.digest, releaseOf(installed)) ? this.#loaded : undefined;
    this.#loaded = held;
    if (!installed || (held && held.plan.waitingFor === undefined)) return;
    const { digest } = installed;
    const bytes = held ? undefined : await this.#options.store.read(digest);
    const objects = bytes ? await parseManifest(bytes) : held?.objects;
    if (!objects) return;
    const release = releaseOf(installed);
    // A kind that the API server no longer has leaves this release unusable, but must not bar the next one.
    const plan = await this.#plan(objects).catch(() => undefined);
    this.#loaded = plan && { digest, release, objects, plan };
  }

  #holds(digest: string, release: Release): boolean {
    return this.#loaded?.digest === digest && sameJson(this.#loaded.release, release);
  }

  /** Makes the wanted release the recorded one, or reports why not: no failure here may stop the repair that follows. */
  async #upgrade(pass: Pass, wanted: Release): Promise<Report | undefined> {
    const { installed } = pass.record.manifest.status ?? {};
    const fetch = this.#fetchFor(wanted, installed);
    const { result } = fetch;
    if (!result)
      return { reason: 'Installing', message: `fetching the manifest of version ${wanted.version}` };

    const report: Report | undefined = result.known
      ? await this.#adopt(pass, wanted, result.value).catch(reportFailure)
      : { reason: 'ManifestUnavailable', message: result.reason };
    if (!report) return undefined;
    fetch.repeat();
    if (!installed) return report;
    return {
      ...report,
      message: `${sentence(report.message)} Version ${installed.version} stays installed.`,
    };
  }

  #fetchFor(release: Release, installed: Installed | undefined): BackgroundFetch<RawManifest> {
    if (this.#download && sameJson(this.#download.release, release)) return this.#download.fetch;
    this.stop();
    const { store, allowHttp, wake } = this.#options;
    // An edit of the template that keeps version and link must not fail just because the link has died since.
    const unmoved = installed?.link === release.link && installed?.version === release.version;
    const source = {
      link: release.link,
      pin: release.pin,
      fallback: unmoved ? installed?.digest : undefined,
    };
    const fetch = new BackgroundFetch<RawManifest>(
      (signal, previous) => obtainManifest(source, { store, allowHttp, signal, previous }),
      wake,
    );
    this.#download = { release, fetch };
    return fetch;
  }

  async #adopt(
    { record }: Pass,
    release: Release,
    { digest, bytes, objects }: RawManifest,
  ): Promise<Report | undefined> {
    if (this.#holds(digest, release)) return undefined;
    const plan = await this.#plan(objects);
    if (plan.waitingFor !== undefined) return { reason: 'Installing', message: plan.waitingFor };

    const { cluster, store } = this.#options;
    const installed = { ...release, digest };
    const next = { ...record.manifest, status: { state: '' as const, ...record.manifest.status, installed } };
    // With nothing running yet there is nothing to harm, and a first install is spared the second round of requests.
    if (record.manifest.status?.installed) {
      const [first, ...others] = await findRefusals(cluster.client, this.#applier.changed(plan.targets));
      if (first) return { reason: 'ApplyFailed', message: explainFailures([first, ...others]) };
    }
    // Recorded before the first object is applied, so that no crash can leave one that the inventory lacks.
    const refs = plan.targets.map(({ ref }) => ref).filter((ref) => !isDefaultPlace(next, ref));
    const synced = union(inventoryOf(record.manifest), refs);
    const dropped = without(synced, keysOf(refs));
    // The last report spoke of the release before, and is void until this pass makes its own.
    await store.keep(bytes, () =>
      record.write({ installed, synced, dropped, observedGeneration: undefined }),
    );
    this.#loaded = { digest, release, objects, plan };
    return undefined;
  }

  #plan(objects: readonly Unstructured[]): Promise<Plan> {
    return planApply(objects, (type) => this.#options.cluster.discovery.served(type));
  }
}
