// Reads and writes past the API server, which learns of each write from its watches. Keys and values are in base64.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';

// etcd's limit.
const OPERATIONS_PER_TRANSACTION = 128;

async function call(plane, method, request) {
  const response = await fetch(`${plane.etcd}/v3/kv/${method}`, {
    method: 'POST',
    body: JSON.stringify(request),
  });
  const answer = await response.json();
  assert.ok(response.ok, JSON.stringify(answer));
  return answer;
}

const ALL_OBJECTS = { key: btoa('/registry/'), range_end: btoa('/registry0') };

export async function readKeys(plane) {
  const { kvs } = await call(plane, 'range', { ...ALL_OBJECTS, keys_only: true });
  return kvs.map(({ key }) => key);
}

/** Drops all history, as the API server does every five minutes with what is older than that. */
export async function compact(plane) {
  const { header } = await call(plane, 'range', { key: btoa('none') });
  await call(plane, 'compaction', { revision: header.revision });
}

/** etcd refuses to send more than 4 MiB, so this is for a cluster that is nearly empty. */
export async function readAll(plane) {
  const { kvs } = await call(plane, 'range', ALL_OBJECTS);
  return new Map(kvs.map(({ key, value }) => [key, value]));
}

/**
 * Takes pairs of key and value. A key with no value is deleted. Kubernetes expects each write to have a revision of
 * its own, so writes share a transaction only where the caller asks.
 */
export async function writeAll(plane, pairs, perTransaction = 1) {
  const operations = pairs.map(([key, value]) =>
    value === undefined ? { request_delete_range: { key } } : { request_put: { key, value } },
  );
  while (operations.length > 0) await call(plane, 'txn', { success: operations.splice(0, perTransaction) });
}

/** Makes many copies of a stored, namespaced custom resource, in a fraction of the time that creating them takes. */
export function storeCopies(plane, { group, plural }, original, names) {
  const { resourceVersion: _notStored, ...metadata } = original.metadata;
  const pairs = names.map((name) => [
    btoa(`/registry/${group}/${plural}/${metadata.namespace}/${name}`),
    btoa(JSON.stringify({ ...original, metadata: { ...metadata, name, uid: randomUUID() } })),
  ]);
  return writeAll(plane, pairs, OPERATIONS_PER_TRANSACTION);
}

/** Stores one of Modwarden's objects as it is, whatever its CRD says. */
export function storeUnchecked(plane, { metadata: { resourceVersion: _notStored, ...metadata }, ...fields }) {
  const key = `/registry/${fields.apiVersion.split('/')[0]}/${fields.kind.toLowerCase()}s/${metadata.namespace}/${metadata.name}`;
  return writeAll(plane, [
    [btoa(key), Buffer.from(JSON.stringify({ ...fields, metadata })).toString('base64')],
  ]);
}
