import { faultOf } from '../../api/invalid.ts';
import { type ModuleConfig, readModuleConfig } from '../../api/kinds.ts';
import type { KubeObject } from '../../api/object.ts';
import { MODULE_CONFIGS } from '../../api/resources.ts';
import { sha256 } from '../../base/hash.ts';
import { sameJson } from '../../base/json.ts';
import { mapParallel } from '../../base/map-parallel.ts';
import { unless } from '../../kube/api-error.ts';
import type { KubeClient } from '../../kube/client.ts';
import { WatchCache } from '../../kube/watch-cache.ts';
import { configFor, type ConfigProblem, configStatus, type MirroredCr } from './decide/copies.ts';

export function kymaOfConfig(object: KubeObject): string {
  return readModuleConfig(object).spec?.kyma ?? '';
}

// A fleet's module CRs would not fit in memory, and a hash tells as well whether one has changed.
function withFingerprint(object: KubeObject): ModuleConfig {
  const config = readModuleConfig(object);
  return { ...config, spec: config.spec && { ...config.spec, resource: sha256(config.spec.resource ?? '') } };
}

/** The ModuleConfigs of Modwarden's namespace. It writes only what differs. In the cached ones, a hash replaces the text. */
export class ConfigStore {
  readonly cache: WatchCache;
  readonly #client: KubeClient;
  readonly #namespace: string;

  constructor(client: KubeClient, namespace: string) {
    this.#client = client;
    this.#namespace = namespace;
    this.cache = new WatchCache(client, {
      resource: MODULE_CONFIGS,
      namespace,
      groupBy: kymaOfConfig,
      trim: withFingerprint,
    });
  }

  of(kyma: string | undefined): ModuleConfig[] {
    return (kyma === undefined ? this.cache.list() : this.cache.group(kyma)).map(readModuleConfig);
  }

  get(name: string): ModuleConfig | undefined {
    const held = this.cache.get({ namespace: this.#namespace, name });
    return held && readModuleConfig(held);
  }

  async put(original: MirroredCr, resource: string): Promise<void> {
    const old = this.get(original.name);
    // It is only a copy, so an invalid one is simply made anew.
    if (old && faultOf(old)) return this.drop(old);
    const wanted = configFor(original, resource, old);
    if (old && sameJson([old.metadata, old.spec], [wanted.metadata, withFingerprint(wanted).spec])) return;
    this.cache.absorb(
      await (old ? this.#client.update(MODULE_CONFIGS, wanted) : this.#client.create(MODULE_CONFIGS, wanted)),
    );
  }

  async report(name: string, problem: ConfigProblem | undefined): Promise<void> {
    const old = this.get(name);
    const status = configStatus(old?.status, problem, new Date());
    if (!old || sameJson(status, old.status)) return;
    const patch = this.#client.patch(MODULE_CONFIGS, old.metadata, { status }, { subresource: 'status' });
    const written = await unless([404], patch);
    if (written) this.cache.absorb(written);
  }

  async dropAll(kyma: string): Promise<void> {
    await mapParallel(this.of(kyma), (config) => this.drop(config));
  }

  async drop({ metadata }: ModuleConfig): Promise<void> {
    if (metadata.deletionTimestamp === undefined)
      await this.#client.delete(MODULE_CONFIGS, metadata, { uid: metadata.uid });
  }
}
