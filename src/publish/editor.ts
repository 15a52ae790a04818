import { setTimeout as sleep } from 'node:timers/promises';
import { sameJson } from '../api/json.ts';
import { asKyma, type Kyma, type ModuleTemplate } from '../api/kinds.ts';
import { FIELD_MANAGER } from '../api/names.ts';
import { isTerminating, type KubeObject } from '../api/object.ts';
import { KYMAS, MODULE_RELEASE_METAS, MODULE_TEMPLATES, type Resource } from '../api/resources.ts';
import { describeObject } from '../api/wording.ts';
import { isConflict } from '../kube/api-error.ts';
import type { KubeClient, WriteOptions } from '../kube/client.ts';
import type { HomeReader } from '../modules/home-reader.ts';
import { activeKyma } from '../modules/intent.ts';
import { ManifestStore } from '../sources/manifest-store.ts';
import { type Offer, withChannel } from './draft.ts';

const ATTEMPTS = 20;

/** Makes a person's edits to the catalogue and the Kyma, without losing anyone else's. */
export class Editor {
  readonly #client: KubeClient;
  readonly #home: HomeReader;
  readonly #warn: (warning: string) => void;

  constructor(client: KubeClient, home: HomeReader, warn: (warning: string) => void) {
    this.#client = client;
    this.#home = home;
    this.#warn = warn;
  }

  /** The template comes first, so that no sweep takes the stored manifest for unused, and the channel last. */
  async publish(template: ModuleTemplate, toStore: Uint8Array | undefined, offer: Offer): Promise<void> {
    await this.#warned((options) => this.#client.apply(MODULE_TEMPLATES, template, options));
    if (toStore) await new ManifestStore(this.#client, offer.namespace).keep(toStore);
    await this.#edit(
      MODULE_RELEASE_METAS,
      () => this.#home.releaseMeta(offer.module),
      (meta) => withChannel(meta, offer),
    );
  }

  /** Gives whether anything changed. */
  editKyma(change: (kyma: Kyma | undefined) => Kyma | undefined): Promise<boolean> {
    const read = async (): Promise<Kyma | undefined> => {
      const kyma = activeKyma(await this.#home.kymas());
      if (!kyma || !isTerminating(kyma)) return kyma && asKyma(kyma);
      throw new Error(
        `${describeObject(kyma)} is being deleted, and its modules with it. See modwarden status.`,
      );
    };
    return this.#edit(KYMAS, read, change);
  }

  async #edit<T extends KubeObject>(
    resource: Resource,
    read: () => Promise<T | undefined>,
    change: (old: T | undefined) => T | undefined,
  ): Promise<boolean> {
    for (let attempt = 1; ; attempt++) {
      const old = await read();
      const next = change(old);
      if (!next || sameJson(next, old)) return false;
      try {
        await this.#warned((options) =>
          old ? this.#client.update(resource, next, options) : this.#client.create(resource, next, options),
        );
        return true;
      } catch (error) {
        if (!isConflict(error) || attempt === ATTEMPTS) throw error;
      }
      await sleep(Math.random() * 20 * attempt);
    }
  }

  // Held back until the write has succeeded, or each repeat after a conflict would print them again.
  async #warned(write: (options: WriteOptions) => Promise<unknown>): Promise<void> {
    const warnings: string[] = [];
    await write({ fieldManager: FIELD_MANAGER.cli, onWarning: (warning) => warnings.push(warning) });
    for (const warning of warnings) this.#warn(warning);
  }
}
