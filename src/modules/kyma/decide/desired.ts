// Builds the Manifest that a module should have.
import type { Kyma, Manifest, ManifestSpec, Patch, Release } from '../../../api/kinds.ts';
import { type Intent, owns } from '../../../api/kyma.ts';
import { isRemoving } from '../../../api/manifest.ts';
import {
  ANNOTATION,
  API_VERSION,
  defaultComponent,
  FINALIZER,
  INHERITED_FINALIZERS,
  LABEL,
} from '../../../api/names.ts';
import type { ObjectMeta } from '../../../api/object.ts';

/** What is asked of one module. */
export interface ModuleRequest {
  name: string;
  intent: Intent;
  /** The channel that it follows; none, if it is mandatory. */
  channel?: string;
  /** As its entry has them, or had when it was disabled. */
  settings: Pick<ManifestSpec, 'channel' | 'pinned' | 'customResourcePolicy' | 'ignore'>;
  patches?: Patch[];
  imageMirrors?: string[];
  mandatory: boolean;
  /** The version that it has is withdrawn. */
  withdrawn?: boolean;
  current?: Manifest;
}

const MAX_LENGTH = 62;

function fnv1(text: string): number {
  return Buffer.from(text).reduce((hash, byte) => (Math.imul(hash, 0x01000193) ^ byte) >>> 0, 0x811c9dc5);
}

/** Lifecycle Manager's name for a Manifest, except that a long one keeps its hash and so stays unique. */
export function manifestName(
  kyma: string,
  module: string,
  component: string = defaultComponent(module),
): string {
  const stem = `${kyma}-${component.split('/').at(-1)}`.toLowerCase().replaceAll(/[^a-z0-9.-]/g, '-');
  const whole = `${stem}-${fnv1(component + module)}`;
  if (whole.length <= MAX_LENGTH) return whole;
  const suffix = `-${fnv1(kyma + component + module)}`;
  return stem.slice(0, MAX_LENGTH - suffix.length).replace(/[.-]+$/, '') + suffix;
}

function withoutUndefined(map: Record<string, string | undefined>): Record<string, string> | undefined {
  const entries = Object.entries(map).filter((entry): entry is [string, string] => entry[1] !== undefined);
  return entries.length === 0 ? undefined : Object.fromEntries(entries);
}

function desiredSpec(
  { name, intent, settings, mandatory, withdrawn, current }: ModuleRequest,
  release: Release,
  remote: boolean,
): ManifestSpec {
  const { link, pin, component, ...fields } = release;
  const reenabled = intent === 'enabled' && (!current || isRemoving(current));
  // A module that becomes unmanaged during its removal must not look enabled after a restart.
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
    withdrawn: withdrawn ? current?.status?.installed?.version : undefined,
    enabling: (current?.spec?.enabling ?? 0) + (reenabled ? 1 : 0),
  };
}

function desiredAnnotations(
  kyma: Kyma,
  { intent, current }: ModuleRequest,
  { component }: Release,
): ObjectMeta['annotations'] {
  // A forced removal is asked for once it is under way, and the request does not outlast it. Nor does it outlast
  // a restore, which may have brought back more than the request had named.
  const forcible =
    intent === 'removed' && current !== undefined && isRemoving(current) && owns(kyma, current);
  return withoutUndefined({
    ...current?.metadata.annotations,
    ...(!forcible && { [ANNOTATION.forceRemoval]: undefined }),
    [ANNOTATION.fqdn]: component,
    [ANNOTATION.componentName]: component,
    [ANNOTATION.unmanaged]: intent === 'unmanaged' ? 'true' : undefined,
  });
}

function desiredFinalizers(kyma: Kyma, { intent, current }: ModuleRequest): string[] | undefined {
  const { finalizers = [], deletionTimestamp } = current?.metadata ?? {};
  const kept = finalizers.filter((finalizer) => !INHERITED_FINALIZERS.includes(finalizer));
  // A terminating object takes no new finalizer, and a module that has just dropped ours is about to go.
  const mayHaveDropped = intent !== 'enabled' && (!current || owns(kyma, current));
  const complete = kept.includes(FINALIZER.manifest) || deletionTimestamp !== undefined || mayHaveDropped;
  const all = complete ? kept : [...kept, FINALIZER.manifest];
  return all.length === 0 ? undefined : all;
}

/** `labels` are added to those that every Manifest has. */
export function desiredManifest(
  kyma: Kyma,
  request: ModuleRequest,
  release: Release,
  labels: Record<string, string | undefined>,
): Manifest {
  const { name, mandatory, current } = request;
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
    annotations: desiredAnnotations(kyma, request, release),
    finalizers: desiredFinalizers(kyma, request),
    ownerReferences: [
      ...(old.ownerReferences ?? []).filter(({ kind }) => kind !== 'Kyma'),
      { apiVersion: API_VERSION, kind: 'Kyma', name: kymaName, uid, controller: true },
    ],
  };
  const spec = desiredSpec(request, release, kyma.status?.runtime !== undefined);
  return { ...current, apiVersion: API_VERSION, kind: 'Manifest', metadata, spec };
}
