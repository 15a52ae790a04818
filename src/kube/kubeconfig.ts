// The kubeconfig format. Nothing here reads a file or runs a plugin, so it is safe for a kubeconfig from a Secret.
import type { RequestOptions } from 'node:https';
import { fieldAt, listAt } from '../api/object.ts';
import { isRecord } from '../base/json.ts';

export interface Credentials {
  server: string;
  proxy?: string;
  tls: Pick<RequestOptions, 'ca' | 'cert' | 'key' | 'servername' | 'rejectUnauthorized'>;
  headers: Record<string, string>;
}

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
  const [token, username, password = ''] = ['token', 'username', 'password'].map((key) =>
    textField(user, key),
  );
  if (token !== undefined) return { Authorization: `Bearer ${token}` };
  return username === undefined
    ? {}
    : { Authorization: `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}` };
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
    headers: authorizationOf(user),
  };
}
