// The rules that an upgrade is judged by, from its two manifests alone.
import { describeRef } from '../api/describe.ts';
import type { IgnoreRule, Release } from '../api/kinds.ts';
import type { FieldPath, ObjectRef } from '../api/object.ts';
import type { FieldChange } from '../apply/decide/field-changes.ts';
import type { Target } from '../apply/decide/plan.ts';
import type { ObjectChange, Rule } from './result.ts';

export const UPGRADE_RULES = [
  { id: 'crd-scope', summary: 'A CRD changes its scope' },
  { id: 'stored-version', summary: 'A CRD drops a version at which objects are stored' },
  { id: 'immutable-field', summary: 'A field changes that cannot be changed in place' },
  { id: 'invalid-object', summary: 'An object does not fit the CRD that is shipped with it' },
  { id: 'schema-tightened', summary: "A CRD's schema refuses or drops what it took before" },
  { id: 'default-changed', summary: "A default of a CRD's schema is added, changed or removed" },
  { id: 'unknown-kind', summary: 'An object is of a kind that does not exist' },
  { id: 'version-dropped', summary: 'A CRD stops serving a version' },
  { id: 'crd-dropped', summary: 'A CRD is no longer shipped' },
  { id: 'claim-deleted', summary: 'A volume claim is deleted' },
  {
    id: 'manager-dropped',
    summary: 'The last workload is dropped, or a ServiceAccount that a workload runs as',
  },
  { id: 'conversion-dropped', summary: 'A CRD loses its conversion webhook' },
] as const satisfies Rule[];

export interface UpgradeFinding {
  id: (typeof UPGRADE_RULES)[number]['id'];
  /** `deny` where the upgrade would be held. */
  severity: 'deny' | 'warn';
  message: string;
  remedy: string;
  /** The object, and the manifest that has it. */
  target: Target;
  side: 'old' | 'new';
  path: FieldPath;
}

/** What the new template and the module's entry say. */
export type UpgradeOptions = Pick<Release, 'allowReplace' | 'migrateStorage' | 'targetNamespace'> & {
  oldTargetNamespace?: string;
  ignore?: IgnoreRule[];
  /** The manifest may be for Helm, Flux or kubectl, which know nothing of modules and retain no claim by themselves. */
  anyInstaller?: boolean;
};

export interface UpgradeReport {
  changes: ObjectChange[];
  findings: UpgradeFinding[];
}

/** `fact` continues a sentence that begins with the object. */
export type ObjectFinding = Pick<UpgradeFinding, 'id' | 'severity' | 'remedy' | 'path'> & { fact: string };

export function findingOf(
  target: Target,
  side: 'old' | 'new',
  { fact, ...found }: ObjectFinding,
): UpgradeFinding {
  return { ...found, target, side, message: `${describeRef(target.ref)} ${fact}.` };
}

export function changeOf(
  action: ObjectChange['action'],
  { group, kind, namespace, name }: ObjectRef,
  fields?: FieldChange[],
): ObjectChange {
  return { action, group, kind, namespace, name, ...(fields?.length && { fields }) };
}
