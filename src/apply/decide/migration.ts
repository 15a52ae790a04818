// Moving a CRD's objects to another storage version, so that the old one can be dropped.
import { isCrd } from '../../api/inventory.ts';
import { headerOf } from '../../api/metadata.ts';
import { ANNOTATION } from '../../api/names.ts';
import {
  apiVersionOf,
  type FieldOwner,
  type FieldPath,
  kindOf,
  type KubeObject,
  splitApiVersion,
  type Unstructured,
} from '../../api/object.ts';
import { type Crd, type CrdVersion, schemaOf } from '../../api/resources.ts';
import { groupBy, uniqueBy } from '../../base/collections.ts';
import { isRecord, toJson } from '../../base/json.ts';
import { InputError } from '../../problems/errors.ts';
import { firstFew } from '../../text/wording.ts';
import { withoutDefaults } from '../schema/defaults.ts';
import { lostField } from '../schema/lost-fields.ts';
import type { FieldSet } from './field-sets.ts';

export interface Migration {
  live: Crd;
  to: string;
  /** The live CRD with `to` as its storage version. */
  bridge: Crd;
}

export function storageVersionOf({ spec }: Crd): string | undefined {
  return spec.versions?.find(({ storage }) => storage)?.name;
}

function versionOf({ spec }: Crd, name: string): CrdVersion | undefined {
  return spec.versions?.find((version) => version.name === name);
}

function storingAt(crd: Crd, version: CrdVersion): Crd {
  const all = uniqueBy(
    [...(crd.spec.versions ?? []), versionOf(crd, version.name) ?? version],
    ({ name }) => name,
  );
  const versions = all.map((own) =>
    own.name === version.name ? { ...own, served: true, storage: true } : { ...own, storage: false },
  );
  return { ...crd, spec: { ...crd.spec, versions } };
}

function convertsByWebhook({ spec }: Crd): boolean {
  return spec.conversion?.strategy === 'Webhook';
}

/** The versions at which objects may be stored, and which `next` lacks. */
export function droppedStoredVersions(live: Crd, next: Crd): string[] {
  const stored = new Set([...(live.status?.storedVersions ?? []), storageVersionOf(live) ?? []].flat());
  return [...stored].filter((name) => !versionOf(next, name));
}

/** To a version that the CRD has; by default, its storage version. */
export function migrationTo(live: Crd, to: string | undefined = storageVersionOf(live)): Migration {
  const version = versionOf(live, to ?? '');
  if (version) return { live, to: version.name, bridge: storingAt(live, version) };
  const known = firstFew(
    (live.spec.versions ?? []).map(({ name }) => name),
    10,
  );
  throw new InputError(`the CRD ${live.metadata.name} has no version ${to}. Choose from: ${known}.`);
}

/**
 * To a version that the next release has. Undefined where the cluster's conversion webhook would have to know a version
 * that its CRD does not.
 */
export function migrationFor(live: Crd, next: Crd, hasObjects: boolean): Migration | undefined {
  const wanted = (next.spec.versions ?? []).toSorted((a, b) => Number(b.storage) - Number(a.storage));
  const version =
    wanted.find(({ name }) => versionOf(live, name)) ??
    (hasObjects && convertsByWebhook(live) ? undefined : wanted[0]);
  return version && { live, to: version.name, bridge: storingAt(live, version) };
}

/** `next` with the versions that it drops still listed, which the API server accepts in place of the live CRD. */
export function keepingStoredVersions(live: Crd, next: Crd): Crd {
  const dropped = droppedStoredVersions(live, next).flatMap((name) => versionOf(live, name) ?? []);
  const versions = [
    ...(next.spec.versions ?? []),
    ...dropped.map((version) => ({ ...version, served: false, storage: false })),
  ];
  return { ...next, spec: { ...next.spec, versions } };
}

/** The value of the annotation that tells the reconciler of a migration: the storage version that the manifest has. */
export function movedFrom(live: Crd): string | undefined {
  return live.metadata.annotations?.[ANNOTATION.storageMovedFrom] ?? storageVersionOf(live);
}

/** Whether the CRD's storage version has been moved away from the one in this manifest. */
export function isMovedFrom(object: KubeObject, live: KubeObject): boolean {
  const from = live.metadata.annotations?.[ANNOTATION.storageMovedFrom];
  return from !== undefined && isCrd(kindOf(object)) && from === storageVersionOf(object as Crd);
}

/** Drift repair must not undo a migration. */
export function withMovedStorage(object: Unstructured, live: KubeObject): Unstructured {
  const version = isMovedFrom(object, live)
    ? (live as Crd).spec.versions?.find(({ storage }) => storage)
    : undefined;
  return version ? { ...storingAt(object as KubeObject as Crd, version) } : object;
}

/** The stored versions whose objects are relabelled without conversion, and lose what the new schema lacks. */
export function unconvertedVersions({ live, to }: Migration): CrdVersion[] {
  const stored = convertsByWebhook(live) ? [] : (live.status?.storedVersions ?? []);
  return stored.filter((name) => name !== to).flatMap((name) => versionOf(live, name) ?? []);
}

/** The first field that an object, read at a stored version, would lose. A default that it merely has does not count. */
export function lostInMigration(object: KubeObject, { live, bridge }: Migration): FieldPath | undefined {
  const schema = schemaOf(live, splitApiVersion(object.apiVersion).version);
  return convertsByWebhook(live)
    ? undefined
    : lostField({ ...(withoutDefaults(object, schema) as object), ...headerOf(object) }, bridge);
}

function united(a: unknown, b: unknown): unknown {
  if (!isRecord(a) || !isRecord(b)) return a ?? b;
  return Object.fromEntries(Object.keys({ ...a, ...b }).map((key) => [key, united(a[key], b[key])]));
}

/**
 * The managedFields with `version` in place of every version but the `lasting` ones, or undefined where none names such a one.
 * Server-side apply fails for good on an object whose managedFields name a version that its CRD has dropped.
 */
export function relabelledOwners(
  object: KubeObject,
  version: string,
  lasting: readonly string[] = [version],
): FieldOwner[] | undefined {
  const owners = object.metadata.managedFields ?? [];
  const isStale = ({ apiVersion = '' }: FieldOwner): boolean =>
    !lasting.includes(splitApiVersion(apiVersion).version);
  if (!owners.some(isStale)) return undefined;
  const apiVersion = apiVersionOf({ group: kindOf(object).group, version });
  const all = owners.map((owner) => (isStale(owner) ? { ...owner, apiVersion } : owner));
  // One manager may have an entry for each version, and only one for the same version.
  const same = groupBy(all, (owner) =>
    toJson([owner.manager, owner.operation, owner.subresource, owner.apiVersion]),
  );
  return [...same.values()].map((entries) => ({
    ...entries[0],
    fieldsV1: entries.map(({ fieldsV1 }): unknown => fieldsV1).reduce(united) as FieldSet,
  }));
}
