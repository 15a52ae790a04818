// Lets go of a module whose entry says `managed: false`.
import { LABEL } from '../api/names.ts';
import type { ObjectRef } from '../api/object.ts';
import { each } from '../apply/each.ts';
import { without } from '../apply/inventory.ts';
import { unless } from '../kube/api-error.ts';
import type { Cluster } from '../kube/cluster.ts';
import { inventoryOf, sharedKeys } from './installation.ts';
import type { Outcome, Pass } from './pass.ts';
import { finalizersOf } from './waits.ts';

async function dropLabel({ client, discovery, fresh }: Cluster, ref: ObjectRef): Promise<void> {
  const [resource, live] = [await discovery.locate(ref), await fresh.get(ref)];
  // Any other value is the manifest's own.
  if (!resource || live?.metadata.labels?.[LABEL.managedBy] !== 'kyma') return;
  await unless([404], client.patch(resource, ref, { metadata: { labels: { [LABEL.managedBy]: null } } }));
}

/** Takes our label off its objects, and then deletes the record. An object that another module ships keeps the label. */
export async function unmanage({ home, cluster, record }: Pass): Promise<Outcome> {
  const { manifest } = record;
  if (record.discarded)
    return { report: { reason: 'Released', message: `its Manifest waits for ${finalizersOf([manifest])}` } };
  const others = (await home.fresh.manifests()).filter(({ spec }) => !spec?.unmanaged);
  await each(without(inventoryOf(manifest), sharedKeys(manifest, others)), (ref) => dropLabel(cluster, ref));
  await record.discard();
  return { moved: true };
}
