import { Argument, Command, InvalidArgumentError } from 'commander';
import { InputError, messageOf } from '../api/errors.ts';
import { addLifecycleOptions, type LifecycleFlags, lifecycleSettings } from './lifecycle-options.ts';
import type { ModulesOptions } from './modules-component.ts';
import {
  contractOption,
  kubeconfigOption,
  kymaSelectorOption,
  modeOption,
  namespaceOption,
  parseDuration,
  parsePort,
  readFlagsFromEnvironment,
  serverKubeconfigs,
} from './options.ts';
import { interruption } from './signals.ts';

interface Flags extends LifecycleFlags {
  kubeconfig?: string;
  namespace: string;
  mode: string;
  kymaSelector?: string;
  runtimeWebhookUrl?: URL;
  bind: string;
  port: number;
  metricsPort: number;
  webhookUrl?: URL;
  webhooks: boolean;
  contract?: string[];
  failClosed?: boolean;
  tlsDir?: string;
  clientCa?: string;
  shutdownDelay?: number;
}

function parseWebhookUrl(text: string): URL {
  const url = URL.parse(text);
  if (url?.protocol === 'https:' && url.href === url.origin + url.pathname) return url;
  throw new InvalidArgumentError('Give an https:// URL with no user, query or fragment.');
}

function fleetOf({
  mode,
  kymaSelector,
  runtimeWebhookUrl: runtimeUrl,
  webhooks,
}: Flags): ModulesOptions['fleet'] {
  if (runtimeUrl && !webhooks)
    throw new InputError('--runtime-webhook-url needs the webhooks. Leave out one of it and --no-webhooks.');
  if (mode === 'control-plane') return { kymaSelector, runtimeUrl };
  if (kymaSelector === undefined && !runtimeUrl) return undefined;
  throw new InputError(
    `${runtimeUrl ? '--runtime-webhook-url' : '--kyma-selector'} is for a control plane. Add --mode control-plane.`,
  );
}

async function serve(flags: Flags): Promise<void> {
  const fleet = fleetOf(flags);
  const { interrupted } = interruption();
  const [{ pino }, { rulebook }, { startModules }] = await Promise.all([
    import('pino'),
    import('../../webhooks/rulebook.ts'),
    import('./modules-component.ts'),
  ]);
  const contracts = rulebook(flags.contract ?? []);
  const log = pino({ base: undefined });
  const component = await startModules({
    kubeconfigs: serverKubeconfigs(flags.kubeconfig),
    namespace: flags.namespace,
    fleet,
    ...(await lifecycleSettings(flags)),
    health: { host: flags.bind, port: flags.metricsPort },
    admission: flags.webhooks
      ? {
          contracts,
          address: { host: flags.bind, port: flags.port },
          url: flags.webhookUrl,
          failClosed: flags.failClosed,
          tlsDirectory: flags.tlsDir,
          clientCaFile: flags.clientCa,
        }
      : undefined,
    log,
  });
  log.info({ namespace: flags.namespace, mode: flags.mode, webhooks: flags.webhooks }, 'started');
  if (fleet && !fleet.runtimeUrl && flags.webhooks)
    log.warn({}, 'runtimes get no webhooks without --runtime-webhook-url');
  await Promise.race([interrupted, component.uninstalled]);
  // A Service takes some seconds to stop sending to a pod that is ending.
  await component.stop(flags.shutdownDelay ?? (flags.webhookUrl ? 1000 : 5000));
  log.info({}, 'stopped');
}

/** Refuses what `serve` would refuse before it starts. */
export function checkServeArguments(args: readonly string[]): void {
  const command = serveCommand()
    .exitOverride()
    .configureOutput({ outputError() {} });
  try {
    const [unknown] = command.parseOptions([...args]).unknown;
    if (unknown !== undefined) throw new Error(`it has no flag ${unknown}. See modwarden serve --help.`);
    fleetOf(command.opts<Flags>());
  } catch (error) {
    throw new InputError(
      `serve would not start with these --arg: ${messageOf(error).replace(/^error: /, '')}`,
    );
  }
}

export function serveCommand(): Command {
  const command = new Command('serve')
    .description('run the admission webhooks and the reconciler')
    .addArgument(new Argument('[component]', 'what to run').choices(['modules']).default('modules'))
    .addOption(kubeconfigOption())
    .addOption(namespaceOption())
    .addOption(modeOption())
    .addOption(kymaSelectorOption())
    .option('--bind <address>', 'the address to listen on', '0.0.0.0')
    .option('--port <port>', 'the HTTPS port of the webhooks', parsePort, 9443)
    .option('--metrics-port <port>', 'the HTTP port of /metrics, /healthz and /readyz', parsePort, 8080)
    .option('--webhook-url <url>', 'register the webhooks at this URL instead of by Service', parseWebhookUrl)
    .option(
      '--runtime-webhook-url <url>',
      "where the runtimes' API servers reach the webhooks",
      parseWebhookUrl,
    )
    .option('--no-webhooks', 'run only the reconciler')
    .option(
      '--tls-dir <folder>',
      'serve tls.crt and tls.key from here, with ca.crt, instead of making a certificate',
    )
    .option('--client-ca <file>', 'answer only clients whose certificate this CA signed')
    .option(
      '--shutdown-delay <duration>',
      'how long to keep answering after SIGTERM (default: 5s, or 1s with --webhook-url)',
      parseDuration,
    )
    .addOption(contractOption())
    .option('--fail-closed', 'while Modwarden is down, refuse every request that it would judge');
  return addLifecycleOptions(command)
    .addHelpText(
      'after',
      `
Each flag can also be set as MODWARDEN_<FLAG>, such as MODWARDEN_METRICS_PORT=8081.

Examples:
  modwarden serve --kubeconfig FILE --bind 127.0.0.1 --webhook-url https://127.0.0.1:9443
  modwarden serve --mode control-plane --runtime-webhook-url https://modwarden.example.com`,
    )
    .hook('preAction', readFlagsFromEnvironment)
    .action((_component: string, flags: Flags) => serve(flags));
}
