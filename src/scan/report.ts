// What `scan` reports. Its keys are those of `-o json`.
import { kindKey, type ObjectRef } from '../api/object.ts';
import { API_SERVICES, MUTATING_WEBHOOKS, PODS, SERVICES, VALIDATING_WEBHOOKS } from '../api/resources.ts';
import { groupBy } from '../base/collections.ts';
import { type ClusterChoice, commandText } from '../problems/command.ts';
import { type Operator, workloadsOf } from '../protection/operators/discover.ts';
import { installerText } from '../protection/operators/installer.ts';
import type { Evidence } from '../protection/serving.ts';
import type { Located, Result, Skip } from '../check/result.ts';
import { counted, firstFew, sentence } from '../text/wording.ts';
import { storedVersionFindings, uninstallFindings } from './decide/crds.ts';
import { controllerFindings, stuckFindings } from './decide/finalizers.ts';
import {
  type ClusterScan,
  countOf,
  kindKeyOf,
  SCAN_RULES,
  type ScanFinding,
  unseenEvidence,
} from './decide/survey.ts';
import { webhookFindings } from './decide/webhooks.ts';

interface CountedCrd {
  name: string;
  /** Null where they could not be listed. */
  objects: number | null;
}

export interface OperatorRow {
  workloads: Omit<ObjectRef, 'group'>[];
  installer: string;
  crds: (CountedCrd & { evidence: Evidence })[];
}

export interface ScanReport extends Result {
  operators: OperatorRow[];
  /** The CRDs for which no workload was found. */
  unserved: CountedCrd[];
  findings: (Located & { advice: string; commands: string[] })[];
}

const STRONGEST_FIRST: readonly Evidence[] = ['annotation', 'conversion-webhook', 'status-rights', 'rights'];

function byName(a: CountedCrd, b: CountedCrd): number {
  return a.name.localeCompare(b.name, 'en');
}

function rowOf(operator: Operator, scan: ClusterScan): OperatorRow {
  const served = operator.managers
    .flatMap(({ serves }) => serves)
    .toSorted((a, b) => STRONGEST_FIRST.indexOf(a.evidence) - STRONGEST_FIRST.indexOf(b.evidence));
  const crds = [...groupBy(served, ({ crd }) => crd.metadata.name)].map(([name, same]) => {
    const reach = same.every(({ namespaces }) => namespaces)
      ? same.flatMap(({ namespaces = [] }) => namespaces)
      : undefined;
    return { name, objects: countOf(same[0].crd, scan, reach) ?? null, evidence: same[0].evidence };
  });
  return {
    workloads: workloadsOf(operator).map(({ kind, metadata: { namespace = '', name } }) => ({
      kind,
      namespace,
      name,
    })),
    installer: installerText(operator.installer),
    crds: crds.toSorted(byName),
  };
}

/** A check that could not see all that it looks at has not passed. */
function skipsOf(scan: ClusterScan): Skip[] {
  const custom = scan.map.facts.crds.map(kindKeyOf);
  const looksAt: Record<ScanFinding['id'], readonly string[]> = {
    'uninstall-deletes-data': custom,
    'no-controller': [...unseenEvidence(scan), ...custom],
    'stuck-deletion': [...scan.unseen.keys()],
    'dead-webhook': [SERVICES, PODS, VALIDATING_WEBHOOKS, MUTATING_WEBHOOKS, API_SERVICES].map(kindKey),
    'old-stored-version': custom,
  };
  return Object.entries(looksAt).flatMap(([id, kinds]) => {
    const missing = kinds.filter((kind) => scan.unseen.has(kind));
    return missing.length === 0 ? [] : [{ id, reason: `in part, for want of ${firstFew(missing)}` }];
  });
}

function unseenNotes(scan: ClusterScan): string[] {
  const [first] = scan.unseen.values();
  const kinds = [...scan.unseen.keys()];
  const evidence = unseenEvidence(scan);
  return [
    ...(first === undefined
      ? []
      : [
          `${counted(kinds.length, 'kind')} could not be listed (${firstFew(kinds)}). The first reason: ${sentence(first)}`,
        ]),
    ...(evidence.length === 0
      ? []
      : [`operators may be missing, since these could not be listed: ${evidence.join(', ')}.`]),
  ];
}

export function scanReport(scan: ClusterScan, choice: ClusterChoice): ScanReport {
  const dead = webhookFindings(scan);
  const all = [
    ...uninstallFindings(scan),
    ...controllerFindings(scan),
    ...stuckFindings(scan, dead),
    ...dead,
    ...storedVersionFindings(scan),
  ];
  const findings = all.map(({ id, severity, about, message, advice, ...mending }) => {
    const commands = [...new Set(mending.commands.map((command) => commandText(command, choice)))];
    const remedy = commands.length === 0 ? sentence(advice) : `${advice}: ${commands.join(' ; ')}`;
    // Reports want a file and a line, and a cluster has only objects.
    const file = [about.kind, about.namespace, about.name].filter(Boolean).join('/');
    return { file, line: 1, column: 1, id, severity, message, remedy, advice, commands };
  });
  const operators = scan.map.operators.map((operator) => rowOf(operator, scan));
  const served = new Set(operators.flatMap(({ crds }) => crds.map(({ name }) => name)));
  const crds = scan.map.facts.crds.map((crd) => ({
    name: crd.metadata.name,
    objects: countOf(crd, scan) ?? null,
  }));
  return {
    rules: [...SCAN_RULES],
    objects: crds.reduce((sum, { objects }) => sum + (objects ?? 0), 0),
    operators,
    unserved: crds.filter(({ name }) => !served.has(name)).toSorted(byName),
    findings,
    skipped: skipsOf(scan),
    notes: [...unseenNotes(scan), ...scan.notes],
  };
}
