import { messageOf } from '../api/errors.ts';
import { sameJson } from '../api/json.ts';
import { asManifest, type Kyma, type Manifest } from '../api/kinds.ts';
import { isTerminating } from '../api/object.ts';
import { MANIFESTS } from '../api/resources.ts';
import { sentence } from '../api/wording.ts';
import { each } from '../apply/each.ts';
import { remedyFor } from '../apply/failure.ts';
import type { RecordEvent } from '../controller/events.ts';
import { type Next, REST, RETRY } from '../controller/work-queue.ts';
import { isConflict } from '../kube/api-error.ts';
import type { HomeScope } from './home.ts';
import { isMandatory, kymaOf, moduleOf } from './installation.ts';
import { activeKyma, governs, isPaused, type ModulePlan, planModules } from './intent.ts';
import { holdKyma, writeKymaStatus } from './kyma-record.ts';
import { type Duty, kymaStatus, type ModuleOutcome, pausedStatus, summariseModule } from './kyma-status.ts';
import type { LetGo } from './let-go.ts';
import { type Maintenance, windowAt } from './maintenance.ts';
import { mandatoryModules } from './mandatory.ts';
import { kymaNotices } from './module-events.ts';
import { ignoreKyma, whyLeaving } from './release.ts';

// Timers do not follow a clock that is set, or a machine that sleeps.
const LONGEST_SLEEP_MS = 300_000;

export interface KymaReconcilerOptions {
  home: HomeScope;
  recordEvent: RecordEvent;
  maintenance?: Maintenance;
  /** It must hear of every version of the Kyma. */
  letGo: LetGo;
  /** What else must be well for the Kyma to be Ready. */
  duties?: () => Duty[];
  /** The last work for a Kyma that is being deleted. */
  beforeRelease?: () => Promise<void>;
}

/** Keeps one Manifest for each module of a Kyma, and sums their reports up in the Kyma's status. */
export class KymaReconciler {
  readonly #home: HomeScope;
  readonly #options: KymaReconcilerOptions;

  constructor(options: KymaReconcilerOptions) {
    this.#home = options.home;
    this.#options = options;
  }

  async reconcile(name: string): Promise<Next> {
    const home = this.#home;
    const found = home.kyma(name);
    if (!found) return REST;
    const ignored = (await whyLeaving(home, found)) ?? this.#whySecond(found);
    if (ignored !== undefined) return ignoreKyma(home, found, ignored).then(() => REST);

    if (!isPaused(found))
      return this.#follow(isTerminating(found) ? found : await holdKyma(home, found, true));
    await writeKymaStatus(home, found, pausedStatus(found, new Date()));
    return REST;
  }

  async #follow(kyma: Kyma): Promise<Next> {
    const home = this.#home;
    const { recordEvent, maintenance, duties, beforeRelease } = this.#options;
    const { name, labels = {} } = kyma.metadata;
    const mandatory = await mandatoryModules(home, kyma);
    const manifests = home.allManifests().filter((manifest) => kymaOf(manifest) === name);
    const letGo = this.#options.letGo.among(kyma, manifests.filter((m) => !isMandatory(m)).map(moduleOf));
    const window = maintenance && windowAt(maintenance, labels, new Date());
    const plans = planModules(kyma, manifests, home.catalogue, { ...mandatory, letGo, window });
    const outcomes = await each(plans, (plan) => this.#carryOut(plan));
    if (isTerminating(kyma) && outcomes.length === 0) {
      // The cache may not show a Manifest yet that an earlier process made.
      const left = (await home.fresh.manifests()).some((m) => kymaOf(m) === name && governs(kyma, m));
      if (left) return RETRY;
      await beforeRelease?.();
      await holdKyma(home, kyma, false);
      return REST;
    }

    const modules = outcomes.map(summariseModule);
    const status = kymaStatus(kyma, modules, duties?.() ?? [], new Date());
    await writeKymaStatus(home, kyma, status);
    await each(kymaNotices(kyma.status, status, modules), (notice) => recordEvent(kyma, notice));
    if (outcomes.some(({ failure }) => failure !== undefined)) return RETRY;
    if (!window?.until) return REST;
    return {
      next: 'again',
      afterMs: Math.max(1, Math.min(window.until.getTime() - Date.now(), LONGEST_SLEEP_MS)),
    };
  }

  #whySecond(kyma: Kyma): string | undefined {
    const active = activeKyma(this.#home.kymas.list())?.metadata.name;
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
    const holder = !current && desired && this.#home.manifests.get(desired.metadata);
    return Boolean(
      holder && (kymaOf(holder) !== kymaOf(desired) || moduleOf(asManifest(holder)) !== moduleOf(desired)),
    );
  }

  async #write({ current, desired }: ModulePlan): Promise<Manifest | undefined> {
    const { client, manifests } = this.#home;
    if (!desired || sameJson(desired, current)) return current;
    const written = await (current ? client.update(MANIFESTS, desired) : client.create(MANIFESTS, desired));
    manifests.absorb(written);
    return asManifest(written);
  }
}
