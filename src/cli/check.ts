import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { Command, Option } from 'commander';
import { InputError } from '../api/errors.ts';
import { inert } from '../api/wording.ts';
import type { CheckOptions } from '../check/check.ts';
import type { InputFile } from '../check/files.ts';
import { fails, INPUT_RULE, type Result } from '../check/result.ts';
import { addClusterOptions, type ClusterFlags, withCluster } from './connect.ts';
import { contractOption } from './options.ts';
import { say, wantsColour } from './output.ts';

const REPORTS = {
  text: async () => (await import('../check/reports/text.ts')).textReport,
  json: async () => (await import('../check/reports/json.ts')).jsonReport,
  sarif: async () => (await import('../check/reports/sarif.ts')).sarifReport,
  junit: async () => (await import('../check/reports/junit.ts')).junitReport,
  github: async () => (await import('../check/reports/github.ts')).githubReport,
};

interface Flags extends ClusterFlags {
  base?: string;
  cluster?: boolean;
  output: keyof typeof REPORTS;
  failOn: 'warn' | 'deny';
  contract?: string[];
  allowHttp?: boolean;
}

async function readFiles(
  paths: string[],
  base: string | undefined,
): Promise<{ head: InputFile[]; base?: InputFile[] }> {
  const { readInputs } = await import('../check/files.ts');
  const read = (from: string[]): Promise<InputFile[]> => readInputs(from, () => process.stdin);
  if (base === undefined) return { head: await read(paths) };
  if (existsSync(base)) {
    // Most likely a branch that has the folder's name. Compared with itself, anything would pass.
    if (paths.some((path) => resolve(path) === resolve(base))) {
      throw new InputError(
        `--base ${base} is also a path to check. For a branch of that name, write refs/heads/${base}.`,
      );
    }
    return { head: await read(paths), base: await read([base]) };
  }

  const { readAtRef } = await import('../check/git.ts');
  // A path that only the base has was deleted by the change.
  const present = paths.filter((path) => existsSync(path) || readAtRef(base, [path]).length === 0);
  return { base: readAtRef(base, paths), head: await read(present) };
}

async function judgeFiles(paths: string[], flags: Flags): Promise<Result> {
  const [{ rulebook }, { presumedManifests }, { check }, { readContents }] = await Promise.all([
    import('../../webhooks/rulebook.ts'),
    import('../modules/presumed.ts'),
    import('../check/check.ts'),
    import('../check/documents.ts'),
  ]);
  const contracts = rulebook(flags.contract ?? []);
  const { namespace, allowHttp = false } = flags;
  const files = await readFiles(paths, flags.base);
  const options: CheckOptions = {
    contracts,
    settings: { namespace, allowHttp },
    head: readContents(files.head, namespace),
    base: files.base && readContents(files.base, namespace),
    presume: presumedManifests,
  };
  if (!flags.cluster) return check(options);
  return withCluster(flags, ({ cluster, home }) =>
    check({ ...options, live: { ...options.settings, ...cluster.fresh, ...home } }),
  );
}

async function run(paths: string[], flags: Flags): Promise<void> {
  const result = await judgeFiles(paths, flags);
  const unreadable = result.findings.filter(({ id }) => id === INPUT_RULE.id);
  for (const { file, line, column, message } of unreadable)
    say(inert(`${file}:${line}:${column}: ${message}`));
  // A pipeline that collects a report gets one even then.
  if (unreadable.length === 0 || flags.output !== 'text') {
    const report = await REPORTS[flags.output]();
    process.stdout.write(report(result, { colour: wantsColour(), failOn: flags.failOn }));
  }
  process.exitCode =
    unreadable.length > 0 ? 2 : Number(result.findings.some((finding) => fails(finding, flags.failOn)));
}

export function checkCommand(): Command {
  const command = new Command('check')
    .description('judge files by the contracts, for CI')
    .argument('<path...>', 'files and folders, or - for standard input')
    .option('--base <path|git-ref>', 'the earlier state, so that edits and deletions are judged')
    .option('--cluster', 'also read the live cluster, changing nothing')
    .addOption(
      new Option('-o, --output <format>', 'the report').choices(Object.keys(REPORTS)).default('text'),
    )
    .addOption(
      new Option('--fail-on <severity>', 'the mildest finding that exits 1')
        .choices(['warn', 'deny'])
        .default('warn'),
    )
    .addOption(contractOption())
    .option('--allow-http', 'accept plain HTTP links, as serve --allow-http does');
  return addClusterOptions(command)
    .addHelpText(
      'after',
      `
Exits 0 with no finding, 1 with one, and 2 where input cannot be read or there is nothing to check.

Examples:
  modwarden check clusters/prod --base origin/main --output github
  kustomize build clusters/prod | modwarden check - --cluster`,
    )
    .action(run);
}
