import type { Manifest } from '../api/kinds.ts';
import { refKey, uniqueBy } from '../api/object.ts';
import { each } from '../apply/each.ts';
import { healthOf, isWorkload } from '../apply/readiness.ts';
import type { Cluster } from '../kube/cluster.ts';
import { managersOf, shippedBy } from './installation.ts';
import type { WorkloadHealth } from './report.ts';

export function readWorkloads(
  cluster: Cluster,
  manifest: Manifest,
  which: 'managers' | 'all',
): Promise<WorkloadHealth[]> {
  const managers = managersOf(manifest);
  const others = which === 'all' ? shippedBy(manifest).filter(isWorkload) : [];
  const managerKeys = new Set(managers.map(refKey));
  return each(uniqueBy([...managers, ...others], refKey), async (ref) => ({
    ...healthOf(ref, await cluster.read(ref)),
    ref,
    isManager: managerKeys.has(refKey(ref)),
  }));
}
