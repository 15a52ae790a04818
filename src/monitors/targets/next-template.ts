// The ModuleTemplate of a component's new version.
import type { ModuleTemplate } from '../../api/kinds.ts';
import { ANNOTATION, GROUP } from '../../api/names.ts';
import { kindKey, type KubeObject } from '../../api/object.ts';
import { uniqueBy } from '../../base/collections.ts';
import { bareTemplate, definedKinds, findManager } from '../../catalogue/draft.ts';
import type { ComponentFiles } from '../sources/source.ts';

// Only our own labels and annotations are copied. A GitOps tool's would make it prune the new template.
function ours(entries: Record<string, string> = {}): Record<string, string> {
  const isOurs = (key: string): boolean => key.startsWith(`${GROUP}/`) || key.startsWith('modwarden.dev/');
  return Object.fromEntries(Object.entries(entries).filter(([key]) => isOurs(key)));
}

type Metadata = ModuleTemplate['metadata'];
type Manager = NonNullable<ModuleTemplate['spec']>['manager'];

function metadataOf(bare: ModuleTemplate, digest: string, shipped?: Metadata, previous?: Metadata): Metadata {
  const carried = ours(previous?.annotations);
  // These apply to one version only.
  delete carried[ANNOTATION.renderedFrom];
  delete carried[ANNOTATION.allowReplace];
  delete carried[`${GROUP}/module-version`];
  return {
    name: bare.metadata.name,
    // Labels say who may see the module. The catalogue's admin decides that, so the previous template's win.
    labels: { ...ours((previous ?? shipped)?.labels), ...bare.metadata.labels },
    annotations: { ...carried, ...ours(shipped?.annotations), [ANNOTATION.manifestDigest]: digest },
  };
}

function isAmong(manager: Manager, objects: readonly KubeObject[]): boolean {
  return objects.some(
    ({ kind, metadata }) =>
      kind === manager?.kind &&
      metadata.name === manager.name &&
      (metadata.namespace ?? manager.namespace) === (manager.namespace ?? metadata.namespace),
  );
}

/**
 * What the component states comes first. What it leaves out is carried over from the channel's template, since that is
 * where the associated resources and the manager's finalizer are declared, which keep a removal safe.
 */
export function nextTemplate(
  module: string,
  version: string,
  { digest, objects, template: shipped, defaultCr }: ComponentFiles,
  previous: ModuleTemplate | undefined,
): ModuleTemplate {
  const bare = bareTemplate(module, version);
  const { descriptor: _descriptor, channel: _channel, ...spec } = { ...previous?.spec, ...shipped?.spec };

  const links = shipped?.spec?.resources?.filter(({ name }) => name !== 'rawManifest') ?? [];
  const declared = [previous, shipped].flatMap((template) => template?.spec?.associatedResources ?? []);
  const associated = (previous ?? shipped) ? uniqueBy(declared, kindKey) : definedKinds(objects);
  return {
    ...bare,
    metadata: metadataOf(bare, digest, shipped?.metadata, previous?.metadata),
    spec: {
      ...spec,
      ...bare.spec,
      requiresDowntime: shipped?.spec?.requiresDowntime,
      resources: links.length > 0 ? links : undefined,
      data: shipped?.spec?.data ?? defaultCr ?? spec.data,
      manager: isAmong(spec.manager, objects) ? spec.manager : findManager(objects, module),
      associatedResources: associated.length > 0 ? associated : undefined,
    },
  };
}
