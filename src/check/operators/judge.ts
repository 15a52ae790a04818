// What a change does to operators, CRDs and claims, whoever installs them.
import { isBuiltInGroup } from '../../api/built-in-kinds.ts';
import { describeObject, summarise } from '../../api/describe.ts';
import { isCrd, isNamespace, isRbac, isWorkload } from '../../api/inventory.ts';
import {
  kindOf,
  type KubeObject,
  objectKey,
  type ObjectRef,
  refKey,
  refOf,
  sameKind,
  type Unstructured,
} from '../../api/object.ts';
import type { ObjectReader } from '../../api/reader.ts';
import { CLAIMS } from '../../api/resources.ts';
import { uniqueBy } from '../../base/collections.ts';
import { mapParallel } from '../../base/map-parallel.ts';
import { attempt } from '../../problems/errors.ts';
import { remedyText } from '../../problems/problem.ts';
import { type OperatorMap, workloadsOf } from '../../protection/operators/discover.ts';
import { type Fact, isWellFormedCrd } from '../../protection/operators/facts.ts';
import { ARGO_OPTIONS, FLUX_PRUNE, HELM_POLICY, isKeptFromPruning } from '../../protection/retention.ts';
import { runsAs } from '../../protection/rights.ts';
import { judgeWith } from '../../rules/judge.ts';
import { isTriggered } from '../../rules/triggers.ts';
import { firstFew } from '../../text/wording.ts';
import { type Document, placeIn } from '../documents.ts';
import type { ClusterView, Contract, OperatorsView, Settings } from '../../rules/contract.ts';
import { appliedOver, SKIP_REASONS } from '../file-view.ts';
import type { CheckOptions } from '../options.ts';
import type { Inspection, Located, Rule } from '../result.ts';
import type { Difference, Write } from '../changes.ts';
import { UPGRADE_RULES } from '../upgrade-rules.ts';
import { compareManifests } from '../upgrade.ts';
import { FileOperators, type LiveOperators } from './file-reader.ts';
import { unjudgedDeletions } from './unjudged.ts';

const CRD_RULES = new Set([
  'crd-scope',
  'stored-version',
  'immutable-field',
  'schema-tightened',
  'default-changed',
  'version-dropped',
  'claim-deleted',
]);

/** The rules of `diff` that `check` applies too. */
export const CHANGE_RULES: readonly Rule[] = UPGRADE_RULES.filter(({ id }) => CRD_RULES.has(id));

type Options = Pick<CheckOptions, 'contracts' | 'settings' | 'head' | 'base'>;

async function crdFindings({ written }: Difference): Promise<Located[]> {
  const findings = await mapParallel(written, async ({ document, before }) => {
    if (!before || ![before, document].every(({ object }) => isWellFormedCrd(object))) return [];
    const [old, now] = [before.object as Unstructured, document.object as Unstructured];
    const report = await compareManifests([old], [now], { anyInstaller: true });
    return report.findings
      .filter(({ id }) => CRD_RULES.has(id))
      .map(({ id, severity, message, remedy, path }) => ({
        ...placeIn(document, path),
        id,
        severity,
        message,
        remedy,
      }));
  });
  return findings.flat();
}

async function claimFindings(
  deleted: readonly Document[],
  { head }: Options,
  live?: ObjectReader,
): Promise<Located[]> {
  const remaining = head.documents.map(({ object }) => object).filter(isClaim);
  const remedy = `Copy the data first, or have the installer leave it: annotate it ${FLUX_PRUNE}: disabled for Flux, or ${ARGO_OPTIONS}: Prune=false for Argo CD, and apply that before you take it out.`;
  const findings = await mapParallel(deleted, async (document) => {
    const { object } = document;
    const found = (message: string): Located[] => [
      { ...placeIn(document), id: 'claim-deleted', severity: 'warn', message, remedy },
    ];
    if (isClaim(object))
      return found(
        `${describeObject(object)} is deleted, and with it its data, unless its volume is retained.`,
      );
    if (!isNamespace(kindOf(object))) return [];
    const namespace = object.metadata.name;
    const all = [...remaining, ...((await live?.list(CLAIMS, { namespace })) ?? [])];
    const claims = uniqueBy(
      all.filter(({ metadata }) => metadata.namespace === namespace),
      objectKey,
    );
    return claims.length === 0
      ? []
      : found(`${describeObject(object)} is deleted, and with it ${summarise(claims)}.`);
  });
  return findings.flat();
}

function isClaim(object: KubeObject): boolean {
  return sameKind(kindOf(object), CLAIMS);
}

// A workload goes before what it needs, so that one finding stands for the whole operator.
function rank({ object }: Document): number {
  return [isCrd, isNamespace, isWorkload, () => true].findIndex((is) => is(kindOf(object)));
}

async function writesAmong(
  { written }: Difference,
  deleted: readonly Document[],
  reader: FileOperators,
  live?: ObjectReader,
): Promise<Write[]> {
  const updates = await mapParallel(written, async ({ document, before }): Promise<Write[]> => {
    const { object } = document;
    const oldObject = isCrd(kindOf(object))
      ? ((await live?.read(refOf(object))) ?? before?.object)
      : undefined;
    return oldObject
      ? [{ ...document, change: { operation: 'UPDATE', ref: refOf(object), object, oldObject } }]
      : [];
  });
  const deletions = await mapParallel(
    deleted.toSorted((a, b) => rank(a) - rank(b)),
    async (document): Promise<Write[]> => {
      const object = reader.placed(document.object);
      // The cluster's annotations count, such as one that allows the deletion.
      const found = live && (await attempt(() => live.get(refOf(object))));
      const oldObject = appliedOver(object, found?.known ? found.value : undefined);
      return [{ ...document, change: { operation: 'DELETE', ref: refOf(oldObject), oldObject } }];
    },
  );
  return [...updates.flat(), ...deletions.flat()];
}

async function judgeWrites(
  writes: readonly Write[],
  contracts: readonly Contract[],
  reader: FileOperators,
  settings: Settings,
): Promise<Omit<Inspection, 'notes'>> {
  // These contracts read nothing else.
  const view = {
    ...settings,
    operators: reader,
    get: (ref: ObjectRef) => reader.get(ref),
  } as OperatorsView as ClusterView;
  const result: Omit<Inspection, 'notes'> = { findings: [], skipped: [] };
  for (const write of writes) {
    for (const contract of contracts.filter((one) => isTriggered(one, write.change, settings))) {
      reader.wasPartial = false;
      const verdicts = await judgeWith(contract, write.change, view);
      if (verdicts.length === 0 && reader.wasPartial)
        result.skipped.push({ id: contract.id, reason: SKIP_REASONS.installed });
      for (const verdict of verdicts) {
        const { id, severity, message, path } = verdict;
        const found = { ...placeIn(write, path), id, severity, message, remedy: remedyText(verdict) };
        const { object, oldObject } = write.change;
        const caveat = `${message} Helm would leave it, but Flux and kubectl do not read ${HELM_POLICY}.`;
        const isKept = !object && oldObject && isKeptByHelmAlone(oldObject);
        result.findings.push(
          isKept ? { ...found, severity: contract.override ?? 'warn', message: caveat } : found,
        );
      }
    }
    const { operation, oldObject, ref } = write.change;
    if (operation === 'DELETE' && oldObject && (isWorkload(ref) || isRbac(ref))) reader.forget(oldObject);
  }
  return result;
}

/** Files say that a workload is no operator only if they hold all that gives it rights, and those are on no custom kind. */
function mayBeOperator(workload: Fact, { grantsOf, operators }: OperatorMap): boolean {
  if (operators.flatMap(workloadsOf).includes(workload)) return false;
  const groups = grantsOf(workload).flatMap(({ rights }) =>
    rights.flatMap(({ apiGroups }) => apiGroups.map(String)),
  );
  return groups.length === 0
    ? runsAs(workload).name !== 'default'
    : groups.some((group) => !isBuiltInGroup(group));
}

/** Of the workloads that may be operators, those that go, or that lose their account or a role. */
function touchedUnknowns(deleted: readonly Document[], map: OperatorMap): Fact[] {
  const going = new Set(deleted.map(({ object }) => objectKey(object)));
  const partsOf = (workload: Fact): string[] => [
    refKey(runsAs(workload)),
    ...[workload, ...map.grantsOf(workload).flatMap(({ through }) => through)].map(objectKey),
  ];
  return map.facts.workloads.filter(
    (workload) => partsOf(workload).some((key) => going.has(key)) && mayBeOperator(workload, map),
  );
}

// Charts put that annotation on their CRDs, and it stays in the rendered files that other tools apply and prune.
function isKeptByHelmAlone(object: KubeObject): boolean {
  const { [HELM_POLICY]: _policy, ...annotations } = object.metadata.annotations ?? {};
  return (
    isKeptFromPruning(object) &&
    !isKeptFromPruning({ ...object, metadata: { ...object.metadata, annotations } })
  );
}

export function operatorInspector(
  options: Options,
  live?: LiveOperators & { objects: ObjectReader },
): NonNullable<CheckOptions['operators']> {
  const { head, base, settings } = options;
  // A Helm release is stored in the cluster, and is never among the files.
  const contracts = options.contracts.filter(
    ({ addOn, id }) => addOn === 'protect' && id !== 'release-in-use',
  );
  return {
    rules: [...contracts.map(({ id, summary }) => ({ id, summary })), ...CHANGE_RULES],
    async inspect(changed) {
      const gone = changed.deleted.filter(({ ours }) => !ours);
      const kept = gone.filter(({ object }) => isKeptFromPruning(object) && !isKeptByHelmAlone(object));
      const deleted = gone.filter((document) => !kept.includes(document));
      const reader = new FileOperators({
        head: [...head.documents, ...kept],
        base: base?.documents ?? [],
        deleted,
        live,
      });
      const map = await reader.map();
      const unknown = live ? [] : touchedUnknowns(deleted, map);
      const writes = await writesAmong(changed, deleted, reader, live?.objects);
      const { findings, skipped } = await judgeWrites(writes, contracts, reader, settings);
      const guards = contracts.filter(({ id }) => id === 'crd-in-use' || id === 'manager-in-use');
      const reasons = [
        ...(base ? [] : [SKIP_REASONS.base]),
        ...unjudgedDeletions(head, base, deleted, unknown),
      ];
      return {
        findings: [
          ...findings,
          ...(await crdFindings(changed)),
          ...(await claimFindings(deleted, options, live?.objects)),
        ],
        skipped: [...skipped, ...reasons.flatMap((reason) => guards.map(({ id }) => ({ id, reason })))],
        notes:
          kept.length === 0
            ? []
            : [
                `taken to stay, being marked not to be pruned: ${firstFew(kept.map(({ object }) => describeObject(object)))}.`,
              ],
      };
    },
  };
}
