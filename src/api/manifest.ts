// What a Manifest says. It is the record of one installed module.
import type { Command } from '../problems/command.ts';
import { isAtPlace, keysOf, without } from './inventory.ts';
import type { Condition, Installed, InventoryEntry, Manifest, Release } from './kinds.ts';
import { ANNOTATION, CONDITION, DEFAULT_NAMESPACE, LABEL, MODULE_NAMESPACE } from './names.ts';
import { isLabelTrue, type ObjectRef, refOf, type Unstructured, withField } from './object.ts';

export function moduleOf({ metadata, spec }: Manifest): string {
  return spec?.module ?? metadata.labels?.[LABEL.moduleName] ?? metadata.name;
}

export function kymaOf({ metadata }: Pick<Manifest, 'metadata'>): string {
  const owner = metadata.ownerReferences?.find(({ kind }) => kind === 'Kyma');
  return owner?.name ?? metadata.labels?.[LABEL.kymaName] ?? '';
}

export function isRemoving({ spec }: Manifest): boolean {
  return spec?.removing === true;
}

/** Its spec is still as Lifecycle Manager wrote it. */
export function isInherited({ spec }: Manifest): boolean {
  return spec?.module === undefined;
}

export function isMandatory(manifest: Manifest): boolean {
  return isInherited(manifest)
    ? isLabelTrue(manifest, LABEL.mandatoryModule)
    : manifest.spec?.mandatory === true;
}

export function isUnmanaging(manifest: Manifest): boolean {
  const { metadata, spec } = manifest;
  return isInherited(manifest)
    ? metadata.annotations?.[ANNOTATION.unmanaged] === 'true'
    : spec?.unmanaged === true;
}

/** Someone has asked for this removal to go ahead whatever users lose by it. */
export function isForced(manifest: Manifest): boolean {
  return isRemoving(manifest) && manifest.metadata.annotations?.[ANNOTATION.forceRemoval] === 'true';
}

export function ownsDefaultCr({ spec }: Manifest): boolean {
  return spec?.customResourcePolicy !== 'Ignore';
}

export function inventoryOf({ status }: Manifest): InventoryEntry[] {
  return status?.synced ?? [];
}

/** The objects of the installed release: the inventory, less what is due to be pruned. */
export function shippedBy(manifest: Manifest): InventoryEntry[] {
  return without(inventoryOf(manifest), keysOf(manifest.status?.dropped ?? []));
}

/** The release that the catalogue asks for, which may not be the installed one. */
export function wantedRelease({ spec }: Manifest): Release {
  const { version, resource, manager, associatedResources, managerFinalizer, operatorMade } = spec ?? {};
  const { link, pin, name: component } = spec?.install.source ?? {};
  const { operatorMadeObjects, migrateStorage, allowReplace, requires, patches } = spec ?? {};
  const { targetNamespace, secretRef, imageMirrors } = spec ?? {};
  const rest = {
    associatedResources,
    managerFinalizer,
    operatorMade,
    operatorMadeObjects,
    allowReplace,
    migrateStorage,
    requires,
    targetNamespace,
    secretRef,
    patches,
    imageMirrors,
  };
  return { version, link, pin, component, resource, manager, ...rest };
}

export function releaseOf(installed: Installed): Release {
  const { digest: _digest, images: _images, channel: _channel, complete: _complete, ...release } = installed;
  return release;
}

/** Where its objects go that name no namespace. */
export function targetNamespaceOf(release: Pick<Release, 'targetNamespace'> | undefined): string {
  return release?.targetNamespace ?? MODULE_NAMESPACE;
}

/** The default CR as the template gives it. The API server and `resolve` have seen to its type and name. */
export function defaultCrOf(release: Release | undefined): Unstructured | undefined {
  const given = (release?.resource ?? undefined) as Unstructured | undefined;
  if (!given || given.metadata.namespace || !release?.targetNamespace) return given;
  return withField(given, ['metadata', 'namespace'], release.targetNamespace);
}

/** Whether this is where the default CR is, or where the installed template would put it. */
export function isDefaultPlace({ status }: Manifest, ref: ObjectRef): boolean {
  const template = defaultCrOf(status?.installed);
  return [status?.defaultResource, template && refOf(template)].some((at) => at && isAtPlace(ref, at));
}

/**
 * The other modules. One that is itself being torn down has no claim on any object, or two that leave
 * together would each leave it to the other.
 */
export function otherModules(manifest: Manifest, all: readonly Manifest[]): Manifest[] {
  return all.filter((m) => m.metadata.name !== manifest.metadata.name && m.status?.teardown !== 'Manager');
}

/** The keys of objects that other modules ship. */
export function sharedKeys(manifest: Manifest, all: readonly Manifest[]): Set<string> {
  return keysOf(otherModules(manifest, all).flatMap(shippedBy));
}

export function readyCondition({ status }: Manifest): Condition | undefined {
  return status?.conditions?.find(({ type }) => type === CONDITION.ready);
}

/** A command of ours about this module. */
export function moduleCommand(verb: string, manifest: Manifest, ...flags: string[]): Command {
  const { namespace = DEFAULT_NAMESPACE } = manifest.metadata;
  return [
    'modwarden',
    verb,
    moduleOf(manifest),
    ...flags,
    ...(namespace === DEFAULT_NAMESPACE ? [] : ['-n', namespace]),
  ];
}

/** Makes this module of a Helm release, which is given as namespace/name. */
export function adoptionCommand(release: string, manifest: Manifest): Command {
  const [, , ...rest] = moduleCommand('adopt', manifest);
  return ['modwarden', 'adopt', 'helm', release, '--name', ...rest];
}

/** The server's `--image-mirror`, as far as its Manifests show it. */
export function recordedMirrors(all: readonly Manifest[]): string[] | undefined {
  return all.map(({ spec }) => spec?.imageMirrors).find(Boolean);
}
