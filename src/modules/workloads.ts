import type { Manifest } from '../api/kinds.ts';
import { MODULE_NAMESPACE } from '../api/names.ts';
import { type ObjectRef, refKey, sameKind, uniqueBy } from '../api/object.ts';
import { each } from '../apply/each.ts';
import { healthOf, isWorkload } from '../apply/readiness.ts';
import type { Cluster } from '../kube/cluster.ts';
import { inventoryOf } from './installation.ts';
import type { WorkloadHealth } from './report.ts';

/** The manager that the template names, else every workload of the manifest. */
export function managersOf(manifest: Manifest): ObjectRef[] {
  const inventory = inventoryOf(manifest);
  const manager = manifest.status?.installed?.manager;
  if (!manager) return inventory.filter(isWorkload);
  const { group, kind, name } = manager;
  const shipped = inventory.findLast((ref) => sameKind(ref, manager) && ref.name === name);
  return [{ group, kind, name, namespace: manager.namespace || (shipped?.namespace ?? MODULE_NAMESPACE) }];
}

export function readWorkloads(
  cluster: Cluster,
  manifest: Manifest,
  which: 'managers' | 'all',
): Promise<WorkloadHealth[]> {
  const managers = managersOf(manifest);
  const others = which === 'all' ? inventoryOf(manifest).filter(isWorkload) : [];
  const managerKeys = new Set(managers.map(refKey));
  return each(uniqueBy([...managers, ...others], refKey), async (ref) => ({
    ...healthOf(ref, await cluster.read(ref)),
    ref,
    isManager: managerKeys.has(refKey(ref)),
  }));
}
