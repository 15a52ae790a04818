import type { XStatic as Static } from 'typebox/schema';
import { memoizeByObject } from '../base/memoize.ts';
import { assertWhole, faultOf, soundPartOf } from './invalid.ts';
import type { KubeObject } from './object.ts';
import { kymaSchema } from './schemas/kyma.ts';
import { manifestSchema } from './schemas/manifest.ts';
import { moduleConfigSchema } from './schemas/module-config.ts';
import { moduleReleaseMetaSchema } from './schemas/module-release-meta.ts';
import { moduleTemplateSchema } from './schemas/module-template.ts';
import { checker } from './validation/validate.ts';

export type Kyma = KubeObject & Static<typeof kymaSchema>;
export type KymaStatus = NonNullable<Kyma['status']>;
export type RuntimeSpec = NonNullable<KymaStatus['runtime']>['spec'];
export type ModuleEntry = NonNullable<NonNullable<Kyma['spec']>['modules']>[number];
export type Patch = NonNullable<ModuleEntry['patches']>[number];
export type IgnoreRule = NonNullable<ModuleEntry['ignore']>[number];
export type ModuleStatus = NonNullable<KymaStatus['modules']>[number];
export type RolloutRecord = NonNullable<KymaStatus['rollouts']>[number];
export type State = ModuleStatus['state'];
export type Condition = NonNullable<KymaStatus['conditions']>[number];

export type ModuleTemplate = KubeObject & Static<typeof moduleTemplateSchema>;
export type ModuleReleaseMeta = KubeObject & Static<typeof moduleReleaseMetaSchema>;

export type ModuleConfig = KubeObject & Static<typeof moduleConfigSchema>;

export type Manifest = KubeObject & Static<typeof manifestSchema>;
export type ManifestSpec = NonNullable<Manifest['spec']>;
export type ManifestStatus = NonNullable<Manifest['status']>;
export type Installed = NonNullable<ManifestStatus['installed']>;
export type InventoryEntry = NonNullable<ManifestStatus['synced']>[number];
export type HistoryEntry = NonNullable<ManifestStatus['history']>[number];
export type Misfit = NonNullable<ManifestStatus['misfits']>[number];
/** One version of a module: everything that it takes to install it and to remove it. */
export type Release = Omit<Installed, 'digest' | 'images' | 'channel' | 'complete'>;

const checked = new WeakSet<KubeObject>();

/** For an object that has passed a stricter check, which spares compiling this one. */
export function markChecked(object: KubeObject): void {
  checked.add(object);
}

interface Decoders<T> {
  /** Throws where it is invalid. */
  decode: (object: KubeObject) => T;
  /** For a stored object among many. Where it is invalid, this gives its sound part, which `faultOf` tells apart. */
  read: (object: KubeObject) => T;
}

function decoders<T extends KubeObject>(schema: object): Decoders<T> {
  const check = checker(schema);
  // Caches hand out the same object until it changes, so each is checked once.
  const read = memoizeByObject((object: KubeObject): T => {
    const error = checked.has(object) || faultOf(object) ? undefined : check(object);
    return (error === undefined ? object : soundPartOf(object, schema, error)) as T;
  });
  return { read, decode: (object) => (assertWhole(read(object)), object as T) };
}

export const { decode: decodeKyma, read: readKyma } = decoders<Kyma>(kymaSchema);
export const { decode: decodeManifest, read: readManifest } = decoders<Manifest>(manifestSchema);
export const { read: readModuleConfig } = decoders<ModuleConfig>(moduleConfigSchema);
export const { decode: decodeModuleTemplate, read: readModuleTemplate } =
  decoders<ModuleTemplate>(moduleTemplateSchema);
export const { decode: decodeModuleReleaseMeta, read: readModuleReleaseMeta } =
  decoders<ModuleReleaseMeta>(moduleReleaseMetaSchema);

/** For a server, so that its first request does not wait for the schemas to be compiled. */
export function compileSchemas(): void {
  for (const read of [readKyma, readManifest, readModuleTemplate, readModuleReleaseMeta])
    read({ apiVersion: '', kind: '', metadata: { name: '' } });
}
