// Reads a kubeconfig that came from a Secret. Whoever wrote it must gain nothing in the process that reads it, so only
// what is listed here is taken, and anything else that could run a program or read a file is refused.
import { createSecureContext } from 'node:tls';
import { fieldAt, listAt } from '../api/object.ts';
import { isRecord } from '../base/json.ts';
import { InputError } from '../problems/errors.ts';
import { decodeText, readYaml, YamlError } from '../yaml/read.ts';
import type { Credentials } from './kubeconfig.ts';

const MAX_BYTES = 128 * 1024;

const RUNS_PROGRAM = 'could run a program here. Use a token or a client certificate';
const IMPERSONATES = 'is not supported. Use the credentials of that user';
const REFUSED: Record<string, string> = {
  exec: RUNS_PROGRAM,
  'auth-provider': RUNS_PROGRAM,
  tokenFile: 'names a local file. Use token',
  'client-certificate': 'names a local file. Use client-certificate-data',
  'client-key': 'names a local file. Use client-key-data',
  'certificate-authority': 'names a local file. Use certificate-authority-data',
  as: IMPERSONATES,
  'as-uid': IMPERSONATES,
  'as-groups': IMPERSONATES,
  'as-user-extra': IMPERSONATES,
};

type Fields = Record<string, unknown>;

function read(bytes: Uint8Array): Fields {
  if (bytes.length > MAX_BYTES)
    throw new InputError(`it is over ${MAX_BYTES / 1024} KiB. Keep only one context`);
  let value: unknown;
  try {
    value = readYaml(decodeText(bytes))[0]?.value;
  } catch (error) {
    // The parser's own words may quote a credential.
    const where = error instanceof YamlError ? ` at line ${error.position.line}` : '';
    throw new InputError(`it is not valid YAML${where}. Correct it`);
  }
  if (isRecord(value)) return value;
  throw new InputError('it is not a YAML mapping. Check that it was base64-encoded only once');
}

function entry(config: Fields, kind: 'context' | 'cluster' | 'user', name: unknown): Fields {
  if (typeof name !== 'string' || name === '') {
    throw new InputError(
      `it names no ${kind === 'context' ? 'current-context' : `${kind} in its context`}. Set one`,
    );
  }
  const found = fieldAt(
    listAt(config, [`${kind}s`]).find((item) => fieldAt(item, ['name']) === name),
    [kind],
  );
  if (!isRecord(found))
    throw new InputError(`it has no ${kind} ${JSON.stringify(name.slice(0, 100))}. Add it`);
  for (const [key, why] of Object.entries(REFUSED)) if (found[key]) throw new InputError(`its ${key} ${why}`);
  return found;
}

function text(fields: Fields, key: string): string | undefined {
  const value = fields[key] ?? '';
  if (typeof value === 'string') return value.trim() || undefined;
  throw new InputError(`its ${key} is not text. Put it in quotes`);
}

function pem(fields: Fields, key: string): string | undefined {
  const encoded = text(fields, key);
  const decoded = encoded && Buffer.from(encoded, 'base64').toString();
  if (decoded === undefined || decoded.includes('-----BEGIN ')) return decoded;
  throw new InputError(`its ${key} is not base64-encoded PEM. Correct it`);
}

function address(fields: Fields, key: string): string | undefined {
  const value = text(fields, key);
  if (value === undefined || /^https?:$/.test(URL.parse(value)?.protocol ?? '')) return value;
  throw new InputError(`its ${key} is not an https:// URL. Correct it`);
}

function authorization(user: Fields): Credentials['headers'] {
  const [token, username, password = ''] = ['token', 'username', 'password'].map((key) => text(user, key));
  if (token !== undefined && !/^[!-~]+$/.test(token))
    throw new InputError('its token is not one word of ASCII. Correct it');
  if (token !== undefined) return { Authorization: `Bearer ${token}` };
  return username === undefined
    ? {}
    : { Authorization: `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}` };
}

/** The credentials of its current context. An error quotes none of them. */
export function secretCredentials(bytes: Uint8Array): Credentials {
  const config = read(bytes);
  const context = entry(config, 'context', config['current-context']);
  const [cluster, user] = [entry(config, 'cluster', context.cluster), entry(config, 'user', context.user)];
  const server = address(cluster, 'server');
  if (server === undefined) throw new InputError('its cluster has no server. Add it');
  const tls = {
    ca: pem(cluster, 'certificate-authority-data'),
    cert: pem(user, 'client-certificate-data'),
    key: pem(user, 'client-key-data'),
    servername: text(cluster, 'tls-server-name'),
    rejectUnauthorized: cluster['insecure-skip-tls-verify'] !== true,
  };
  try {
    if (tls.cert !== undefined || tls.key !== undefined)
      createSecureContext({ cert: tls.cert ?? ' ', key: tls.key ?? ' ' });
  } catch {
    throw new InputError(
      'its client-certificate-data and client-key-data are not a certificate and its key. Correct them',
    );
  }
  return { server, proxy: address(cluster, 'proxy-url'), tls, headers: authorization(user) };
}
