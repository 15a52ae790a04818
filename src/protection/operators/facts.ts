// What operator discovery needs of a cluster or of files, cut down so that a large cluster fits in memory.
import { isCrd, isHook, isRbac, isWorkload } from '../../api/inventory.ts';
import { ANNOTATION } from '../../api/names.ts';
import { fieldAt, kindOf, type KubeObject, listAt, sameKind, type GroupKind } from '../../api/object.ts';
import {
  API_SERVICES,
  type Crd,
  CRDS,
  MUTATING_WEBHOOKS,
  RBAC_KINDS,
  type Resource,
  SERVICES,
  VALIDATING_WEBHOOKS,
  WORKLOADS,
} from '../../api/resources.ts';
import { isRecord } from '../../base/json.ts';
import { FLUX_PRUNE, HELM_POLICY } from '../retention.ts';
import { type Installer, installerOf } from './installer.ts';

export const FACT_KINDS: readonly Resource[] = [
  CRDS,
  ...WORKLOADS,
  SERVICES,
  ...RBAC_KINDS,
  VALIDATING_WEBHOOKS,
  MUTATING_WEBHOOKS,
  API_SERVICES,
];

/** An object with only the fields that are read, and with what its managedFields said. */
export interface Fact extends KubeObject {
  installer: Installer;
  /** When a workload's spec was last written, unless that was its creation. */
  changedAt?: string;
  /** The file that it was read from. */
  file?: string;
}

export type CrdFact = Crd & Fact;

export interface Facts {
  crds: readonly CrdFact[];
  workloads: readonly Fact[];
  services: readonly Fact[];
  rbac: readonly Fact[];
  /** Webhook configurations and APIServices. */
  hooks: readonly Fact[];
}

/** The fields to keep. A list's items are each cut down to the shape. */
type Shape = true | { [field: string]: Shape };

const all = (...fields: string[]): Record<string, Shape> =>
  Object.fromEntries(fields.map((field) => [field, true]));

const CALL = { service: all('namespace', 'name') };
const SOURCE = all('name', 'optional');
const CONTAINER = {
  ...all('image', 'command', 'args', 'envFrom'),
  env: { valueFrom: { secretKeyRef: SOURCE, configMapKeyRef: SOURCE } },
};
const POD = {
  ...all('serviceAccountName', 'serviceAccount', 'imagePullSecrets'),
  containers: CONTAINER,
  initContainers: CONTAINER,
  volumes: {
    secret: all('secretName', 'optional'),
    configMap: SOURCE,
    persistentVolumeClaim: all('claimName'),
    projected: { sources: { secret: SOURCE, configMap: SOURCE } },
  },
};
const SHAPES = {
  crd: {
    spec: {
      ...all('group', 'scope'),
      names: all('kind', 'plural'),
      versions: all('name', 'served', 'storage'),
      conversion: { strategy: true, webhook: { clientConfig: CALL } },
    },
    status: { storedVersions: true, conditions: all('type', 'status') },
  },
  workload: { spec: { replicas: true, template: { metadata: all('labels'), spec: POD } } },
  rbac: all('rules', 'aggregationRule', 'roleRef', 'subjects'),
  other: {
    spec: { ...all('selector', 'type'), ...CALL },
    webhooks: { ...all('name', 'failurePolicy'), clientConfig: CALL, rules: all('apiGroups', 'resources') },
  },
} satisfies Record<string, Shape>;

const METADATA = all(
  'name',
  'namespace',
  'uid',
  'resourceVersion',
  'creationTimestamp',
  'deletionTimestamp',
  'labels',
  'finalizers',
  'ownerReferences',
);
const ANNOTATIONS = all(
  ANNOTATION.servedBy,
  ANNOTATION.allowDeletion,
  ANNOTATION.allowSecondCopy,
  HELM_POLICY,
  FLUX_PRUNE,
);

function cut(value: unknown, shape: Shape): unknown {
  if (shape === true) return value;
  if (Array.isArray(value)) return value.map((item) => cut(item, shape)).filter((item) => item !== undefined);
  const fields = Object.entries(isRecord(value) ? shape : {})
    .map(([field, inner]) => [field, cut(fieldAt(value, [field]), inner)])
    .filter(([, field]) => field !== undefined && field !== null);
  return fields.length === 0 ? undefined : Object.fromEntries(fields);
}

function lastSpecChange({ metadata }: KubeObject): string | undefined {
  const writes = (metadata.managedFields ?? []).filter(
    ({ subresource, fieldsV1 }) => !subresource && fieldAt(fieldsV1, ['f:spec', 'f:template']),
  );
  return (metadata.generation ?? 1) > 1
    ? writes
        .map(({ time = '' }) => time)
        .toSorted()
        .at(-1)
    : undefined;
}

export function factOf(object: KubeObject): Fact {
  const kind = kindOf(object);
  const shape = isCrd(kind) ? 'crd' : isWorkload(kind) ? 'workload' : isRbac(kind) ? 'rbac' : 'other';
  const header = { ...all('apiVersion', 'kind'), metadata: { ...METADATA, annotations: ANNOTATIONS } };
  return {
    ...(cut(object, { ...header, ...SHAPES[shape] }) as KubeObject),
    installer: installerOf(object),
    changedAt: shape === 'workload' ? lastSpecChange(object) : undefined,
  };
}

export function isFactKind(object: KubeObject): boolean {
  return FACT_KINDS.some((kind) => sameKind(kind, kindOf(object)));
}

/** No schema has checked a file's CRD. */
export function isWellFormedCrd(object: KubeObject): boolean {
  const fields = [['group'], ['names', 'kind'], ['names', 'plural']];
  const versions = fieldAt(object, ['spec', 'versions']) ?? [];
  return (
    isCrd(kindOf(object)) &&
    fields.every((path) => typeof fieldAt(object, ['spec', ...path]) === 'string') &&
    Array.isArray(versions) &&
    versions.every(isRecord)
  );
}

export function factsAmong(objects: readonly Fact[]): Facts {
  return {
    crds: objects.filter(isWellFormedCrd) as CrdFact[],
    workloads: objects.filter((object) => isWorkload(kindOf(object))),
    services: objects.filter((object) => sameKind(kindOf(object), SERVICES)),
    rbac: objects.filter((object) => isRbac(kindOf(object))),
    hooks: objects.filter((object) => isHook(kindOf(object))),
  };
}

export function containersIn(workload: KubeObject, list: string = 'containers'): unknown[] {
  return listAt(workload, ['spec', 'template', 'spec', list]);
}

export function crdDefining({ group, kind }: GroupKind, { crds }: Facts): CrdFact | undefined {
  return crds.find(({ spec }) => spec.group === group && spec.names.kind === kind);
}
