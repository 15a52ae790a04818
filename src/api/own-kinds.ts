// Every kind that Modwarden defines. The CRDs, `check` and the add-ons' RBAC tests all follow from this list.
import { type ComponentName, LABEL } from './names.ts';
import { type GroupKind, sameKind } from './object.ts';
import * as resources from './resources.ts';
import { kymaSchema } from './schemas/kyma.ts';
import { manifestSchema } from './schemas/manifest.ts';
import { moduleConfigSchema } from './schemas/module-config.ts';
import { moduleReleaseMetaSchema } from './schemas/module-release-meta.ts';
import { moduleTemplateSchema } from './schemas/module-template.ts';
import * as monitors from './schemas/monitors.ts';
import * as slo from './schemas/openslo.ts';

export interface Column {
  name: string;
  jsonPath: string;
  type?: string;
  priority?: number;
}

export interface OwnKind {
  component: ComponentName;
  resource: resources.Resource;
  schema: { properties: object };
  columns: Column[];
  shortNames?: string[];
}

function labelPath(label: string): string {
  return `.metadata.labels.${label.replaceAll('.', String.raw`\.`)}`;
}

function lifecycle(
  resource: resources.Resource,
  schema: OwnKind['schema'],
  columns: Column[],
  shortNames?: string[],
): OwnKind {
  return { component: 'modules', resource, schema, columns, shortNames };
}

const READY = '.status.conditions[?(@.type=="Ready")]';

const READINESS = [
  { name: 'Ready', jsonPath: `${READY}.status` },
  { name: 'Reason', jsonPath: `${READY}.reason` },
  { name: 'Message', jsonPath: `${READY}.message`, priority: 1 },
];

/** `fields` are the columns that come from the spec. */
function monitor(
  resource: resources.Resource,
  schema: OwnKind['schema'],
  fields: Record<string, string>,
): OwnKind {
  const columns = [
    ...Object.entries(fields).map(([name, field]) => ({ name, jsonPath: `.spec.${field}` })),
    ...(resource.namespaced ? [{ name: 'Version', jsonPath: '.status.version' }] : []),
    ...READINESS,
  ];
  return { component: 'monitors', resource, schema, columns };
}

/** `fields` are the columns that come from the spec. */
function openslo(
  resource: resources.Resource,
  schema: OwnKind['schema'],
  fields: Record<string, string> = {},
): OwnKind {
  const columns = [
    ...Object.entries(fields).map(([name, field]) => ({ name, jsonPath: `.spec.${field}` })),
    ...([resources.SLOS, resources.DATASOURCES].includes(resource) ? READINESS : []),
  ];
  return { component: 'slo', resource, schema, columns };
}

const state = { name: 'State', jsonPath: '.status.state' };
const message = { name: 'Message', jsonPath: '.status.lastOperation.operation', priority: 1 };
const module = { name: 'Module', jsonPath: '.spec.moduleName' };

export const OWN_KINDS: readonly OwnKind[] = [
  lifecycle(resources.KYMAS, kymaSchema, [state, { name: 'Channel', jsonPath: '.spec.channel' }, message]),
  lifecycle(resources.MANIFESTS, manifestSchema, [
    { name: 'Module', jsonPath: labelPath(LABEL.moduleName) },
    { name: 'Version', jsonPath: '.status.installed.version' },
    { name: 'Channel', jsonPath: labelPath(LABEL.channel) },
    state,
    message,
  ]),
  lifecycle(
    resources.MODULE_TEMPLATES,
    moduleTemplateSchema,
    [module, { name: 'Version', jsonPath: '.spec.version' }],
    ['mt'],
  ),
  lifecycle(
    resources.MODULE_RELEASE_METAS,
    moduleReleaseMetaSchema,
    [module, { name: 'Channels', jsonPath: '.spec.channels' }],
    ['mrm'],
  ),
  lifecycle(resources.MODULE_CONFIGS, moduleConfigSchema, [
    { name: 'Kyma', jsonPath: '.spec.kyma' },
    { name: 'Module', jsonPath: '.spec.module' },
    { name: 'Default', jsonPath: labelPath(LABEL.defaultCr) },
    state,
    message,
  ]),
  monitor(resources.MONITOR_STORES, monitors.monitorStoreSchema, { Store: 'clusterStore' }),
  monitor(resources.MONITOR_STACKS, monitors.monitorStackSchema, { Stack: 'clusterStack' }),
  monitor(resources.MONITOR_MAVEN_SOURCES, monitors.monitorMavenSourceSchema, { Image: 'image' }),
  monitor(resources.MONITOR_GIT_SOURCES, monitors.monitorGitSourceSchema, { Image: 'image' }),
  monitor(resources.MONITOR_MODULES, monitors.monitorModuleSchema, { Module: 'module', Channel: 'channel' }),
  openslo(resources.SLOS, slo.sloSchema, { Service: 'service', Window: 'timeWindow[0].duration' }),
  openslo(resources.SLIS, slo.sliSchema),
  openslo(resources.DATASOURCES, slo.datasourceSchema, { Type: 'type' }),
  openslo(resources.SLO_SERVICES, slo.serviceSchema),
  openslo(resources.ALERT_POLICIES, slo.alertPolicySchema),
  openslo(resources.ALERT_CONDITIONS, slo.alertConditionSchema, { Severity: 'severity' }),
  openslo(resources.ALERT_TARGETS, slo.alertTargetSchema),
];

export function ownKind(kind: GroupKind): OwnKind | undefined {
  return OWN_KINDS.find(({ resource }) => sameKind(resource, kind));
}

export function kindsOf(component: ComponentName): OwnKind[] {
  return OWN_KINDS.filter((own) => own.component === component);
}
