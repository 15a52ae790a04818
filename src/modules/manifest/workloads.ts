import { isWorkload } from '../../api/inventory.ts';
import type { Manifest } from '../../api/kinds.ts';
import { shippedBy } from '../../api/manifest.ts';
import { type ObjectRef, refKey } from '../../api/object.ts';
import { PODS } from '../../api/resources.ts';
import { type Health, healthOf, podSelectorOf, withPods } from '../../apply/decide/readiness.ts';
import { uniqueBy } from '../../base/collections.ts';
import { mapParallel } from '../../base/map-parallel.ts';
import type { Cluster } from '../../kube/cluster.ts';
import { attempt } from '../../problems/errors.ts';
import { footprintOf } from './decide/footprint.ts';
import type { WorkloadHealth } from './decide/report.ts';

async function readHealth(cluster: Cluster, ref: ObjectRef): Promise<Health> {
  const workload = await cluster.read(ref);
  const health = healthOf(ref, workload);
  const labelSelector =
    workload && isWorkload(ref) && health.rollout === 'under way' ? podSelectorOf(workload) : undefined;
  if (labelSelector === undefined) return health;
  // They only add a cause, so failing to list them changes nothing.
  const pods = await attempt(() => cluster.client.list(PODS, { namespace: ref.namespace, labelSelector }));
  return pods.known ? withPods(health, pods.value.items) : health;
}

export function readWorkloads(
  cluster: Cluster,
  manifest: Manifest,
  which: 'managers' | 'all',
): Promise<WorkloadHealth[]> {
  const managers = footprintOf(manifest).managers;
  const others = which === 'all' ? shippedBy(manifest).filter(isWorkload) : [];
  const managerKeys = new Set(managers.map(refKey));
  return mapParallel(uniqueBy([...managers, ...others], refKey), async (ref) => ({
    ...(await readHealth(cluster, ref)),
    ref,
    isManager: managerKeys.has(refKey(ref)),
  }));
}
