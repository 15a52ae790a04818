import { readFileSync } from 'node:fs';
import type { RequestOptions } from 'node:https';
import { dirname, resolve } from 'node:path';
import type { KubeConfig, User } from '@kubernetes/client-node';
import { fieldAt, listAt } from '../api/object.ts';
import { isRecord } from '../base/json.ts';
import { InputError, messageOf } from '../problems/errors.ts';
import { decodeText, readYaml } from '../yaml/read.ts';
import type { Credentials } from './kubeconfig.ts';
import { type KubeconfigFile, plainCredentials, type Pod, podCredentials } from './plain-credentials.ts';

/** The path of a file, or the pod that this runs in. */
export type Kubeconfig = string | Pod;

/** Gives the credentials that are valid now. After `rejected`, nothing remembered is used. */
export type CredentialSource = (rejected: boolean) => Promise<Credentials>;

// The library passes over `tokenFile`, which would leave such a user anonymous.
function withTokenFile(user: User, path: string, kubeconfig: unknown): User {
  const entry = listAt(kubeconfig, ['users']).find((item) => fieldAt(item, ['name']) === user.name);
  const tokenFile = fieldAt(entry, ['user', 'tokenFile']);
  if (typeof tokenFile !== 'string') return user;
  const config = { tokenFile: resolve(dirname(path), tokenFile) };
  return { ...user, token: undefined, authProvider: { name: 'tokenFile', config } };
}

function reading<T>(path: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw new InputError(`cannot read the kubeconfig ${path}: ${messageOf(error)}`, { cause: error });
  }
}

function readKubeconfig(path: string): KubeconfigFile {
  return reading(path, () => {
    const content = readYaml(decodeText(readFileSync(path)))[0]?.value;
    if (!isRecord(content)) throw new Error('it is not a YAML mapping');
    return { path, content };
  });
}

function loadInto(config: KubeConfig, { path, content }: KubeconfigFile): KubeConfig {
  reading(path, () => config.loadFromString(JSON.stringify(content)));
  config.makePathsAbsolute(dirname(resolve(path)));
  config.users = config.users.map((user) => withTokenFile(user, path, content));
  return config;
}

async function load(given: readonly KubeconfigFile[], context: string | undefined): Promise<KubeConfig> {
  const { KubeConfig } = await import('@kubernetes/client-node');
  const config = new KubeConfig();
  if (given.length === 0) {
    config.loadFromCluster();
    return config;
  }
  // Look-ups take the first match, which is kubectl's rule for a list of files too.
  const files = given.map((file) => loadInto(new KubeConfig(), file));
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
export function kubeconfigCredentials(
  kubeconfigs: readonly Kubeconfig[],
  context?: string,
): CredentialSource {
  // Kept between calls because it remembers an exec plugin's token until that expires.
  let config: KubeConfig | undefined;
  let files: KubeconfigFile[] | undefined;
  const pod = kubeconfigs.find((kubeconfig) => typeof kubeconfig !== 'string');
  return async (rejected) => {
    if (rejected || !files)
      files = kubeconfigs.filter((path) => typeof path === 'string').map(readKubeconfig);
    const plain = pod ? podCredentials(pod) : plainCredentials(files, context);
    if (plain) return plain;
    if (rejected || !config) config = await load(files, context);
    return credentialsOf(config);
  };
}
