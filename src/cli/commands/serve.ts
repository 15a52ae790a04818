import { Argument, Command, InvalidArgumentError } from 'commander';
import { pino } from 'pino';
import { rulebook } from '../../../webhooks/contracts/rulebook.ts';
import { type ComponentName, COMPONENTS } from '../../api/names.ts';
import { InputError, messageOf } from '../../problems/errors.ts';
import type { Component, ComponentOptions } from '../../server/component.ts';
import type { ModulesOptions } from '../../server/modules.ts';
import { proxies, readFlagsFromEnvironment, serverKubeconfigs } from '../environment.ts';
import { addLifecycleOptions, type LifecycleFlags, lifecycleSettings } from '../lifecycle-options.ts';
import {
  allowedHostsOption,
  contractOption,
  kubeconfigOption,
  kymaSelectorOption,
  modeOption,
  namespaceOption,
  parseDuration,
  parseNumberUpTo,
} from '../options.ts';
import { interruption } from '../signals.ts';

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
  allowedHosts?: string[];
  failClosed?: boolean;
  tlsDir?: string;
  clientCa?: string;
  shutdownDelay?: number;
}

const parsePort = parseNumberUpTo(65_535, 'port');

/** Takes an IPv6 address with or without the brackets that it has in a URL. */
function parseBind(text: string): string {
  return text.replace(/^\[(.*)\]$/, '$1');
}

function parseWebhookUrl(text: string): URL {
  const url = URL.parse(text);
  if (url?.protocol === 'https:' && url.href === url.origin + url.pathname) return url;
  throw new InvalidArgumentError('Give an https:// URL with no user, query or fragment.');
}

function fleetOf(flags: Flags): ModulesOptions['fleet'] {
  const { mode, kymaSelector, runtimeWebhookUrl: runtimeUrl, webhooks } = flags;
  if (runtimeUrl && !webhooks)
    throw new InputError('--runtime-webhook-url needs the webhooks. Leave out one of it and --no-webhooks.');
  if (mode === 'control-plane') return { kymaSelector, runtimeUrl };
  if (kymaSelector === undefined && !runtimeUrl) return undefined;
  const flag = runtimeUrl ? '--runtime-webhook-url' : '--kyma-selector';
  throw new InputError(`${flag} is for a control plane. Add --mode control-plane.`);
}

// Flags that would otherwise be taken and do nothing.
const ONLY_FOR_MODULES =
  /^(mode|kyma-selector|runtime-webhook-url|image-mirror|oci-.*|modules-.*|.*maintenance-.*)$/;

function hasEffect(flag: string, component: ComponentName): boolean {
  if (component === 'modules') return flag !== 'allowed-hosts';
  // It asks no host, and its webhooks are all that it has.
  if (component === 'protect' && ['allowed-hosts', 'allow-http', 'no-webhooks'].includes(flag)) return false;
  return !ONLY_FOR_MODULES.test(flag);
}

function checkFlagsFit(command: Command, component: ComponentName): void {
  const stray = command.options.find(
    (option) =>
      command.getOptionValueSource(option.attributeName()) === 'cli' && !hasEffect(option.name(), component),
  );
  if (stray) throw new InputError(`${stray.long} has no effect on serve ${component}. Leave it out.`);
}

async function start(component: ComponentName, flags: Flags, options: ComponentOptions): Promise<Component> {
  const { log } = options;
  if (component === 'protect') return (await import('../../server/protect.ts')).startProtect(options);
  if (component !== 'modules') {
    const { allowHttp = false, allowedHosts } = flags;
    if (!allowedHosts)
      log.warn(
        {},
        "without --allowed-hosts, anyone who can create this add-on's objects can make this pod send requests to any host",
      );
    const { startAddOn } = await import('../../server/add-on.ts');
    return startAddOn(component, options, { allowHttp, allowedHosts, proxies: proxies() });
  }
  const fleet = fleetOf(flags);
  if (fleet && !fleet.runtimeUrl && flags.webhooks)
    log.warn({}, 'runtimes get no webhooks without --runtime-webhook-url');
  const settings = await lifecycleSettings(flags);
  return (await import('../../server/modules.ts')).startModules({ ...options, ...settings, fleet });
}

async function serve(component: ComponentName, flags: Flags, command: Command): Promise<void> {
  checkFlagsFit(command, component);
  if (component === 'modules') fleetOf(flags);
  const { interrupted } = interruption();
  const admission = {
    contracts: rulebook(flags.contract ?? []),
    address: { host: flags.bind, port: flags.port },
    url: flags.webhookUrl,
    failClosed: flags.failClosed,
    tlsDirectory: flags.tlsDir,
    clientCaFile: flags.clientCa,
  };
  const log = pino({ base: undefined });
  const running = await start(component, flags, {
    kubeconfigs: serverKubeconfigs(flags.kubeconfig),
    namespace: flags.namespace,
    health: { host: flags.bind, port: flags.metricsPort },
    admission: flags.webhooks ? admission : undefined,
    log,
  });
  const mode = component === 'modules' ? flags.mode : undefined;
  log.info({ component, namespace: flags.namespace, mode, webhooks: flags.webhooks }, 'started');
  await Promise.race([interrupted, running.uninstalled]);
  // A Service takes some seconds to stop sending to a pod that is ending.
  await running.stop(flags.shutdownDelay ?? (flags.webhookUrl ? 1000 : 5000));
  log.info({}, 'stopped');
}

/** Refuses what `serve` would refuse before it starts. */
export function checkServeArguments(component: ComponentName, args: readonly string[]): void {
  const command = serveCommand()
    .exitOverride()
    .configureOutput({ outputError() {} });
  try {
    const [unknown] = command.parseOptions([...args]).unknown;
    if (unknown !== undefined) throw new Error(`it has no flag ${unknown}. See modwarden serve --help.`);
    checkFlagsFit(command, component);
    fleetOf(command.opts<Flags>());
    rulebook(command.opts<Flags>().contract ?? []);
  } catch (error) {
    const why = messageOf(error).replace(/^error: /, '');
    throw new InputError(`serve would not start with these --arg: ${why}`);
  }
}

const HELP = `
Each flag can also be set as MODWARDEN_<FLAG>, such as MODWARDEN_METRICS_PORT=8081.

Examples:
  modwarden serve --kubeconfig FILE --bind 127.0.0.1 --webhook-url https://127.0.0.1:9443
  modwarden serve --mode control-plane --runtime-webhook-url https://modwarden.example.com
  modwarden serve protect --contract crd-drops-fields=deny
  modwarden serve monitors --allowed-hosts github.com,ghcr.io,pkg-containers.githubusercontent.com`;

export function serveCommand(): Command {
  const command = new Command('serve')
    .description('run the admission webhooks and the reconciler')
    .addArgument(new Argument('[component]', 'what to run').choices(COMPONENTS).default('modules'))
    .addOption(kubeconfigOption())
    .addOption(namespaceOption())
    .addOption(modeOption())
    .addOption(kymaSelectorOption())
    .option(
      '--bind <address>',
      'the address to listen on; 0.0.0.0 and :: each take all of IPv4 and IPv6',
      parseBind,
      '0.0.0.0',
    )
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
    .addOption(allowedHostsOption())
    .option('--fail-closed', 'while Modwarden is down, refuse every request that it would judge');
  return addLifecycleOptions(command)
    .addHelpText('after', HELP)
    .hook('preAction', readFlagsFromEnvironment)
    .action(serve);
}
