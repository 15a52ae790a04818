// The kubeconfig format. Nothing here reads a file or runs a plugin, so it is safe for a kubeconfig from a Secret.
import { createPrivateKey, X509Certificate } from 'node:crypto';
import { fieldAt, listAt } from '../../api/object.ts';
import { isRecord } from '../../base/json.ts';

export interface Credentials {
  server: string;
  proxy?: string;
  tls: { ca?: string; cert?: string; key?: string; servername?: string; rejectUnauthorized?: boolean };
  headers: Record<string, string | string[]>;
  /** In milliseconds since 1970, where a plugin has stated it. */
  expiresAt?: number;
}

/** What an exec plugin or an auth-provider gives. */
export interface Login {
  token?: string;
  cert?: string;
  key?: string;
  expiresAt?: number;
}

/** Gives the login that is valid now, and not one that the server has rejected. */
export type LoginSource = (rejected?: Login) => Promise<Login>;

export type EntryKind = 'context' | 'cluster' | 'user';
export type EntryFields = Record<string, unknown>;

export function entriesOf(kubeconfig: unknown, kind: EntryKind): { name: unknown; fields?: EntryFields }[] {
  return listAt(kubeconfig, [`${kind}s`]).map((entry) => {
    const fields = fieldAt(entry, [kind]);
    return { name: fieldAt(entry, ['name']), fields: isRecord(fields) ? fields : undefined };
  });
}

/** Undefined where it is missing, blank or no text. */
export function textField(fields: EntryFields, key: string): string | undefined {
  const value = fields[key];
  return (typeof value === 'string' && value.trim()) || undefined;
}

export function dataField(fields: EntryFields, key: string): string | undefined {
  const encoded = textField(fields, key);
  return encoded && Buffer.from(encoded, 'base64').toString();
}

function authorizationOf(user: EntryFields): Credentials['headers'] {
  const [token, username, password] = ['token', 'username', 'password'].map((key) => textField(user, key));
  if (token !== undefined) return { Authorization: `Bearer ${token}` };
  if (username === undefined) return {};
  return { Authorization: `Basic ${Buffer.from(`${username}:${password ?? ''}`).toString('base64')}` };
}

function impersonationOf(user: EntryFields): Credentials['headers'] {
  const extra = user['as-user-extra'];
  // The API server decodes the name. Brackets are all that encodeURIComponent leaves and a header's name cannot hold.
  const escaped = (key: string): string =>
    encodeURIComponent(Buffer.from(key).toString()).replaceAll('(', '%28').replaceAll(')', '%29');
  const given: [string, unknown][] = [
    ['User', textField(user, 'as')],
    ['Uid', textField(user, 'as-uid')],
    ['Group', user['as-groups']],
    ...Object.entries(isRecord(extra) ? extra : {}).map(([key, values]): [string, unknown] => [
      `Extra-${escaped(key)}`,
      values,
    ]),
  ];
  // Headers are written as Latin-1, and the API server reads UTF-8.
  const asBytes = (value: unknown): string => Buffer.from(String(value)).toString('latin1');
  return Object.fromEntries(
    given
      .map(([name, values]) => [`Impersonate-${name}`, [values || []].flat().map(asBytes)] as const)
      .filter(([, values]) => values.length > 0),
  );
}

/** A server with no scheme is plain HTTP, as in kubectl. Undefined where it is not a web address. */
export function serverUrl(server: string): URL | undefined {
  const hasScheme = server.includes('://');
  const url = URL.parse(hasScheme ? server : `http://${server}`);
  return url && /^https?:$/.test(url.protocol) && (hasScheme || url.pathname === '/') ? url : undefined;
}

/** True also where there is neither. */
export function isKeyPair({ cert, key }: Pick<Login, 'cert' | 'key'>): boolean {
  try {
    if (cert === undefined && key === undefined) return true;
    return new X509Certificate(cert ?? '').checkPrivateKey(createPrivateKey(key ?? ''));
  } catch {
    return false;
  }
}

/** From the fields that hold their values themselves. All others are ignored. */
export function inlineCredentials(cluster: EntryFields, user: EntryFields): Credentials {
  return {
    server: textField(cluster, 'server') ?? '',
    proxy: textField(cluster, 'proxy-url'),
    tls: {
      ca: dataField(cluster, 'certificate-authority-data'),
      cert: dataField(user, 'client-certificate-data'),
      key: dataField(user, 'client-key-data'),
      servername: textField(cluster, 'tls-server-name'),
      rejectUnauthorized: cluster['insecure-skip-tls-verify'] !== true,
    },
    headers: { ...authorizationOf(user), ...impersonationOf(user) },
  };
}
