import { Command, Option } from 'commander';
import { moduleOf } from '../../api/manifest.ts';
import { printableJson } from '../../base/json.ts';
import { manifestRequest } from '../../modules/manifest/install/downloads.ts';
import type { CommandSession } from '../../modules/reader.ts';
import { loadCatalogue, offerOf, offerOfFile } from '../../plan/candidate.ts';
import { planRemoval } from '../../plan/removal.ts';
import { renderPlan } from '../../plan/render.ts';
import type { PlanReport } from '../../plan/report.ts';
import { type Setting, withSetting } from '../../plan/setting.ts';
import { planUpgrade } from '../../plan/upgrade.ts';
import { forCluster } from '../../problems/command.ts';
import { InputError } from '../../problems/errors.ts';
import { readManifest } from '../../publish/inputs.ts';
import { didYouMean } from '../../text/nearest.ts';
import { withCluster } from '../connect.ts';
import { userKubeconfigs } from '../environment.ts';
import { commandFetcher, type FetchFlags } from '../fetch-settings.ts';
import {
  addClusterOptions,
  addRegistryOptions,
  type ClusterFlags,
  kymaOption,
  parseChannel,
  parseModuleName,
  parseVersion,
} from '../options.ts';
import { wantsColour } from '../output.ts';
import { readSource } from '../read-source.ts';

export interface PlanFlags extends ClusterFlags, FetchFlags {
  version?: string;
  channel?: string;
  manifest?: string;
  disable?: boolean;
  force?: boolean;
  output: 'text' | 'json';
}

async function planRelease(
  session: CommandSession,
  setting: Setting,
  module: string,
  flags: PlanFlags,
): Promise<PlanReport> {
  const fetcher = commandFetcher(session, flags);
  if (flags.manifest !== undefined) {
    const file = await readSource(flags.manifest, flags.allowHttp ?? false);
    const { digest, objects, warnings } = readManifest(file);
    const bare = offerOfFile(setting, module, file.name, objects);
    const offer = { ...bare, notes: [...warnings, ...bare.notes] };
    return planUpgrade(
      setting,
      offer,
      { digest, objects, images: offer.manifest.status?.installed?.images },
      fetcher,
    );
  }
  const offer = offerOf(setting, await loadCatalogue(session.lifecycle), { ...flags, module });
  const request = manifestRequest(offer.release, offer.manifest.status?.installed);
  return planUpgrade(setting, offer, await fetcher.fetch(request, {}), fetcher);
}

async function checkName(
  { lifecycle }: CommandSession,
  { kyma, manifests }: Setting,
  module: string,
): Promise<void> {
  const metas = await lifecycle.releaseMetas();
  const known = [...(kyma?.spec?.modules ?? []), ...metas.map(({ metadata }) => metadata)].map(
    ({ name }) => name,
  );
  if (known.includes(module) || manifests.some((manifest) => moduleOf(manifest) === module)) return;
  throw new InputError(
    `neither the Kyma nor the catalogue has a module "${module}".${didYouMean(module, known)}`,
  );
}

export async function plan(session: CommandSession, module: string, flags: PlanFlags): Promise<void> {
  if (flags.force && !flags.disable) throw new InputError('--force is for a removal. Add --disable.');
  const found = await withSetting(session, userKubeconfigs(flags) ?? [], async (setting) => {
    if (flags.manifest === undefined) await checkName(session, setting, module);
    return flags.disable
      ? planRemoval(setting, { module, force: flags.force })
      : planRelease(session, setting, module, flags);
  });
  if (!found) {
    throw new InputError(
      "a plan needs the module's Manifest, which cannot be read here. You need the right to list Manifests; for a runtime, run this on its control plane, with --kyma.",
    );
  }
  const withFlags = (texts: readonly string[]): string[] =>
    texts.map((text) => forCluster(text, session.choice));
  const report = { ...found, holds: withFlags(found.holds), notes: withFlags(found.notes) };
  process.stdout.write(flags.output === 'json' ? printableJson(report) : renderPlan(report, wantsColour()));
  process.exitCode = Number(report.verdict !== 'go');
}

export function planFormatOption(): Option {
  return new Option('-o, --output <format>', 'the format of the plan')
    .choices(['text', 'json'])
    .default('text');
}

const HELP = `
With no flag it plans what the module's channel offers. It writes nothing, and exits 1 where the change would be held or blocked.

Examples:
  modwarden plan keda --version 2.17.0
  modwarden plan keda --manifest install.yaml
  modwarden plan keda --disable -o json`;

export function planCommand(): Command {
  const choices = [
    new Option('--version <version>', 'plan for pinning this version').argParser(parseVersion),
    new Option('--channel <name>', 'plan for following this channel').argParser(parseChannel),
    new Option('--manifest <source>', 'plan for this install YAML: a file, a link, or - for standard input'),
    new Option('--disable', 'plan for removing the module'),
  ];
  const command = new Command('plan')
    .description(
      'show what an install, an upgrade or a removal would change, delete and retain on this cluster',
    )
    .argument('<module>', 'its name in the catalogue', parseModuleName);
  for (const choice of choices)
    command.addOption(
      choice.conflicts(choices.filter((other) => other !== choice).map((other) => other.attributeName())),
    );
  command
    .option('--force', 'with --disable: plan for a forced removal')
    .addOption(planFormatOption())
    .addOption(kymaOption())
    .option('--allow-http', 'accept plain HTTP links, as serve --allow-http does');
  return addClusterOptions(addRegistryOptions(command))
    .addHelpText('after', HELP)
    .action((module: string, flags: PlanFlags) =>
      withCluster(flags, (session) => plan(session, module, flags)),
    );
}
