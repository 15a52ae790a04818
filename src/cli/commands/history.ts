import { Command } from 'commander';
import { moduleOf } from '../../api/manifest.ts';
import { printableJson } from '../../base/json.ts';
import { findTarget, mustChooseRuntime, readManifests } from '../../fleet/kyma-target.ts';
import type { CommandSession } from '../../modules/reader.ts';
import { InputError } from '../../problems/errors.ts';
import { historyLines } from '../../status/catalogue.ts';
import { didYouMean } from '../../text/nearest.ts';
import { withCluster } from '../connect.ts';
import {
  addClusterOptions,
  type ClusterFlags,
  formatOption,
  kymaOption,
  parseModuleName,
} from '../options.ts';

interface Flags extends ClusterFlags {
  output: 'text' | 'json';
}

async function showHistory(session: CommandSession, module: string, { output }: Flags): Promise<void> {
  const target = await findTarget(session);
  if (target.is === 'fleet') throw mustChooseRuntime(target.kymas);
  const manifests = await readManifests(session, target);
  if (!manifests)
    throw new InputError(
      "the history is in the module's Manifest, which cannot be read here. For a runtime, run this on its control plane, with --kyma.",
    );
  const manifest = manifests.find((one) => moduleOf(one) === module);
  if (!manifest)
    throw new InputError(
      `module "${module}" is not enabled, and its history goes with it.${didYouMean(module, manifests.map(moduleOf))}`,
    );
  const history = manifest.status?.history ?? [];
  process.stdout.write(
    output === 'json' ? printableJson({ module, history }) : `${historyLines(history).join('\n')}\n`,
  );
}

export function historyCommand(): Command {
  const command = new Command('history')
    .description("show a module's last 20 installs, upgrades, holds and rollbacks")
    .argument('<module>', 'its name in the Kyma', parseModuleName)
    .addOption(formatOption())
    .addOption(kymaOption());
  return addClusterOptions(command)
    .addHelpText('after', '\nExample:\n  modwarden history keda')
    .action((module: string, flags: Flags) =>
      withCluster(flags, (session) => showHistory(session, module, flags)),
    );
}
