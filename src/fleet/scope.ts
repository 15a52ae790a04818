import { type Kyma, type Manifest, readManifest, type RuntimeSpec } from '../api/kinds.ts';
import { withEffectiveSpec } from '../api/kyma.ts';
import { kymaOf } from '../api/manifest.ts';
import { LABEL } from '../api/names.ts';
import { objectKey } from '../api/object.ts';
import { MANIFESTS } from '../api/resources.ts';
import { uniqueBy } from '../base/collections.ts';
import { mapParallel } from '../base/map-parallel.ts';
import { unless } from '../kube/api-error.ts';
import type { KubeClient } from '../kube/client.ts';
import type { LifecycleCache, LifecycleScope } from '../modules/cache.ts';
import { lifecycleReader } from '../modules/reader.ts';

/** Every Manifest of one Kyma. The API server reads the whole fleet's to find them. */
export async function listManifests(
  client: KubeClient,
  namespace: string,
  kyma: string,
): Promise<Manifest[]> {
  const labelSelector = `${LABEL.kymaName}=${kyma}`;
  const list = await unless([404], client.list(MANIFESTS, { namespace, labelSelector }));
  return (list?.items ?? []).map(readManifest).filter((manifest) => kymaOf(manifest) === kyma);
}

/**
 * One Kyma's Manifests, uncached. They are read by name, since a list for each runtime would cost the square of the
 * fleet. The cache knows the names: it takes in each Manifest as the leader creates it.
 */
export async function liveManifests(
  lifecycle: LifecycleCache,
  client: KubeClient,
  kyma: string,
): Promise<Manifest[]> {
  const reader = lifecycleReader(client, lifecycle.namespace);
  const named = await mapParallel(lifecycle.manifestsOf(kyma), ({ metadata }) =>
    reader.manifest(metadata.name),
  );
  const listed =
    lifecycle.manifests.problem === undefined ? [] : await listManifests(client, lifecycle.namespace, kyma);
  return uniqueBy([...named.filter((manifest) => manifest !== undefined), ...listed], objectKey);
}

/** `liveSpec` asks the runtime, and gives nothing where that has no Kyma to follow. */
export function runtimeScope(
  lifecycle: LifecycleCache,
  client: KubeClient,
  name: string,
  liveSpec: () => Promise<RuntimeSpec | undefined>,
): LifecycleScope {
  const reader = lifecycleReader(client, lifecycle.namespace);
  const kyma = (): Kyma | undefined => {
    const found = lifecycle.kyma(name);
    return found && withEffectiveSpec(found);
  };
  return {
    client,
    namespace: lifecycle.namespace,
    catalogue: lifecycle.catalogue,
    manifests: lifecycle.manifests,
    releaseMetas: lifecycle.releaseMetas,
    kymas: { list: () => [kyma() ?? []].flat(), absorb: (written) => lifecycle.kymas.absorb(written) },
    kyma: (asked) => (asked === name ? kyma() : undefined),
    allManifests: () => lifecycle.manifestsOf(name),
    whatIsBeingDeleted: (from) => lifecycle.whatIsBeingDeleted(from),
    live: {
      releaseMeta: (module) => reader.releaseMeta(module),
      manifests: () => liveManifests(lifecycle, client, name),
      async manifest(asked) {
        const manifest = await reader.manifest(asked);
        return manifest && kymaOf(manifest) === name ? manifest : undefined;
      },
      async kyma() {
        const found = await reader.kyma(name);
        return found && withEffectiveSpec(found, await liveSpec());
      },
    },
  };
}
