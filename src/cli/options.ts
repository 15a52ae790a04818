// Flags that several commands share.
import { type Command, InvalidArgumentError, Option } from 'commander';
import { durationMs } from '../api/duration.ts';
import { DEFAULT_NAMESPACE, isNamespaceName } from '../api/names.ts';
import type { GroupKind } from '../api/object.ts';
import { moduleName, version } from '../api/schemas/parts.ts';
import { requirementsOf } from '../api/selector.ts';
import { isHostPattern } from '../http/addresses/host-pattern.ts';
import type { ReleaseName } from '../operators/helm-release.ts';
import type { ClusterChoice } from '../problems/command.ts';
import { InputError, messageOf } from '../problems/errors.ts';
import { remedyText } from '../problems/problem.ts';
import {
  isRepositoryPath,
  parseRegistry,
  type RegistryAddress,
} from '../sources/references/registry-address.ts';

export function parseNumberUpTo(max: number, noun: string): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Give a ${noun} from 1 to ${max}.`);
  };
}

export function parseNamespace(text: string): string {
  if (isNamespaceName(text)) return text;
  throw new InvalidArgumentError('A namespace has up to 63 lower-case letters, digits and dashes.');
}

export function kubeconfigOption(): Option {
  const description = "the cluster (default: KUBECONFIG, else the pod's ServiceAccount)";
  return new Option('--kubeconfig <file>', description);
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
    'the hosts that monitors and Datasources may name, such as github.com,*.example.com:8443; repeatable (default: any)',
  ).argParser((text, earlier?: string[]) => {
    const hosts = text.split(',').map((host) => host.trim().toLowerCase());
    if (hosts.every(isHostPattern)) return [...(earlier ?? []), ...hosts];
    throw new InvalidArgumentError(
      'Give host, host:port or *.domain, with no scheme or path, and commas between them.',
    );
  });
}

function collectOverrides(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(',').map((override) => override.trim())];
}

export function contractOption(): Option {
  const description = 'override a contract; repeatable, or comma-separated';
  return new Option('--contract <id=deny|warn|off>', description).argParser(collectOverrides);
}

// A kind that does not exist has no objects, so a plural or a version taken for one would guard nothing.
export function parseKind(text: string): GroupKind {
  const [, kind, group = ''] =
    /^([A-Z][A-Za-z0-9]*)(?:\.((?!v\d+((alpha|beta)\d+)?(\.|$))[a-z0-9.-]+))?$/.exec(text) ?? [];
  if (kind !== undefined) return { group, kind };
  throw new InvalidArgumentError('Write a kind as Kind.group, with no version, such as Queue.example.com.');
}

export function collectKinds(text: string, earlier: GroupKind[] = []): GroupKind[] {
  return [...earlier, parseKind(text)];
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

export function parseRelease(text: string): ReleaseName {
  const [, namespace = '', name = ''] = /^([^/]+)\/([a-z0-9.-]{1,53})$/.exec(text) ?? [];
  if (isNamespaceName(namespace)) return { namespace, name };
  throw new InvalidArgumentError('Write it as namespace/release. helm list --all-namespaces shows both.');
}

export function parseDuration(text: string): number {
  const ms = durationMs(/\d$/.test(text) ? `${text}s` : text);
  if (ms !== undefined) return ms;
  throw new InvalidArgumentError('Give a duration, such as 90s, 5m or 1h30m.');
}

export interface RegistryFlags {
  ociRegistryHost?: RegistryAddress;
  modulesRepositorySubpath?: string;
}

function parseHost(text: string): RegistryAddress {
  try {
    return parseRegistry(text);
  } catch (error) {
    throw error instanceof InputError ? new InvalidArgumentError(remedyText(error.explanation)) : error;
  }
}

function parseSubpath(text: string): string {
  const path = text.replaceAll(/^\/+|\/+$/g, '');
  if (path === '' || isRepositoryPath(path)) return path;
  throw new InvalidArgumentError('Give a path in lower case, such as team/modules.');
}

export function addRegistryOptions(command: Command): Command {
  return command
    .option(
      '--oci-registry-host <host[/path]>',
      'the OCI registry that holds OCM components; http:// selects plain HTTP',
      parseHost,
    )
    .option('--modules-repository-subpath <path>', 'where in that registry they are', parseSubpath);
}

export interface ClusterFlags {
  kubeconfig?: string;
  context?: string;
  namespace: string;
  kyma?: string;
}

/** The flags for the commands that we print. */
export function clusterChoice(flags: Partial<ClusterFlags>): ClusterChoice {
  const { kubeconfig, context, kyma, namespace } = flags;
  return { kubeconfig, context, kyma, namespace: namespace === DEFAULT_NAMESPACE ? undefined : namespace };
}

export function addClusterOptions(command: Command): Command {
  return addConnectionOptions(command.addOption(namespaceOption()));
}

/** For a command that needs nothing of Modwarden's in the cluster. */
export function addConnectionOptions(command: Command): Command {
  return command
    .option('--kubeconfig <file>', 'the cluster (default: KUBECONFIG, else ~/.kube/config)')
    .option('--context <name>', "the kubeconfig's context to use");
}

export function formatOption(): Option {
  return new Option('-o, --output <format>', 'the format').choices(['text', 'json']).default('text');
}
