import { describeObject } from '../api/describe.ts';
import { decodeKyma, type Kyma, type ModuleReleaseMeta, type ModuleTemplate } from '../api/kinds.ts';
import { activeKyma } from '../api/kyma.ts';
import { FIELD_MANAGER, templateName } from '../api/names.ts';
import { isTerminating, type KubeObject } from '../api/object.ts';
import { KYMAS, MODULE_RELEASE_METAS, MODULE_TEMPLATES, type Resource } from '../api/resources.ts';
import { sameJson } from '../base/json.ts';
import { type ChannelVersion, droppedSettings, withChannel } from '../catalogue/draft.ts';
import { releaseOfTemplate, versionOn } from '../catalogue/resolve.ts';
import { isWithdrawn } from '../catalogue/rollout.ts';
import { isDowngrade } from '../catalogue/versions.ts';
import { retryOnConflict } from '../kube/api-error.ts';
import type { KubeClient, WriteOptions } from '../kube/client.ts';
import type { LifecycleReader } from '../modules/reader.ts';
import { InputError, ProblemError } from '../problems/errors.ts';
import { ManifestStore } from '../sources/manifest-store.ts';
import type { ChartValues } from './chart.ts';
import { hasValues, storeValues } from './values.ts';

const ATTEMPTS = 20;

/** Gets undefined where the object does not exist, and gives undefined to write nothing. */
export type Edit<T> = (old: T | undefined) => T | undefined;

/** Makes a person's edits to the catalogue and the Kyma, without losing anyone else's. */
export class ClusterEditor {
  readonly #client: KubeClient;
  readonly #lifecycle: LifecycleReader;
  readonly #warn: (warning: string) => void;

  constructor(client: KubeClient, lifecycle: LifecycleReader, warn: (warning: string) => void) {
    this.#client = client;
    this.#lifecycle = lifecycle;
    this.#warn = warn;
  }

  /** An installed version that is replaced needs its manifest at once. A sweep may take that for unused, so it is stored again. */
  async publish(
    template: ModuleTemplate,
    { toStore, values }: { toStore?: Uint8Array; values?: ChartValues },
    replace: boolean,
  ): Promise<void> {
    const store = new ManifestStore(this.#client, template.metadata.namespace ?? '');
    if (!replace) await this.#refuseChange(template);
    else if (toStore) await store.keep(toStore);
    const stored = await this.#warned((options) => this.#client.apply(MODULE_TEMPLATES, template, options));
    if (values && hasValues(values)) await storeValues(this.#client, stored, values);
    if (toStore) await store.keep(toStore);
  }

  async moveChannel(offer: ChannelVersion): Promise<void> {
    const name = templateName(offer.module, offer.version);
    const template = await this.#lifecycle.template(name);
    if (!template) {
      throw new InputError(
        `the catalogue has no ModuleTemplate ${name}. Give --manifest, --kustomize or --chart to publish that version.`,
      );
    }
    const read = (): Promise<ModuleReleaseMeta | undefined> => this.#lifecycle.releaseMeta(offer.module);
    const current = await read();
    // Without webhooks, nothing else would refuse it.
    if (isWithdrawn(current, offer.version))
      throw new InputError(
        `${offer.module} ${offer.version} is withdrawn. Publish a new version, or take this one out of the ModuleReleaseMeta's spec.withdrawn.`,
      );
    const offered = versionOn(current, offer.channel);
    const before =
      offered === undefined ? undefined : await this.#lifecycle.template(templateName(offer.module, offered));
    const dropped = before && !isDowngrade(offered, offer.version) ? droppedSettings(before, template) : [];
    if (dropped.length > 0)
      this.#warn(
        `${offer.version} lacks what ${offered} has: ${dropped.join(', ')}. To add that, publish it again with --replace.`,
      );
    await this.#edit(MODULE_RELEASE_METAS, read, (meta) => withChannel(meta, offer));
  }

  /** Gives whether anything changed. */
  editReleaseMeta(module: string, change: Edit<ModuleReleaseMeta>): Promise<boolean> {
    return this.#edit(MODULE_RELEASE_METAS, () => this.#lifecycle.releaseMeta(module), change);
  }

  /** Gives whether anything changed. */
  editKyma(change: Edit<Kyma>): Promise<boolean> {
    const read = async (): Promise<Kyma | undefined> => {
      const kyma = activeKyma(await this.#lifecycle.kymas());
      if (!kyma || !isTerminating(kyma)) return kyma && decodeKyma(kyma);
      const message = `${describeObject(kyma)} is being deleted, and its modules with it.`;
      throw new ProblemError('KymaDeleting', message, 'See', { command: ['modwarden', 'status'] });
    };
    return this.#edit(KYMAS, read, change);
  }

  // Changing a published version changes every installation of it, on whichever channel.
  async #refuseChange(template: ModuleTemplate): Promise<void> {
    const published = await this.#lifecycle.template(template.metadata.name);
    if (!published) return;
    const dryRun = { fieldManager: FIELD_MANAGER.cli, dryRun: true };
    const next = await this.#client.apply(MODULE_TEMPLATES, template, dryRun);
    if (sameJson(releaseOfTemplate(next), releaseOfTemplate(published))) return;
    const { moduleName, version } = template.spec ?? {};
    throw new InputError(
      `${moduleName} ${version} is already published, with other contents. Publish a new version, or pass --replace to change it wherever it is installed. To move only the channel, give just --name, --version and --channel.`,
    );
  }

  #edit<T extends KubeObject>(
    resource: Resource,
    read: () => Promise<T | undefined>,
    change: Edit<T>,
  ): Promise<boolean> {
    return retryOnConflict(ATTEMPTS, async () => {
      const old = await read();
      const next = change(old);
      if (!next || sameJson(next, old)) return false;
      await this.#warned((options) =>
        old ? this.#client.update(resource, next, options) : this.#client.create(resource, next, options),
      );
      return true;
    });
  }

  // Held back until the write has succeeded, or each repeat after a conflict would print them again.
  async #warned<T>(write: (options: WriteOptions) => Promise<T>): Promise<T> {
    const warnings: string[] = [];
    const written = await write({
      fieldManager: FIELD_MANAGER.cli,
      onWarning: (warning) => warnings.push(warning),
    });
    for (const warning of warnings) this.#warn(warning);
    return written;
  }
}
