import { asManifest, type Kyma, type Manifest, type RuntimeSpec } from '../api/kinds.ts';
import { LABEL } from '../api/names.ts';
import { objectKey, uniqueBy } from '../api/object.ts';
import { MANIFESTS } from '../api/resources.ts';
import { each } from '../apply/each.ts';
import { unless } from '../kube/api-error.ts';
import type { KubeClient } from '../kube/client.ts';
import { homeReader } from '../modules/home-reader.ts';
import type { Home, HomeScope } from '../modules/home.ts';
import { kymaOf } from '../modules/installation.ts';
import { asFollowed } from '../modules/intent.ts';

/** Every Manifest of one Kyma. The API server reads the whole fleet's to find them. */
export async function listManifests(
  client: KubeClient,
  namespace: string,
  kyma: string,
): Promise<Manifest[]> {
  const list = await unless(
    [404],
    client.list(MANIFESTS, { namespace, labelSelector: `${LABEL.kymaName}=${kyma}` }),
  );
  return (list?.items ?? []).map(asManifest).filter((manifest) => kymaOf(manifest) === kyma);
}

/**
 * One Kyma's Manifests, uncached. They are read by name, since a list for each runtime would cost the square of the
 * fleet. The cache knows the names: it takes in each Manifest as the leader creates it.
 */
export async function freshManifests(home: Home, client: KubeClient, kyma: string): Promise<Manifest[]> {
  const reader = homeReader(client, home.namespace);
  const named = await each(home.manifestsOf(kyma), ({ metadata }) => reader.manifest(metadata.name));
  const listed =
    home.manifests.problem === undefined ? [] : await listManifests(client, home.namespace, kyma);
  return uniqueBy([...named.filter((manifest) => manifest !== undefined), ...listed], objectKey);
}

/** `liveSpec` asks the runtime, and gives nothing where that has no Kyma to follow. */
export function runtimeScope(
  home: Home,
  client: KubeClient,
  name: string,
  liveSpec: () => Promise<RuntimeSpec | undefined>,
): HomeScope {
  const reader = homeReader(client, home.namespace);
  const kyma = (): Kyma | undefined => {
    const found = home.kyma(name);
    return found && asFollowed(found);
  };
  return {
    client,
    namespace: home.namespace,
    catalogue: home.catalogue,
    manifests: home.manifests,
    releaseMetas: home.releaseMetas,
    kymas: { list: () => [kyma() ?? []].flat(), absorb: (written) => home.kymas.absorb(written) },
    kyma: (asked) => (asked === name ? kyma() : undefined),
    allManifests: () => home.manifestsOf(name),
    leaving: (from) => home.leaving(from),
    fresh: {
      releaseMeta: (module) => reader.releaseMeta(module),
      manifests: () => freshManifests(home, client, name),
      async manifest(asked) {
        const manifest = await reader.manifest(asked);
        return manifest && kymaOf(manifest) === name ? manifest : undefined;
      },
      async kyma() {
        const found = await reader.kyma(name);
        return found && asFollowed(found, await liveSpec());
      },
    },
  };
}
