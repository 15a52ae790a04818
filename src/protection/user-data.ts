import { type GroupKind, kindKey, kindOf, type KubeObject, objectKey } from '../api/object.ts';
import type { ObjectReader } from '../api/reader.ts';
import { mapParallel } from '../base/map-parallel.ts';
import { type Origin, type Ownership, sortByOrigin } from './ownership.ts';

const KUBERNETES_KINDS = new Set(['Endpoints', 'Event', 'Event.events.k8s.io', 'Lease.coordination.k8s.io']);

function isMadeByKubernetes(object: KubeObject): boolean {
  const { name, labels } = object.metadata;
  const kind = kindKey(kindOf(object));
  if (kind === 'ServiceAccount') return name === 'default';
  if (kind === 'ConfigMap') return name === 'kube-root-ca.crt';
  return labels?.['endpointslice.kubernetes.io/managed-by']?.endsWith('controller.k8s.io') ?? false;
}

export interface DataSearch {
  reader: ObjectReader;
  ownership: Ownership;
  /** Keys of objects that count as data whoever made them. */
  keep?: ReadonlySet<string>;
}

async function sort(
  objects: readonly KubeObject[],
  search: DataSearch,
): Promise<Record<Origin, KubeObject[]>> {
  const kept = (object: KubeObject): boolean => search.keep?.has(objectKey(object)) ?? false;
  const others = objects.filter((object) => !kept(object));
  const origins = await sortByOrigin(others, search.ownership, search.reader);
  return { ...origins, user: [...objects.filter(kept), ...origins.user] };
}

/** What users would lose with this CRD. Garbage counts until it has been collected. */
export async function dataOfCrd(crdName: string, search: DataSearch): Promise<KubeObject[]> {
  const kind = await search.reader.definedBy(crdName);
  const { user, garbage } = await sort(kind ? await search.reader.list(kind) : [], search);
  return [...user, ...garbage];
}

/** What users would lose with this Namespace. `kinds` is every namespaced kind of the cluster. */
export async function dataInNamespace(
  namespace: string,
  kinds: readonly GroupKind[],
  search: DataSearch,
): Promise<KubeObject[]> {
  const telling = kinds.filter((kind) => !KUBERNETES_KINDS.has(kindKey(kind)));
  const lists = await mapParallel(telling, (kind) => search.reader.list(kind, { namespace }));
  const objects = lists.flat().filter((object) => !isMadeByKubernetes(object));
  // Garbage does not count here: it is what the pods of the workloads just deleted look like.
  return (await sort(objects, search)).user;
}
