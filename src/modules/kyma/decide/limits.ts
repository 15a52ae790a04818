// What a Kyma may ask for, so that it and its Manifests always fit into etcd.
import type { Kyma, Manifest } from '../../../api/kinds.ts';
import { entriesBytes } from '../../../api/kyma.ts';
import { MAX_ENTRIES_BYTES, MAX_MODULES, MAX_RECORD_BYTES } from '../../../api/limits.ts';
import { sameJson } from '../../../base/json.ts';
import type { Explanation } from '../../../problems/problem.ts';
import { counted, firstFew } from '../../../text/wording.ts';
import { explainRecordSize, recordBytes } from '../../manifest/decide/record-size.ts';
import type { Hold } from './upgrade-gate.ts';

// Disabling a module, or changing its channel, adds a few bytes, and must work whatever its size.
export const ALWAYS_ALLOWED_BYTES = 1024;

export function explainLeftOut(past: readonly string[]): string {
  return `the Kyma lists more than the limit of ${MAX_MODULES} modules, which leaves out ${counted(past.length, 'module')}: ${firstFew(past)}. Take some out.`;
}

/** Undefined where they are within the limit. */
export function explainEntriesSize(kyma: Kyma | undefined): (Explanation & { remedy: string }) | undefined {
  const bytes = entriesBytes(kyma);
  const message = `the Kyma's modules come to ${Math.ceil(bytes / 1024)} KiB, and the limit is ${MAX_ENTRIES_BYTES / 1024} KiB, so that its status fits into etcd.`;
  return bytes <= MAX_ENTRIES_BYTES
    ? undefined
    : { message, remedy: 'Move large patches into the manifest that you publish.' };
}

export function sizeHold(desired: Manifest, current: Manifest | undefined): Hold | undefined {
  if (sameJson(desired.spec, current?.spec)) return undefined;
  const bytes = recordBytes(desired);
  if (bytes <= MAX_RECORD_BYTES || (current && bytes <= recordBytes(current) + ALWAYS_ALLOWED_BYTES))
    return undefined;
  const remedy = "Shorten its entry's patches or ignore, or its template's default CR.";
  return { reason: 'RecordTooLarge', state: 'Error', message: explainRecordSize(bytes), remedy };
}
