// Which fields of a cluster and a user count. A field that gives way to another draws a warning.
// kubectl refuses some of these pairs. They are accepted here, because running servers may have them.
import { resolve } from 'node:path';
import { InputError } from '../../problems/errors.ts';
import type { Context, Entry, Warn } from './context.ts';
import type { ClusterFields, UserFields } from './schema.ts';
import { type Credentials, isKeyPair, serverUrl } from './kubeconfig.ts';
import { isProxyUrl } from './proxy.ts';

/** In each row, the first field makes those after it count for nothing. */
type Precedence<T> = readonly (readonly [keyof T & string, ...(keyof T & string)[]])[];

const CLUSTER_PRECEDENCE: Precedence<ClusterFields> = [
  ['insecure-skip-tls-verify', 'certificate-authority', 'certificate-authority-data'],
  ['certificate-authority', 'certificate-authority-data'],
];

const USER_PRECEDENCE: Precedence<UserFields> = [
  ['username', 'token', 'tokenFile', 'token-file', 'exec', 'auth-provider'],
  ['tokenFile', 'token-file', 'exec', 'auth-provider'],
  ['token', 'token-file', 'exec', 'auth-provider'],
  ['token-file', 'exec', 'auth-provider'],
  ['client-certificate', 'client-certificate-data', 'exec'],
  ['client-certificate-data', 'exec'],
  ['client-key', 'client-key-data'],
  ['exec', 'auth-provider'],
];

const TLS_OF_CLUSTER = ['certificate-authority', 'certificate-authority-data', 'tls-server-name'] as const;
const CERTIFICATE = ['client-certificate', 'client-certificate-data'] as const;
const KEY = ['client-key', 'client-key-data'] as const;
const LOGINS = ['token', 'tokenFile', 'token-file', 'username', 'password', 'exec', 'auth-provider'] as const;

function without<T extends object>(
  entry: Entry<T>,
  keys: readonly (keyof T & string)[],
  because: string,
  warn: Warn,
): Entry<T> {
  const fields = { ...entry.fields };
  for (const key of keys.filter((other) => fields[other])) {
    warn(`${entry.label}: its ${key} is ignored, because ${because}`);
    Reflect.deleteProperty(fields, key);
  }
  return { ...entry, fields };
}

function byPrecedence<T extends object>(entry: Entry<T>, rows: Precedence<T>, warn: Warn): Entry<T> {
  return rows.reduce(
    (rest, [first, ...others]) =>
      rest.fields[first] ? without(rest, others, `it also has ${first}. Delete one of them.`, warn) : rest,
    entry,
  );
}

function serverOf({ label, fields }: Entry<ClusterFields>, warn: Warn): string {
  const url = serverUrl(fields.server.trim());
  if (!url) {
    throw new InputError(`${label}: its server is not a URL, or a host and a port.`, {
      remedy: 'Write it like https://example.com:6443.',
    });
  }
  if (url.username || url.password)
    warn(`${label}: the name and password in its server are ignored. Move them to the user.`);
  return url.origin + url.pathname.replace(/\/$/, '');
}

function settleUser(given: Entry<UserFields>, warn: Warn): Entry<UserFields> {
  let user = byPrecedence(given, USER_PRECEDENCE, warn);
  const { fields, label } = user;
  if (!CERTIFICATE.some((key) => fields[key]))
    user = without(user, KEY, 'it has no client-certificate. Add that.', warn);
  if (!fields.username) user = without(user, ['password'], 'it has no username. Add that.', warn);
  const details = [
    fields['as-uid'] ?? [],
    fields['as-groups'] ?? [],
    Object.keys(fields['as-user-extra'] ?? {}),
  ];
  // Going on without them would act with more rights than were meant.
  if (!fields.as?.trim() && details.flat().length > 0)
    throw new InputError(`${label}: as-uid, as-groups and as-user-extra need a user name. Add it as "as".`);
  // The client library's spelling, whose path starts at the working directory.
  const tokenFile = fields['token-file'] ? resolve(fields['token-file']) : fields.tokenFile;
  return { ...user, fields: { ...user.fields, tokenFile } };
}

/** Leaves only the fields that count, and the server as a whole URL. */
export function settle(context: Context, warn: Warn): Context {
  let { cluster, user } = context;
  const server = serverOf(cluster, warn);
  const proxy = cluster.fields['proxy-url'];
  if (proxy && !isProxyUrl(proxy))
    throw new InputError(
      `${cluster.label}: its proxy-url is not an http://, https:// or socks5:// URL. Correct it.`,
    );
  if (server.startsWith('http:')) {
    const because = 'the server is plain HTTP. Begin the server with https://, or delete the field.';
    cluster = without(cluster, TLS_OF_CLUSTER, because, warn);
    // A token goes out in the clear only where the kubeconfig has given up on security.
    const logins = cluster.fields['insecure-skip-tls-verify'] ? [] : LOGINS;
    user = without(user, [...CERTIFICATE, ...KEY, ...logins], because, warn);
  }
  cluster = byPrecedence(cluster, CLUSTER_PRECEDENCE, warn);
  return {
    name: context.name,
    cluster: { ...cluster, fields: { ...cluster.fields, server } },
    user: settleUser(user, warn),
  };
}

/** Refuses what OpenSSL or undici would ignore, or report in words that name no field. */
export function checkCredentials({ tls, headers }: Credentials, { cluster, user }: Context): void {
  if (tls.ca !== undefined && !/-----BEGIN [A-Z0-9 ]*CERTIFICATE-----/.test(tls.ca)) {
    throw new InputError(`${cluster.label}: its certificate-authority holds no certificate.`, {
      remedy: 'Give PEM in a file, or base64-encoded PEM as certificate-authority-data.',
    });
  }
  if (!isKeyPair(tls)) {
    throw new InputError(
      `${user.label}: its client-certificate and client-key are not a certificate and its key.`,
      {
        remedy:
          'Give both as PEM in a file, or as base64-encoded PEM in the -data field, with no passphrase.',
      },
    );
  }
  if (/[^ -~]/.test(String(headers.Authorization ?? '')))
    throw new InputError(`${user.label}: its token is not one line of ASCII. Correct it.`);
}
