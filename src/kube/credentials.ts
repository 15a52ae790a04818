// Credentials from the user's kubeconfig files, or from the pod's ServiceAccount.
import { readFileSync, statSync } from 'node:fs';
import type { RequestOptions } from 'node:https';
import { isIPv6 } from 'node:net';
import { dirname, join, resolve } from 'node:path';
import type { KubeConfig, User } from '@kubernetes/client-node';
import { fieldAt } from '../api/object.ts';
import { isRecord } from '../base/json.ts';
import { InputError, messageOf } from '../problems/errors.ts';
import { decodeText, readYaml } from '../yaml/read.ts';
import {
  type Credentials,
  entriesOf,
  type EntryFields,
  type EntryKind,
  inlineCredentials,
  textField,
} from './kubeconfig.ts';

const PLAIN_CLUSTER =
  /^(server|certificate-authority(-data)?|tls-server-name|insecure-skip-tls-verify|extensions)$/;
const PLAIN_USER = /^(token|tokenFile|client-(certificate|key)(-data)?|extensions)$/;

/** Where a pod finds its API server. */
interface InCluster {
  host: string;
  port: string;
}

/** The path of a file, or the pod that this runs in. */
export type Kubeconfig = string | InCluster;

/** Gives the credentials that are valid now. After `rejected`, nothing remembered is used. */
export type CredentialSource = (rejected: boolean) => Promise<Credentials>;

interface KubeconfigFile {
  path: string;
  content: unknown;
}

interface Entry {
  fields: EntryFields;
  /** The paths in its fields start here. */
  folder: string;
}

/** The first of that name, which is kubectl's rule for a list of files. */
function findEntry(files: readonly KubeconfigFile[], kind: EntryKind, name: unknown): Entry | undefined {
  for (const { path, content } of files) {
    const found = entriesOf(content, kind).find((entry) => entry.name === name);
    if (found) return found.fields && { fields: found.fields, folder: dirname(path) };
  }
  return undefined;
}

function currentContext(files: readonly KubeconfigFile[]): unknown {
  return files.map(({ content }) => fieldAt(content, ['current-context'])).find(Boolean);
}

/** With the content of each file that it names, as `kubectl config view --flatten` has it. */
function flatten({ fields, folder }: Entry): EntryFields {
  const flat = { ...fields };
  const read = (key: string, encoding: BufferEncoding): string | undefined => {
    const path = textField(fields, key);
    return path && readFileSync(resolve(folder, path), encoding);
  };
  for (const key of ['certificate-authority', 'client-certificate', 'client-key'])
    flat[`${key}-data`] = read(key, 'base64') ?? fields[`${key}-data`];
  // Taken for no CA at all, it would have every public CA trusted.
  if (textField(fields, 'certificate-authority') && !flat['certificate-authority-data']) {
    const path = resolve(folder, String(fields['certificate-authority']));
    throw new InputError(`the CA file ${path} is empty.`, {
      remedy: "Put the cluster's CA certificate there.",
    });
  }
  return { ...flat, token: read('tokenFile', 'utf8') ?? fields.token };
}

/**
 * Credentials that are only a token or a certificate. Loading the client library for those would take half a second,
 * and more memory than all the rest of an idle server. Undefined for anything else, which is left to the library.
 */
export function plainCredentials(
  files: readonly KubeconfigFile[],
  context?: string,
): Credentials | undefined {
  const current = context ?? currentContext(files);
  const names = current ? findEntry(files, 'context', current)?.fields : undefined;
  const cluster = findEntry(files, 'cluster', names?.cluster);
  const user = findEntry(files, 'user', names?.user);
  const hasOnly = ({ fields }: Entry, known: RegExp): boolean =>
    Object.keys(fields).every((key) => known.test(key));
  if (!cluster || !user || !hasOnly(cluster, PLAIN_CLUSTER) || !hasOnly(user, PLAIN_USER)) return undefined;
  const server = textField(cluster.fields, 'server')?.replace(/\/$/, '') ?? '';
  const insecure = cluster.fields['insecure-skip-tls-verify'] === true;
  if (!server.startsWith('https://') && !(insecure && server.startsWith('http://'))) return undefined;
  return inlineCredentials({ ...flatten(cluster), server }, flatten(user));
}

export function podCredentials({ host, port }: InCluster, root: string = '/'): Credentials {
  const folder = join(root, 'var/run/secrets/kubernetes.io/serviceaccount');
  const server = `https://${isIPv6(host) ? `[${host}]` : host}:${port}`;
  return inlineCredentials(
    flatten({ fields: { server, 'certificate-authority': 'ca.crt' }, folder }),
    flatten({ fields: { tokenFile: 'token' }, folder }),
  );
}

// The library ignores `tokenFile`, which would leave such a user anonymous.
function withTokenFile(user: User, file: KubeconfigFile): User {
  const tokenFile = findEntry([file], 'user', user.name)?.fields.tokenFile;
  if (typeof tokenFile !== 'string') return user;
  const config = { tokenFile: resolve(dirname(file.path), tokenFile) };
  return { ...user, token: undefined, authProvider: { name: 'tokenFile', config } };
}

function reading<T>(path: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw new InputError(`cannot read the kubeconfig ${path}: ${messageOf(error)}`, { cause: error });
  }
}

function readFiles(kubeconfigs: readonly Kubeconfig[]): KubeconfigFile[] {
  return kubeconfigs
    .filter((path) => typeof path === 'string')
    .map((path) =>
      reading(path, () => {
        const content = readYaml(decodeText(readFileSync(path)))[0]?.value;
        if (!isRecord(content)) throw new Error('it is not a YAML mapping');
        return { path, content };
      }),
    );
}

function loadInto(config: KubeConfig, { path, content }: KubeconfigFile): KubeConfig {
  reading(path, () => config.loadFromString(JSON.stringify(content)));
  config.makePathsAbsolute(dirname(resolve(path)));
  config.users = config.users.map((user) => withTokenFile(user, { path, content }));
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
    throw new InputError(`the kubeconfig has no context "${context}".`, {
      remedy: 'To list its contexts',
      command: ['kubectl', 'config', 'get-contexts'],
    });
  }
  return config;
}

async function libraryCredentials(config: KubeConfig): Promise<Credentials> {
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
    if (rejected || !files) files = readFiles(kubeconfigs);
    const plain = pod ? podCredentials(pod) : plainCredentials(files, context);
    if (plain) return plain;
    if (rejected || !config) config = await load(files, context);
    return libraryCredentials(config);
  };
}

/** The name of a context whose cluster has this server: the current context if it does, or else the first. */
export function contextFor(kubeconfigs: readonly Kubeconfig[], server: string): string | undefined {
  // A pipe has been read once already, and would serve no printed command either.
  const files = readFiles(kubeconfigs.filter((path) => typeof path === 'string' && statSync(path).isFile()));
  const normal = (url: string = ''): string | undefined => URL.parse(url)?.href.replace(/\/$/, '');
  const all = files.flatMap(({ content }) => entriesOf(content, 'context')).map(({ name }) => name);
  return [currentContext(files), ...all]
    .filter((name) => typeof name === 'string')
    .find((name) => {
      const cluster = findEntry(files, 'cluster', findEntry(files, 'context', name)?.fields.cluster);
      const address = cluster && normal(textField(cluster.fields, 'server'));
      return address !== undefined && address === normal(server);
    });
}
