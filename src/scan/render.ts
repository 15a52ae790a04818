// The report of `scan` for people: a table of the operators, a tree for each, and the findings.
import { describeRef } from '../api/describe.ts';
import { printableJson } from '../base/json.ts';
import { noteLines } from '../check/reports/text.ts';
import type { Evidence } from '../protection/serving.ts';
import type { Paint } from '../text/colour.ts';
import { table } from '../text/table.ts';
import { drawTree, type TreeNode } from '../text/tree.ts';
import { counted, inert } from '../text/wording.ts';
import type { OperatorRow, ScanReport } from './report.ts';

const EVIDENCE: Record<Evidence, string> = {
  annotation: 'annotated',
  'conversion-webhook': 'converts them',
  'status-rights': 'writes their status',
  rights: 'likely: writes or watches them',
};

type Crds = readonly (ScanReport['unserved'][number] & { evidence?: Evidence })[];

function nameOf({ workloads: [first] }: OperatorRow): string {
  return `${first?.namespace}/${first?.name}`;
}

function total(crds: Crds): string {
  const sum = crds.reduce((all, { objects }) => all + (objects ?? 0), 0);
  return crds.some(({ objects }) => objects === null) ? `${sum} or more` : String(sum);
}

function evidenceOf({ crds }: OperatorRow): string {
  const likely = crds.filter(({ evidence }) => evidence === 'rights').length;
  if (likely === 0) return 'sure';
  return likely === crds.length ? 'likely' : `${crds.length - likely} sure, ${likely} likely`;
}

/** Those with no objects share one line. */
function crdNodes(crds: Crds): TreeNode[] {
  const empty = crds.filter(({ objects }) => objects === 0).length;
  const used = crds
    .filter(({ objects }) => objects !== 0)
    .map(({ name, objects, evidence }) => ({
      label: `${name}: ${objects === null ? 'cannot be listed' : counted(objects, 'object')}${evidence ? ` (${EVIDENCE[evidence]})` : ''}`,
    }));
  return [...used, ...(empty > 0 ? [{ label: `${counted(empty, 'CRD')} with no objects` }] : [])];
}

function treeLines(title: string, crds: Crds): string[] {
  return crds.every(({ objects }) => objects === 0) ? [] : [title, ...drawTree(crdNodes(crds))].map(inert);
}

function findingLines(
  { severity, id, message, advice, commands }: ScanReport['findings'][number],
  paint: Paint,
): string[] {
  return [
    `${paint(severity === 'deny' ? 'red' : 'yellow', `[${id}]`)} ${inert(message)}`,
    `    ${inert(advice)}${commands.length > 0 ? ':' : '.'}`,
    ...commands.map((command) => `      ${inert(command)}`),
  ];
}

export function scanText(report: ScanReport, paint: Paint): string {
  const { operators, unserved, findings, objects } = report;
  const rows = operators.map((row) => [
    nameOf(row),
    row.installer,
    String(row.crds.length),
    total(row.crds),
    evidenceOf(row),
  ]);
  const blocks = [
    rows.length === 0 ? [] : table([['OPERATOR', 'INSTALLER', 'CRDS', 'OBJECTS', 'EVIDENCE'], ...rows]),
    ...operators.map(({ workloads, crds }) =>
      treeLines(workloads.map((workload) => describeRef({ ...workload, group: '' })).join(', '), crds),
    ),
    treeLines('No operator found', unserved),
    ...findings.map((finding) => findingLines(finding, paint)),
    [
      ...noteLines(report).map((line) => paint('faint', line)),
      `${counted(operators.length, 'operator')}, ${counted(objects, 'custom object')}: ${counted(findings.length, 'finding')}`,
    ],
  ];
  return `${blocks
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n')}\n`;
}

export function scanJson({ objects, operators, unserved, findings, skipped, notes }: ScanReport): string {
  return printableJson({ objects, operators, unserved, findings, skipped, notes });
}
