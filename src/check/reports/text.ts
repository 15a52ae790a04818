import { describeRef } from '../../api/describe.ts';
import { groupBy } from '../../base/collections.ts';
import { type Paint, painter } from '../../text/colour.ts';
import { counted, inert } from '../../text/wording.ts';
import type { Located, Result } from '../result.ts';
import { fieldLines } from './fields.ts';

const COLOURS = { deny: 'red', warn: 'yellow', mutate: 'cyan' } as const;

const DONE = {
  add: 'added',
  change: 'changed',
  replace: 'replaced',
  prune: 'pruned',
  retain: 'retained',
} as const;

export function changeLines({ changes = [] }: Result, paint: Paint = painter(false)): string[] {
  return Object.keys(DONE).flatMap((action) =>
    changes
      .filter((change) => change.action === action)
      .flatMap((change) => [
        inert(`${action.padEnd(8)}${describeRef(change)}`),
        ...fieldLines(change.fields ?? [], paint),
      ]),
  );
}

export function findingText({ id, message, remedy }: Located): string {
  return `[${id}] ${message} ${remedy}`.trimEnd();
}

export function placeText({ file, line, column }: Located): string {
  return `${file}:${line}:${column}`;
}

/** The notes, and one line for each reason why contracts were skipped. */
export function noteLines({ notes, skipped }: Result): string[] {
  const skips = [...groupBy(skipped, ({ reason }) => reason)].map(
    ([reason, group]) => `skipped ${group.map(({ id }) => id).join(', ')}: ${reason}`,
  );
  return [...notes.map((note) => `note: ${note}`), ...skips].map(inert);
}

export function summaryLine({ findings, skipped, objects, changes }: Result): string {
  const count = (severity: string): number =>
    findings.filter((finding) => finding.severity === severity).length;
  const verdicts = `${counted(count('deny'), 'denial')}, ${counted(count('warn'), 'warning')}`;
  if (changes) {
    const tally = Object.entries(DONE).flatMap(([action, done]) => {
      const { length } = changes.filter((change) => change.action === action);
      return action === 'retain' && length === 0 ? [] : [`${length} ${done}`];
    });
    return `${tally.join(', ')}: ${verdicts}. The upgrade ${count('deny') > 0 ? 'would be held' : 'would go ahead'}.`;
  }
  return `${counted(objects, 'object')}: ${verdicts}, ${counted(new Set(skipped.map(({ id }) => id)).size, 'contract')} skipped`;
}

export function textReport(result: Result, { colour }: { colour: boolean }): string {
  const paint = painter(colour);
  const findings = result.findings.map((finding) => {
    const { severity, id, message, remedy } = finding;
    const head = `${inert(placeText(finding))}: ${paint(COLOURS[severity], severity)} [${id}] ${inert(message)}`;
    return remedy === '' ? head : `${head}\n    ${inert(remedy)}`;
  });
  const notes = noteLines(result).map((line) => paint('faint', line));
  return [...changeLines(result, paint), ...findings, ...notes, summaryLine(result), ''].join('\n');
}
