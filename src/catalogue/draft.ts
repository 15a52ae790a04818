// From an operator's install YAML to a ModuleTemplate.
import { isCrd, isWorkload } from '../api/inventory.ts';
import type { ModuleReleaseMeta, ModuleTemplate } from '../api/kinds.ts';
import { ANNOTATION, API_VERSION, FIELD_MANAGER, LABEL, templateName } from '../api/names.ts';
import {
  fieldAt,
  type GroupKind,
  kindKey,
  kindOf,
  type KubeObject,
  sameKind,
  splitApiVersion,
} from '../api/object.ts';
import { type Crd, servedBy } from '../api/resources.ts';
import { uniqueBy } from '../base/collections.ts';

type Spec = NonNullable<ModuleTemplate['spec']>;

export interface ManifestContent {
  link: string;
  digest: string;
  objects: readonly KubeObject[];
}

export interface Additions {
  defaultCr?: KubeObject;
  associated?: readonly GroupKind[];
  annotations?: Record<string, string | undefined>;
}

/** The one workload that can be told from the rest. With none, all of them count as the manager. */
export function findManager(objects: readonly KubeObject[], module: string): Spec['manager'] {
  const workloads = objects.filter((object) => isWorkload(kindOf(object)));
  const clues = [
    /./,
    new RegExp(`^${module}$`),
    /(^|-)operator$/,
    /(^|-)(controller-)?manager$/,
    /(^|-)controller$/,
  ];
  const matches = clues.map((clue) => workloads.filter(({ metadata }) => clue.test(metadata.name)));
  const manager = matches.find((found) => found.length === 1)?.[0];
  if (!manager) return undefined;
  const { apiVersion, kind, metadata } = manager;
  const { name, namespace } = metadata;
  return { ...splitApiVersion(apiVersion), kind, name, namespace: namespace || undefined };
}

// With nothing known of an operator, the safe guess is that every kind it defines needs it alive.
export function definedKinds(objects: readonly KubeObject[]): NonNullable<Spec['associatedResources']> {
  const crds = objects.filter((object) => isCrd(kindOf(object))) as Crd[];
  return crds
    .flatMap((crd) => servedBy(crd).slice(0, 1))
    .map(({ group, version, kind }) => ({ group, version, kind }));
}

export function bareTemplate(module: string, version: string): ModuleTemplate {
  const metadata = { name: templateName(module, version), labels: { [LABEL.moduleName]: module } };
  return { apiVersion: API_VERSION, kind: 'ModuleTemplate', metadata, spec: { moduleName: module, version } };
}

function annotated(template: ModuleTemplate, added: Additions['annotations'] = {}): ModuleTemplate {
  const given = Object.entries(added).filter((entry): entry is [string, string] => entry[1] !== undefined);
  if (given.length === 0) return template;
  const annotations = { ...template.metadata.annotations, ...Object.fromEntries(given) };
  return { ...template, metadata: { ...template.metadata, annotations } };
}

/** Links and pins the manifest, and fills in what the template does not say yet. */
export function withContent(template: ModuleTemplate, content: ManifestContent): ModuleTemplate {
  const { link, digest, objects } = content;
  const { spec = {} } = template;
  const defined = definedKinds(objects);
  return {
    ...annotated(template, { [ANNOTATION.manifestDigest]: digest }),
    spec: {
      ...spec,
      resources: uniqueBy([...(spec.resources ?? []), { name: 'rawManifest', link }], ({ name }) => name),
      manager: spec.manager ?? findManager(objects, spec.moduleName ?? ''),
      associatedResources: spec.associatedResources ?? (defined.length > 0 ? defined : undefined),
    },
  };
}

export function withAdditions(template: ModuleTemplate, additions: Additions): ModuleTemplate {
  const { defaultCr, associated = [], annotations } = additions;
  const { spec = {} } = template;
  // The version is required by the schema and read by nobody: kinds are listed where they are stored.
  const added = associated.map((kind) => ({ ...kind, version: 'v1' }));
  const kinds = uniqueBy([...added, ...(spec.associatedResources ?? [])], kindKey);
  return {
    ...annotated(template, annotations),
    spec: {
      ...spec,
      data: defaultCr ?? spec.data,
      associatedResources: associated.length > 0 ? kinds : spec.associatedResources,
    },
  };
}

// The first two allow something for one upgrade, and the others describe one manifest.
const OF_ONE_VERSION = new Set<string>([
  ANNOTATION.allowReplace,
  ANNOTATION.migrateStorage,
  ANNOTATION.manifestDigest,
  ANNOTATION.renderedFrom,
]);

/** What `publish` was told for this template, as far as it holds for the next version. `shipped` are the kinds of its own CRDs. */
export function additionsOf({ metadata, spec }: ModuleTemplate, shipped: readonly GroupKind[]): Additions {
  const given = metadata.managedFields?.find(({ manager }) => manager === FIELD_MANAGER.cli)?.fieldsV1;
  // Another tool's annotations would make it prune the new template.
  const isCarried = (key: string): boolean =>
    !OF_ONE_VERSION.has(key) &&
    (key.startsWith('modwarden.dev/') ||
      fieldAt(given, ['f:metadata', 'f:annotations', `f:${key}`]) !== undefined);
  return {
    defaultCr: (spec?.data ?? undefined) as KubeObject | undefined,
    associated: spec?.associatedResources?.filter((kind) => !shipped.some((own) => sameKind(own, kind))),
    annotations: Object.fromEntries(
      Object.entries(metadata.annotations ?? {}).filter(([key]) => isCarried(key)),
    ),
  };
}

/** What the version before had and this one lacks. Each template stands alone, which a flag left out easily forgets. */
export function droppedSettings(before: ModuleTemplate, after: ModuleTemplate): string[] {
  const settings = ({ metadata: { annotations = {} }, spec }: ModuleTemplate): string[] => [
    ...(spec?.data ? ['default CR'] : []),
    ...[
      ANNOTATION.managerFinalizer,
      ANNOTATION.requires,
      ANNOTATION.operatorMade,
      ANNOTATION.operatorMadeObjects,
    ].filter((key) => key in annotations),
  ];
  return settings(before).filter((setting) => !settings(after).includes(setting));
}

export interface ChannelVersion {
  module: string;
  channel: string;
  version: string;
  namespace: string;
}

/** Moves one channel, and keeps the others. */
export function withChannel(meta: ModuleReleaseMeta | undefined, move: ChannelVersion): ModuleReleaseMeta {
  const { module, channel, version, namespace } = move;
  const offers = [...(meta?.spec?.channels ?? []), { channel, version }];
  const channels = uniqueBy(offers, (offer) => offer.channel);
  const metadata = { name: module, namespace };
  const base = meta ?? { apiVersion: API_VERSION, kind: 'ModuleReleaseMeta', metadata };
  return { ...base, spec: { moduleName: module, ...meta?.spec, channels } };
}
