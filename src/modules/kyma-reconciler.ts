import { messageOf } from '../api/errors.ts';
import { sameJson } from '../api/json.ts';
import { asKyma, asManifest, type Kyma, type KymaStatus, type Manifest } from '../api/kinds.ts';
import { FINALIZER, INHERITED_FINALIZERS, LABEL } from '../api/names.ts';
import { isTerminating, type KubeObject } from '../api/object.ts';
import { KYMAS, MANIFESTS } from '../api/resources.ts';
import { sentence } from '../api/wording.ts';
import { each } from '../apply/each.ts';
import { remedyFor } from '../apply/failure.ts';
import type { RecordEvent } from '../controller/events.ts';
import { type Next, REST, RETRY } from '../controller/work-queue.ts';
import { isConflict } from '../kube/api-error.ts';
import type { Home } from './home.ts';
import { isMandatory, kymaOf, moduleOf } from './installation.ts';
import { activeKyma, governs, isPaused, type ModulePlan, planModules } from './intent.ts';
import {
  ignoredStatus,
  kymaStatus,
  type ModuleOutcome,
  pausedStatus,
  summariseModule,
} from './kyma-status.ts';
import { LetGo } from './let-go.ts';
import { type Maintenance, windowAt } from './maintenance.ts';
import { mandatoryModules } from './mandatory.ts';
import { kymaNotices } from './module-events.ts';

// Timers do not follow a clock that is set, or a machine that sleeps.
const LONGEST_SLEEP_MS = 300_000;

/** Keeps one Manifest for each module of a Kyma, and sums their reports up in the Kyma's status. */
export class KymaReconciler {
  readonly #home: Home;
  readonly #recordEvent: RecordEvent;
  readonly #maintenance: Maintenance | undefined;
  readonly #letGo = new LetGo();

  constructor(home: Home, recordEvent: RecordEvent, maintenance?: Maintenance) {
    this.#home = home;
    this.#recordEvent = recordEvent;
    this.#maintenance = maintenance;
  }

  /** Must hear of every version of a Kyma, or of none when any may have changed. */
  see(changed?: KubeObject): void {
    const { kymas } = this.#home;
    for (const kyma of changed ? [changed] : kymas.list())
      this.#letGo.see(kyma, kymas.get(kyma.metadata) !== undefined);
  }

  async reconcile(name: string): Promise<Next> {
    const home = this.#home;
    const found = home.kyma(name);
    if (!found) return REST;
    const ignored = await this.#whyIgnored(found);
    if (ignored !== undefined) {
      const kyma = await this.#holdFinalizer(found, false);
      if (!isTerminating(kyma)) await this.#writeStatus(kyma, ignoredStatus(kyma, ignored, new Date()));
      return REST;
    }

    if (!isPaused(found))
      return this.#follow(isTerminating(found) ? found : await this.#holdFinalizer(found, true));
    await this.#writeStatus(found, pausedStatus(found, new Date()));
    return REST;
  }

  async #follow(kyma: Kyma): Promise<Next> {
    const home = this.#home;
    const { name, labels = {} } = kyma.metadata;
    const mandatory = await mandatoryModules(home, kyma);
    const manifests = home.allManifests().filter((manifest) => kymaOf(manifest) === name);
    const letGo = this.#letGo.among(kyma, manifests.filter((m) => !isMandatory(m)).map(moduleOf));
    const window = this.#maintenance && windowAt(this.#maintenance, labels, new Date());
    const plans = planModules(kyma, manifests, home.catalogue, { ...mandatory, letGo, window });
    const outcomes = await each(plans, (plan) => this.#carryOut(plan));
    if (isTerminating(kyma) && outcomes.length === 0) {
      // The cache may not show a Manifest yet that an earlier process made.
      const left = (await home.fresh.manifests()).some((m) => kymaOf(m) === name && governs(kyma, m));
      if (!left) await this.#holdFinalizer(kyma, false);
      return left ? RETRY : REST;
    }

    const modules = outcomes.map(summariseModule);
    const status = kymaStatus(kyma, modules, new Date());
    await this.#writeStatus(kyma, status);
    await each(kymaNotices(kyma.status, status, modules), (notice) => this.#recordEvent(kyma, notice));
    if (outcomes.some(({ failure }) => failure !== undefined)) return RETRY;
    if (!window?.until) return REST;
    return {
      next: 'again',
      afterMs: Math.max(1, Math.min(window.until.getTime() - Date.now(), LONGEST_SLEEP_MS)),
    };
  }

  async #whyIgnored(kyma: Kyma): Promise<string | undefined> {
    const home = this.#home;
    // Letting go is for good, and so is starting a removal, so neither rests on a cache.
    const suspect = isTerminating(kyma) || (await home.leaving('cache')) !== undefined;
    const leaving = suspect ? await home.leaving('server') : undefined;
    if (leaving !== undefined)
      return `${leaving} is being deleted, so the modules are left running unmanaged.`;

    const active = activeKyma(home.kymas.list())?.metadata.name;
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

  async #holdFinalizer(kyma: Kyma, held: boolean): Promise<Kyma> {
    const { finalizers: old = [], labels: oldLabels, resourceVersion } = kyma.metadata;
    const kept = old.filter(
      (name) => !INHERITED_FINALIZERS.includes(name) && (held || name !== FINALIZER.kyma),
    );
    const finalizers = held ? [...new Set([...kept, FINALIZER.kyma])] : kept;
    const labels =
      held && oldLabels?.[LABEL.managedBy] === undefined
        ? { [LABEL.managedBy]: 'lifecycle-manager' }
        : undefined;
    if (!labels && sameJson(finalizers, old)) return kyma;
    const written = await this.#home.client.patch(KYMAS, kyma.metadata, {
      metadata: { resourceVersion, finalizers, labels },
    });
    if (!isTerminating(written)) this.#home.kymas.absorb(written);
    return asKyma(written);
  }

  async #writeStatus(kyma: Kyma, status: KymaStatus): Promise<void> {
    if (sameJson(status, kyma.status)) return;
    const { client, kymas } = this.#home;
    kymas.absorb(await client.update(KYMAS, { ...kyma, status }, { subresource: 'status' }));
  }
}
