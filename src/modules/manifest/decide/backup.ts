// A backup usually leaves the status out. So what a restore needs of it is also kept in an annotation.
import { faultOf, lacksPartOf } from '../../../api/invalid.ts';
import { isCrd, keysOf } from '../../../api/inventory.ts';
import { decodeManifest, type Manifest, type ManifestStatus } from '../../../api/kinds.ts';
import { moduleOf, wantedRelease } from '../../../api/manifest.ts';
import { ANNOTATION } from '../../../api/names.ts';
import { refKey } from '../../../api/object.ts';
import { isRecord, parseJson, toJson } from '../../../base/json.ts';
import { InputError, messageOf } from '../../../problems/errors.ts';
import { firstFew } from '../../../text/wording.ts';

// All annotations of an object may have 256 KiB together.
const LARGEST_BYTES = 128 * 1024;
const LISTED = 100;

function recordOf({ status }: Manifest): Partial<ManifestStatus> | undefined {
  if (!status?.installed) return undefined;
  const { complete: _complete, channel: _channel, ...installed } = status.installed;
  // The rest of the inventory follows from the stored manifest. CRDs come first, because their objects hold a removal.
  const dropped =
    status.dropped?.toSorted((a, b) => Number(isCrd(b)) - Number(isCrd(a))).slice(0, LISTED) ?? [];
  const keys = keysOf(dropped);
  const lists = {
    dropped,
    retention: status.retention?.filter((ref) => keys.has(refKey(ref))) ?? [],
    replacing: status.replacing?.slice(0, LISTED) ?? [],
  };
  return {
    installed,
    defaultResource: status.defaultResource?.enabling === undefined ? undefined : status.defaultResource,
    ...Object.fromEntries(Object.entries(lists).filter(([, list]) => list.length > 0)),
  };
}

/** The value that the annotation should have. Where the default CR and the patches are too large, the spec stands in for them. */
export function recordText(manifest: Manifest): string | undefined {
  const record = recordOf(manifest);
  const whole = record && toJson(record);
  if (!record || Buffer.byteLength(whole ?? '') <= LARGEST_BYTES) return whole;
  return toJson({
    ...record,
    installed: { ...record.installed, resource: undefined, patches: undefined },
    abridged: true,
  });
}

/** It has lost its status, and the annotation has not been read yet. */
export function awaitsRestore({ metadata, status }: Manifest): boolean {
  return metadata.annotations?.[ANNOTATION.record] !== undefined && !status?.installed && !status?.synced;
}

/** Until this is false, it is not known which objects the module has. */
export function lacksInventory(manifest: Manifest): boolean {
  const { metadata, status } = manifest;
  const isRestored = metadata.annotations?.[ANNOTATION.record] !== undefined && !status?.synced;
  return isRestored || lacksPartOf(manifest, ['status', 'synced']);
}

/** The digests that the annotation names. It may be unreadable, and the stored manifest must still not be swept. */
export function recordedDigests({ metadata }: Manifest): string[] {
  return metadata.annotations?.[ANNOTATION.record]?.match(/sha256:[0-9a-f]{64}/g) ?? [];
}

export function restoredStatus(manifest: Manifest): Partial<ManifestStatus> {
  try {
    const parsed = parseJson(manifest.metadata.annotations?.[ANNOTATION.record] ?? '');
    const { abridged, ...record } = isRecord(parsed) ? parsed : ({} as Record<string, unknown>);
    const withRecord = { ...manifest, status: { ...record, state: '' } };
    const { installed, defaultResource, dropped, retention, replacing } =
      decodeManifest(withRecord).status ?? {};
    if (!installed) throw new Error('it names no installed release');
    const { resource, patches } = abridged === true ? wantedRelease(manifest) : installed;
    const complete = replacing === undefined || undefined;
    return {
      installed: { ...installed, resource, patches, complete },
      defaultResource,
      dropped,
      retention,
      replacing,
    };
  } catch (error) {
    const message = `its Manifest has lost its status, and its annotation ${ANNOTATION.record} cannot be read: ${messageOf(error)}`;
    const remedy =
      'Restore the annotation from the backup. Without it, the module is installed anew, with no guard against a downgrade.';
    throw new InputError(message, { remedy });
  }
}

/** Rejects while any of these modules might ship an object that another is about to delete. */
export function assertInventoriesKnown(all: readonly Manifest[]): void {
  const invalid = all.find((manifest) => lacksInventory(manifest) && faultOf(manifest));
  if (invalid) {
    throw new Error(
      `it is not known which objects belong to module "${moduleOf(invalid)}", whose Manifest is invalid. Its status says how to correct that`,
    );
  }
  const unknown = all.filter(lacksInventory).map((manifest) => `"${moduleOf(manifest)}"`);
  if (unknown.length === 0) return;
  throw new Error(
    `since a restore, it is not known yet which objects belong to module ${firstFew(unknown.toSorted())}`,
  );
}
