// What the commands that fetch manifests take from flags and from the environment.
import { type Command, InvalidArgumentError } from 'commander';
import type { InputFile } from '../check/files.ts';
import { showLink } from '../http/addresses/web-address.ts';
import type { Proxies } from '../http/client.ts';
import { InputError, messageOf } from '../problems/errors.ts';
import { remedyText } from '../problems/problem.ts';
import { parseWebLink } from '../sources/kinds/web-link.ts';
import {
  isRepositoryPath,
  parseRegistry,
  type RegistryAddress,
} from '../sources/references/registry-address.ts';
import { sentence } from '../text/wording.ts';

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

function variable(name: string): string {
  return process.env[name.toLowerCase()] || process.env[name] || '';
}

function proxyUrl(name: string): string {
  const text = variable(name);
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
    noProxy: variable('NO_PROXY'),
  };
}

export function linkOf(source: string): URL | undefined {
  return /^https?:\/\//i.test(source) ? parseWebLink(source, true) : undefined;
}

/** A file, a link, or `-` for standard input. */
export async function readSource(source: string, allowHttp: boolean): Promise<InputFile> {
  const url = linkOf(source);
  if (!url) return (await import('../check/files.ts')).readInput(source, () => process.stdin);
  const { download } = await import('../http/download.ts');
  const options = { allowHttp, proxies: proxies() };
  try {
    return { name: showLink(url), bytes: await download(url, options) };
  } catch (error) {
    throw new InputError(`cannot fetch ${showLink(url)}: ${sentence(messageOf(error))} Check the link.`, {
      cause: error,
    });
  }
}
