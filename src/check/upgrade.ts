// The preflight of an upgrade, from its two manifests alone.
import { describeRef } from '../api/describe.ts';
import { isCrd, keysOf } from '../api/inventory.ts';
import type { IgnoreRule, Release } from '../api/kinds.ts';
import { ANNOTATION } from '../api/names.ts';
import {
  fieldAt,
  type FieldPath,
  type KubeObject,
  type ObjectRef,
  refKey,
  type Unstructured,
  withField,
} from '../api/object.ts';
import type { Crd } from '../api/resources.ts';
import { accountsInUse, lastWorkloads, lostConverter } from '../apply/decide/dependencies.ts';
import { differingFields } from '../apply/decide/difference.ts';
import {
  type FieldChange,
  fieldChanges,
  highlightsOf,
  inReviewOrder,
} from '../apply/decide/field-changes.ts';
import { blockedChangesOf, isReplaceable, isSpentJob } from '../apply/decide/immutable.ts';
import { crdsAmong, planOffline, type Target } from '../apply/decide/plan.ts';
import { withIgnored } from '../apply/patches/ignore.ts';
import { validateAgainstCrd } from '../apply/schema/crd-fit.ts';
import { tighteningsOf } from '../apply/schema/schema-changes.ts';
import { messageOf } from '../problems/errors.ts';
import { dispose } from '../protection/disposal.ts';
import { isCreateOnce, isVolume } from '../protection/retention.ts';
import { surveyOfFile } from '../protection/survey.ts';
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
export type UpgradeOptions = Pick<Release, 'allowReplace' | 'migrateStorage'> & { ignore?: IgnoreRule[] };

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
    'Its clients break, and a cluster that has objects stored at a version that is gone holds the upgrade until they are migrated. Keep this version until no client uses it.';
  const path = ['spec', 'versions'];
  return [{ id: 'version-dropped', severity: 'warn', fact, remedy, path }, ...tightenings];
}

function compare(
  before: Target,
  after: Target,
  { allowReplace, migrateStorage }: UpgradeOptions,
): { action: ObjectChange['action']; found: ObjectFinding[] } {
  const next = (after.ignored ?? [])
    .filter((path) => fieldAt(after.object, path) !== undefined)
    .reduce((rest, path) => withField(rest, path, fieldAt(before.object, path)), after.object);
  const changes = blockedChangesOf(before.object, next).filter(
    ({ id }) => id !== 'stored-version' || !migrateStorage,
  );
  if (changes.length > 0 && (isSpentJob(before.object) || (allowReplace && isReplaceable(before.object))))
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

function changeOf(
  action: ObjectChange['action'],
  { group, kind, namespace, name }: ObjectRef,
  fields?: FieldChange[],
): ObjectChange {
  return { action, group, kind, namespace, name, ...(fields?.length && { fields }) };
}

const CRD_DROPPED: ObjectFinding = {
  id: 'crd-dropped',
  severity: 'warn',
  fact: 'is no longer shipped',
  remedy: "A cluster keeps it for as long as it has users' objects. Tell them to move off it.",
  path: [],
};

function warning(id: UpgradeFinding['id'], fact: string, remedy: string): ObjectFinding {
  return { id, severity: 'warn', fact, remedy, path: [] };
}

const CLAIM_DELETED = warning(
  'claim-deleted',
  'is deleted, with its data',
  `To retain it, take its annotation ${ANNOTATION.keep} off first.`,
);
const MANAGER_DROPPED = warning(
  'manager-dropped',
  'is no longer shipped, and the operator cannot run without it',
  "A cluster holds the upgrade while it has users' objects. See whether the manifest is cut short.",
);

function judgeDropped(
  dropped: readonly Target[],
  after: readonly Target[],
  before: readonly Target[],
): UpgradeReport {
  const objectsOf = (targets: readonly Target[]): KubeObject[] => targets.map(({ object }) => object);
  const ownership = { objects: keysOf(before.map(({ ref }) => ref)) };
  const { deleted } = dispose(surveyOfFile(objectsOf(dropped)), { occasion: 'prune', ownership });
  const transition = { dropped: objectsOf(dropped), next: objectsOf(after) };
  const needed = [...lastWorkloads(transition), ...accountsInUse(transition)];
  const converters = crdsAmong([...transition.dropped, ...transition.next]).map((crd) => ({
    crd,
    lost: lostConverter(crd, transition),
  }));
  const findingsOn = ({ ref, object }: Target): ObjectFinding[] => [
    ...(isCrd(ref) ? [CRD_DROPPED] : []),
    ...(isVolume(object) && deleted.includes(object) ? [CLAIM_DELETED] : []),
    ...(needed.includes(object) ? [MANAGER_DROPPED] : []),
    ...converters
      .filter(({ lost }) => lost === object)
      .map(({ crd }) =>
        warning(
          'conversion-dropped',
          `is no longer shipped, and converts the objects of ${crd.metadata.name}`,
          'A cluster holds the upgrade while that CRD has objects. Keep shipping it.',
        ),
      ),
  ];
  return {
    changes: dropped.map(({ ref, object }) => changeOf(deleted.includes(object) ? 'prune' : 'retain', ref)),
    findings: dropped.flatMap((target) =>
      findingsOn(target).map((finding) => findingOf(target, 'old', finding)),
    ),
  };
}

export async function compareManifests(
  old: readonly Unstructured[],
  now: readonly Unstructured[],
  options: UpgradeOptions,
): Promise<UpgradeReport> {
  const before = await planOffline(old, [...old, ...now]);
  const { targets: after } = withIgnored(await planOffline(now, [...now, ...old]), options.ignore);
  const earlier = new Map(before.map((target) => [refKey(target.ref), target]));
  const report: UpgradeReport = { changes: [], findings: invalidObjects(after) };
  for (const target of after) {
    const was = earlier.get(refKey(target.ref));
    earlier.delete(refKey(target.ref));
    if (was && (isCreateOnce(target.object) || differingFields(was.object, target.object).length === 0))
      continue;
    const { action, found } = was ? compare(was, target, options) : { action: 'add' as const, found: [] };
    report.changes.push(
      changeOf(
        action,
        target.ref,
        was ? fieldChanges(was.object, target.object) : highlightsOf(target.object),
      ),
    );
    for (const finding of found) report.findings.push(findingOf(target, 'new', finding));
  }
  const dropped = judgeDropped([...earlier.values()], after, before);
  return {
    changes: [...inReviewOrder(report.changes), ...dropped.changes],
    findings: [...report.findings, ...dropped.findings],
  };
}
