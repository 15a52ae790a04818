// The reports and exit codes that `check`, `diff` and `scan` share.
import { type Command, Option } from 'commander';
import { githubReport } from '../check/reports/github.ts';
import { jsonReport } from '../check/reports/json.ts';
import { junitReport } from '../check/reports/junit.ts';
import { sarifReport } from '../check/reports/sarif.ts';
import { textReport } from '../check/reports/text.ts';
import { fails, INPUT_RULE, type Result } from '../check/result.ts';
import { inert } from '../text/wording.ts';
import { say, wantsColour } from './output.ts';

const REPORTS = {
  text: textReport,
  json: jsonReport,
  sarif: sarifReport,
  junit: junitReport,
  github: githubReport,
};

export interface ReportFlags {
  output: keyof typeof REPORTS;
  failOn: 'warn' | 'deny';
}

export function addReportOptions(command: Command, failOn: ReportFlags['failOn']): Command {
  const output = new Option('-o, --output <format>', 'the report').choices(Object.keys(REPORTS));
  const severity = new Option('--fail-on <severity>', 'the mildest finding that exits 1');
  return command
    .addOption(output.default('text'))
    .addOption(severity.choices(['warn', 'deny']).default(failOn));
}

/** `own` has the formats in which a command says more than its findings. */
export function printReport(
  command: 'check' | 'diff' | 'scan',
  result: Result,
  { output, failOn }: ReportFlags,
  own: Partial<typeof REPORTS> = {},
): void {
  const unreadable = result.findings.filter(({ id }) => id === INPUT_RULE.id);
  for (const { file, line, column, message } of unreadable)
    say(inert(`${file}:${line}:${column}: ${message}`));
  // A pipeline that collects a report gets one even then.
  if (unreadable.length === 0 || output !== 'text') {
    process.stdout.write(
      (own[output] ?? REPORTS[output])(result, { colour: wantsColour(), failOn, command }),
    );
  }
  process.exitCode =
    unreadable.length > 0 ? 2 : Number(result.findings.some((finding) => fails(finding, failOn)));
}
