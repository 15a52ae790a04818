import { Command, InvalidArgumentError, Option } from 'commander';
import type { IgnoreRule, Kyma, ModuleEntry } from '../../api/kinds.ts';
import { entryOf } from '../../api/kyma.ts';
import { ruleFor } from '../../apply/patches/ignore.ts';
import { findTarget, readManifests, withKyma } from '../../fleet/kyma-target.ts';
import type { CommandSession } from '../../modules/reader.ts';
import { commandText, forCluster } from '../../problems/command.ts';
import { ClusterEditor, type Edit } from '../../publish/editor.ts';
import { type EntryEdit, formerEntry, withEntry } from '../../publish/entries.ts';
import { withCluster } from '../connect.ts';
import {
  addClusterOptions,
  type ClusterFlags,
  kymaOption,
  parseChannel,
  parseModuleName,
  parseVersion,
} from '../options.ts';
import { print, say } from '../output.ts';

export function editorOf({ cluster, lifecycle, choice }: CommandSession): ClusterEditor {
  return new ClusterEditor(cluster.client, lifecycle, (warning) =>
    say(`Warning: ${forCluster(warning, choice)}`),
  );
}

/** Edits the Kyma that counts, which on a control plane is in the runtime that `--kyma` names. */
export function editKyma(session: CommandSession, change: Edit<Kyma>): Promise<boolean> {
  return withKyma(session, (there) => editorOf(there).editKyma(change));
}

export async function enable(session: CommandSession, edit: EntryEdit): Promise<void> {
  const manifests = await readManifests(session, await findTarget(session));
  let pinned: string | undefined;
  let former: ModuleEntry | undefined;
  const changed = await editKyma(session, (kyma) => {
    former = kyma && formerEntry(kyma, edit.name, manifests);
    pinned = (former ?? (kyma && entryOf(kyma, edit.name)))?.version;
    return withEntry(kyma, edit, session.namespace, former);
  });
  if (pinned !== undefined && edit.version === undefined) {
    const unpin = commandText(['modwarden', 'enable', edit.name, '--no-version'], session.choice);
    say(`Warning: it is pinned to ${pinned}. To follow its channel: ${unpin}`);
  }
  const follow = commandText(['modwarden', 'status', edit.name, '--wait'], session.choice);
  const enabled = former ? 'enabled again, with the entry that it had' : 'enabled';
  print(`module "${edit.name}" ${changed ? enabled : 'is enabled already'}. To follow it: ${follow}`);
}

function collectIgnored(text: string, earlier: IgnoreRule[] = []): IgnoreRule[] {
  const [, kind, name, pointer] = /^([A-Z]\w*)\/([^/]+):(\/.+)$/.exec(text) ?? [];
  if (kind && name && pointer) return [...earlier, ruleFor({ kind, name }, [pointer])];
  throw new InvalidArgumentError(
    'Write it as Kind/name:/pointer, such as Deployment/manager:/spec/replicas.',
  );
}

export function enableCommand(): Command {
  const policy = new Option('--policy <policy>', 'whether Modwarden makes and deletes the default CR');
  const command = new Command('enable')
    .description('add a module to the Kyma, or change its entry; the Kyma is created if there is none')
    .argument('<module>', 'its name in the catalogue', parseModuleName)
    .option('--channel <name>', "follow this channel instead of the Kyma's", parseChannel)
    .option('--version <version>', 'pin this version, whatever the channel offers', parseVersion)
    .option('--no-version', 'take the pin away, and follow the channel again')
    .option(
      '--ignore <Kind/name:/pointer>',
      'leave this field to others once it is created; repeatable',
      collectIgnored,
    )
    .addOption(policy.choices(['CreateAndDelete', 'Ignore']));
  return addClusterOptions(command.addOption(kymaOption()))
    .addHelpText('after', '\nExample:\n  modwarden enable keda --channel fast')
    .action((name: string, flags: ClusterFlags & Omit<EntryEdit, 'name'>) =>
      withCluster(flags, (session) => enable(session, { ...flags, name })),
    );
}
