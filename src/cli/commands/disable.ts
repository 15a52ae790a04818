import { Command } from 'commander';
import type { CommandSession } from '../../modules/reader.ts';
import { addClusterOptions, withCluster } from '../connect.ts';
import { kymaOption } from '../options.ts';
import { print } from '../output.ts';
import { commandFor, editKyma, type TargetFlags } from './enable.ts';

async function disable(session: CommandSession, name: string, flags: TargetFlags): Promise<void> {
  const [{ withoutEntry }, { didYouMean }] = await Promise.all([
    import('../../publish/entries.ts'),
    import('../../text/nearest.ts'),
  ]);
  let enabled: string[] = [];
  let hint = '';
  const changed = await editKyma(session, flags.kyma, (kyma) => {
    enabled = (kyma?.spec?.modules ?? []).map((entry) => entry.name);
    const status = kyma?.status?.modules?.find((module) => module.name === name);
    // A name that never resolved leaves nothing to follow, and status would not know it.
    hint =
      status?.version === undefined
        ? ''
        : ` To follow its removal: ${commandFor(flags, 'status', name, '--wait')}`;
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
    .action((name: string, flags: TargetFlags) =>
      withCluster(flags, (session) => disable(session, name, flags)),
    );
}
