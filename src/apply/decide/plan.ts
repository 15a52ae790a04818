import { describeObject } from '../../api/describe.ts';
import { isCrd, isHook, isNamespace } from '../../api/inventory.ts';
import type { InventoryEntry } from '../../api/kinds.ts';
import { LABEL, MODULE_NAMESPACE } from '../../api/names.ts';
import {
  fieldAt,
  type FieldPath,
  type GroupKind,
  kindKey,
  kindOf,
  type KubeObject,
  type ObjectRef,
  refKey,
  splitApiVersion,
  type Unstructured,
} from '../../api/object.ts';
import { canBeCustom, type Crd, type Resource, resourceOf } from '../../api/resources.ts';
import { uniqueBy } from '../../base/collections.ts';
import { InputError } from '../../problems/errors.ts';
import { withoutPlaceholders, withoutStringData } from './placeholders.ts';
import { withoutRepeatedKeys } from './repeated-keys.ts';

export const STAGES = ['definitions', 'objects', 'instances', 'hooks'] as const;
export type Stage = (typeof STAGES)[number];

/** One object of a manifest, as it will be sent. */
export interface Target {
  ref: InventoryEntry;
  resource: Resource;
  object: Unstructured;
  stage: Stage;
  /** For an instance, the manifest's CRD that defines it. */
  crdName?: string;
  /** It is in the namespace for objects that name none, which is created when missing. */
  isInTargetNamespace?: boolean;
  /** The fields that its module's entry leaves to others. */
  ignored?: FieldPath[];
  /** Those of the manifest that scale it. */
  autoscalers?: KubeObject[];
  /** For a webhook configuration, the one of the release before. */
  previous?: Unstructured;
}

export interface Plan {
  targets: Target[];
  /** Set where objects are missing from the targets, because nothing serves their kind yet. */
  waitingFor?: string;
}

type FindResource = (type: { apiVersion: string; kind: string }) => Promise<Resource | undefined>;

function typeKey({ apiVersion, kind }: { apiVersion: string; kind: string }): string {
  return `${apiVersion}/${kind}`;
}

/** Where an object goes. Scope comes from the resource, whatever the object claims. */
export function placeOf(
  { metadata }: KubeObject,
  resource: Resource,
  targetNamespace: string = MODULE_NAMESPACE,
): InventoryEntry {
  const { group, version, kind, namespaced } = resource;
  const namespace = namespaced ? metadata.namespace || targetNamespace : '';
  return { group, version, kind, namespace, name: metadata.name };
}

/** The object at its place, without the fields that an export from another cluster carries. */
export function placed<T extends KubeObject>(object: T, { namespace, name }: InventoryEntry): T {
  const { uid: _uid, resourceVersion: _version, managedFields: _fields, ...metadata } = object.metadata;
  return { ...object, metadata: { ...metadata, name, namespace: namespace || undefined } };
}

function prepare(source: Unstructured, ref: InventoryEntry): Unstructured {
  const object = placed(source, ref);
  // The label is how our watches find the object. The manifest's own value wins, or its selectors could break.
  object.metadata.labels = { [LABEL.managedBy]: 'kyma', ...object.metadata.labels };
  return withoutPlaceholders(withoutStringData(object));
}

function stageOf(ref: InventoryEntry, isInstance: boolean): Stage {
  if (isCrd(ref) || isNamespace(ref)) return 'definitions';
  if (isInstance) return 'instances';
  return isHook(ref) ? 'hooks' : 'objects';
}

export function crdsAmong(objects: readonly KubeObject[]): Crd[] {
  return objects.filter((object) => isCrd(kindOf(object))) as Crd[];
}

/** Any version counts: one that the CRD does not serve is an error in the manifest, and nothing to wait for. */
function definedIn(objects: readonly Unstructured[]): Map<string, { resource: Resource; crdName: string }> {
  const crds = crdsAmong(objects).filter(({ apiVersion }) => apiVersion.endsWith('/v1'));
  const byKind = new Map(
    crds.map((crd) => [kindKey({ group: crd.spec.group, kind: crd.spec.names.kind }), crd]),
  );
  return new Map(
    objects.flatMap((object) => {
      const crd = byKind.get(kindKey(kindOf(object)));
      if (!crd) return [];
      const resource = resourceOf(crd, splitApiVersion(object.apiVersion).version);
      return [[typeKey(object), { resource, crdName: crd.metadata.name }]];
    }),
  );
}

/** What to say while nothing serves an object's kind. Throws where no CRD could ever serve it. */
export function explainUnserved(object: KubeObject): string {
  const { group } = splitApiVersion(object.apiVersion);
  const fact = `nothing serves ${object.apiVersion} ${object.kind}`;
  if (!canBeCustom(group) || isCrd(kindOf(object))) {
    throw new InputError(`cannot apply ${describeObject(object)}: ${fact}. Correct its apiVersion or kind.`);
  }
  return `waiting for CRD ${object.kind}.${group}: ${fact}, which ${describeObject(object)} needs. Install that CRD, or the module that ships it.`;
}

export function scales(autoscaler: KubeObject, { kind, namespace, name }: ObjectRef): boolean {
  const target = fieldAt(autoscaler, ['spec', 'scaleTargetRef']);
  const isAutoscaler = ['HorizontalPodAutoscaler', 'ScaledObject'].includes(autoscaler.kind);
  const isNamed = (fieldAt(target, ['kind']) ?? 'Deployment') === kind && fieldAt(target, ['name']) === name;
  return isAutoscaler && isNamed && autoscaler.metadata.namespace === namespace;
}

function withAutoscalers(targets: readonly Target[]): Target[] {
  const all = targets
    .map(({ object }) => object)
    .filter((object) => fieldAt(object, ['spec', 'scaleTargetRef']));
  return targets.map((target) => {
    const autoscalers = all.filter((autoscaler) => scales(autoscaler, target.ref));
    return autoscalers.length === 0 ? target : { ...target, autoscalers };
  });
}

/** Places every object before any is applied, so that a kind that nothing serves leaves nothing half done. */
export async function planApply(
  objects: readonly Unstructured[],
  served: FindResource,
  targetNamespace: string = MODULE_NAMESPACE,
): Promise<Plan> {
  const own = definedIn(objects);
  const foreign = uniqueBy(objects, typeKey).filter((object) => !own.has(typeKey(object)));
  const found = new Map(await Promise.all(foreign.map(async (o) => [typeKey(o), await served(o)] as const)));

  const targets: Target[] = [];
  let waitingFor: string | undefined;
  for (const source of withoutRepeatedKeys(objects)) {
    const { resource = found.get(typeKey(source)), crdName } = own.get(typeKey(source)) ?? {};
    if (!resource) {
      waitingFor ??= explainUnserved(source);
      continue;
    }
    const ref = placeOf(source, resource, targetNamespace);
    const stage = stageOf(ref, crdName !== undefined);
    const isInTargetNamespace = [targetNamespace, MODULE_NAMESPACE].includes(ref.namespace);
    targets.push({ ref, resource, crdName, object: prepare(source, ref), stage, isInTargetNamespace });
  }
  // Of two documents for one object the later wins, as it does with kubectl.
  return { targets: withAutoscalers(uniqueBy(targets, ({ ref }) => refKey(ref))), waitingFor };
}

const CLUSTER_SCOPED = new Set(
  [
    'Namespace Node PersistentVolume CustomResourceDefinition.apiextensions.k8s.io RuntimeClass.node.k8s.io',
    'ClusterRole.rbac.authorization.k8s.io ClusterRoleBinding.rbac.authorization.k8s.io',
    'StorageClass.storage.k8s.io CSIDriver.storage.k8s.io VolumeAttributesClass.storage.k8s.io',
    'PriorityClass.scheduling.k8s.io IngressClass.networking.k8s.io DeviceClass.resource.k8s.io',
    'FlowSchema.flowcontrol.apiserver.k8s.io PriorityLevelConfiguration.flowcontrol.apiserver.k8s.io',
    'ValidatingAdmissionPolicy.admissionregistration.k8s.io MutatingAdmissionPolicy.admissionregistration.k8s.io',
  ].flatMap((line) => line.split(' ')),
);

export function isNamespaced(kind: GroupKind, crds: readonly Crd[]): boolean {
  const crd = crds.find(({ spec }) => spec.group === kind.group && spec.names.kind === kind.kind);
  return crd ? crd.spec.scope === 'Namespaced' : !isHook(kind) && !CLUSTER_SCOPED.has(kindKey(kind));
}

/** With no cluster to ask, a kind that is neither built in nor among `definitions` is taken to be namespaced. */
export async function planOffline(
  objects: readonly Unstructured[],
  definitions: readonly KubeObject[],
  targetNamespace?: string,
): Promise<Target[]> {
  const crds = crdsAmong(definitions);
  const { targets } = await planApply(
    objects,
    async (type) => ({
      ...splitApiVersion(type.apiVersion),
      kind: type.kind,
      plural: '',
      namespaced: isNamespaced(kindOf(type), crds),
    }),
    targetNamespace,
  );
  return targets;
}
