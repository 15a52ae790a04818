import { createInterface } from 'node:readline';
import { Argument, Command } from 'commander';
import { InputError } from '../api/errors.ts';
import { isTerminating } from '../api/object.ts';
import { crdNameOf, CRDS, LIFECYCLE_KINDS, MANIFESTS, NAMESPACES } from '../api/resources.ts';
import { inert, summarise } from '../api/wording.ts';
import { addClusterOptions, type ClusterFlags, type Session, withCluster } from './connect.ts';
import { kymaSelectorOption } from './options.ts';
import { print, say } from './output.ts';

async function agrees(): Promise<boolean> {
  process.stderr.write('Go ahead? [y/N] ');
  for await (const line of createInterface({ input: process.stdin })) return /^y(es)?$/i.test(line.trim());
  throw new InputError('there was no answer, so nothing was changed. Pass --yes to go ahead unasked.');
}

interface Flags extends ClusterFlags {
  yes?: boolean;
  kymaSelector?: string;
}

async function run({ cluster, namespace }: Session, { yes, kymaSelector }: Flags): Promise<void> {
  const { findFootprint, uninstall } = await import('../install/uninstall.ts');
  const { removeRuntimeWebhooks } = await import('../fleet/visit.ts');
  const extent = { namespace, kymaSelector };
  const { webhooks, server, held } = await findFootprint(cluster, extent);
  if (kymaSelector !== undefined && webhooks.length + server.length === 0)
    throw new InputError(
      `no deployment has the selector ${JSON.stringify(kymaSelector)}. Give it exactly as it was installed.`,
    );
  if (!yes) {
    say(
      `This stops ${kymaSelector === undefined ? '' : 'one shard of '}Modwarden in ${namespace}, on ${await cluster.client.server()}. Its modules keep running.`,
    );
    if (webhooks.length + server.length > 0)
      say(`It deletes:\n  ${[...webhooks, ...server].map((object) => summarise([object])).join('\n  ')}`);
    if (held.length > 0) say(`It takes its finalizers off ${summarise(held)}.`);
    if (!(await agrees())) throw new Error('nothing was changed.');
  }
  await uninstall(cluster, extent, print);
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
  print(`To drop those too: kubectl delete crd ${LIFECYCLE_KINDS.map(crdNameOf).join(' ')}`);
}

export function uninstallCommand(): Command {
  const command = new Command('uninstall')
    .description('remove Modwarden and its webhooks, leaving modules running')
    .addArgument(new Argument('[component...]', 'what to remove').choices(['modules']))
    .addOption(kymaSelectorOption('remove only the shard that was installed with this selector'))
    .option('-y, --yes', 'do not ask first');
  return addClusterOptions(command)
    .addHelpText(
      'after',
      '\nIt works while Modwarden is down, and may be run again.\n\nExample:\n  modwarden uninstall --context staging',
    )
    .action((_components: string[], flags: Flags) =>
      withCluster(flags, (session) => run(session, flags), 'optional'),
    );
}
