import { asKyma, type Kyma } from '../api/kinds.ts';
import type { Cluster } from '../kube/cluster.ts';
import type { HomeReader } from '../modules/home-reader.ts';
import { isRemoving, kymaOf, moduleOf } from '../modules/installation.ts';
import { activeKyma, entryOf } from '../modules/intent.ts';
import { diagnose } from './diagnose.ts';
import type { ModulePicture, Picture } from './picture.ts';

function modulesOf(kyma: Kyma): ModulePicture[] {
  const { spec, status } = kyma;
  const reported = (status?.modules ?? []).map(({ name, version, channel, state, message }) => ({
    name,
    version,
    channel,
    state,
    message,
  }));
  const unseen = (spec?.modules ?? [])
    .filter(({ name }) => !reported.some((module) => module.name === name))
    .map(({ name, channel = spec?.channel }) => ({ name, channel, state: 'Processing' as const }));

  return [...reported, ...unseen].map((module) => ({
    ...module,
    pinned: entryOf(kyma, module.name)?.version,
  }));
}

/** What the Kyma's status says, at the cost of one request. */
export async function glance(home: HomeReader, module: string | undefined): Promise<Picture> {
  const found = activeKyma(await home.kymas());
  if (!found) return { modules: [], problems: [] };
  const kyma = asKyma(found);
  const { name, namespace = '', generation } = kyma.metadata;
  const { state = '', observedGeneration } = kyma.status ?? {};
  return {
    kyma: { name, namespace, state, upToDate: observedGeneration === generation },
    modules: modulesOf(kyma).filter((listed) => module === undefined || listed.name === module),
    problems: [],
  };
}

/** Adds what blocks each removal. */
export async function inDepth(picture: Picture, home: HomeReader, cluster: Cluster): Promise<Picture> {
  const manifests = picture.modules.length === 0 ? [] : await home.manifests();
  const removals = manifests.filter(
    (manifest) => isRemoving(manifest) && kymaOf(manifest) === picture.kyma?.name,
  );
  const modules = picture.modules.map(async (module) => {
    const manifest = removals.find((removal) => moduleOf(removal) === module.name);
    return { ...module, blocked: manifest && (await diagnose(cluster, manifest, manifests)) };
  });
  return { ...picture, modules: await Promise.all(modules) };
}
