import { KYMAS, MANIFESTS } from '../../src/api/resources.ts';
import { unless } from '../../src/kube/api-error.ts';
import { HOME } from './objects.ts';

/** Deletes the Kymas and Manifests, and creates them as a backup tool does: with new UIDs, no status and no owners. */
export async function restoreFromBackup(client) {
  const backup = [];
  for (const resource of [MANIFESTS, KYMAS]) {
    for (const { apiVersion, kind, metadata, spec } of (await client.list(resource, { namespace: HOME }))
      .items) {
      const { name, namespace, labels, annotations, finalizers } = metadata;
      backup.unshift([
        resource,
        { apiVersion, kind, metadata: { name, namespace, labels, annotations, finalizers }, spec },
      ]);
      await client.patch(resource, metadata, { metadata: { finalizers: null } });
      await unless([404], client.delete(resource, metadata));
    }
  }
  for (const [resource, object] of backup) await client.create(resource, object);
}
