// The Manifest that carries out a plan.
import type { Kyma, Manifest, ManifestSpec, Patch, Release } from '../../../api/kinds.ts';
import type { Intent } from '../../../api/kyma.ts';
import { isRemoving } from '../../../api/manifest.ts';
import { ANNOTATION, API_VERSION, FINALIZER, INHERITED_FINALIZERS, LABEL } from '../../../api/names.ts';
import type { ObjectMeta } from '../../../api/object.ts';
import { manifestName } from './manifest-name.ts';

/** What is asked of one module. */
export interface Order {
  name: string;
  intent: Intent;
  /** The channel that it follows; none, if it is mandatory. */
  channel?: string;
  /** As its entry has them, or had when it was disabled. */
  settings: Pick<ManifestSpec, 'channel' | 'pinned' | 'customResourcePolicy'>;
  patches?: Patch[];
  mandatory: boolean;
  current?: Manifest;
}

function withoutUndefined(map: Record<string, string | undefined>): Record<string, string> | undefined {
  const entries = Object.entries(map).filter((entry): entry is [string, string] => entry[1] !== undefined);
  return entries.length === 0 ? undefined : Object.fromEntries(entries);
}

function desiredSpec(
  { name, intent, settings, mandatory, current }: Order,
  release: Release,
  remote: boolean,
): ManifestSpec {
  const { link, pin, component, ...fields } = release;
  const reenabled = intent === 'enabled' && (!current || isRemoving(current));
  // Letting go must not look like an enabling to whoever resumes from here.
  const removing =
    intent === 'removed' || (intent === 'unmanaged' && current !== undefined && isRemoving(current));
  return {
    module: name,
    ...fields,
    remote,
    install: { name: 'raw-manifest', source: { link, pin, name: component } },
    ...settings,
    customResourcePolicy: settings.customResourcePolicy ?? 'CreateAndDelete',
    removing: removing || undefined,
    unmanaged: intent === 'unmanaged' || undefined,
    mandatory: mandatory || undefined,
    enabling: (current?.spec?.enabling ?? 0) + (reenabled ? 1 : 0),
  };
}

function desiredAnnotations({ intent, current }: Order, { component }: Release): ObjectMeta['annotations'] {
  // A forced removal is asked for once it is under way, and the request does not outlast it.
  const forcible = intent === 'removed' && current !== undefined && isRemoving(current);
  return withoutUndefined({
    ...current?.metadata.annotations,
    ...(!forcible && { [ANNOTATION.forceRemoval]: undefined }),
    [ANNOTATION.fqdn]: component,
    [ANNOTATION.componentName]: component,
    [ANNOTATION.unmanaged]: intent === 'unmanaged' ? 'true' : undefined,
  });
}

function desiredFinalizers({ intent, current }: Order): string[] | undefined {
  const { finalizers = [], deletionTimestamp } = current?.metadata ?? {};
  const kept = finalizers.filter((finalizer) => !INHERITED_FINALIZERS.includes(finalizer));
  // A terminating object takes no new finalizer, and a module that has just dropped ours is about to go.
  const complete =
    kept.includes(FINALIZER.manifest) || deletionTimestamp !== undefined || intent !== 'enabled';
  const all = complete ? kept : [...kept, FINALIZER.manifest];
  return all.length === 0 ? undefined : all;
}

/** `labels` are added to those that every Manifest has. */
export function desiredManifest(
  kyma: Kyma,
  order: Order,
  release: Release,
  labels: Record<string, string | undefined>,
): Manifest {
  const { name, mandatory, current } = order;
  const { name: kymaName, namespace, uid = '' } = kyma.metadata;
  const old = current?.metadata ?? { name: manifestName(kymaName, name, release.component), namespace };
  const metadata = {
    ...old,
    labels: withoutUndefined({
      ...old.labels,
      ...labels,
      [LABEL.kymaName]: kymaName,
      [LABEL.moduleName]: name,
      [LABEL.managedBy]: 'lifecycle-manager',
      [LABEL.mandatoryModule]: mandatory ? 'true' : undefined,
    }),
    annotations: desiredAnnotations(order, release),
    finalizers: desiredFinalizers(order),
    ownerReferences: [
      ...(old.ownerReferences ?? []).filter(({ kind }) => kind !== 'Kyma'),
      { apiVersion: API_VERSION, kind: 'Kyma', name: kymaName, uid, controller: true },
    ],
  };
  return {
    ...current,
    apiVersion: API_VERSION,
    kind: 'Manifest',
    metadata,
    spec: desiredSpec(order, release, kyma.status?.runtime !== undefined),
  };
}
