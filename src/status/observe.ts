import { asKyma, type Kyma, type Manifest } from '../api/kinds.ts';
import { CONDITION } from '../api/names.ts';
import type { Cluster } from '../kube/cluster.ts';
import type { HomeReader } from '../modules/home-reader.ts';
import { isMandatory, isRemoving, kymaOf, moduleOf } from '../modules/installation.ts';
import { activeKyma, entryOf } from '../modules/intent.ts';
import { progressOfManifest } from '../modules/kyma-status.ts';
import { diagnose } from './diagnose.ts';
import type { ModulePicture, Picture } from './picture.ts';

function modulesOf(kyma: Kyma): ModulePicture[] {
  const { spec, status } = kyma;
  const reported = (status?.modules ?? []).map(
    ({ name, version, lastReadyVersion, channel, state, message }) => ({
      name,
      version,
      lastReadyVersion,
      channel,
      state,
      message,
    }),
  );
  const unseen = (spec?.modules ?? [])
    .filter(({ name }) => !reported.some((module) => module.name === name))
    .map(({ name, channel = spec?.channel }) => ({ name, channel, state: 'Processing' as const }));

  return [...reported, ...unseen].map((module) => ({
    ...module,
    pinned: entryOf(kyma, module.name)?.version,
  }));
}

function mandatoryOf(
  kyma: Kyma,
  manifests: readonly Manifest[],
  listed: readonly ModulePicture[],
): ModulePicture[] {
  return manifests
    .filter(
      (m) =>
        isMandatory(m) &&
        kymaOf(m) === kyma.metadata.name &&
        !listed.some(({ name }) => name === moduleOf(m)),
    )
    .map((manifest) => {
      const { state, message } = progressOfManifest(manifest, isRemoving(manifest));
      return {
        name: moduleOf(manifest),
        version: manifest.status?.installed?.version,
        mandatory: true,
        state,
        message,
      };
    });
}

/** What the Kyma's status says, at the cost of one request, and one more where there are mandatory modules. */
export async function glance(home: HomeReader, module: string | undefined): Promise<Picture> {
  const found = activeKyma(await home.kymas());
  if (!found) return { modules: [], problems: [] };
  const kyma = asKyma(found);
  const { name, namespace = '', generation } = kyma.metadata;
  const { state = '', observedGeneration, conditions = [] } = kyma.status ?? {};
  const [paused, mandatory] = [CONDITION.paused, CONDITION.mandatory].map((type) =>
    conditions.find((c) => c.type === type),
  );
  const listed = modulesOf(kyma);
  const all = [...listed, ...(mandatory ? mandatoryOf(kyma, await home.manifests(), listed) : [])];
  // One that cannot be resolved has no Manifest to show it.
  const unseen = mandatory?.reason === 'Error' && !all.some((m) => m.mandatory && m.state === 'Error');
  return {
    kyma: { name, namespace, state, upToDate: observedGeneration === generation, paused: paused && true },
    modules: all.filter((known) => module === undefined || known.name === module),
    problems: [...(paused ? [paused.message] : []), ...(unseen ? [`mandatory ${mandatory.message}`] : [])],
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
