import { messageOf } from '../api/errors.ts';
import { sameJson } from '../api/json.ts';
import { asKyma, asManifest, type Kyma, type KymaStatus, type Manifest } from '../api/kinds.ts';
import { FINALIZER } from '../api/names.ts';
import { hasFinalizer, isTerminating } from '../api/object.ts';
import { KYMAS, MANIFESTS } from '../api/resources.ts';
import { sentence } from '../api/wording.ts';
import { each } from '../apply/each.ts';
import { remedyFor } from '../apply/failure.ts';
import type { RecordEvent } from '../controller/events.ts';
import { type Next, REST, RETRY } from '../controller/work-queue.ts';
import { isConflict } from '../kube/api-error.ts';
import type { Home } from './home.ts';
import { kymaOf, moduleOf } from './installation.ts';
import { activeKyma, governs, type ModulePlan, planModules } from './intent.ts';
import { ignoredStatus, kymaStatus, type ModuleOutcome, summariseModule } from './kyma-status.ts';
import { moduleNotices } from './module-events.ts';

/** Keeps one Manifest for each module of a Kyma, and sums their reports up in the Kyma's status. */
export class KymaReconciler {
  readonly #home: Home;
  readonly #recordEvent: RecordEvent;

  constructor(home: Home, recordEvent: RecordEvent) {
    this.#home = home;
    this.#recordEvent = recordEvent;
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

    const kyma = isTerminating(found) ? found : await this.#holdFinalizer(found, true);
    const manifests = home.allManifests().filter((manifest) => kymaOf(manifest) === name);
    const outcomes = await each(planModules(kyma, manifests, home.catalogue), (plan) => this.#carryOut(plan));
    if (isTerminating(kyma) && outcomes.length === 0) {
      // The cache may not show a Manifest yet that an earlier process made.
      const left = (await home.fresh.manifests()).some((m) => kymaOf(m) === name && governs(kyma, m));
      if (!left) await this.#holdFinalizer(kyma, false);
      return left ? RETRY : REST;
    }

    const modules = outcomes.map(summariseModule);
    await this.#writeStatus(kyma, kymaStatus(kyma, modules, new Date()));
    const notices = moduleNotices(kyma.status?.modules ?? [], kyma.status?.state === 'Warning', modules);
    await each(notices, (notice) => this.#recordEvent(kyma, notice));
    return outcomes.some(({ failure }) => failure !== undefined) ? RETRY : REST;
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

  async #write({ intent, current, desired }: ModulePlan): Promise<Manifest | undefined> {
    const { client, manifests } = this.#home;
    if (intent === 'unmanaged' && current) {
      await client.setFinalizer(MANIFESTS, current, FINALIZER.manifest, false);
      await client.delete(MANIFESTS, current.metadata, { uid: current.metadata.uid });
      return undefined;
    }
    if (!desired || sameJson(desired, current)) return current;
    const written = await (current ? client.update(MANIFESTS, desired) : client.create(MANIFESTS, desired));
    manifests.absorb(written);
    return asManifest(written);
  }

  async #holdFinalizer(kyma: Kyma, held: boolean): Promise<Kyma> {
    if (hasFinalizer(kyma, FINALIZER.kyma) === held) return kyma;
    const written = await this.#home.client.setFinalizer(KYMAS, kyma, FINALIZER.kyma, held);
    if (!isTerminating(written)) this.#home.kymas.absorb(written);
    return asKyma(written);
  }

  async #writeStatus(kyma: Kyma, status: KymaStatus): Promise<void> {
    if (sameJson(status, kyma.status)) return;
    const { client, kymas } = this.#home;
    kymas.absorb(await client.update(KYMAS, { ...kyma, status }, { subresource: 'status' }));
  }
}
