// Puts the objects that a release stored into a cluster, as a backup would be restored.
import assert from 'node:assert/strict';
import { objectKey } from '../../src/api/object.ts';
import { routeToken } from './keys.ts';
import { readDocuments, RECORDS } from './records.ts';

function withKeys({ shapes, ...object }, keys) {
  for (const { clientConfig } of object.webhooks ?? [])
    clientConfig.caBundle = keys.fill('ca.crt', clientConfig.caBundle).toString('base64');
  if (!shapes) return object;
  const data = Object.entries(shapes).map(([name, shape]) => [
    name,
    keys.fill(name, shape).toString('base64'),
  ]);
  return { ...object, data: Object.fromEntries(data) };
}

/** Gives the objects as they now are. No server may be running. */
export async function restore(world, keys, release, file) {
  const recorded = readDocuments(RECORDS, release, file).map((object) => withKeys(object, keys));
  const uids = new Map();
  // Every address leads to the test's own file server, where a webhook fails as that of a stopped pod does.
  // A new object is at its first generation, and every status was up to date when it was recorded.
  const translated = (value) =>
    JSON.parse(
      JSON.stringify(value)
        .replaceAll(/[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/g, (uid) => uids.get(uid) ?? uid)
        .replaceAll('127.0.0.1:PORT', new URL(world.web.origin).host)
        .replaceAll('/TOKEN', `/${routeToken(keys.route)}`)
        .replaceAll(/"(generation|observedGeneration)":\d+/g, '"$1":1'),
    );

  async function create({ status: _status, ...object }) {
    const { uid, managedFields: _owners, deletionTimestamp: _time, ...metadata } = object.metadata;
    if (uids.has(uid)) return;
    const wanted = { ...object, metadata };
    // The garbage collector would take an object whose owner is not there.
    for (const other of recorded)
      if (JSON.stringify(wanted).includes(other.metadata.uid)) await create(other);
    // An owner that is not in the record came with Modwarden's installation.
    for (const { apiVersion, kind, name, uid: owner } of metadata.ownerReferences ?? [])
      if (!uids.has(owner))
        uids.set(owner, (await world.get({ apiVersion, kind, metadata: { name } })).metadata.uid);
    const resource = await world.resourceOf(object);
    const { metadata: made } = await world.client.create(resource, translated(wanted), {
      fieldManager: 'restore',
    });
    uids.set(uid, made.uid);
  }

  async function complete(object) {
    const { metadata, status } = translated(object);
    const resource = await world.resourceOf(object);
    // Kubernetes and the sandbox write the status of the built-in kinds.
    if (status && /(?<!\.k8s)\.\w+\//.test(object.apiVersion))
      await world.client.patch(resource, metadata, { status }, { subresource: 'status' });
    if (metadata.deletionTimestamp) await world.delete(object);
    // On a create, the API server would give every field to the creator. One empty entry stands for none.
    const live = await world.patch(object, { metadata: { managedFields: metadata.managedFields ?? [{}] } });
    assert.deepEqual(live.metadata.managedFields, metadata.managedFields, objectKey(object));
    return live;
  }

  const rank = ({ kind }) => Number(!['Namespace', 'CustomResourceDefinition'].includes(kind));
  const restored = [];
  // The webhooks come last, since they would refuse the rest.
  for (const batch of [
    recorded.filter(({ webhooks }) => !webhooks),
    recorded.filter(({ webhooks }) => webhooks),
  ]) {
    for (const object of batch.toSorted((a, b) => rank(a) - rank(b))) await create(object);
    for (const object of batch) restored.push(await complete(object));
  }
  return restored;
}
