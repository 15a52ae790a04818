import { Command } from 'commander';
import { describeRef } from '../../api/describe.ts';
import type { CommandSession } from '../../modules/reader.ts';
import { planRemoval } from '../../plan/removal.ts';
import type { PlannedRetention } from '../../plan/report.ts';
import { withSetting } from '../../plan/setting.ts';
import { commandText } from '../../problems/command.ts';
import { attempt, InputError } from '../../problems/errors.ts';
import { withoutEntry } from '../../publish/entries.ts';
import { didYouMean } from '../../text/nearest.ts';
import { withCluster } from '../connect.ts';
import { userKubeconfigs } from '../environment.ts';
import { addClusterOptions, type ClusterFlags, kymaOption } from '../options.ts';
import { print } from '../output.ts';
import { editKyma } from './enable.ts';
import { plan, planFormatOption } from './plan.ts';

interface Flags extends ClusterFlags {
  dryRun?: boolean;
  output: 'text' | 'json';
}

/** Only the messages depend on this, so a failure stops nothing. The reconciler's Events name the same objects. */
async function retainedBy(
  session: CommandSession,
  module: string,
  flags: Flags,
): Promise<PlannedRetention[]> {
  const found = await attempt(() =>
    withSetting(session, userKubeconfigs(flags) ?? [], (setting) =>
      planRemoval(setting, { module, brief: true }),
    ),
  );
  return (found.known ? found.value?.retain : undefined) ?? [];
}

async function disable(session: CommandSession, name: string, flags: Flags): Promise<void> {
  if (flags.dryRun) return plan(session, name, { ...flags, disable: true });
  if (flags.output !== 'text') throw new InputError('--output is the format of the plan. Add --dry-run.');
  const retained = await retainedBy(session, name, flags);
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
  if (!changed) return print(`module "${name}" is not enabled.${didYouMean(name, enabled)}`);
  for (const item of retained)
    print(
      `${describeRef(item)} is retained, because ${item.reason}. To delete it after the removal, with all that it holds: ${item.command}`,
    );
  return print(`module "${name}" disabled.${hint}`);
}

export function disableCommand(): Command {
  const command = new Command('disable')
    .description('take a module out of the Kyma, which removes it once nobody needs it')
    .argument('<module>', 'its name in the Kyma')
    .option('--dry-run', 'only show what that would do, as plan --disable does')
    .addOption(planFormatOption());
  return addClusterOptions(command.addOption(kymaOption()))
    .addHelpText('after', '\nExample:\n  modwarden disable keda')
    .action((name: string, flags: Flags) => withCluster(flags, (session) => disable(session, name, flags)));
}
