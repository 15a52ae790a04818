import type { ComponentName } from './names.ts';
import type { Unstructured } from './object.ts';
import { kindsOf, type OwnKind } from './own-kinds.ts';
import { crdNameOf } from './resources.ts';
import { text } from './schemas/parts.ts';

/** Marks the CRDs as ours. Lifecycle Manager's have the same names, and would silently drop our record. */
export const CRD_LABEL = { key: 'app.kubernetes.io/part-of', value: 'modwarden' } as const;

// For `kubectl get monitors` and `kubectl get openslo`.
const CATEGORIES: Partial<Record<ComponentName, string[]>> = { monitors: ['monitors'], slo: ['openslo'] };

function crd({ component, resource, schema, columns, shortNames }: OwnKind): Unstructured {
  const { group, kind, plural, version, namespaced } = resource;
  const age = { name: 'Age', type: 'date', jsonPath: '.metadata.creationTimestamp' };
  const envelope = {
    apiVersion: text('The group and version of this object.'),
    kind: text('The kind of this object.'),
    metadata: { type: 'object' },
  };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: crdNameOf(resource), labels: { [CRD_LABEL.key]: CRD_LABEL.value } },
    spec: {
      group,
      scope: namespaced ? 'Namespaced' : 'Cluster',
      names: {
        kind,
        listKind: `${kind}List`,
        plural,
        singular: kind.toLowerCase(),
        shortNames,
        categories: CATEGORIES[component],
      },
      versions: [
        {
          name: version,
          served: true,
          storage: true,
          subresources: 'status' in schema.properties ? { status: {} } : undefined,
          additionalPrinterColumns: [...columns.map((column) => ({ type: 'string', ...column })), age],
          schema: { openAPIV3Schema: { ...schema, properties: { ...envelope, ...schema.properties } } },
        },
      ],
    },
  };
}

/** The source of manifests/crds. */
export function crdsOf(component: ComponentName): Unstructured[] {
  return kindsOf(component).map(crd);
}

export function lifecycleCrds(): Unstructured[] {
  return crdsOf('modules');
}

/** Under manifests. An add-on's are apart, or whoever applies the core's would replace another tool's of the same names. */
export function crdFolder(component: ComponentName): string {
  return component === 'modules' ? 'crds' : `${component}/crds`;
}
