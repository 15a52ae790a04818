import { keysOf } from '../../../api/inventory.ts';
import type { Installed, Manifest } from '../../../api/kinds.ts';
import { isPaused } from '../../../api/kyma.ts';
import { moduleOf, otherModules, shippedBy } from '../../../api/manifest.ts';
import { refKey } from '../../../api/object.ts';
import type { Target } from '../../../apply/decide/plan.ts';
import type { Claim, Claims } from '../../../apply/decide/sharing.ts';
import { isNewer } from '../../../kube/watch-cache.ts';
import { isLoaded, type LoadedRelease } from './loaded.ts';

/** What a module tells the others of its cluster. */
interface Published {
  installed?: LoadedRelease;
  /** The objects of a release that only other modules hold back, and the generation that asked for it. */
  proposed?: { targets?: Target[]; generation?: number };
  /** It must be reconciled again when another module's objects change. */
  dependsOnOthers?: boolean;
  /** Its Manifest, as it was once its last release had been recorded. */
  recorded?: Manifest;
}

function byKey(targets: readonly Target[] = []): Map<string, Target> {
  return new Map(targets.map((target) => [refKey(target.ref), target]));
}

/** The objects that each module of one cluster ships, by its Manifest's name. Modules learn of one another only here. */
export class ClaimRegistry {
  readonly #published = new Map<string, Published>();
  readonly #loadStored: (installed: Installed | undefined) => Promise<LoadedRelease | undefined>;

  /** `loadStored` is for a module that has not been reconciled yet. */
  constructor(loadStored: (installed: Installed | undefined) => Promise<LoadedRelease | undefined>) {
    this.#loadStored = loadStored;
  }

  publish({ metadata: { name } }: Manifest, change: Published): Published {
    const published = { ...this.#published.get(name), ...change };
    this.#published.set(name, published);
    return published;
  }

  /** Gives whether it was known. */
  forget(name: string): boolean {
    return this.#published.delete(name);
  }

  names(): string[] {
    return [...this.#published.keys()];
  }

  dependingOnOthers(): string[] {
    return this.names().filter((name) => this.#published.get(name)?.dependsOnOthers);
  }

  /** These Manifests, with the releases that have been recorded since they were read. */
  withRecorded(all: readonly Manifest[]): Manifest[] {
    const known = new Map(all.map((manifest) => [manifest.metadata.name, manifest]));
    for (const [name, { recorded }] of this.#published) {
      const read = known.get(name)?.metadata.resourceVersion;
      if (recorded && isNewer(recorded.metadata.resourceVersion, read)) known.set(name, recorded);
    }
    return [...known.values()];
  }

  /** What the other modules say of these objects. */
  async claimsOn(targets: readonly Target[], manifest: Manifest, all: readonly Manifest[]): Promise<Claims> {
    const wanted = keysOf(targets.map(({ ref }) => ref));
    const claims = new Map<string, Claim[]>();
    for (const other of otherModules(manifest, all)) {
      const common = shippedBy(other)
        .map(refKey)
        .filter((key) => wanted.has(key));
      if (common.length === 0) continue;
      const module = moduleOf(other);
      const [installed, proposed] = (await this.#targetsOf(other)).map(byKey);
      for (const key of common) {
        const claim = { module, installed: installed?.get(key), proposed: proposed?.get(key) };
        claims.set(key, [...(claims.get(key) ?? []), claim]);
      }
    }
    return claims;
  }

  async #targetsOf(manifest: Manifest): Promise<[installed?: Target[], proposed?: Target[]]> {
    const { metadata, status } = manifest;
    // From now on it is known, so that its deletion is noticed.
    const { installed, proposed } = this.publish(manifest, {});
    const loaded = isLoaded(installed, status?.installed)
      ? installed
      : await this.#loadStored(status?.installed);
    const stands = proposed?.generation === metadata.generation && !isPaused(manifest);
    return [loaded?.plan.targets, stands ? proposed?.targets : undefined];
  }
}
