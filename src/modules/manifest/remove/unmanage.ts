// Stops managing a module whose entry says `managed: false`, and leaves it running.
import { without } from '../../../api/inventory.ts';
import { inventoryOf, sharedKeys } from '../../../api/manifest.ts';
import type { ObjectRef } from '../../../api/object.ts';
import { findApplied, withoutOurLabel } from '../../../apply/delete.ts';
import { mapParallel } from '../../../base/map-parallel.ts';
import { unless } from '../../../kube/api-error.ts';
import type { Cluster } from '../../../kube/cluster.ts';
import type { Outcome, ReconcileContext } from '../context.ts';
import { finalizersOf } from '../decide/waits.ts';
import { saveInventory } from '../former-inventory.ts';

async function dropLabel({ client, discovery, live }: Cluster, ref: ObjectRef): Promise<void> {
  const [resource, object] = [await discovery.locate(ref), await live.get(ref)];
  const labels = object && withoutOurLabel(object);
  if (resource && labels) await unless([404], client.patch(resource, ref, { metadata: { labels } }));
}

/** Takes our label off its objects, and then deletes the record. An object that another module ships keeps the label. */
export async function unmanage({ lifecycle, cluster, record }: ReconcileContext): Promise<Outcome> {
  const { manifest } = record;
  if (record.discarded)
    return { report: { reason: 'Released', message: `its Manifest waits for ${finalizersOf([manifest])}` } };
  const others = (await lifecycle.live.manifests()).filter(({ spec }) => !spec?.unmanaged);
  await saveInventory(lifecycle.client, manifest, await findApplied(inventoryOf(manifest), cluster.live));
  await mapParallel(without(inventoryOf(manifest), sharedKeys(manifest, others)), (ref) =>
    dropLabel(cluster, ref),
  );
  await record.discard();
  return { moved: true };
}
