import { Command } from 'commander';
import { addClusterOptions, type ClusterFlags, type Session, withCluster } from './connect.ts';
import { editKyma, statusHint } from './enable.ts';
import { kymaOption } from './options.ts';
import { print } from './output.ts';

async function disable(session: Session, name: string, kymaName: string | undefined): Promise<void> {
  const [{ withoutEntry }, { didYouMean }] = await Promise.all([
    import('../publish/entries.ts'),
    import('../api/nearest.ts'),
  ]);
  let enabled: string[] = [];
  let hint = '';
  const changed = await editKyma(session, kymaName, (kyma) => {
    enabled = (kyma?.spec?.modules ?? []).map((entry) => entry.name);
    // A name that never resolved leaves nothing to follow, and status would not know it.
    const installed = kyma?.status?.modules?.some(
      (module) => module.name === name && module.version !== undefined,
    );
    hint = installed ? ` To follow its removal: ${statusHint(name, kymaName)}` : '';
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
    .action((name: string, flags: ClusterFlags & { kyma?: string }) =>
      withCluster(flags, (session) => disable(session, name, flags.kyma)),
    );
}
