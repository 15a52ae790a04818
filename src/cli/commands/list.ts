import { Command } from 'commander';
import { decodeKyma } from '../../api/kinds.ts';
import { activeKyma } from '../../api/kyma.ts';
import { printableJson } from '../../base/json.ts';
import { findTarget, readManifests } from '../../fleet/kyma-target.ts';
import type { CommandSession } from '../../modules/reader.ts';
import { listLines, listModules } from '../../status/catalogue.ts';
import { withCluster } from '../connect.ts';
import { addClusterOptions, type ClusterFlags, formatOption, kymaOption } from '../options.ts';
import { say } from '../output.ts';

interface Flags extends ClusterFlags {
  output: 'text' | 'json';
}

async function list(session: CommandSession, { output }: Flags): Promise<void> {
  const target = await findTarget(session);
  const { lifecycle } = target.is === 'here' ? target.session : session;
  if (target.is === 'fleet') say('This is a control plane. To see what a runtime has installed, add --kyma.');
  const kyma =
    target.is === 'here'
      ? activeKyma(await lifecycle.kymas())
      : target.is === 'runtime'
        ? target.kyma
        : undefined;
  const modules = listModules(
    await lifecycle.releaseMetas(),
    kyma && decodeKyma(kyma),
    await readManifests(session, target),
  );
  process.stdout.write(output === 'json' ? printableJson({ modules }) : `${listLines(modules).join('\n')}\n`);
}

export function listCommand(): Command {
  const command = new Command('list')
    .description('show each module of the catalogue, with its installed version and what each channel offers')
    .addOption(formatOption())
    .addOption(kymaOption());
  return addClusterOptions(command)
    .addHelpText('after', '\nExample:\n  modwarden list -o json')
    .action((flags: Flags) => withCluster(flags, (session) => list(session, flags)));
}
