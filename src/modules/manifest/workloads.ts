import { APPLIED, distinctKinds, isWorkload, keysOf, without } from '../../api/inventory.ts';
import type { Manifest } from '../../api/kinds.ts';
import { shippedBy } from '../../api/manifest.ts';
import { type KubeObject, objectKey, type ObjectRef, refKey, refOf, sameKind } from '../../api/object.ts';
import { canBeCustom, JOBS, PODS } from '../../api/resources.ts';
import { type Health, healthOf, podSelectorOf, troubleOf, withPods } from '../../apply/decide/readiness.ts';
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
  const found = await attempt(async () => {
    for await (const { objects } of cluster.client.pages(PODS, { namespace: ref.namespace, labelSelector })) {
      const explained = withPods(health, objects);
      if (explained !== health) return explained;
    }
    return health;
  });
  return found.known ? found.value : health;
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

// A watch cache hands out the same object until it changes, so each version of an object is read once.
const troubles = new WeakMap<KubeObject, ReturnType<typeof troubleOf>>();

/** The module's Jobs and custom resources that have failed, or that their controllers are still working on. */
export async function readTroubled(cluster: Cluster, manifest: Manifest): Promise<WorkloadHealth[]> {
  const refs = shippedBy(manifest).filter(
    (ref) => sameKind(ref, JOBS) || (canBeCustom(ref.group) && !ref.group.endsWith('.k8s.io')),
  );
  const keys = keysOf(without(refs, keysOf(footprintOf(manifest).managers)));
  const isOwn = (object: KubeObject): boolean => keys.has(objectKey(object));
  // A kind that cannot be listed has failed the apply, which says so.
  const lists = await mapParallel(distinctKinds(refs), (kind) =>
    cluster.cached.list(kind, APPLIED, isOwn).catch(() => []),
  );
  const found = await mapParallel(lists.flat().filter(isOwn), async (header) => {
    const whole = troubles.has(header) ? undefined : await cluster.read(refOf(header));
    if (whole) troubles.set(header, troubleOf(whole));
    const trouble = troubles.get(header);
    return trouble ? [{ ...trouble, available: false, ref: refOf(header), isManager: false }] : [];
  });
  return found.flat();
}
