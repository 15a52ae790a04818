import { Command } from 'commander';
import type { CommandSession } from '../../modules/reader.ts';
import { commandText } from '../../problems/command.ts';
import { withoutEntry } from '../../publish/entries.ts';
import { didYouMean } from '../../text/nearest.ts';
import { withCluster } from '../connect.ts';
import { addClusterOptions, type ClusterFlags, kymaOption } from '../options.ts';
import { print } from '../output.ts';
import { editKyma } from './enable.ts';

async function disable(session: CommandSession, name: string): Promise<void> {
  const follow = commandText(['modwarden', 'status', name, '--wait'], session.choice);
  let enabled: string[] = [];
  let hint = '';
  const changed = await editKyma(session, (kyma) => {
    enabled = (kyma?.spec?.modules ?? []).map((entry) => entry.name);
    const status = kyma?.status?.modules?.find((module) => module.name === name);
    // A name that never resolved leaves nothing to follow, and status would not know it.
    hint = status?.version === undefined ? '' : ` To follow its removal: ${follow}`;
    if (status?.state === 'Unmanaged') hint = ' It was unmanaged, and is left running.';
    return withoutEntry(kyma, name);
  });
  if (changed) print(`module "${name}" disabled.${hint}`);
  else print(`module "${name}" is not enabled.${didYouMean(name, enabled)}`);
}

export function disableCommand(): Command {
  const command = new Command('disable')
    .description('take a module out of the Kyma, which removes it once nobody needs it')
    .argument('<module>', 'its name in the Kyma');
  return addClusterOptions(command.addOption(kymaOption()))
    .addHelpText('after', '\nExample:\n  modwarden disable keda')
    .action((name: string, flags: ClusterFlags) => withCluster(flags, (session) => disable(session, name)));
}
