// Objects that name a cluster-scoped object which an operator ships, and stop working without it.
import { headerOf } from '../api/metadata.ts';
import { fieldAt, type FieldPath, type GroupKind, kindOf, type KubeObject, sameKind } from '../api/object.ts';
import type { ObjectReader } from '../api/reader.ts';
import { CLAIMS, VOLUMES } from '../api/resources.ts';
import { mapParallel } from '../base/map-parallel.ts';

interface ReferenceRule {
  from: GroupKind;
  to: GroupKind;
  /** Where the name is. The first that is set counts. */
  fields: FieldPath[];
  /** With this annotation, the object also serves those that name none. */
  defaultAnnotation?: string;
}

const [STORAGE, NETWORKING, GATEWAY] = ['storage.k8s.io', 'networking.k8s.io', 'gateway.networking.k8s.io'];

const RULES: readonly ReferenceRule[] = [
  { from: VOLUMES, to: { group: STORAGE, kind: 'CSIDriver' }, fields: [['spec', 'csi', 'driver']] },
  {
    from: CLAIMS,
    to: { group: STORAGE, kind: 'StorageClass' },
    fields: [
      ['metadata', 'annotations', 'volume.beta.kubernetes.io/storage-class'],
      ['spec', 'storageClassName'],
    ],
  },
  {
    from: { group: NETWORKING, kind: 'Ingress' },
    to: { group: NETWORKING, kind: 'IngressClass' },
    fields: [
      ['spec', 'ingressClassName'],
      ['metadata', 'annotations', 'kubernetes.io/ingress.class'],
    ],
    defaultAnnotation: 'ingressclass.kubernetes.io/is-default-class',
  },
  {
    from: { group: GATEWAY, kind: 'Gateway' },
    to: { group: GATEWAY, kind: 'GatewayClass' },
    fields: [['spec', 'gatewayClassName']],
  },
];

export function canBeReferredTo(kind: GroupKind): boolean {
  return RULES.some(({ to }) => sameKind(to, kind));
}

export interface Reference {
  from: KubeObject;
  to: KubeObject;
}

async function follow(rule: ReferenceRule, named: KubeObject[], reader: ObjectReader): Promise<Reference[]> {
  const { fields, defaultAnnotation } = rule;
  const isDefault = ({ metadata }: KubeObject): boolean =>
    defaultAnnotation !== undefined && metadata.annotations?.[defaultAnnotation] === 'true';
  const all = await reader.listWhole(rule.from, (object) => {
    const name = fields.map((path) => fieldAt(object, path)).find((value) => value !== undefined);
    return { ...headerOf(object), name };
  });
  return all.flatMap(({ name, ...from }) =>
    named
      .filter((to) => (name === undefined ? isDefault(to) : to.metadata.name === name))
      .map((to) => ({ from, to })),
  );
}

/** Everything that refers to one of these objects. */
export async function referencesTo(
  objects: readonly KubeObject[],
  reader: ObjectReader,
): Promise<Reference[]> {
  const found = await mapParallel(RULES, async (rule) => {
    const named = objects.filter((object) => sameKind(kindOf(object), rule.to));
    return named.length === 0 ? [] : follow(rule, named, reader);
  });
  return found.flat();
}
