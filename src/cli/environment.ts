// What the commands take from their environment.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { isatty } from 'node:tty';
import type { Command, Option } from 'commander';
import type { Proxies } from '../http/client.ts';
import type { Kubeconfig } from '../kube/config/credentials.ts';
import type { Caller } from '../kube/config/files.ts';
import type { ProxyVariables } from '../kube/config/proxy.ts';
import { InputError, messageOf } from '../problems/errors.ts';
import { say } from './output.ts';

/** Upper case comes first, as in kubectl. */
function apiProxies(): ProxyVariables {
  const read = (name: string): string => process.env[name] || process.env[name.toLowerCase()] || '';
  return { HTTP_PROXY: read('HTTP_PROXY'), HTTPS_PROXY: read('HTTPS_PROXY'), NO_PROXY: read('NO_PROXY') };
}

const warned = new Set<string>();

// One for the process, because a command may connect more than once, and its user is to log in only once.
const caller: Caller = {
  variables: process.env,
  hasTerminal: isatty(0),
  logins: new Map(),
  pipes: new Map(),
  warn(warning) {
    if (!warned.has(warning)) say(`Warning: ${warning}`);
    warned.add(warning);
  },
};

function filesAt(paths: readonly string[], variables: ProxyVariables | undefined): Kubeconfig[] {
  return paths.map((path) => ({ path, caller, proxies: variables }));
}

function listedKubeconfigs(): string[] {
  const listed = [...new Set((process.env.KUBECONFIG ?? '').split(delimiter).filter(Boolean))];
  const present = listed.filter((path) => existsSync(path));
  // Where none of the listed files exists, reading one gives the error that names it.
  return present.length > 0 ? present : listed;
}

/** Undefined outside a pod. */
function podKubeconfigs(): Kubeconfig[] | undefined {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port = '443' } = process.env;
  return host ? [{ host, port }] : undefined;
}

/** A server never guesses at ~/.kube/config. */
export function serverKubeconfigs(flag: string | undefined): Kubeconfig[] {
  const paths = flag ? [flag] : listedKubeconfigs();
  const pod = podKubeconfigs();
  // A pod's HTTPS_PROXY is there for downloads, and such a proxy seldom reaches an API server.
  if (paths.length > 0) return filesAt(paths, pod ? undefined : apiProxies());
  if (pod) return pod;
  throw new InputError('no cluster is given, and this is not a pod. Pass --kubeconfig, or set KUBECONFIG.');
}

/** Undefined where no cluster is configured. */
export function userKubeconfigs({ kubeconfig }: { kubeconfig?: string }): Kubeconfig[] | undefined {
  const named = kubeconfig ? [kubeconfig] : listedKubeconfigs();
  const paths =
    named.length > 0 ? named : [join(homedir(), '.kube', 'config')].filter((path) => existsSync(path));
  return paths.length > 0 ? filesAt(paths, apiProxies()) : podKubeconfigs();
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

function proxyVariable(name: string): string {
  return process.env[name.toLowerCase()] || process.env[name] || '';
}

function proxyUrl(name: string): string {
  const text = proxyVariable(name);
  const url = text === '' || text.includes('://') ? text : `http://${text}`;
  // The value may hold a password, and is not repeated.
  if (url === '' || /^https?:$/.test(URL.parse(url)?.protocol ?? '')) return url;
  throw new InputError(
    `${name} is not the URL of an HTTP proxy. Write it like http://proxy.example.com:3128.`,
  );
}

export function proxies(): Proxies {
  return {
    httpProxy: proxyUrl('HTTP_PROXY'),
    httpsProxy: proxyUrl('HTTPS_PROXY'),
    noProxy: proxyVariable('NO_PROXY'),
  };
}
