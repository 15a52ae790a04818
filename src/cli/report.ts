// The reports and exit codes that `check` and `diff` share.
import { type Command, Option } from 'commander';
import { fails, INPUT_RULE, type Result } from '../check/result.ts';
import { inert } from '../text/wording.ts';
import { say, wantsColour } from './output.ts';

const REPORTS = {
  text: async () => (await import('../check/reports/text.ts')).textReport,
  json: async () => (await import('../check/reports/json.ts')).jsonReport,
  sarif: async () => (await import('../check/reports/sarif.ts')).sarifReport,
  junit: async () => (await import('../check/reports/junit.ts')).junitReport,
  github: async () => (await import('../check/reports/github.ts')).githubReport,
};

export interface ReportFlags {
  output: keyof typeof REPORTS;
  failOn: 'warn' | 'deny';
}

export function addReportOptions(command: Command, failOn: ReportFlags['failOn']): Command {
  return command
    .addOption(
      new Option('-o, --output <format>', 'the report').choices(Object.keys(REPORTS)).default('text'),
    )
    .addOption(
      new Option('--fail-on <severity>', 'the mildest finding that exits 1')
        .choices(['warn', 'deny'])
        .default(failOn),
    );
}

export async function printReport(result: Result, { output, failOn }: ReportFlags): Promise<void> {
  const unreadable = result.findings.filter(({ id }) => id === INPUT_RULE.id);
  for (const { file, line, column, message } of unreadable)
    say(inert(`${file}:${line}:${column}: ${message}`));
  // A pipeline that collects a report gets one even then.
  if (unreadable.length === 0 || output !== 'text') {
    const report = await REPORTS[output]();
    process.stdout.write(report(result, { colour: wantsColour(), failOn }));
  }
  process.exitCode =
    unreadable.length > 0 ? 2 : Number(result.findings.some((finding) => fails(finding, failOn)));
}
