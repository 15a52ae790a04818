import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { Command } from 'commander';
import { contractsFor } from '../../../webhooks/contracts/modes.ts';
import { rulebook } from '../../../webhooks/contracts/rulebook.ts';
import { check, type CheckOptions } from '../../check/check.ts';
import { readContents } from '../../check/documents.ts';
import { type InputFile, readInputs } from '../../check/files.ts';
import { readAtRef } from '../../check/git.ts';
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
}

async function readFiles(paths: string[], base?: string): Promise<{ head: InputFile[]; base?: InputFile[] }> {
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

  // A path that only the base has was deleted by the change.
  const present = paths.filter((path) => existsSync(path) || readAtRef(base, [path]).length === 0);
  return { base: readAtRef(base, paths), head: await read(present) };
}

async function run(paths: string[], flags: Flags, command: Command): Promise<void> {
  // Loaded apart, like a command of its own: the HTTP and Kubernetes clients would slow every offline run.
  const online = flags.cluster || flags.fetch ? await import('../check-online.ts') : undefined;
  const contracts = rulebook(
    (flags.contract ?? []).filter((override) => !(flags.fetch && online?.isFetchOverride(override))),
  );
  const { mode, namespace, allowHttp = false, allowedHosts } = flags;
  const files = await readFiles(paths, flags.base);
  // As kubectl would have it: nobody applies an SLO to Modwarden's namespace without saying so.
  const tenants = command.getOptionValueSource('namespace') === 'default' ? 'default' : namespace;
  const options: CheckOptions = {
    contracts: contractsFor(mode, contracts),
    settings: { mode, namespace, allowHttp, allowedHosts },
    head: readContents(files.head, namespace, tenants),
    base: files.base && readContents(files.base, namespace, tenants),
  };
  printReport(await (online ? online.checkOnline(options, flags) : check(options)), flags);
}

const HELP = `
Exits 0 with no finding, 1 with one, and 2 where input cannot be read or there is nothing to check.

Examples:
  modwarden check clusters/prod --base origin/main --fetch --output github
  kustomize build clusters/prod | modwarden check - --cluster`;

export function checkCommand(): Command {
  const command = new Command('check')
    .description('judge files by the contracts, for CI')
    .argument('<path...>', 'files and folders, or - for standard input')
    .option('--base <path|git-ref>', 'the earlier state, so that edits and deletions are judged')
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
