import { Command, Option } from 'commander';
import { DEFAULT_NAMESPACE } from '../../api/names.ts';
import type { CommandSession } from '../../modules/reader.ts';
import type { Editor } from '../../publish/editor.ts';
import type { EntryWish } from '../../publish/entries.ts';
import { shellWord } from '../../text/wording.ts';
import { addClusterOptions, type ClusterFlags, withCluster } from '../connect.ts';
import { kymaOption, parseChannel, parseModuleName, parseVersion } from '../options.ts';
import { print, say } from '../output.ts';

export async function editorOf({ cluster, lifecycle }: CommandSession): Promise<Editor> {
  const { Editor } = await import('../../publish/editor.ts');
  return new Editor(cluster.client, lifecycle, (warning) => say(`Warning: ${warning}`));
}

/** Edits the Kyma that counts, which on a control plane is in the runtime that `name` says. */
export async function editKyma(
  session: CommandSession,
  name: string | undefined,
  change: Parameters<Editor['editKyma']>[0],
): Promise<boolean> {
  const { atKyma } = await import('../../fleet/target.ts');
  return atKyma(session, name, async (there) => (await editorOf(there)).editKyma(change));
}

export type TargetFlags = ClusterFlags & { kyma?: string };

/** With the flags that chose the cluster, or it would ask another. */
export function commandFor(
  { kyma, context, kubeconfig, namespace }: TargetFlags,
  ...words: string[]
): string {
  const given = {
    kyma,
    context,
    kubeconfig,
    namespace: namespace === DEFAULT_NAMESPACE ? undefined : namespace,
  };
  const flags = Object.entries(given).flatMap(([flag, value]) =>
    value === undefined ? [] : [`--${flag}`, value],
  );
  return ['modwarden', ...words, ...flags].map(shellWord).join(' ');
}

export async function enable(session: CommandSession, wish: EntryWish, flags: TargetFlags): Promise<void> {
  const { withEntry } = await import('../../publish/entries.ts');
  let pinned: string | undefined;
  const changed = await editKyma(session, flags.kyma, (kyma) => {
    pinned = kyma?.spec?.modules?.find(({ name }) => name === wish.name)?.version;
    return withEntry(kyma, wish, session.namespace);
  });
  if (pinned !== undefined && wish.version === undefined) {
    say(
      `Warning: it is pinned to ${pinned}. To follow its channel: ${commandFor(flags, 'enable', wish.name, '--no-version')}`,
    );
  }
  print(
    `module "${wish.name}" ${changed ? 'enabled' : 'is enabled already'}. To follow it: ${commandFor(flags, 'status', wish.name, '--wait')}`,
  );
}

export function enableCommand(): Command {
  const command = new Command('enable')
    .description('add a module to the Kyma, or change its entry; the Kyma is created if there is none')
    .argument('<module>', 'its name in the catalogue', parseModuleName)
    .option('--channel <name>', "follow this channel instead of the Kyma's", parseChannel)
    .option('--version <version>', 'pin this version, whatever the channel offers', parseVersion)
    .option('--no-version', 'take the pin away, and follow the channel again')
    .addOption(
      new Option('--policy <policy>', 'whether Modwarden makes and deletes the default CR').choices([
        'CreateAndDelete',
        'Ignore',
      ]),
    );
  return addClusterOptions(command.addOption(kymaOption()))
    .addHelpText('after', '\nExample:\n  modwarden enable keda --channel fast')
    .action((name: string, flags: TargetFlags & Omit<EntryWish, 'name'>) =>
      withCluster(flags, (session) => enable(session, { ...flags, name }, flags)),
    );
}
