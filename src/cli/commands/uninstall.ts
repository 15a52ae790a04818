import { createInterface } from 'node:readline';
import { Argument, Command } from 'commander';
import { summarise } from '../../api/describe.ts';
import { moduleOf } from '../../api/manifest.ts';
import { type ComponentName, COMPONENTS, installedName, MODULES_COMPONENT } from '../../api/names.ts';
import { isTerminating, type KubeObject } from '../../api/object.ts';
import { kindsOf } from '../../api/own-kinds.ts';
import { crdNameOf, CRDS, LEASES, MANIFESTS, NAMESPACES } from '../../api/resources.ts';
import { removeRuntimeWebhooks } from '../../fleet/with-runtime.ts';
import { findInstalled, uninstall } from '../../install/uninstall.ts';
import type { CommandSession } from '../../modules/reader.ts';
import { type ClusterChoice, commandText } from '../../problems/command.ts';
import { InputError } from '../../problems/errors.ts';
import { inert } from '../../text/wording.ts';
import { withCluster } from '../connect.ts';
import { addClusterOptions, type ClusterFlags, kymaSelectorOption } from '../options.ts';
import { print, say } from '../output.ts';

async function agrees(): Promise<boolean> {
  process.stderr.write('Go ahead? [y/N] ');
  for await (const line of createInterface({ input: process.stdin })) return /^y(es)?$/i.test(line.trim());
  throw new InputError('there was no answer, so nothing was changed. Pass --yes to go ahead unasked.');
}

/** Shows what would change, and rejects unless the user agrees. */
async function confirm(deleted: readonly KubeObject[], released: readonly KubeObject[] = []): Promise<void> {
  if (deleted.length > 0) say(`It deletes:\n  ${deleted.map((object) => summarise([object])).join('\n  ')}`);
  if (released.length > 0) say(`It takes its finalizers off ${summarise(released)}.`);
  if (!(await agrees())) throw new Error('nothing was changed.');
}

function deleteCrds(component: ComponentName, choice: ClusterChoice): string {
  const crds = kindsOf(component).map(({ resource }) => crdNameOf(resource));
  return commandText(['kubectl', 'delete', 'crd', ...crds], choice);
}

interface Flags extends ClusterFlags {
  yes?: boolean;
  kymaSelector?: string;
}

async function removeAddOn(session: CommandSession, component: ComponentName, { yes }: Flags): Promise<void> {
  const { cluster, lifecycle, namespace, choice } = session;
  const target = { component, namespace };
  const name = installedName(component);
  const module = (await lifecycle.manifests()).find(({ status }) =>
    status?.synced?.some((entry) => entry.kind === 'Deployment' && entry.name === name),
  );
  // The core would put it back at once.
  if (module && (await cluster.client.get(LEASES, { namespace, name: MODULES_COMPONENT })))
    throw new InputError(`${name} is installed as a module.`, {
      remedy: 'Run',
      command: ['modwarden', 'disable', moduleOf(module)],
    });
  const { webhooks, server } = await findInstalled(cluster, target);
  if (!yes) {
    say(`This stops ${name} in ${namespace}, on ${await cluster.client.server()}.`);
    await confirm([...webhooks, ...server]);
  }
  await uninstall(cluster, target, print);
  if (component === 'protect') return print(`${name} is uninstalled. Deletions are no longer judged.`);
  print(`${name} is uninstalled. Its CRDs and objects stay, and so does what it wrote.`);
  print(`To drop its CRDs too, delete their objects, then: ${deleteCrds(component, choice)}`);
}

async function removeCore(session: CommandSession, { yes, kymaSelector }: Flags): Promise<void> {
  const { cluster, namespace, choice } = session;
  const target = { component: 'modules', namespace, kymaSelector } as const;
  const { webhooks, server, held } = await findInstalled(cluster, target);
  if (kymaSelector !== undefined && webhooks.length + server.length === 0)
    throw new InputError(
      `no deployment has the selector ${JSON.stringify(kymaSelector)}. Give it exactly as it was installed.`,
    );
  if (!yes) {
    const what = kymaSelector === undefined ? 'Modwarden' : 'one shard of Modwarden';
    say(`This stops ${what} in ${namespace}, on ${await cluster.client.server()}. Its modules keep running.`);
    await confirm([...webhooks, ...server], held);
  }
  await uninstall(cluster, target, print);
  if (kymaSelector !== undefined)
    return print(
      "The shard is uninstalled. Its runtimes' Kymas cannot be edited until another deployment's selector matches them.",
    );
  for (const left of await removeRuntimeWebhooks(cluster.client, namespace, print)) {
    say(inert(left));
    process.exitCode = 1;
  }
  print('Modwarden is uninstalled, and its modules keep running.');
  const holders = await Promise.all([
    cluster.client.get(NAMESPACES, { name: namespace }),
    cluster.client.get(CRDS, { name: crdNameOf(MANIFESTS) }),
  ]);
  if (holders.some((holder) => !holder || isTerminating(holder))) return;
  print('Its CRDs and records stay, so that installing it again resumes.');
  print(`To drop those too: ${deleteCrds('modules', choice)}`);
}

async function run(session: CommandSession, named: readonly ComponentName[], flags: Flags): Promise<void> {
  if (flags.kymaSelector !== undefined && named.some((component) => component !== 'modules'))
    throw new InputError(
      '--kyma-selector names a shard of the modules. Uninstall the other components apart.',
    );
  // The core goes first, since it may be what keeps an add-on installed.
  if (named.length === 0 || named.includes('modules')) await removeCore(session, flags);
  for (const component of new Set(named))
    if (component !== 'modules') await removeAddOn(session, component, flags);
}

export function uninstallCommand(): Command {
  const command = new Command('uninstall')
    .description('remove Modwarden and its webhooks, leaving modules running')
    .addArgument(new Argument('[component...]', 'what to remove (default: modules)').choices(COMPONENTS))
    .addOption(kymaSelectorOption('remove only the shard that was installed with this selector'))
    .option('-y, --yes', 'do not ask first');
  return addClusterOptions(command)
    .addHelpText(
      'after',
      '\nIt works while Modwarden is down, and may be run again.\n\nExample:\n  modwarden uninstall --context staging',
    )
    .action((named: ComponentName[], flags: Flags) =>
      withCluster(flags, (session) => run(session, named, flags), 'optional'),
    );
}
