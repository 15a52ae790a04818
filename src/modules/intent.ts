// From a Kyma and the catalogue to the Manifests that should exist.
import type { Kyma, Manifest, ManifestSpec, ModuleEntry, Release } from '../api/kinds.ts';
import { ANNOTATION, API_VERSION, FINALIZER, LABEL } from '../api/names.ts';
import { hasFinalizer, isTerminating, type KubeObject, type ObjectMeta } from '../api/object.ts';
import { isRemoving, moduleOf, wantedRelease } from './installation.ts';
import { manifestName } from './manifest-name.ts';
import { type Catalogue, type Resolution, resolve } from './resolve.ts';

export type Intent = 'enabled' | 'removed' | 'unmanaged';

export interface ModulePlan {
  name: string;
  intent: Intent;
  channel: string;
  resolution: Resolution;
  current?: Manifest;
  /** Missing where there is to be no Manifest, or none can be made yet. */
  desired?: Manifest;
}

export function entryOf(kyma: Kyma, module: string): ModuleEntry | undefined {
  return kyma.spec?.modules?.find(({ name }) => name === module);
}

export function intentFor(kyma: Kyma, module: string): Intent {
  const entry = entryOf(kyma, module);
  if (entry?.managed === false) return 'unmanaged';
  return entry && !isTerminating(kyma) ? 'enabled' : 'removed';
}

/**
 * Whether this Kyma decides for this Manifest. One left by an earlier Kyma of the same name is adopted
 * where the module is listed, and otherwise left alone: nobody disabled it.
 */
export function governs(kyma: Kyma, manifest: Manifest): boolean {
  const owned = manifest.metadata.ownerReferences?.some(({ uid }) => uid === kyma.metadata.uid) ?? false;
  return owned || (entryOf(kyma, moduleOf(manifest)) !== undefined && !isTerminating(kyma));
}

/** A cluster follows one Kyma: the one that it already follows, else the oldest. */
export function activeKyma(kymas: readonly KubeObject[]): KubeObject | undefined {
  const rank = (kyma: KubeObject): string =>
    `${hasFinalizer(kyma, FINALIZER.kyma) ? 0 : 1} ${kyma.metadata.creationTimestamp} ${kyma.metadata.name}`;
  return kymas.toSorted((a, b) => (rank(a) < rank(b) ? -1 : 1))[0];
}

function pinOf(entry: ModuleEntry | undefined, current: Manifest | undefined): string | undefined {
  return entry ? entry.version : current?.spec?.pinned;
}

/** A forced removal is asked for once it is under way, and the request does not outlast it. */
function desiredAnnotations({ intent, current }: ModulePlan): ObjectMeta['annotations'] {
  const { annotations } = current?.metadata ?? {};
  if (!current || !annotations || (intent === 'removed' && isRemoving(current))) return annotations;
  const { [ANNOTATION.forceRemoval]: _forced, ...others } = annotations;
  return others;
}

function desiredSpec(
  release: Release,
  entry: ModuleEntry | undefined,
  current: Manifest | undefined,
  removing: boolean,
): ManifestSpec {
  const { link, pin, ...fields } = release;
  const reenabled = !removing && (!current || isRemoving(current));
  // A module that is no longer listed keeps the channel, pin and policy that it had when it was disabled.
  const { channel, customResourcePolicy = 'CreateAndDelete' } = entry ?? current?.spec ?? {};
  return {
    ...fields,
    remote: false,
    install: { name: 'raw-manifest', source: { link, pin } },
    channel,
    pinned: pinOf(entry, current),
    customResourcePolicy,
    removing: removing || undefined,
    enabling: (current?.spec?.enabling ?? 0) + (reenabled ? 1 : 0),
  };
}

function desiredMetadata(kyma: Kyma, plan: ModulePlan): ObjectMeta {
  const { name, intent, channel, resolution, current } = plan;
  const { name: kymaName, namespace, uid = '' } = kyma.metadata;
  const component = resolution.resolved ? resolution.ocmComponentName : undefined;
  const metadata = current?.metadata ?? { name: manifestName(kymaName, name, component), namespace };
  const { finalizers = [], labels, ownerReferences = [] } = metadata;
  // A terminating object takes no new finalizer, and a removal that has just dropped ours is about to end.
  const complete =
    finalizers.includes(FINALIZER.manifest) ||
    metadata.deletionTimestamp !== undefined ||
    intent === 'removed';
  return {
    ...metadata,
    labels: {
      ...labels,
      [LABEL.kymaName]: kymaName,
      [LABEL.moduleName]: name,
      [LABEL.managedBy]: 'lifecycle-manager',
      ...(resolution.resolved && { [LABEL.channel]: channel }),
    },
    annotations: desiredAnnotations(plan),
    finalizers: complete ? metadata.finalizers : [...finalizers, FINALIZER.manifest],
    ownerReferences: [
      ...ownerReferences.filter(({ kind }) => kind !== 'Kyma'),
      { apiVersion: API_VERSION, kind: 'Kyma', name: kymaName, uid, controller: true },
    ],
  };
}

function planModule(
  kyma: Kyma,
  name: string,
  current: Manifest | undefined,
  catalogue: Catalogue,
): ModulePlan {
  const entry = entryOf(kyma, name);
  const intent = intentFor(kyma, name);
  const channel = (entry ?? current?.spec)?.channel ?? kyma.spec?.channel ?? '';
  const resolution = resolve(catalogue, { module: name, channel, pinned: pinOf(entry, current) });
  const plan = { name, intent, channel, resolution, current };

  // Where the catalogue has no answer, an installed module stays on the release that it has.
  const release = resolution.resolved ? resolution.release : current && wantedRelease(current);
  if (!release || intent === 'unmanaged') return plan;
  const spec = { module: name, ...desiredSpec(release, entry, current, intent === 'removed') };
  const metadata = desiredMetadata(kyma, plan);
  return { ...plan, desired: { ...current, apiVersion: API_VERSION, kind: 'Manifest', metadata, spec } };
}

/** One plan for each module that is listed or still has a Manifest, in the order of the Kyma's list. */
export function planModules(kyma: Kyma, manifests: readonly Manifest[], catalogue: Catalogue): ModulePlan[] {
  const current = new Map(manifests.filter((m) => governs(kyma, m)).map((m) => [moduleOf(m), m]));
  const listed = isTerminating(kyma) ? [] : (kyma.spec?.modules ?? []).map(({ name }) => name);
  const names = new Set([...listed, ...[...current.keys()].toSorted()]);
  return [...names].map((name) => planModule(kyma, name, current.get(name), catalogue));
}
