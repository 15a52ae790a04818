import { Command } from 'commander';
import { addClusterOptions, type ClusterFlags, type Session, withCluster } from './connect.ts';
import { editorOf } from './enable.ts';
import { print } from './output.ts';

async function disable(session: Session, name: string): Promise<void> {
  const [{ withoutEntry }, { didYouMean }] = await Promise.all([
    import('../publish/entries.ts'),
    import('../api/nearest.ts'),
  ]);
  let enabled: string[] = [];
  let hint = '';
  const changed = await (
    await editorOf(session)
  ).editKyma((kyma) => {
    enabled = (kyma?.spec?.modules ?? []).map((entry) => entry.name);
    // A name that never resolved leaves nothing to follow, and status would not know it.
    const installed = kyma?.status?.modules?.some((module) => module.name === name && module.manifest);
    hint = installed ? ` To follow its removal: modwarden status ${name} --wait` : '';
    return withoutEntry(kyma, name);
  });
  if (changed) print(`module "${name}" disabled.${hint}`);
  else print(`module "${name}" is not enabled.${didYouMean(name, enabled)}`);
}

export function disableCommand(): Command {
  const command = new Command('disable')
    .description('take a module out of the Kyma, which removes it once nobody needs it')
    .argument('<module>', 'its name in the Kyma');
  return addClusterOptions(command)
    .addHelpText('after', '\nExample:\n  modwarden disable keda')
    .action((name: string, flags: ClusterFlags) => withCluster(flags, (session) => disable(session, name)));
}
