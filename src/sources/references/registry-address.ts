// Which OCI registry to use, and with which credentials.
import { fieldAt } from '../../api/object.ts';
import { isRecord } from '../../base/json.ts';
import { InputError } from '../../problems/errors.ts';
import { firstFew } from '../../text/wording.ts';

export interface RegistryAddress {
  origin: URL;
  /** What comes before each repository's name, with no slash at either end. */
  prefix: string;
  /** `user:password` */
  login?: string;
  /** Sent as it is, where there is no login. */
  token?: string;
  /** What `docker login` keeps in place of a password for some registries. Their token service takes it. */
  identityToken?: string;
}

export function isRepositoryPath(text: string): boolean {
  return text.split('/').every((step) => /^[a-z0-9][a-z0-9._-]*$/.test(step));
}

/** `host[:port][/path]`, over HTTPS unless it starts with `http://`. */
export function parseRegistry(text: string): RegistryAddress {
  const url = URL.parse(/^https?:\/\//.test(text) ? text : `https://${text}`);
  const prefix = url?.pathname.replaceAll(/^\/+|\/+$/g, '') ?? '';
  if (!url || url.href !== url.origin + url.pathname || (prefix !== '' && !isRepositoryPath(prefix))) {
    throw new InputError('it is not the address of a registry.', {
      remedy: 'Write a registry as host[:port][/path], in lower case, after http:// where it has no TLS.',
    });
  }
  // Docker Hub goes by several names, and serves the API under only one.
  const isHub = ['docker.io', 'index.docker.io'].includes(url.host);
  if (isHub) return { origin: new URL('https://registry-1.docker.io'), prefix };
  return { origin: new URL(url.origin), prefix };
}

export function showRegistry({ origin, prefix }: RegistryAddress): string {
  return prefix === '' ? origin.host : `${origin.host}/${prefix}`;
}

function identityTokenOf(entry: unknown): string | undefined {
  const token = fieldAt(entry, ['identitytoken']);
  return typeof token === 'string' && token !== '' ? token : undefined;
}

function loginOf(entry: unknown): string | undefined {
  const { auth, username, password } = isRecord(entry) ? entry : ({} as Record<string, unknown>);
  if (typeof auth === 'string' && auth !== '') return Buffer.from(auth, 'base64').toString();
  return typeof username === 'string' && typeof password === 'string' ? `${username}:${password}` : undefined;
}

/** The registries of a Docker config. No error repeats its text, which holds passwords. */
export function readDockerConfig(text: string): RegistryAddress[] {
  let auths: unknown;
  try {
    auths = fieldAt(JSON.parse(text), ['auths']) ?? {};
  } catch {
    throw new InputError('it is not JSON.');
  }
  if (!isRecord(auths)) throw new InputError('its "auths" is not an object.');
  return Object.entries(auths).flatMap(([name, entry]) => {
    try {
      // Older logins end in the version of the API.
      return [
        {
          ...parseRegistry(name.toLowerCase().replace(/\/v[12]\/?$/, '')),
          login: loginOf(entry),
          identityToken: identityTokenOf(entry),
        },
      ];
    } catch {
      // It is for some other program, and no reason to fail.
      return [];
    }
  });
}

export interface RegistryChoice {
  host?: RegistryAddress;
  subpath?: string;
}

/** The given host with the credentials that fit it best; with no host, the one registry that there are credentials for. */
export function chooseRegistry(
  { host, subpath }: RegistryChoice,
  known: readonly RegistryAddress[],
): RegistryAddress {
  const base = host ?? (known.length === 1 ? known[0] : undefined);
  if (!base) {
    const names =
      known.length === 0 ? 'no registry' : `several registries (${firstFew(known.map(showRegistry))})`;
    throw new InputError(`it names ${names}. Keep one, or choose with --oci-registry-host.`);
  }
  const prefix = [base.prefix, subpath].filter(Boolean).join('/');
  const [fitting] = known
    .filter((entry) => entry.origin.host === base.origin.host)
    .filter((entry) => entry.prefix === '' || `${prefix}/`.startsWith(`${entry.prefix}/`))
    .toSorted((a, b) => b.prefix.length - a.prefix.length);
  return { origin: base.origin, prefix, login: fitting?.login, identityToken: fitting?.identityToken };
}
