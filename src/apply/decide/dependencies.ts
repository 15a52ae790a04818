// What a release drops that something else still depends on. A manifest that was cut short looks like this.
import { isWorkload, keysOf } from '../../api/inventory.ts';
import { kindOf, type KubeObject, objectKey, refKey } from '../../api/object.ts';
import type { Crd } from '../../api/resources.ts';
import { sameJson } from '../../base/json.ts';
import { runsAs } from '../../protection/rights.ts';
import { conversionServiceOf, leadsTo } from '../../protection/serving.ts';

/** Whole objects, each at its place. */
export interface Transition {
  /** Those of the installed release that the next one lacks. */
  dropped: readonly KubeObject[];
  /** Those of the next release. */
  next: readonly KubeObject[];
}

function workloadsAmong(objects: readonly KubeObject[]): KubeObject[] {
  return objects.filter((object) => isWorkload(kindOf(object)));
}

/** The dropped workloads, where none is left. */
export function lastWorkloads({ dropped, next }: Transition): KubeObject[] {
  return workloadsAmong(next).length === 0 ? workloadsAmong(dropped) : [];
}

/** The dropped ServiceAccounts that a workload of the next release still runs as. */
export function accountsInUse({ dropped, next }: Transition): KubeObject[] {
  // Kubernetes makes the default one again.
  const used = keysOf(
    workloadsAmong(next)
      .map(runsAs)
      .filter(({ name }) => name !== 'default'),
  );
  return dropped.filter((object) => used.has(objectKey(object)));
}

/** What this CRD's conversion webhook would lose: its Service, or the last workload behind that. */
export function lostConverter(crd: KubeObject, { dropped, next }: Transition): KubeObject | undefined {
  const ref = conversionServiceOf(crd);
  const find = (objects: readonly KubeObject[]): KubeObject | undefined =>
    ref && objects.find((object) => objectKey(object) === refKey(ref));
  const service = find(next);
  if (!service) return find(dropped);
  const backendAmong = (objects: readonly KubeObject[]): KubeObject | undefined =>
    workloadsAmong(objects).find((workload) => leadsTo(service, workload));
  return backendAmong(next) ? undefined : backendAmong(dropped);
}

/** Whether a CRD gives up its conversion webhook while objects can still be stored or read at versions that differ. */
export function stopsConverting(before: Crd, after: Crd): boolean {
  if (before.spec.conversion?.strategy !== 'Webhook' || after.spec.conversion?.strategy === 'Webhook')
    return false;
  const inUse = (after.spec.versions ?? []).filter(
    ({ name, served, storage }) => served || storage || before.status?.storedVersions?.includes(name),
  );
  return inUse.some(({ schema }) => !sameJson(schema, inUse[0]?.schema));
}
