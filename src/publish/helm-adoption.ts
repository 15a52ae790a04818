// Takes a release from Helm: makes a module of it, and then takes away what `helm uninstall` would go by.
import { existsSync } from 'node:fs';
import { readFile, rename, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { describeObject } from '../api/describe.ts';
import type { ModuleTemplate } from '../api/kinds.ts';
import { ANNOTATION, FIELD_MANAGER } from '../api/names.ts';
import {
  fieldAt,
  kindOf,
  type KubeObject,
  objectKey,
  sameKind,
  withoutManagedFields,
} from '../api/object.ts';
import { MODULE_TEMPLATES, SECRETS } from '../api/resources.ts';
import { sameJson, toJson } from '../base/json.ts';
import { mapParallel } from '../base/map-parallel.ts';
import { bareTemplate, withAdditions, withContent } from '../catalogue/draft.ts';
import type { Cluster } from '../kube/cluster.ts';
import type { KubeClient } from '../kube/client.ts';
import { readRelease, type ReleaseName, revisionsOf } from '../operators/helm-release.ts';
import { attempt, InputError } from '../problems/errors.ts';
import { writeYaml } from '../yaml/write.ts';
import type { ChartValues } from './chart.ts';
import { createdOnce } from './decide/generated.ts';
import { type Recipe, recipeOf } from './decide/recipe.ts';
import { type ManifestInput, manifestOfObjects, objectsOf, validatedTemplate } from './inputs.ts';
import { hasValues, storeValues, valuesSecretName } from './values.ts';

export interface Adoption {
  template: ModuleTemplate;
  content: ManifestInput;
  values: ChartValues;
}

const HELM_RELEASES = { group: 'helm.toolkit.fluxcd.io', kind: 'HelmRelease' };

export function releaseTitle({ namespace, name }: ReleaseName): string {
  return `Helm release ${namespace}/${name}`;
}

function managesRelease(helmRelease: KubeObject, { namespace, name }: ReleaseName): boolean {
  const spec = (field: string): unknown => fieldAt(helmRelease, ['spec', field]);
  const [target, own] = [spec('targetNamespace'), helmRelease.metadata.name];
  // Flux shortens a long name, and then only its status has it.
  const names = [
    fieldAt(helmRelease, ['status', 'history', 0, 'name']),
    spec('releaseName') ?? (typeof target === 'string' ? `${target}-${own}` : own),
  ];
  return (
    !spec('kubeConfig') &&
    names.includes(name) &&
    (spec('storageNamespace') ?? helmRelease.metadata.namespace) === namespace
  );
}

/** Rejects where Helm or Flux is not done with it. */
export async function checkAdoptable(
  { live }: Cluster,
  release: ReleaseName,
  secret: KubeObject,
): Promise<void> {
  const status = secret.metadata.labels?.status;
  if (status !== 'deployed')
    throw new Error(
      `the ${releaseTitle(release)} is ${status}, so its manifest may not be what runs. First get it deployed, with helm upgrade or helm rollback.`,
    );
  const manager = (await live.listWhole(HELM_RELEASES, withoutManagedFields)).find((one) =>
    managesRelease(one, release),
  );
  if (!manager) return;
  throw new Error(
    `${describeObject(manager)} manages the ${releaseTitle(release)}, and would install it again. Set its spec.suspend to true, so that Flux does not uninstall, then delete it, and run this again.`,
  );
}

/** Nothing says which values a chart made up or looked up, so every Secret is left as it is. */
export function adoptionOf(
  secret: KubeObject,
  release: ReleaseName,
  module: string,
  namespace: string,
): Adoption {
  const { chartName, chartVersion, files, values: given } = readRelease(secret);
  const objects = files
    .flatMap(objectsOf)
    .map((object) => (sameKind(kindOf(object), SECRETS) ? createdOnce(object) : object));
  if (objects.length === 0)
    throw new InputError(`the ${releaseTitle(release)} has no objects, so there is nothing to adopt.`);
  const content = manifestOfObjects(objects, releaseTitle(release));
  const base = bareTemplate(module, chartVersion.replace(/^v/, ''));
  const recipe: Recipe = {
    adopted: true,
    chartName,
    chartVersion,
    release: release.name,
    valuesSecret: given && valuesSecretName(base.metadata.name),
  };
  const annotations = {
    [ANNOTATION.targetNamespace]: release.namespace,
    [ANNOTATION.renderedFrom]: toJson(recipe),
  };
  const template = validatedTemplate(
    withAdditions(withContent(base, content), { annotations }),
    namespace,
    false,
  );
  return { template, content, values: { files: given ? [toJson(given)] : [], set: [] } };
}

/** A run that was interrupted may have deleted some revisions already, so what the file has stays in it. */
async function save(secrets: readonly KubeObject[], file: string): Promise<void> {
  const earlier = existsSync(file) ? objectsOf({ name: file, bytes: await readFile(file) }) : [];
  const portable = secrets.map(({ metadata: { name, namespace, labels, annotations }, ...rest }) => ({
    ...rest,
    metadata: { name, namespace, labels, annotations },
  }));
  const kept = earlier.filter((old) => !portable.some((now) => objectKey(now) === objectKey(old)));
  await writeFile(`${file}.part`, writeYaml([...kept, ...portable]), { mode: 0o600, flush: true });
  await rename(`${file}.part`, file);
}

/** Rejects where the file holds anything else than revisions of this installation of the release, which would be lost. */
export async function checkBackupFile(file: string, release: ReleaseName, secret: KubeObject): Promise<void> {
  if (!existsSync(dirname(file)))
    throw new InputError(`there is no folder ${dirname(file)}. Choose another file with --save.`);
  if (!existsSync(file)) return;
  const held = await attempt(async () => objectsOf({ name: file, bytes: await readFile(file) }));
  const newest = held.known ? held.value.find((old) => objectKey(old) === objectKey(secret)) : undefined;
  if (newest && sameJson(fieldAt(newest, ['data']), fieldAt(secret, ['data']))) return;
  throw new InputError(
    `${file} exists, and does not hold the current revision of the ${releaseTitle(release)}. Move it away, or choose another file with --save.`,
  );
}

/** The newest revision goes last, so that Helm never sees an older one as the release. Gives how many there were. */
export async function disarm(
  client: KubeClient,
  release: ReleaseName,
  adopted: KubeObject,
  file: string,
): Promise<number> {
  const revisions = await revisionsOf(client, release.namespace, release.name);
  if (revisions[0]?.metadata.resourceVersion !== adopted.metadata.resourceVersion)
    throw new Error(
      `the ${releaseTitle(release)} was changed meanwhile, and is left to Helm. The module has its earlier manifest. See helm history, then run this again.`,
    );
  const secrets = (await mapParallel(revisions, ({ metadata }) => client.get(SECRETS, metadata))).filter(
    (secret) => secret !== undefined,
  );
  await save(secrets, file);
  for (const { metadata } of secrets.toReversed())
    await client.delete(SECRETS, metadata, { uid: metadata.uid, resourceVersion: metadata.resourceVersion });
  return secrets.length;
}

/** For a module that was published in another way: its first upgrade by `--chart` needs the release's name and values. */
export async function recordAdoption(
  client: KubeClient,
  installed: ModuleTemplate,
  { template, values }: Adoption,
): Promise<void> {
  const own = recipeOf(installed);
  if (own.chart !== undefined) return;
  const valuesSecret = hasValues(values) ? valuesSecretName(installed.metadata.name) : undefined;
  if (valuesSecret !== undefined) await storeValues(client, installed, values);
  const recipe: Recipe = { ...own, adopted: true, release: recipeOf(template).release, valuesSecret };
  const change = { metadata: { annotations: { [ANNOTATION.renderedFrom]: toJson(recipe) } } };
  await client.patch(MODULE_TEMPLATES, installed.metadata, change, { fieldManager: FIELD_MANAGER.cli });
}
