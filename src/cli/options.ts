// Flags that several commands share, and how flags are read from the environment.
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { InputError, messageOf } from '../api/errors.ts';
import { DEFAULT_NAMESPACE, isNamespaceName } from '../api/names.ts';
import type { GroupKind } from '../api/object.ts';
import { moduleName, version } from '../api/schemas/parts.ts';
import { requirementsOf } from '../api/selector.ts';
import type { Kubeconfig } from '../kube/credentials.ts';
import { isHostPattern } from '../sources/host-pattern.ts';

export function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('Give a port from 1 to 65535.');
}

export function parseNamespace(text: string): string {
  if (isNamespaceName(text)) return text;
  throw new InvalidArgumentError('A namespace has up to 63 lower-case letters, digits and dashes.');
}

export function kubeconfigOption(): Option {
  return new Option(
    '--kubeconfig <file>',
    "the cluster (default: KUBECONFIG, else the pod's ServiceAccount)",
  );
}

export function namespaceOption(): Option {
  return new Option('-n, --namespace <name>', 'where Kymas, Manifests and the catalogue are')
    .default(DEFAULT_NAMESPACE)
    .argParser(parseNamespace);
}

export function modeOption(): Option {
  return new Option('--mode <mode>', 'whether a Kyma manages the cluster that it is in, or a runtime')
    .choices(['single-cluster', 'control-plane'])
    .default('single-cluster');
}

export function kymaOption(): Option {
  return new Option('--kyma <name>', 'on a control plane: the runtime that has this Kyma');
}

export function kymaSelectorOption(
  description: string = "manage only the control plane's Kymas that have these labels",
): Option {
  return new Option('--kyma-selector <selector>', description).argParser((text) => {
    try {
      requirementsOf(text);
      return text;
    } catch (error) {
      throw new InvalidArgumentError(messageOf(error));
    }
  });
}

export function allowedHostsOption(): Option {
  return new Option(
    '--allowed-hosts <hosts>',
    'the hosts that monitors and Datasources may name, such as ghcr.io,*.example.com:8443; repeatable (default: any)',
  ).argParser((text, earlier?: string[]) => {
    const hosts = text.split(',').map((host) => host.trim().toLowerCase());
    if (hosts.every(isHostPattern)) return [...(earlier ?? []), ...hosts];
    throw new InvalidArgumentError(
      'Give host, host:port or *.domain, with no scheme or path, and commas between them.',
    );
  });
}

export function contractOption(): Option {
  return new Option(
    '--contract <id=deny|warn|off>',
    'override a contract; repeatable, or comma-separated',
  ).argParser((text, earlier?: string[]) => [
    ...(earlier ?? []),
    ...text.split(',').map((override) => override.trim()),
  ]);
}

/** The files to read, or none for the pod's own credentials. A server never guesses at ~/.kube/config. */
export function serverKubeconfigs(flag: string | undefined): Kubeconfig[] {
  const paths = flag === undefined ? (process.env.KUBECONFIG ?? '').split(delimiter).filter(Boolean) : [flag];
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port = '443' } = process.env;
  if (paths.length > 0) return paths;
  // The library takes these ports for plain HTTP.
  if (host) return ['80', '8001', '8080'].includes(port) ? [] : [{ host, port }];
  throw new InputError('no cluster is given, and this is not a pod. Pass --kubeconfig, or set KUBECONFIG.');
}

export function binarySearch(): { assets?: string; path: string[]; cacheDirectory: string } {
  const { KUBEBUILDER_ASSETS, PATH = '', XDG_CACHE_HOME } = process.env;
  const cacheDirectory = join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'modwarden');
  return { assets: KUBEBUILDER_ASSETS, path: PATH.split(delimiter).filter(Boolean), cacheDirectory };
}

function valueOf(option: Option, text: string): unknown {
  if (option.required) return option.parseArg ? option.parseArg(text, undefined) : text;
  if (!/^(true|false|1|0)$/i.test(text)) throw new Error('Give true or false.');
  return /^(true|1)$/i.test(text) !== option.negate;
}

/** Lets MODWARDEN_<FLAG> stand in for each flag. commander's own way would read `=false` as true. */
export function readFlagsFromEnvironment(command: Command): void {
  for (const option of command.options) {
    const variable = `MODWARDEN_${option.name().toUpperCase().replaceAll('-', '_')}`;
    const text = process.env[variable];
    if (!text || command.getOptionValueSource(option.attributeName()) === 'cli') continue;
    // Kubernetes sets MODWARDEN_PORT=tcp://… in every pod beside a Service named modwarden.
    if (text.startsWith('tcp://')) continue;
    try {
      command.setOptionValueWithSource(option.attributeName(), valueOf(option, text), 'env');
    } catch (error) {
      throw new InputError(`${variable} is ${JSON.stringify(text)}. ${messageOf(error)}`, { cause: error });
    }
  }
}

// A kind that does not exist has no objects, so a plural or a version taken for one would guard nothing.
export function parseKind(text: string): GroupKind {
  const [, kind, group = ''] =
    /^([A-Z][A-Za-z0-9]*)(?:\.((?!v\d+((alpha|beta)\d+)?(\.|$))[a-z0-9.-]+))?$/.exec(text) ?? [];
  if (kind !== undefined) return { group, kind };
  throw new InvalidArgumentError('Write a kind as Kind.group, with no version, such as Queue.example.com.');
}

export function collectKinds(text: string, earlier?: GroupKind[]): GroupKind[] {
  return [...(earlier ?? []), parseKind(text)];
}

export function parseChannel(text: string): string {
  if (/^[a-z]{3,32}$/.test(text)) return text;
  throw new InvalidArgumentError('A channel has 3 to 32 lower-case letters.');
}

/** Release tags usually start with a v, which is no part of the version. */
export function parseVersion(text: string): string {
  const bare = text.replace(/^v/, '');
  if (bare !== '' && new RegExp(version.pattern).test(bare)) return bare;
  throw new InvalidArgumentError('Give a semantic version, such as 1.2.3.');
}

export function parseModuleName(text: string): string {
  if (text !== '' && text.length < moduleName.maxLength && new RegExp(moduleName.pattern).test(text))
    return text;
  throw new InvalidArgumentError("A module's name has up to 63 lower-case letters, digits and dashes.");
}

const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000 };

export function parseDuration(text: string): number {
  if (!/^(\d+[hms])*\d+[hms]?$/.test(text))
    throw new InvalidArgumentError('Give a duration, such as 90s, 5m or 1h30m.');
  return [...text.matchAll(/(\d+)([hms]?)/g)].reduce(
    (ms, [, count, unit]) => ms + Number(count) * (UNIT_MS[unit || 's'] ?? 0),
    0,
  );
}
