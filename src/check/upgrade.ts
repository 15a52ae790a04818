// The preflight of an upgrade, from its two manifests alone.
import { isCrd } from '../api/inventory.ts';
import {
  fieldAt,
  type FieldPath,
  type KubeObject,
  refKey,
  type Unstructured,
  withField,
} from '../api/object.ts';
import type { Crd } from '../api/resources.ts';
import { differingFields } from '../apply/decide/difference.ts';
import { fieldChanges, highlightsOf, inReviewOrder } from '../apply/decide/field-changes.ts';
import { blockedChangesOf, isReplaceable, isSpentJob } from '../apply/decide/immutable.ts';
import { planOffline, type Target } from '../apply/decide/plan.ts';
import { withIgnored } from '../apply/patches/ignore.ts';
import { validateAgainstCrd } from '../apply/schema/crd-fit.ts';
import { tighteningsOf } from '../apply/schema/schema-changes.ts';
import { messageOf } from '../problems/errors.ts';
import { isCreateOnce } from '../protection/retention.ts';
import { firstFew } from '../text/wording.ts';
import type { ObjectChange } from './result.ts';
import { whyUnknown } from './unknown-kinds.ts';
import { judgeDropped } from './upgrade-dropped.ts';
import {
  changeOf,
  findingOf,
  type ObjectFinding,
  type UpgradeFinding,
  type UpgradeOptions,
  type UpgradeReport,
} from './upgrade-rules.ts';

function crdOf({ object }: Target): Crd {
  return object as KubeObject as Crd;
}

function crdWarnings(before: Crd, after: Crd): ObjectFinding[] {
  const tightenings = tighteningsOf(before, after).map(
    ({ version, property, rule, path, effect }): ObjectFinding =>
      effect === 'default'
        ? {
            id: 'default-changed',
            severity: 'warn',
            fact: `has other defaults in ${version}: ${property} ${rule}`,
            remedy:
              'Objects that leave the field out may mean something else afterwards. Tell your users, or keep the default as it was.',
            path,
          }
        : {
            id: 'schema-tightened',
            severity: 'warn',
            fact: `has a tighter ${version}: ${property} ${rule}`,
            remedy:
              'The upgrade goes ahead, and names the objects that no longer fit. Tell your users, or keep the schema as it was.',
            path,
          },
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

function unknownKinds(targets: readonly Target[]): UpgradeFinding[] {
  const defined = targets
    .filter(({ ref }) => isCrd(ref))
    .map(crdOf)
    .map(({ spec }) => ({ group: spec.group, kind: spec.names.kind }));
  return targets.flatMap((target) => {
    const { fact, isSure } = whyUnknown(target.ref, defined) ?? {};
    const remedy = 'Correct its kind or its apiVersion.';
    return fact === undefined
      ? []
      : [
          findingOf(target, 'new', {
            id: 'unknown-kind',
            severity: isSure ? 'deny' : 'warn',
            fact,
            remedy,
            path: ['kind'],
          }),
        ];
  });
}

/** What is wrong with a manifest, whichever version came before. */
export async function validateManifest(objects: readonly Unstructured[]): Promise<UpgradeFinding[]> {
  return invalidObjects(await planOffline(objects, objects));
}

export async function compareManifests(
  old: readonly Unstructured[],
  now: readonly Unstructured[],
  options: UpgradeOptions,
): Promise<UpgradeReport> {
  const before = await planOffline(old, [...old, ...now], options.oldTargetNamespace);
  const { targets: after } = withIgnored(
    await planOffline(now, [...now, ...old], options.targetNamespace),
    options.ignore,
  );
  const earlier = new Map(before.map((target) => [refKey(target.ref), target]));
  const report: UpgradeReport = { changes: [], findings: [...unknownKinds(after), ...invalidObjects(after)] };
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
  const dropped = judgeDropped([...earlier.values()], after, before, options);
  return {
    changes: [...inReviewOrder(report.changes), ...dropped.changes],
    findings: [...report.findings, ...dropped.findings],
  };
}
