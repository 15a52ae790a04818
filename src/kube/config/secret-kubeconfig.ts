// Reads a kubeconfig that came from a Secret. Its author must not be able to make this process run a program or read
// a file, so only inline values are used, and a field that asks for more is refused.
import { isRecord } from '../../base/json.ts';
import { InputError } from '../../problems/errors.ts';
import { decodeText, readYaml, YamlError } from '../../yaml/read.ts';
import {
  type Credentials,
  dataField,
  entriesOf,
  type EntryFields,
  type EntryKind,
  inlineCredentials,
  isKeyPair,
  textField,
} from './kubeconfig.ts';
import { isProxyUrl } from './proxy.ts';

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

function read(bytes: Uint8Array): EntryFields {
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

function entry(config: EntryFields, kind: EntryKind, name: unknown): EntryFields {
  if (typeof name !== 'string' || name === '') {
    throw new InputError(
      `it names no ${kind === 'context' ? 'current-context' : `${kind} in its context`}. Set one`,
    );
  }
  const found = entriesOf(config, kind).find((other) => other.name === name)?.fields;
  if (!found) throw new InputError(`it has no ${kind} ${JSON.stringify(name.slice(0, 100))}. Add it`);
  for (const [key, why] of Object.entries(REFUSED)) if (found[key]) throw new InputError(`its ${key} ${why}`);
  return found;
}

function checkTexts(fields: EntryFields, keys: readonly string[]): void {
  for (const key of keys) {
    if (typeof (fields[key] ?? '') !== 'string')
      throw new InputError(`its ${key} is not text. Put it in quotes`);
    const value = textField(fields, key);
    if (value === undefined) continue;
    if (key.endsWith('-data') && !dataField(fields, key)?.includes('-----BEGIN '))
      throw new InputError(`its ${key} is not base64-encoded PEM. Correct it`);
    if (key === 'server' && !/^https?:$/.test(URL.parse(value)?.protocol ?? ''))
      throw new InputError(`its ${key} is not an https:// URL. Correct it`);
    if (key === 'proxy-url' && !isProxyUrl(value))
      throw new InputError('its proxy-url is not an http://, https:// or socks5:// URL. Correct it');
    if (key === 'token' && !/^[!-~]+$/.test(value))
      throw new InputError('its token is not one word of ASCII. Correct it');
  }
}

/** The credentials of its current context. An error quotes none of them. */
export function secretCredentials(bytes: Uint8Array): Credentials {
  const config = read(bytes);
  const context = entry(config, 'context', config['current-context']);
  const [cluster, user] = [entry(config, 'cluster', context.cluster), entry(config, 'user', context.user)];
  checkTexts(cluster, ['server', 'certificate-authority-data', 'tls-server-name', 'proxy-url']);
  checkTexts(user, ['client-certificate-data', 'client-key-data', 'token', 'username', 'password']);
  const credentials = inlineCredentials(cluster, user);
  if (credentials.server === '') throw new InputError('its cluster has no server. Add it');
  if (!isKeyPair(credentials.tls)) {
    throw new InputError(
      'its client-certificate-data and client-key-data are not a certificate and its key. Correct them',
    );
  }
  return credentials;
}
