import { Command } from 'commander';
import { parseOverride } from '../../../webhooks/contracts/rulebook.ts';
import { diff, type Side } from '../../check/diff.ts';
import { regraded } from '../../check/result.ts';
import { UPGRADE_RULES } from '../../check/upgrade-rules.ts';
import { showLink } from '../../http/addresses/web-address.ts';
import { InputError } from '../../problems/errors.ts';
import { contractOption } from '../options.ts';
import { linkOf, readSources } from '../read-source.ts';
import { addReportOptions, printReport, type ReportFlags } from '../report.ts';

interface Flags extends ReportFlags {
  allowReplace?: boolean;
  migrateStorage?: boolean;
  allowHttp?: boolean;
  contract?: string[];
}

async function readSide(source: string, allowHttp: boolean): Promise<Side> {
  const files = await readSources(source, allowHttp);
  return { name: linkOf(source) ? showLink(source) : source, files };
}

async function run(old: string, now: string, flags: Flags): Promise<void> {
  if (old === '-' && now === '-')
    throw new InputError('only one input can come from standard input. Put the other into a file.');
  const { allowHttp = false } = flags;
  const chosen = new Map((flags.contract ?? []).map((text) => parseOverride(text, UPGRADE_RULES)));
  const result = await diff(await readSide(old, allowHttp), await readSide(now, allowHttp), flags);
  printReport('diff', regraded(result, chosen), flags);
}

const HELP = `
It needs no cluster. Exits 0 where the upgrade would go ahead, 1 where it would be held, and 2 where input cannot be read.

Example:
  kustomize build config/default | modwarden diff https://example.com/releases/1.4.0/operator.yaml -`;

export function diffCommand(): Command {
  const command = new Command('diff')
    .description('show what an upgrade between two raw manifests adds, prunes and breaks')
    .argument('<old>', 'the installed version: a file, a folder, a link, or - for standard input')
    .argument('<new>', 'the next one')
    .option('--allow-replace', 'as if the new template had modwarden.dev/allow-replace: "true"')
    .option('--migrate-storage', 'as if the new template had modwarden.dev/migrate-storage: "true"')
    .addOption(contractOption())
    .option('--allow-http', 'accept plain HTTP links');
  return addReportOptions(command, 'deny').addHelpText('after', HELP).action(run);
}
