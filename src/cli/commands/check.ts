import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { Command, InvalidArgumentError } from 'commander';
import { contractsFor } from '../../../webhooks/contracts/modes.ts';
import { CONTRACTS, parseOverride, withOverrides } from '../../../webhooks/contracts/rulebook.ts';
import { check } from '../../check/check.ts';
import { readContents } from '../../check/documents.ts';
import type { Exclusions } from '../../check/exclusions.ts';
import { type Exclusion, type InputFile, readInputs } from '../../check/files.ts';
import { readAtRef } from '../../check/git.ts';
import type { CheckOptions } from '../../check/options.ts';
import { regraded } from '../../check/result.ts';
import { InputError } from '../../problems/errors.ts';
import type { OnlineFlags } from '../check-online.ts';
import {
  addClusterOptions,
  addRegistryOptions,
  allowedHostsOption,
  contractOption,
  modeOption,
} from '../options.ts';
import { addReportOptions, printReport, type ReportFlags } from '../report.ts';

interface Flags extends OnlineFlags, ReportFlags {
  mode: 'single-cluster' | 'control-plane';
  base?: string;
  allowedHosts?: string[];
  contract?: string[];
  exclude?: string[];
}

async function readFiles(
  paths: string[],
  base: string | undefined,
  excluded?: Exclusions,
): Promise<{ head: InputFile[]; base?: InputFile[] }> {
  const read = (from: string[], isExcluded: Exclusion | undefined = excluded?.head): Promise<InputFile[]> =>
    readInputs(from, () => process.stdin, isExcluded);
  if (base === undefined) return { head: await read(paths) };
  if (existsSync(base)) {
    // Most likely a branch that has the folder's name. Compared with itself, anything would pass.
    if (paths.some((path) => resolve(path) === resolve(base))) {
      throw new InputError(
        `--base ${base} is also a path to check. For a branch of that name, write refs/heads/${base}.`,
      );
    }
    return { head: await read(paths), base: await read([base], excluded?.base) };
  }

  // A path that only the base has was deleted by the change.
  const present = paths.filter((path) => existsSync(path) || readAtRef(base, [path]).length === 0);
  return { base: readAtRef(base, paths, excluded?.head), head: await read(present) };
}

async function run(paths: string[], flags: Flags, command: Command): Promise<void> {
  // Loaded apart, like a command of its own: the HTTP and Kubernetes clients would slow every offline run.
  const online = flags.cluster || flags.fetch ? await import('../check-online.ts') : undefined;
  const changes =
    flags.base === undefined && !flags.cluster ? undefined : await import('../../check/operators/judge.ts');
  const excluded =
    flags.exclude && (await import('../../check/exclusions.ts')).exclusions(flags.exclude, paths);
  const rules = [
    ...CONTRACTS,
    ...((flags.fetch && online?.FETCH_RULES) || []),
    ...(changes?.CHANGE_RULES ?? []),
  ];
  const chosen = new Map((flags.contract ?? []).map((text) => parseOverride(text, rules)));
  const contracts = withOverrides(CONTRACTS, chosen);
  const { mode, namespace, allowHttp = false, allowedHosts } = flags;
  const files = await readFiles(paths, flags.base, excluded);
  // As kubectl would have it: nobody applies an SLO to Modwarden's namespace without saying so.
  const tenants = command.getOptionValueSource('namespace') === 'default' ? 'default' : namespace;
  const options: CheckOptions = {
    contracts: contractsFor(mode, contracts),
    settings: { mode, namespace, allowHttp, allowedHosts },
    head: readContents(files.head, namespace, tenants),
    base: files.base && readContents(files.base, namespace, tenants),
  };
  if (options.base) options.operators = changes?.operatorInspector(options);
  const result = regraded(await (online ? online.checkOnline(options, flags) : check(options)), chosen);
  printReport('check', { ...result, notes: [...result.notes, ...(excluded?.notes() ?? [])] }, flags);
}

function collectPatterns(pattern: string, earlier: string[] = []): string[] {
  if (pattern === '') throw new InvalidArgumentError('Give a pattern, such as vendor or *.test.yaml.');
  return [...earlier, pattern];
}

const HELP = `
Exits 0 with no finding, 1 with one, and 2 where input cannot be read or there is nothing to check.

Examples:
  modwarden check clusters/prod --base origin/main --fetch --output github
  modwarden check . --base origin/main --exclude vendor --cluster
  kustomize build clusters/prod | modwarden check - --cluster`;

export function checkCommand(): Command {
  const command = new Command('check')
    .description('judge files by the contracts, for CI')
    .argument('<path...>', 'files and folders, or - for standard input')
    .option('--base <path|git-ref>', 'the earlier state, so that edits and deletions are judged')
    .option('--exclude <glob>', 'leave out these files or folders, at any depth; repeatable', collectPatterns)
    .option('--cluster', 'also read the live cluster, changing nothing')
    .option('--fetch', 'also fetch the manifests, and rehearse each upgrade that the change sets off')
    .addOption(modeOption())
    .addOption(contractOption())
    .addOption(allowedHostsOption())
    .option('--allow-http', 'accept plain HTTP links, as serve --allow-http does');
  return addRegistryOptions(addClusterOptions(addReportOptions(command, 'warn')))
    .addHelpText('after', HELP)
    .action(run);
}
