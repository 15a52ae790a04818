import { deletionRank, isCrd, isNamespace } from '../api/inventory.ts';
import { FIELD_MANAGER, LABEL } from '../api/names.ts';
import { isTerminating, kindOf, type KubeObject, type ObjectRef } from '../api/object.ts';
import type { ObjectReader } from '../api/reader.ts';
import { mapParallel } from '../base/map-parallel.ts';
import type { Cluster } from '../kube/cluster.ts';
import { attempt } from '../problems/errors.ts';
import { dataInNamespace, dataOfCrd, type DataSearch } from '../protection/user-data.ts';

/** A CRD or Namespace that stays: for the data that it holds, or because that could not be ruled out. */
export type KeptObject = { object: KubeObject } & (
  | { data: KubeObject[] }
  | { doubt: string; cause: unknown }
);

// The inventory is written before the objects are. One that we then failed to apply may be a user's by now.
function wasApplied({ metadata }: KubeObject): boolean {
  const byUs = metadata.managedFields?.some(({ manager }) => manager === FIELD_MANAGER.applier) ?? false;
  return byUs || metadata.labels?.[LABEL.managedBy] !== undefined;
}

/** The live objects behind these inventory entries. */
export async function findApplied(refs: readonly ObjectRef[], reader: ObjectReader): Promise<KubeObject[]> {
  const live = await mapParallel(refs, (ref) => reader.get(ref));
  return live.filter((object): object is KubeObject => object !== undefined && wasApplied(object));
}

async function deleteIfEmpty(
  cluster: Cluster,
  object: KubeObject,
  search: DataSearch,
): Promise<KeptObject[]> {
  const { name } = object.metadata;
  const data = await attempt(async () =>
    isCrd(kindOf(object))
      ? dataOfCrd(name, search)
      : dataInNamespace(name, await cluster.discovery.namespacedKinds(), search),
  );
  if (!data.known) return [{ object, doubt: data.reason, cause: data.cause }];
  if (data.value.length > 0) return [{ object, data: data.value }];
  await cluster.delete(object, { unchanged: false });
  return [];
}

/**
 * Deletes a module's objects in a safe order. This is the only code that deletes a CRD or a Namespace, and
 * it lists the contents of each, uncached, right before it does.
 */
export async function deleteInOrder(
  cluster: Cluster,
  objects: readonly KubeObject[],
  search: Omit<DataSearch, 'reader'>,
): Promise<KeptObject[]> {
  const rank = (object: KubeObject): number => deletionRank(kindOf(object));
  const isContainer = (object: KubeObject): boolean => isCrd(kindOf(object)) || isNamespace(kindOf(object));
  const due = objects.filter((object) => !isTerminating(object)).toSorted((a, b) => rank(a) - rank(b));

  const plain = due.filter((object) => !isContainer(object));
  for (const current of new Set(plain.map(rank))) {
    const batch = plain.filter((object) => rank(object) === current);
    await mapParallel(batch, (object) => cluster.delete(object, { unchanged: false }));
  }
  const kept: KeptObject[] = [];
  for (const object of due.filter(isContainer)) {
    kept.push(...(await deleteIfEmpty(cluster, object, { ...search, reader: cluster.live })));
  }
  return kept;
}
