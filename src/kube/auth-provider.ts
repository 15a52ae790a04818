// A user's `auth-provider`, which is left to the client library.
import type { KubeConfig } from '@kubernetes/client-node';
import { fieldAt } from '../api/object.ts';
import { InputError, messageOf } from '../problems/errors.ts';
import { LoginError } from './exec-credential.ts';
import type { Entry } from './kubeconfig-context.ts';
import type { UserFields } from './kubeconfig-schema.ts';
import type { Login, LoginSource } from './kubeconfig.ts';

const KNOWN = new Set(['oidc', 'gcp', 'azure', 'exec']);

export function providerLogins(
  { fields, label }: Entry<NonNullable<UserFields['auth-provider']>>,
  emptyConfig: () => Promise<KubeConfig>,
): LoginSource {
  const { name = '' } = fields;
  // The library ignores any other, which would leave the user anonymous.
  if (!KNOWN.has(name) && !['tokenFile', 'exec'].some((key) => fieldAt(fields, ['config', key])))
    throw new InputError(
      `${label}: its auth-provider ${JSON.stringify(name)} is not known. Use an exec plugin.`,
    );
  const failure = (cause: string): LoginError =>
    new LoginError(
      `${label}: its auth-provider gave no token${cause}.`,
      'Run a kubectl command, which renews the token in the file, or use an exec plugin.',
    );
  // The library keeps a renewed token in this, so it is a copy, and it lasts.
  const user = { name: 'user', authProvider: structuredClone(fields) };
  let config: KubeConfig | undefined;
  let running: Promise<Login> | undefined;

  async function ask(): Promise<Login> {
    config ??= await emptyConfig();
    config.loadFromClusterAndUser({ name: 'unused', server: 'https://unused', skipTLSVerify: false }, user);
    const options: { headers: Record<string, string>; cert?: string; key?: string } = { headers: {} };
    await config.applyToHTTPSOptions(options).catch((error: unknown) => {
      // The others quote a command line or its output.
      throw failure(name === 'oidc' && !(error instanceof SyntaxError) ? ` (${messageOf(error)})` : '');
    });
    const token = options.headers.Authorization?.replace(/^Bearer /, '');
    if (!token && !options.cert) throw failure('');
    return { token, cert: options.cert, key: options.key };
  }

  // A refresh token may be good for only one use.
  return (rejected) => {
    if (rejected && !running) config = undefined;
    return (running ??= ask().finally(() => (running = undefined)));
  };
}
