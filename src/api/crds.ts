import { LABEL } from './names.ts';
import type { Unstructured } from './object.ts';
import {
  crdNameOf,
  KYMAS,
  MANIFESTS,
  MODULE_CONFIGS,
  MODULE_RELEASE_METAS,
  MODULE_TEMPLATES,
  type Resource,
} from './resources.ts';
import { kymaSchema } from './schemas/kyma.ts';
import { manifestSchema } from './schemas/manifest.ts';
import { moduleConfigSchema } from './schemas/module-config.ts';
import { moduleReleaseMetaSchema } from './schemas/module-release-meta.ts';
import { moduleTemplateSchema } from './schemas/module-template.ts';
import { text } from './schemas/parts.ts';

/** Marks the CRDs as ours. Lifecycle Manager's have the same names, and would silently drop our record. */
export const CRD_LABEL = { key: 'app.kubernetes.io/part-of', value: 'modwarden' } as const;

interface Column {
  name: string;
  jsonPath: string;
  type?: string;
  priority?: number;
}

function crd(
  resource: Resource,
  schema: { properties: object },
  columns: Column[],
  shortNames?: string[],
): Unstructured {
  const { group, kind, plural, version } = resource;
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
      scope: 'Namespaced',
      names: { kind, listKind: `${kind}List`, plural, singular: kind.toLowerCase(), shortNames },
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

function labelPath(label: string): string {
  return `.metadata.labels.${label.replaceAll('.', String.raw`\.`)}`;
}

/** The source of manifests/crds. */
export function lifecycleCrds(): Unstructured[] {
  const state = { name: 'State', jsonPath: '.status.state' };
  const message = { name: 'Message', jsonPath: '.status.lastOperation.operation', priority: 1 };
  const module = { name: 'Module', jsonPath: '.spec.moduleName' };
  return [
    crd(KYMAS, kymaSchema, [state, { name: 'Channel', jsonPath: '.spec.channel' }, message]),
    crd(MANIFESTS, manifestSchema, [
      { name: 'Module', jsonPath: labelPath(LABEL.moduleName) },
      { name: 'Version', jsonPath: '.status.installed.version' },
      { name: 'Channel', jsonPath: labelPath(LABEL.channel) },
      state,
      message,
    ]),
    crd(
      MODULE_TEMPLATES,
      moduleTemplateSchema,
      [module, { name: 'Version', jsonPath: '.spec.version' }],
      ['mt'],
    ),
    crd(
      MODULE_RELEASE_METAS,
      moduleReleaseMetaSchema,
      [module, { name: 'Channels', jsonPath: '.spec.channels' }],
      ['mrm'],
    ),
    crd(MODULE_CONFIGS, moduleConfigSchema, [
      { name: 'Kyma', jsonPath: '.spec.kyma' },
      { name: 'Module', jsonPath: '.spec.module' },
      { name: 'Default', jsonPath: labelPath(LABEL.defaultCr) },
      state,
      message,
    ]),
  ];
}
