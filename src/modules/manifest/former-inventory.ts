// The inventory of an unmanaged module. It waits in a ConfigMap, so that what only the old version shipped is not
// forgotten when the module is managed again.
import { gunzipSync, gzipSync } from 'node:zlib';
import { describeObject } from '../../api/describe.ts';
import { keysOf } from '../../api/inventory.ts';
import type { Manifest, ManifestStatus } from '../../api/kinds.ts';
import { fieldAt, type KubeObject, refKey, refOf } from '../../api/object.ts';
import type { ObjectReader } from '../../api/reader.ts';
import { CONFIG_MAPS } from '../../api/resources.ts';
import { manifestSchema } from '../../api/schemas/manifest.ts';
import { checker } from '../../api/validation/validate.ts';
import { hasOtherInstaller } from '../../apply/decide/field-owners.ts';
import { parseJson, toJson } from '../../base/json.ts';
import { mapParallel } from '../../base/map-parallel.ts';
import { KubeClient } from '../../kube/client.ts';
import { attempt, InputError } from '../../problems/errors.ts';

const KEY = 'inventory.json';
const PACKED_KEY = `${KEY}.gz`;
// A ConfigMap holds 1 MiB, which is less than a Manifest.
const LONGEST_UNPACKED = 300_000;

const checkStored = checker({
  type: 'object',
  required: ['status', 'uids'],
  properties: {
    status: manifestSchema.properties.status,
    uids: { type: 'array', items: { type: 'string' } },
  },
});

interface Stored {
  status: ManifestStatus;
  uids: string[];
}

function nameOf({ metadata }: Manifest): { name: string; namespace?: string } {
  return { name: `modwarden-unmanaged-${metadata.name}`.slice(0, 253), namespace: metadata.namespace };
}

function textOf(stored: KubeObject): string {
  const packed = fieldAt(stored, ['binaryData', PACKED_KEY]);
  return String(
    typeof packed === 'string' ? gunzipSync(Buffer.from(packed, 'base64')) : fieldAt(stored, ['data', KEY]),
  );
}

export async function saveInventory(
  client: KubeClient,
  manifest: Manifest,
  live: readonly KubeObject[],
): Promise<void> {
  const { synced, retention } = manifest.status ?? {};
  if (!synced?.length) return;
  const stored: Stored = {
    status: { state: 'Unmanaged', synced, retention },
    uids: live.flatMap(({ metadata }) => metadata.uid ?? []),
  };
  const text = toJson(stored);
  // It goes with the Kyma.
  const metadata = { ...nameOf(manifest), ownerReferences: manifest.metadata.ownerReferences };
  await client.apply(CONFIG_MAPS, {
    apiVersion: 'v1',
    kind: CONFIG_MAPS.kind,
    metadata,
    ...(text.length <= LONGEST_UNPACKED
      ? { data: { [KEY]: text } }
      : { binaryData: { [PACKED_KEY]: gzipSync(text).toString('base64') } }),
  });
}

export interface FormerInventory {
  /** The Manifest, with the objects that are still as the module left them in its inventory. */
  manifest: Manifest;
  /** Those that someone has installed anew or taken over since. They are never pruned. */
  others: KubeObject[];
}

/** Undefined where the module is installed, or was never left unmanaged. */
export async function readFormerInventory(
  client: KubeClient,
  manifest: Manifest,
  reader: ObjectReader,
): Promise<FormerInventory | undefined> {
  const found = manifest.status?.installed ? undefined : await client.get(CONFIG_MAPS, nameOf(manifest));
  if (!found) return undefined;
  const parsed = await attempt(async () => parseJson(textOf(found)));
  const error = parsed.known ? checkStored(parsed.value) : parsed.reason;
  if (!parsed.known || error !== undefined)
    throw new InputError(
      `${describeObject(found)} cannot be read: ${error}. Delete it; what only the old version shipped is then not pruned.`,
    );
  const {
    status: { synced = [], retention },
    uids,
  } = parsed.value as Stored;
  const live = (await mapParallel(synced, (ref) => reader.get(ref))).filter((object) => object !== undefined);
  const isAsLeft = (object: KubeObject): boolean =>
    uids.includes(object.metadata.uid ?? '') && !hasOtherInstaller(object);
  const left = keysOf(live.filter(isAsLeft).map(refOf));
  const status = {
    state: '' as const,
    ...manifest.status,
    synced: synced.filter((ref) => left.has(refKey(ref))),
    retention,
  };
  return { manifest: { ...manifest, status }, others: live.filter((object) => !isAsLeft(object)) };
}

export function dropFormerInventory(client: KubeClient, manifest: Manifest): Promise<void> {
  return client.delete(CONFIG_MAPS, nameOf(manifest));
}
