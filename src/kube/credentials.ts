import { readFileSync } from 'node:fs';
import type { RequestOptions } from 'node:https';
import { dirname, resolve } from 'node:path';
import type { KubeConfig, User } from '@kubernetes/client-node';
import { InputError, messageOf } from '../api/errors.ts';
import { isRecord } from '../api/json.ts';
import { decodeText, readYaml } from '../api/yaml.ts';

export interface Credentials {
  server: string;
  proxy?: string;
  tls: Pick<RequestOptions, 'ca' | 'cert' | 'key' | 'servername' | 'rejectUnauthorized'>;
  headers: Record<string, string>;
}

/** Gives the credentials that are valid now. After `rejected`, nothing remembered is used. */
export type CredentialSource = (rejected: boolean) => Promise<Credentials>;

function field(value: unknown, name: string): unknown {
  return isRecord(value) ? value[name] : undefined;
}

// The library passes over `tokenFile`, which would leave such a user anonymous.
function withTokenFile(user: User, path: string, kubeconfig: unknown): User {
  const entry = [field(kubeconfig, 'users')].flat().find((item) => field(item, 'name') === user.name);
  const tokenFile = field(field(entry, 'user'), 'tokenFile');
  if (typeof tokenFile !== 'string') return user;
  const config = { tokenFile: resolve(dirname(path), tokenFile) };
  return { ...user, token: undefined, authProvider: { name: 'tokenFile', config } };
}

function readKubeconfig(config: KubeConfig, path: string): KubeConfig {
  try {
    const kubeconfig = readYaml(decodeText(readFileSync(path)))[0]?.value;
    if (!isRecord(kubeconfig)) throw new Error('it is not a YAML mapping');
    config.loadFromString(JSON.stringify(kubeconfig));
    config.makePathsAbsolute(dirname(resolve(path)));
    config.users = config.users.map((user) => withTokenFile(user, path, kubeconfig));
    return config;
  } catch (error) {
    throw new InputError(`cannot read the kubeconfig ${path}: ${messageOf(error)}`, { cause: error });
  }
}

async function load(paths: readonly string[], context: string | undefined): Promise<KubeConfig> {
  // Imported late: it costs 0.8 s and 70 MB, which commands that need no cluster should not pay.
  const { KubeConfig } = await import('@kubernetes/client-node');
  const config = new KubeConfig();
  if (paths.length === 0) {
    config.loadFromCluster();
    return config;
  }
  // Look-ups take the first match, which is kubectl's rule for a list of files too.
  const files = paths.map((path) => readKubeconfig(new KubeConfig(), path));
  config.loadFromOptions({
    clusters: files.flatMap((file) => file.clusters),
    users: files.flatMap((file) => file.users),
    contexts: files.flatMap((file) => file.contexts),
    currentContext: context ?? files.find((file) => file.currentContext)?.currentContext ?? '',
  });
  if (context !== undefined && !config.getContextObject(context)) {
    throw new InputError(`the kubeconfig has no context "${context}". See kubectl config get-contexts.`);
  }
  return config;
}

async function credentialsOf(config: KubeConfig): Promise<Credentials> {
  const cluster = config.getCurrentCluster();
  if (!cluster) {
    throw new InputError(
      'the kubeconfig has no current context. Choose one with kubectl config use-context.',
    );
  }
  const options: RequestOptions & { headers: Record<string, string> } = { headers: {} };
  await config.applyToHTTPSOptions(options);
  const { ca, cert, key, servername, rejectUnauthorized, auth } = options;
  const headers = Object.fromEntries(Object.entries(options.headers).map(([k, v]) => [k, v.trim()]));
  if (auth) headers.Authorization = `Basic ${Buffer.from(auth).toString('base64')}`;
  const tls = { ca, cert, key, servername, rejectUnauthorized: rejectUnauthorized ?? true };
  return { server: cluster.server, proxy: cluster.proxyUrl, tls, headers };
}

/** Credentials from kubeconfig files, or from the pod's ServiceAccount where none is given. */
export function kubeconfigCredentials(paths: readonly string[], context?: string): CredentialSource {
  // Kept between calls because it remembers an exec plugin's token until that expires.
  let config: KubeConfig | undefined;
  return async (rejected) => {
    if (rejected || !config) config = await load(paths, context);
    return credentialsOf(config);
  };
}
