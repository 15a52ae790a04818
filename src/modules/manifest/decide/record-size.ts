// A Manifest must always fit into etcd: once it does not, nothing more can be recorded, and so nothing can be done.
import type { Manifest, ManifestStatus } from '../../../api/kinds.ts';
import { MAX_RECORD_BYTES } from '../../../api/limits.ts';
import { ANNOTATION } from '../../../api/names.ts';
import { withoutManagedFields } from '../../../api/object.ts';
import { toJson } from '../../../base/json.ts';
import { recordText } from './backup.ts';

/** The API server drops managedFields where an object would not fit with them. */
export function recordBytes(manifest: Manifest): number {
  return Buffer.byteLength(toJson(withoutManagedFields(manifest)));
}

/** Once this release has been recorded, and has become Ready. */
export function recordBytesWith(manifest: Manifest, change: Partial<ManifestStatus>): number {
  const kept = [manifest.status?.lastReadyPatches, change.installed?.patches];
  const [lastReadyPatches] = kept.toSorted((a, b) => toJson(b ?? []).length - toJson(a ?? []).length);
  const next = {
    ...manifest,
    status: { state: '' as const, ...manifest.status, ...change, lastReadyPatches },
  };
  const annotations = { ...manifest.metadata.annotations, [ANNOTATION.record]: recordText(next) ?? '' };
  return recordBytes({ ...next, metadata: { ...manifest.metadata, annotations } });
}

export function explainRecordSize(bytes: number): string {
  return `its Manifest would have ${Math.ceil(bytes / 1024)} KiB, and the limit is ${MAX_RECORD_BYTES / 1024} KiB, so that it fits into etcd`;
}
