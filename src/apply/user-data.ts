import { type GroupKind, kindKey, kindOf, type KubeObject, objectKey } from '../api/object.ts';
import type { ObjectReader } from '../api/reader.ts';
import { each } from './each.ts';
import { type Maker, sortByOrigin } from './ownership.ts';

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
  maker: Maker;
  /** Keys of objects that count as data whoever made them. */
  keep?: ReadonlySet<string>;
}

async function dataAmong(objects: readonly KubeObject[], search: DataSearch): Promise<KubeObject[]> {
  const kept = (object: KubeObject): boolean => search.keep?.has(objectKey(object)) ?? false;
  const others = objects.filter((object) => !kept(object));
  return [...objects.filter(kept), ...(await sortByOrigin(others, search.maker, search.reader)).user];
}

/** What users would lose with this CRD. */
export async function dataOfCrd(crdName: string, search: DataSearch): Promise<KubeObject[]> {
  const kind = await search.reader.definedBy(crdName);
  return kind ? dataAmong(await search.reader.list(kind), search) : [];
}

/** What users would lose with this Namespace. `kinds` is every namespaced kind of the cluster. */
export async function dataInNamespace(
  namespace: string,
  kinds: readonly GroupKind[],
  search: DataSearch,
): Promise<KubeObject[]> {
  const telling = kinds.filter((kind) => !KUBERNETES_KINDS.has(kindKey(kind)));
  const lists = await each(telling, (kind) => search.reader.list(kind, { namespace }));
  return dataAmong(
    lists.flat().filter((object) => !isMadeByKubernetes(object)),
    search,
  );
}
