import type { Kyma } from '../api/kinds.ts';
import { LEASES } from '../api/resources.ts';
import { isRenewed, type Lease } from '../controller/lease.ts';
import { componentName, shardOf } from '../controller/shard.ts';
import type { Fleet } from './context.ts';

/** Where selectors overlap, a Kyma stays with the deployment that has it, for as long as that runs. Gives its name. */
export async function rivalShard(
  { lifecycle, client, kymaSelector }: Fleet,
  { metadata, status }: Kyma,
): Promise<string | undefined> {
  const holder = status?.runtime;
  if (!holder || holder.shard === kymaSelector || !shardOf(holder.shard)(metadata.labels)) return undefined;
  const name = componentName(holder.shard);
  const lease = await client.get<Lease>(LEASES, { namespace: lifecycle.namespace, name });
  return isRenewed(lease) ? name : undefined;
}
