// Which workload serves a CRD.
import { withShortMetadata } from '../api/metadata.ts';
import { ANNOTATION } from '../api/names.ts';
import {
  fieldAt,
  type GroupKind,
  type KubeObject,
  objectKey,
  type ObjectRef,
  refKey,
  refOf,
  sameKind,
  withoutManagedFields,
} from '../api/object.ts';
import type { ObjectReader } from '../api/reader.ts';
import { type Crd, RBAC_KINDS, WORKLOADS } from '../api/resources.ts';
import { groupBy } from '../base/collections.ts';
import { isRecord } from '../base/json.ts';
import { mapParallel } from '../base/map-parallel.ts';
import { allows, type Grant, grantsIn, mayDoAnything } from './rights.ts';

/** Whole objects, from a cluster or from files. */
export interface ServingFacts<T extends KubeObject = KubeObject> {
  crds: readonly (Crd & T)[];
  workloads: readonly T[];
  services: readonly KubeObject[];
  grantsOf: (workload: KubeObject) => Grant[];
  /** Whether one installer brought both. */
  cameTogether(crd: T, workload: T): boolean;
}

/** All but the last are sure. */
export type Evidence = 'annotation' | 'conversion-webhook' | 'status-rights' | 'rights';

export interface Server {
  workload: ObjectRef;
  evidence: Evidence;
}

/** The Service that converts a CRD's objects between its versions, if one does. */
export function conversionServiceOf(crd: KubeObject): ObjectRef | undefined {
  if (fieldAt(crd, ['spec', 'conversion', 'strategy']) !== 'Webhook') return undefined;
  const service = fieldAt(crd, ['spec', 'conversion', 'webhook', 'clientConfig', 'service']);
  const [namespace, name] = ['namespace', 'name'].map((field) => fieldAt(service, [field]));
  if (typeof namespace !== 'string' || typeof name !== 'string') return undefined;
  return { group: '', kind: 'Service', namespace, name };
}

export function leadsTo(service: KubeObject, workload: KubeObject): boolean {
  const selector = fieldAt(service, ['spec', 'selector']);
  const wanted = Object.entries(isRecord(selector) ? selector : {});
  return (
    service.metadata.namespace === workload.metadata.namespace &&
    wanted.length > 0 &&
    wanted.every(
      ([key, value]) => fieldAt(workload, ['spec', 'template', 'metadata', 'labels', key]) === value,
    )
  );
}

// A value that cannot be read is no evidence.
function declaredServers({ metadata }: Crd): Server[] | undefined {
  const declared = metadata.annotations?.[ANNOTATION.servedBy];
  if (declared === 'none') return [];
  const [kind, namespace, name, ...rest] = declared?.split('/') ?? [];
  const known = WORKLOADS.find((workload) => workload.kind === kind);
  if (!known || !namespace || !name || rest.length > 0) return undefined;
  return [{ workload: { group: known.group, kind: known.kind, namespace, name }, evidence: 'annotation' }];
}

export const USING_VERBS = ['watch', 'create', 'update', 'patch', 'delete'];

/** By the name of each CRD for which there is any evidence. An empty list says that nothing serves it. */
export function findServers<T extends KubeObject>(facts: ServingFacts<T>): Map<string, Server[]> {
  const { crds, workloads, grantsOf } = facts;
  const services = new Map(facts.services.map((service) => [objectKey(service), service]));
  const candidates = groupBy(
    workloads.flatMap((workload) => {
      const grants = grantsOf(workload);
      const groups = new Set(grants.flatMap(({ rights }) => rights.flatMap(({ apiGroups }) => apiGroups)));
      return [...groups].map((group) => ({ group: String(group), workload, grants }));
    }),
    ({ group }) => group,
  );
  const withRights = ({ spec }: Crd, isEnough: (grant: Grant) => boolean): T[] =>
    (candidates.get(spec.group) ?? [])
      .filter(({ grants }) => grants.some(isEnough))
      .map(({ workload }) => workload);
  const by = (evidence: Evidence) => (workload: KubeObject) => ({ workload: refOf(workload), evidence });

  const sureOf = (crd: Crd): Server[] | undefined => {
    const { group, names } = crd.spec;
    const converter = conversionServiceOf(crd);
    const service = converter && services.get(refKey(converter));
    const converting = service ? workloads.filter((workload) => leadsTo(service, workload)) : [];
    const reporting = withRights(
      crd,
      (grant) => !grant.isForUsers && allows(grant, ['update', 'patch'], group, `${names.plural}/status`),
    );
    const found = [
      ...converting.map(by('conversion-webhook')),
      ...reporting.filter((workload) => !converting.includes(workload)).map(by('status-rights')),
    ];
    return declaredServers(crd) ?? (found.length > 0 ? found : undefined);
  };
  const sure = new Map(crds.map((crd) => [crd, sureOf(crd)]));
  const sureOfGroup = new Set(
    crds.flatMap((crd) =>
      (sure.get(crd) ?? []).map(({ workload }) => `${crd.spec.group} ${refKey(workload)}`),
    ),
  );

  const likelyOf = (crd: Crd & T): Server[] | undefined => {
    const { group, names } = crd.spec;
    const found = withRights(crd, (grant) => allows(grant, USING_VERBS, group, names.plural)).filter(
      (workload) => sureOfGroup.has(`${group} ${objectKey(workload)}`) || facts.cameTogether(crd, workload),
    );
    return found.length > 0 ? found.map(by('rights')) : undefined;
  };
  return new Map(
    crds.flatMap((crd) => {
      const servers = sure.get(crd) ?? likelyOf(crd);
      return servers ? [[crd.metadata.name, servers]] : [];
    }),
  );
}

/** For CRDs and workloads that all came together. */
async function readFacts(
  crdRefs: readonly ObjectRef[],
  workloadRefs: readonly ObjectRef[],
  reader: ObjectReader,
): Promise<ServingFacts> {
  const read = async (refs: readonly ObjectRef[]): Promise<KubeObject[]> =>
    (await mapParallel(refs, (ref) => reader.read(ref))).filter((object) => object !== undefined);
  const [crds, workloads] = [(await read(crdRefs)) as Crd[], await read(workloadRefs)];
  const services = await read(crds.flatMap((crd) => conversionServiceOf(crd) ?? []));
  const rbac = (
    await mapParallel(RBAC_KINDS, (kind) =>
      reader.listWhole(kind, (role) => withShortMetadata(withoutManagedFields(role))),
    )
  ).flat();
  return { crds, workloads, services, grantsOf: grantsIn(rbac), cameTogether: () => true };
}

/** A rule for every API group is no evidence for a workload, but nothing rules that workload out. */
function unrestrictedIn({ workloads, grantsOf }: ServingFacts): Server[] {
  return workloads
    .filter((workload) => mayDoAnything(grantsOf(workload)))
    .map((workload) => ({ workload: refOf(workload), evidence: 'rights' }));
}

function isUnsure(found: readonly Server[] | undefined): boolean {
  return !found || found[0]?.evidence === 'rights';
}

/** Where the evidence is only likely, the unrestricted workloads are among the servers too. */
export async function readServers(
  crds: readonly ObjectRef[],
  workloads: readonly ObjectRef[],
  reader: ObjectReader,
): Promise<Map<string, Server[]>> {
  const facts = await readFacts(crds, workloads, reader);
  const unrestricted = unrestrictedIn(facts);
  return new Map(
    [...findServers(facts)].map(([crd, found]) => [
      crd,
      isUnsure(found) ? [...found, ...unrestricted] : found,
    ]),
  );
}

/** Those of an operator's workloads that may reconcile its CRDs, or the kinds that it declares and others define. */
export async function readPossibleManagers(
  { crds, kinds }: { crds: readonly ObjectRef[]; kinds: readonly GroupKind[] },
  workloads: readonly ObjectRef[],
  reader: ObjectReader,
): Promise<ObjectRef[]> {
  const facts = await readFacts(crds, workloads, reader);
  // A workload that converts a kind need not be the one that reconciles it.
  const servers = findServers({ ...facts, services: [] });
  const foreign = kinds.filter(
    (kind) => !facts.crds.some(({ spec }) => sameKind(kind, { group: spec.group, kind: spec.names.kind })),
  );
  const usesForeign = ({ rights }: Grant): boolean =>
    rights.some(({ apiGroups }) => foreign.some(({ group }) => apiGroups.includes(group)));
  const isOpen = foreign.length > 0 || crds.some(({ name }) => isUnsure(servers.get(name)));
  return [
    ...[...servers.values(), isOpen ? unrestrictedIn(facts) : []].flat().map(({ workload }) => workload),
    ...facts.workloads.filter((workload) => facts.grantsOf(workload).some(usesForeign)).map(refOf),
  ];
}
