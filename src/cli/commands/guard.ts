import { Command, InvalidArgumentError } from 'commander';
import { pino } from 'pino';
import { MODULE_NAMESPACE } from '../../api/names.ts';
import type { GroupKind } from '../../api/object.ts';
import { startGuard } from '../../manager/finalizer-guard.ts';
import { serverKubeconfigs } from '../environment.ts';
import { collectKinds, kubeconfigOption, parseKind, parseNamespace } from '../options.ts';
import { interruption } from '../signals.ts';

interface Flags {
  kubeconfig?: string;
  cr: GroupKind & { name: string };
  namespace: string;
  finalizer: string;
  watch: GroupKind[];
  selector?: string;
  watchNamespace?: string;
}

function parseCr(text: string): Flags['cr'] {
  const [kind = '', name, ...extra] = text.split('/');
  if (name && extra.length === 0) return { ...parseKind(kind), name };
  throw new InvalidArgumentError('Write it as Kind.group/name, such as Broker.example.com/default.');
}

async function run(flags: Flags): Promise<void> {
  const { interrupted } = interruption();
  const log = pino({ base: undefined });
  const scope = { namespace: flags.watchNamespace, labelSelector: flags.selector };
  const running = await startGuard(serverKubeconfigs(flags.kubeconfig), {
    defaultCr: { ...flags.cr, namespace: flags.namespace },
    finalizer: flags.finalizer,
    watch: flags.watch.map((kind) => ({ ...kind, ...scope })),
    log,
  });
  log.info({ finalizer: flags.finalizer }, 'started');
  await interrupted;
  await running.stop();
}

const HELP = `
Example:
  modwarden guard --cr Broker.example.com/default --finalizer example.com/broker --watch Queue.example.com`;

export function guardCommand(): Command {
  return new Command('guard')
    .description("hold a manager's finalizer on its default CR until no associated resource is left")
    .requiredOption('--cr <Kind.group/name>', 'the default CR', parseCr)
    .option('-n, --namespace <name>', "the default CR's namespace", parseNamespace, MODULE_NAMESPACE)
    .requiredOption('--finalizer <name>', "as in the template's modwarden.dev/manager-finalizer")
    .requiredOption('--watch <Kind.group>', 'an associated kind; repeatable', collectKinds)
    .option('-l, --selector <selector>', 'count only objects with these labels')
    .option('--watch-namespace <name>', 'count only objects in this namespace', parseNamespace)
    .addOption(kubeconfigOption())
    .addHelpText('after', HELP)
    .action(run);
}
