import type { XStatic as Static } from 'typebox/schema';
import { InputError } from '../problems/errors.ts';
import { describeObject } from './describe.ts';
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

// Caches hand out the same object until it changes, so each is checked once.
const checked = new WeakSet<KubeObject>();

/** For an object that has passed a stricter check, which spares compiling this one. */
export function markChecked(object: KubeObject): void {
  checked.add(object);
}

function decoder<T extends KubeObject>(schema: object): (object: KubeObject) => T {
  const check = checker(schema);
  return (object) => {
    const error = checked.has(object) ? undefined : check(object);
    if (error === undefined) {
      checked.add(object);
      return object as T;
    }
    throw new InputError(`${describeObject(object)} is invalid: ${error}. Correct that field.`);
  };
}

export const decodeKyma = decoder<Kyma>(kymaSchema);
export const decodeManifest = decoder<Manifest>(manifestSchema);
export const decodeModuleConfig = decoder<ModuleConfig>(moduleConfigSchema);
export const decodeModuleTemplate = decoder<ModuleTemplate>(moduleTemplateSchema);
export const decodeModuleReleaseMeta = decoder<ModuleReleaseMeta>(moduleReleaseMetaSchema);
