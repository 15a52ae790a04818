// Credentials that are only a token or a certificate. Loading the client library for those would take half a second,
// and more memory than all the rest of an idle server.
import { readFileSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { dirname, join, resolve } from 'node:path';
import { fieldAt, listAt } from '../api/object.ts';
import { isRecord } from '../base/json.ts';
import type { Credentials } from './kubeconfig.ts';

const CLUSTER =
  /^(server|certificate-authority(-data)?|tls-server-name|insecure-skip-tls-verify|extensions)$/;
const USER = /^(token|tokenFile|client-(certificate|key)(-data)?|extensions)$/;

export interface KubeconfigFile {
  path: string;
  content: unknown;
}

/** Where a pod finds its API server. */
export interface Pod {
  host: string;
  port: string;
}

interface Entry {
  fields: Record<string, unknown>;
  folder: string;
}

/** The first of that name, which is kubectl's rule for a list of files. */
function entry(files: readonly KubeconfigFile[], kind: string, name: unknown): Entry | undefined {
  for (const { path, content } of files) {
    const found = listAt(content, [`${kind}s`]).find((item) => fieldAt(item, ['name']) === name);
    const fields = fieldAt(found, [kind]);
    if (found) return isRecord(fields) ? { fields, folder: dirname(path) } : undefined;
  }
  return undefined;
}

function textIn({ fields }: Entry, key: string): string | undefined {
  const value = fields[key];
  return typeof value === 'string' && value !== '' ? value : undefined;
}

function bytesIn(holder: Entry, key: string): Buffer | undefined {
  const [file, data] = [textIn(holder, key), textIn(holder, `${key}-data`)];
  if (file !== undefined) return readFileSync(resolve(holder.folder, file));
  return data === undefined ? undefined : Buffer.from(data, 'base64');
}

function credentialsIn(cluster: Entry, user: Entry): Credentials | undefined {
  const [server = '', insecure] = [
    textIn(cluster, 'server'),
    cluster.fields['insecure-skip-tls-verify'] === true,
  ];
  if (!server.startsWith('https://') && !(insecure && server.startsWith('http://'))) return undefined;
  const token = bytesIn(user, 'tokenFile')?.toString() ?? textIn(user, 'token');
  return {
    server: server.replace(/\/$/, ''),
    proxy: undefined,
    tls: {
      ca: bytesIn(cluster, 'certificate-authority'),
      cert: bytesIn(user, 'client-certificate'),
      key: bytesIn(user, 'client-key'),
      servername: textIn(cluster, 'tls-server-name'),
      rejectUnauthorized: !insecure,
    },
    headers: token ? { Authorization: `Bearer ${token}`.trim() } : {},
  };
}

/** Undefined where there is anything more to them, or anything amiss, which is then left to the library. */
export function plainCredentials(
  files: readonly KubeconfigFile[],
  context: string | undefined,
): Credentials | undefined {
  const current = context ?? files.map(({ content }) => fieldAt(content, ['current-context'])).find(Boolean);
  const { cluster: clusterName, user: userName } =
    (current ? entry(files, 'context', current)?.fields : undefined) ?? {};
  const [cluster, user] = [entry(files, 'cluster', clusterName), entry(files, 'user', userName)];
  const hasOnly = ({ fields }: Entry, known: RegExp): boolean =>
    Object.keys(fields).every((key) => known.test(key));
  return cluster && user && hasOnly(cluster, CLUSTER) && hasOnly(user, USER)
    ? credentialsIn(cluster, user)
    : undefined;
}

export function podCredentials({ host, port }: Pod, root: string = '/'): Credentials | undefined {
  const folder = join(root, 'var/run/secrets/kubernetes.io/serviceaccount');
  const server = `https://${isIPv6(host) ? `[${host}]` : host}:${port}`;
  return credentialsIn(
    { fields: { server, 'certificate-authority': 'ca.crt' }, folder },
    { fields: { tokenFile: 'token' }, folder },
  );
}
