// Which workload serves a CRD.
import { keysOf } from '../api/inventory.ts';
import { ANNOTATION } from '../api/names.ts';
import {
  fieldAt,
  type KubeObject,
  objectKey,
  type ObjectRef,
  refKey,
  refOf,
  withoutManagedFields,
} from '../api/object.ts';
import type { ObjectReader } from '../api/reader.ts';
import { type Crd, RBAC_KINDS, WORKLOADS } from '../api/resources.ts';
import { isRecord } from '../base/json.ts';
import { mapParallel } from '../base/map-parallel.ts';
import { allows, rightsOf } from './rights.ts';

/** Whole objects, from a cluster or from files. */
export interface ServingFacts {
  crds: readonly Crd[];
  workloads: readonly KubeObject[];
  services: readonly KubeObject[];
  /** Roles, ClusterRoles and their bindings. */
  rbac: readonly KubeObject[];
  /** Whether one installer brought both. */
  cameTogether(crd: Crd, workload: KubeObject): boolean;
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

/** By the name of each CRD for which there is any evidence. An empty list says that nothing serves it. */
export function findServers(facts: ServingFacts): Map<string, Server[]> {
  const { crds, workloads, services, rbac } = facts;
  const rights = new Map(workloads.map((workload) => [workload, rightsOf(workload, rbac)]));
  const may = (workload: KubeObject, verbs: string[], { spec }: Crd, suffix: string = ''): boolean =>
    allows(rights.get(workload) ?? [], verbs, spec.group, spec.names.plural + suffix);

  const sureOf = (crd: Crd): Server[] | undefined => {
    const converter = conversionServiceOf(crd);
    const service = converter && services.find((other) => objectKey(other) === refKey(converter));
    const found = workloads.flatMap((workload): Server[] => {
      if (service && leadsTo(service, workload))
        return [{ workload: refOf(workload), evidence: 'conversion-webhook' }];
      return may(workload, ['update', 'patch'], crd, '/status')
        ? [{ workload: refOf(workload), evidence: 'status-rights' }]
        : [];
    });
    return declaredServers(crd) ?? (found.length > 0 ? found : undefined);
  };
  const sure = new Map(crds.map((crd) => [crd, sureOf(crd)]));

  const likelyOf = (crd: Crd): Server[] | undefined => {
    const siblings = crds
      .filter(({ spec }) => spec.group === crd.spec.group)
      .flatMap((other) => sure.get(other) ?? []);
    const ofGroup = keysOf(siblings.map(({ workload }) => workload));
    const found = workloads
      .filter((workload) => may(workload, ['watch', 'create', 'update', 'patch', 'delete'], crd))
      .filter((workload) => ofGroup.has(objectKey(workload)) || facts.cameTogether(crd, workload));
    return found.length > 0
      ? found.map((workload) => ({ workload: refOf(workload), evidence: 'rights' }))
      : undefined;
  };
  return new Map(
    crds.flatMap((crd) => {
      const servers = sure.get(crd) ?? likelyOf(crd);
      return servers ? [[crd.metadata.name, servers]] : [];
    }),
  );
}

/**
 * Reads the facts about these CRDs and workloads, which all came together. Where nobody is sure, a workload with a rule
 * for every API group is among the servers too: that rule is no evidence for it, but nothing rules it out.
 */
export async function readServers(
  crdRefs: readonly ObjectRef[],
  workloadRefs: readonly ObjectRef[],
  reader: ObjectReader,
): Promise<Map<string, Server[]>> {
  const read = async (refs: readonly ObjectRef[]): Promise<KubeObject[]> =>
    (await mapParallel(refs, (ref) => reader.read(ref))).filter((object) => object !== undefined);
  const [crds, workloads] = [(await read(crdRefs)) as Crd[], await read(workloadRefs)];
  const services = await read(crds.flatMap((crd) => conversionServiceOf(crd) ?? []));
  const rbac = (await mapParallel(RBAC_KINDS, (kind) => reader.listWhole(kind, withoutManagedFields))).flat();
  const servers = findServers({ crds, workloads, services, rbac, cameTogether: () => true });
  const unrestricted = workloads
    .filter((workload) => allows(rightsOf(workload, rbac), ['update', 'patch'], '*', '*'))
    .map((workload): Server => ({ workload: refOf(workload), evidence: 'rights' }));
  return new Map(
    [...servers].map(([crd, found]) => [
      crd,
      found[0]?.evidence === 'rights' ? [...found, ...unrestricted] : found,
    ]),
  );
}
