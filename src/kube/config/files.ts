// Reads the user's kubeconfig files, and the files that they name.
import { readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { isRecord } from '../../base/json.ts';
import { InputError, messageOf } from '../../problems/errors.ts';
import { decodeText, readYaml } from '../../yaml/read.ts';
import type { Entry, KubeconfigFile, Warn } from './context.ts';
import type { ClusterFields, UserFields } from './schema.ts';
import type { LoginSource } from './kubeconfig.ts';

/** The process that uses a kubeconfig, and what its connections share. */
export interface Caller {
  /** The environment that a plugin inherits. */
  variables: Record<string, string | undefined>;
  /** Whether a plugin can prompt on standard input. */
  hasTerminal: boolean;
  /** May be given the same warning many times. */
  warn: Warn;
  /** By the settings of their plugin or provider. */
  logins: Map<string, LoginSource>;
  /** What came through each pipe, which cannot be read again. */
  pipes: Map<string, Buffer>;
}

export function readKubeconfig(path: string, pipes: Caller['pipes']): KubeconfigFile {
  // No message may quote such a value, because it holds the credentials.
  if (/\n|[^/\\]{256}/.test(path))
    throw new InputError('the content of a kubeconfig is given where its path belongs. Save it in a file.');
  try {
    const bytes = pipes.get(path) ?? readFileSync(path);
    if (!pipes.has(path) && !statSync(path).isFile()) pipes.set(path, bytes);
    const content = readYaml(decodeText(bytes))[0]?.value ?? {};
    if (!isRecord(content)) throw new Error('it is not a YAML mapping. Check that it is not base64-encoded.');
    return { path, content };
  } catch (error) {
    // A password that begins with a star is read as an alias, which the parser quotes.
    throw new InputError(`cannot read the kubeconfig ${path}: ${messageOf(error).replace(/ \*\S+/, '')}`);
  }
}

function readNamed({ label, folder }: Entry<unknown>, key: string, name: string): Buffer {
  const path = resolve(folder, name);
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    // The value is not repeated, because it may be the credential itself, in the wrong field.
    const { code } = error as NodeJS.ErrnoException;
    throw new InputError(`${label}: the file that its ${key} names cannot be read (${code}).`, {
      remedy: `Correct the path. A relative one starts at ${folder}.`,
    });
  }
  // An empty CA would have every public CA trusted, and an empty credential would leave the user anonymous.
  if (bytes.toString().trim() !== '') return bytes;
  throw new InputError(`${label}: its ${key}, ${path}, is empty.`, {
    remedy: 'Fill the file, or name another.',
  });
}

/** With the content of the file that it names, as `kubectl config view --flatten` has it. */
export function flatCluster(cluster: Entry<ClusterFields>): ClusterFields {
  const { 'certificate-authority': path, ...fields } = cluster.fields;
  if (!path) return fields;
  const data = readNamed(cluster, 'certificate-authority', path).toString('base64');
  return { ...fields, 'certificate-authority-data': data };
}

export function flatUser(user: Entry<UserFields>, warn: Warn): UserFields {
  const flat = { ...user.fields };
  for (const key of ['client-certificate', 'client-key'] as const)
    if (flat[key]) flat[`${key}-data`] = readNamed(user, key, flat[key]).toString('base64');
  try {
    if (flat.tokenFile) flat.token = readNamed(user, 'tokenFile', flat.tokenFile).toString();
  } catch (error) {
    if (!flat.token) throw error;
    warn(`${messageOf(error)} Its token is used instead.`);
  }
  return flat;
}
