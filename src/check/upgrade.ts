// The preflight of an upgrade, from its two manifests alone.
import { describeRef } from '../api/describe.ts';
import { isCrd } from '../api/inventory.ts';
import { type FieldPath, type KubeObject, type ObjectRef, refKey, type Unstructured } from '../api/object.ts';
import type { Crd } from '../api/resources.ts';
import { differingFields } from '../apply/decide/difference.ts';
import { blockedChangesOf, isReplaceable } from '../apply/decide/immutable.ts';
import { planOffline, type Target } from '../apply/decide/plan.ts';
import { validateAgainstCrd } from '../apply/schema/crd-fit.ts';
import { tighteningsOf } from '../apply/schema/schema-changes.ts';
import { messageOf } from '../problems/errors.ts';
import { firstFew } from '../text/wording.ts';
import type { ObjectChange, Rule } from './result.ts';

export const UPGRADE_RULES = [
  { id: 'crd-scope', summary: 'A CRD changes its scope' },
  { id: 'stored-version', summary: 'A CRD drops a version at which objects are stored' },
  { id: 'immutable-field', summary: 'A field changes that cannot be changed in place' },
  { id: 'invalid-object', summary: 'An object does not fit the CRD that is shipped with it' },
  { id: 'schema-tightened', summary: "A CRD's schema refuses or drops what it took before" },
  { id: 'version-dropped', summary: 'A CRD stops serving a version' },
  { id: 'crd-dropped', summary: 'A CRD is no longer shipped' },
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

export interface UpgradeReport {
  changes: ObjectChange[];
  findings: UpgradeFinding[];
}

/** `fact` continues a sentence that begins with the object. */
type ObjectFinding = Pick<UpgradeFinding, 'id' | 'severity' | 'remedy' | 'path'> & { fact: string };

function crdOf({ object }: Target): Crd {
  return object as KubeObject as Crd;
}

function crdWarnings(before: Crd, after: Crd): ObjectFinding[] {
  const tightenings = tighteningsOf(before, after).map(
    ({ version, property, rule, path }): ObjectFinding => ({
      id: 'schema-tightened',
      severity: 'warn',
      fact: `has a tighter ${version}: ${property} ${rule}`,
      remedy:
        'The upgrade goes ahead, and names the objects that no longer fit. Tell your users, or keep the schema as it was.',
      path,
    }),
  );
  const now = (name: string): { served: boolean } | undefined =>
    after.spec.versions?.find((version) => version.name === name);
  // Dropping the storage version outright is denied as stored-version, so it needs no warning.
  const unserved = (before.spec.versions ?? []).filter(
    ({ name, served, storage }) => served && !now(name)?.served && (!storage || now(name)),
  );
  if (unserved.length === 0) return tightenings;
  const fact = `no longer serves ${firstFew(unserved.map(({ name }) => name))}`;
  const remedy =
    'Its clients break, and a cluster that ever stored objects at a version that is gone holds the upgrade. Keep this version until no client uses it and it has left status.storedVersions.';
  const path = ['spec', 'versions'];
  return [{ id: 'version-dropped', severity: 'warn', fact, remedy, path }, ...tightenings];
}

function compare(
  before: Target,
  after: Target,
  allowReplace: boolean,
): { action: ObjectChange['action']; found: ObjectFinding[] } {
  const changes = blockedChangesOf(before.object, after.object);
  if (changes.length > 0 && allowReplace && isReplaceable(before.object))
    return { action: 'replace', found: [] };
  const held = changes.map((change): ObjectFinding => ({ ...change, severity: 'deny' }));
  const warnings = isCrd(after.ref) ? crdWarnings(crdOf(before), crdOf(after)) : [];
  return { action: 'change', found: [...held, ...warnings] };
}

function findingOf(target: Target, side: 'old' | 'new', { fact, ...found }: ObjectFinding): UpgradeFinding {
  return { ...found, target, side, message: `${describeRef(target.ref)} ${fact}.` };
}

function invalidObject(target: Target, fact: string, path: FieldPath): UpgradeFinding {
  const remedy = 'Fix it in the manifest.';
  return findingOf(target, 'new', { id: 'invalid-object', severity: 'deny', fact, remedy, path });
}

function invalidObjects(targets: readonly Target[]): UpgradeFinding[] {
  const definitions = targets.filter(({ ref }) => isCrd(ref));
  return definitions.flatMap((definition) => {
    const own = targets.filter(({ crdName }) => crdName === definition.ref.name);
    const objects = own.map(({ object }) => object);
    try {
      const errors = validateAgainstCrd({ crd: crdOf(definition), objects, stored: false });
      return own.flatMap((target, index) => {
        const error = errors[index];
        return error ? [invalidObject(target, `does not fit its own CRD: ${error.message}`, error.path)] : [];
      });
    } catch (error) {
      const fact = `has a schema that cannot be used: ${messageOf(error)}`;
      return [invalidObject(definition, fact, ['spec', 'versions'])];
    }
  });
}

/** What is wrong with a manifest, whichever version came before. */
export async function validateManifest(objects: readonly Unstructured[]): Promise<UpgradeFinding[]> {
  return invalidObjects(await planOffline(objects, objects));
}

function changeOf(action: ObjectChange['action'], { group, kind, namespace, name }: ObjectRef): ObjectChange {
  return { action, group, kind, namespace, name };
}

const CRD_DROPPED: ObjectFinding = {
  id: 'crd-dropped',
  severity: 'warn',
  fact: 'is no longer shipped',
  remedy: "A cluster keeps it for as long as it has users' objects. Tell them to move off it.",
  path: [],
};

export async function compareManifests(
  old: readonly Unstructured[],
  now: readonly Unstructured[],
  allowReplace: boolean,
): Promise<UpgradeReport> {
  const before = await planOffline(old, [...old, ...now]);
  const after = await planOffline(now, [...now, ...old]);
  const earlier = new Map(before.map((target) => [refKey(target.ref), target]));
  const report: UpgradeReport = { changes: [], findings: invalidObjects(after) };
  for (const target of after) {
    const was = earlier.get(refKey(target.ref));
    earlier.delete(refKey(target.ref));
    if (was && differingFields(was.object, target.object).length === 0) continue;
    const { action, found } = was
      ? compare(was, target, allowReplace)
      : { action: 'add' as const, found: [] };
    report.changes.push(changeOf(action, target.ref));
    for (const finding of found) report.findings.push(findingOf(target, 'new', finding));
  }
  for (const target of earlier.values()) {
    report.changes.push(changeOf('prune', target.ref));
    if (isCrd(target.ref)) report.findings.push(findingOf(target, 'old', CRD_DROPPED));
  }
  return report;
}
