import { inert } from '../../text/wording.ts';
import type { Result } from '../result.ts';
import { changeLines, findingText, noteLines, summaryLine } from './text.ts';

const COMMANDS = { deny: 'error', warn: 'warning', mutate: 'notice' } as const;

function data(text: string): string {
  return inert(text).replaceAll('%', '%25');
}

function property(text: string): string {
  return data(text).replaceAll(':', '%3A').replaceAll(',', '%2C');
}

/** Workflow commands, which GitHub Actions shows on the lines of a pull request. */
export function githubReport(result: Result): string {
  const annotations = result.findings.map((finding) => {
    const { severity, file, line, column, id } = finding;
    const place = `file=${property(file.replace(/^\.\//, ''))},line=${line},col=${column}`;
    return `::${COMMANDS[severity]} ${place},title=${id}::${data(findingText(finding))}`;
  });
  return [...changeLines(result), ...annotations, ...noteLines(result), summaryLine(result), ''].join('\n');
}
