// A control plane may be split among several deployments, each with the Kymas that its selector matches.
import type { Kyma } from '../api/kinds.ts';
import { MODULES_COMPONENT } from '../api/names.ts';
import { LEASES } from '../api/resources.ts';
import { parseSelector, type Selector } from '../api/selector.ts';
import { sha256 } from '../base/hash.ts';
import { KubeClient } from '../kube/client.ts';
import { isRenewed, type Lease } from './lease.ts';

/** The name of a shard's Deployment, Service, Lease and webhook configurations. */
export function componentName(kymaSelector: string | undefined): string {
  if (kymaSelector === undefined) return MODULES_COMPONENT;
  return `${MODULES_COMPONENT}-${sha256(kymaSelector).slice(0, 8)}`;
}

export function isComponentName(name: string): boolean {
  return new RegExp(`^${MODULES_COMPONENT}(-[0-9a-f]{8})?$`).test(name);
}

export function shardOf(kymaSelector: string | undefined): Selector {
  return kymaSelector === undefined ? () => true : parseSelector(kymaSelector);
}

/** Where selectors overlap, a Kyma stays with the deployment that has it, for as long as that runs. Gives its name. */
export async function otherShardOf(
  { client, kymaSelector }: { client: KubeClient; kymaSelector?: string },
  { metadata: { namespace, labels }, status }: Kyma,
): Promise<string | undefined> {
  const holder = status?.runtime;
  if (!holder || holder.shard === kymaSelector || !shardOf(holder.shard)(labels)) return undefined;
  const name = componentName(holder.shard);
  return isRenewed(await client.get<Lease>(LEASES, { namespace, name })) ? name : undefined;
}
