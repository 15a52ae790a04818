// Credentials and a private CA, from a Secret that a tenant names. No error repeats its contents.
import { fieldAt, type KubeObject } from '../api/object.ts';
import { SECRETS } from '../api/resources.ts';
import { secretBytes } from '../api/secret.ts';
import { download, type DownloadOptions } from '../http/download.ts';
import { basicAuthorization } from '../http/exchange.ts';
import type { KubeClient } from '../kube/client.ts';
import { attempt, InputError, messageOf } from '../problems/errors.ts';
import { sentence } from '../text/wording.ts';
import { chooseRegistry, readDockerConfig, type RegistryAddress } from './references/registry-address.ts';

export interface Login {
  /** `user:password` */
  basic?: string;
  token?: string;
  registries?: RegistryAddress[];
  ca?: string;
}

// Any other, such as a ServiceAccount's token, was not made to be sent to an outside host.
const TYPES = ['Opaque', 'kubernetes.io/basic-auth', 'kubernetes.io/dockerconfigjson'];

function registriesIn(config: string): RegistryAddress[] {
  try {
    return readDockerConfig(config);
  } catch (error) {
    throw new InputError(
      `in its .dockerconfigjson, ${messageOf(error)} Make it with kubectl create secret docker-registry.`,
    );
  }
}

function loginIn(secret: KubeObject | undefined): Login {
  if (!secret) throw new InputError('it does not exist. Create it, or correct secretRef.');
  const type = fieldAt(secret, ['type']) ?? 'Opaque';
  if (typeof type !== 'string' || !TYPES.includes(type))
    throw new InputError(`its type is ${JSON.stringify(type)}. Use one of: ${TYPES.join(', ')}.`);
  // An editor or `echo` leaves a line end, which is no part of a password.
  const read = (key: string): string | undefined =>
    secretBytes(secret, key)
      ?.toString()
      .replace(/\r?\n$/, '') || undefined;
  const [username, password, config, ca] = ['username', 'password', '.dockerconfigjson', 'ca.crt'].map(read);
  const token = read('token') ?? read('bearerToken');
  if (token !== undefined && !/^[!-~]+$/.test(token))
    throw new InputError('its token holds a space, a line break or a character outside ASCII. Correct it.');
  if (ca !== undefined && !ca.includes('-----BEGIN CERTIFICATE-----'))
    throw new InputError('its ca.crt holds no PEM certificate. Correct it.');
  if ((password ?? token ?? config ?? ca) === undefined)
    throw new InputError(
      'it has no key that is read. Add username and password, token, .dockerconfigjson or ca.crt.',
    );
  const basic = password === undefined ? undefined : `${username ?? ''}:${password}`;
  return { basic, token, ca, registries: config === undefined ? undefined : registriesIn(config) };
}

export function authorizationOf({ basic, token }: Login): string | undefined {
  return basic === undefined ? token && `Bearer ${token}` : basicAuthorization(basic);
}

/** For a message that may quote a server, which may quote what it was sent. */
export function withoutCredentials(message: string, { basic, token, registries = [] }: Login): string {
  const logins = [basic, ...registries.map(({ login }) => login)].filter((login) => login !== undefined);
  const secrets = [
    token ?? '',
    ...registries.map(({ identityToken = '' }) => identityToken),
    ...logins.flatMap((login) => [
      Buffer.from(login).toString('base64'),
      login.slice(login.indexOf(':') + 1),
    ]),
  ];
  return secrets
    .flatMap((secret) => [secret, encodeURIComponent(secret)])
    .filter((secret) => secret.length > 3)
    .reduce((text, secret) => text.replaceAll(secret, '***'), message);
}

/** Read at each use, so that a rotation needs nothing, and the right to list Secrets is not needed either. */
export async function readLogin(
  client: Pick<KubeClient, 'get'>,
  namespace: string,
  name: string,
): Promise<Login> {
  try {
    return loginIn(await client.get(SECRETS, { namespace, name }));
  } catch (error) {
    throw new Error(`cannot use Secret ${namespace}/${name}: ${sentence(messageOf(error))}`, {
      cause: error,
    });
  }
}

/** The credentials go to the link's own host, and to no other that it redirects to. */
export async function downloadAs(login: Login, url: URL, options: DownloadOptions): Promise<Buffer> {
  const inRegistries = chooseRegistry(
    { host: { origin: new URL(url.origin), prefix: '' } },
    login.registries ?? [],
  ).login;
  const result = await attempt(() =>
    download(
      url,
      { ...options, ca: login.ca },
      authorizationOf({ ...login, basic: login.basic ?? inRegistries }),
    ),
  );
  if (result.known) return result.value;
  // No cause is kept, since a log would show it unmasked.
  throw new Error(withoutCredentials(result.reason, login));
}
