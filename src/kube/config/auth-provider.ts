// A user's `auth-provider`. All but oidc are left to the client library.
import type { KubeConfig } from '@kubernetes/client-node';
import { fieldAt } from '../../api/object.ts';
import { InputError } from '../../problems/errors.ts';
import { LoginError } from './exec-credential.ts';
import type { Entry } from './context.ts';
import type { UserFields } from './schema.ts';
import type { Login, LoginSource } from './kubeconfig.ts';

type Provider = Entry<NonNullable<UserFields['auth-provider']>>;

const OF_LIBRARY = new Set(['gcp', 'azure', 'exec']);

/** NaN where it is no JWT. */
function expiryOf(token: string): number {
  try {
    const claims: unknown = JSON.parse(Buffer.from(token.split('.')[1] ?? '', 'base64url').toString());
    return Number(fieldAt(claims, ['exp']) ?? Infinity) * 1000;
  } catch {
    return NaN;
  }
}

/** It renews no token. A refresh token may be good for only one use, and kubectl would be left with a dead one. */
function oidcLogin({ fields, label }: Provider): Login {
  const token = fieldAt(fields, ['config', 'id-token']);
  if (typeof token === 'string' && Date.now() < expiryOf(token)) return { token, expiresAt: expiryOf(token) };
  throw new LoginError(
    `${label}: the id-token of its auth-provider is missing or has expired.`,
    'Run a kubectl command, which renews it in the file, or use an exec plugin.',
  );
}

async function libraryLogin({ fields, label }: Provider, config: KubeConfig): Promise<Login> {
  const cluster = { name: 'unused', server: 'https://unused', skipTLSVerify: false };
  // The library keeps a renewed token in the fields, so it gets a copy.
  if (config.users.length === 0)
    config.loadFromClusterAndUser(cluster, { name: 'user', authProvider: structuredClone(fields) });
  const options: { headers: Record<string, string>; cert?: string; key?: string } = { headers: {} };
  // Its errors quote a command line or its output, and either may hold a credential.
  await config.applyToHTTPSOptions(options).catch(() => undefined);
  const token = options.headers.Authorization?.replace(/^Bearer /, '');
  if (token || options.cert) return { token, cert: options.cert, key: options.key };
  throw new LoginError(
    `${label}: its auth-provider gave no token.`,
    'Run its command yourself to see why, or use an exec plugin.',
  );
}

export function providerLogins(provider: Provider, emptyConfig: () => Promise<KubeConfig>): LoginSource {
  const { fields, label } = provider;
  const { name = '' } = fields;
  if (name === 'oidc') return async () => oidcLogin(provider);
  // The library ignores any other, which would leave the user anonymous.
  if (!OF_LIBRARY.has(name) && !['tokenFile', 'exec'].some((key) => fieldAt(fields, ['config', key])))
    throw new InputError(
      `${label}: its auth-provider ${JSON.stringify(name)} is not known. Use an exec plugin.`,
    );
  let config: Promise<KubeConfig> | undefined;
  return async (rejected) => {
    if (rejected || !config) config = emptyConfig();
    return libraryLogin(provider, await config);
  };
}
