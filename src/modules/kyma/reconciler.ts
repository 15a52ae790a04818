import { decodeManifest, type Kyma, type Manifest, readManifest } from '../../api/kinds.ts';
import { activeKyma, governs, isPaused } from '../../api/kyma.ts';
import { isMandatory, kymaOf, moduleOf } from '../../api/manifest.ts';
import { isTerminating } from '../../api/object.ts';
import { MANIFESTS } from '../../api/resources.ts';
import { remedyFor } from '../../apply/failure.ts';
import { sameJson } from '../../base/json.ts';
import { mapParallel } from '../../base/map-parallel.ts';
import type { RecordEvent } from '../../controller/events.ts';
import { DONE, type ReconcileResult, requeueAfter, RETRY } from '../../controller/work-queue.ts';
import { isConflict } from '../../kube/api-error.ts';
import { messageOf } from '../../problems/errors.ts';
import { sentence } from '../../text/wording.ts';
import { ignoreKyma, whyAbandoned } from '../abandoned.ts';
import type { LifecycleScope } from '../cache.ts';
import { kymaEvents } from './decide/events.ts';
import { type Maintenance, windowAt } from './decide/maintenance.ts';
import { type ModulePlan, type PlanInputs, planModules } from './decide/plan.ts';
import { rolloutRecords } from './decide/rollout-record.ts';
import {
  kymaStatus,
  type ModuleOutcome,
  pausedStatus,
  summariseModule,
  type SyncCondition,
} from './decide/status.ts';
import { mandatoryModules } from './mandatory.ts';
import { SeenEntries } from './seen-entries.ts';
import { reportIfInvalid, setKymaFinalizer, writeKymaStatus } from './writes.ts';

// Timers do not follow a clock that is set, or a machine that sleeps.
const LONGEST_SLEEP_MS = 300_000;

export interface KymaReconcilerOptions {
  lifecycle: LifecycleScope;
  recordEvent: RecordEvent;
  maintenance?: Maintenance;
  imageMirrors?: string[];
  /** It must be shown every version of the Kyma. */
  entries: SeenEntries;
  turnOf?: PlanInputs['turnOf'];
  /** What else must be Ready for the Kyma to be Ready. */
  syncConditions?: () => SyncCondition[];
  /** The last work for a Kyma that is being deleted. */
  beforeRelease?: () => Promise<void>;
}

/** Keeps one Manifest for each module of a Kyma, and sums their reports up in the Kyma's status. */
export class KymaReconciler {
  readonly #lifecycle: LifecycleScope;
  readonly #options: KymaReconcilerOptions;

  constructor(options: KymaReconcilerOptions) {
    this.#lifecycle = options.lifecycle;
    this.#options = options;
  }

  async reconcile(name: string): Promise<ReconcileResult> {
    const lifecycle = this.#lifecycle;
    const found = lifecycle.kyma(name);
    if (!found) return DONE;
    const abandoned = await whyAbandoned(lifecycle, found);
    if (abandoned === undefined && (await reportIfInvalid(lifecycle, found))) return DONE;
    const ignored = abandoned ?? this.#whySecond(found);
    if (ignored !== undefined) return ignoreKyma(lifecycle, found, ignored).then(() => DONE);

    if (!isPaused(found))
      return this.#follow(isTerminating(found) ? found : await setKymaFinalizer(lifecycle, found, true));
    await writeKymaStatus(lifecycle, found, pausedStatus(found, new Date()));
    return DONE;
  }

  async #follow(kyma: Kyma): Promise<ReconcileResult> {
    const lifecycle = this.#lifecycle;
    const { recordEvent, maintenance, imageMirrors = [], syncConditions, beforeRelease } = this.#options;
    const { name, labels = {} } = kyma.metadata;
    const mandatory = await mandatoryModules(lifecycle, kyma);
    const manifests = lifecycle.allManifests().filter((manifest) => kymaOf(manifest) === name);
    const optional = manifests.filter((m) => !isMandatory(m)).map(moduleOf);
    const lastSeen = this.#options.entries.among(kyma, optional);
    const window = maintenance && windowAt(maintenance, labels, new Date());
    const plans = planModules(kyma, manifests, lifecycle.catalogue, {
      ...mandatory,
      lastSeen,
      window,
      imageMirrors,
      turnOf: this.#options.turnOf,
    });
    const outcomes = await mapParallel(plans, (plan) => this.#carryOut(plan));
    if (isTerminating(kyma) && outcomes.length === 0) {
      // The cache may not show a Manifest yet that an earlier process made.
      const left = (await lifecycle.live.manifests()).some((m) => kymaOf(m) === name && governs(kyma, m));
      if (left) return RETRY;
      await beforeRelease?.();
      await setKymaFinalizer(lifecycle, kyma, false);
      return DONE;
    }

    const modules = outcomes.map(summariseModule);
    const now = new Date();
    const rollouts = rolloutRecords(kyma, outcomes, now);
    const status = { ...kymaStatus(kyma, modules, syncConditions?.() ?? [], now), rollouts };
    await writeKymaStatus(lifecycle, kyma, status);
    await mapParallel(kymaEvents(kyma.status, status, modules), (notice) => recordEvent(kyma, notice));
    if (outcomes.some(({ failure }) => failure !== undefined)) return RETRY;
    if (!window?.until) return DONE;
    return requeueAfter(Math.max(1, Math.min(window.until.getTime() - Date.now(), LONGEST_SLEEP_MS)));
  }

  #whySecond(kyma: Kyma): string | undefined {
    const active = activeKyma(this.#lifecycle.kymas.list())?.metadata.name;
    if (active === kyma.metadata.name) return undefined;
    return `this cluster follows the Kyma "${active}" and no other. Move these modules there, and delete this Kyma.`;
  }

  async #carryOut(plan: ModulePlan): Promise<ModuleOutcome> {
    try {
      return { ...plan, current: await this.#write(plan) };
    } catch (error) {
      if (isConflict(error) && !this.#isNameTaken(plan)) throw error;
      const failure = `cannot write its Manifest: ${sentence(messageOf(error))} ${remedyFor(error, 'the Kyma or the template')}`;
      return { ...plan, failure };
    }
  }

  // Otherwise the conflict only means that the cache is behind.
  #isNameTaken({ current, desired }: ModulePlan): boolean {
    const holder = !current && desired && this.#lifecycle.manifests.get(desired.metadata);
    return Boolean(
      holder && (kymaOf(holder) !== kymaOf(desired) || moduleOf(readManifest(holder)) !== moduleOf(desired)),
    );
  }

  async #write({ current, desired }: ModulePlan): Promise<Manifest | undefined> {
    const { client, manifests } = this.#lifecycle;
    if (!desired || sameJson(desired, current)) return current;
    const written = await (current ? client.update(MANIFESTS, desired) : client.create(MANIFESTS, desired));
    manifests.absorb(written);
    return decodeManifest(written);
  }
}
