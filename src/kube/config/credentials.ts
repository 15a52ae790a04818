// Credentials from the user's kubeconfig files, or from the pod's ServiceAccount.
import { statSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { join } from 'node:path';
import type { KubeConfig } from '@kubernetes/client-node';
import { InputError } from '../../problems/errors.ts';
import { providerLogins } from './auth-provider.ts';
import { pluginCall } from './exec-credential.ts';
import { pluginLogins } from './exec-plugin.ts';
import { chooseContext, type Context, contextWithServer } from './context.ts';
import { type Caller, flatCluster, flatUser, readKubeconfig } from './files.ts';
import { checkCredentials, settle } from './rules.ts';
import type { ClusterFields } from './schema.ts';
import { type Credentials, inlineCredentials, type Login, type LoginSource } from './kubeconfig.ts';
import { proxyFor, type ProxyVariables } from './proxy.ts';

/** Where a pod finds its API server. */
interface InCluster {
  host: string;
  port: string;
}

/** A file as a command uses it. The files of one list differ only in their paths. */
interface CommandFile {
  path: string;
  caller: Caller;
  proxies?: ProxyVariables;
}

/** A file, or the pod that this runs in. With a bare path, no plugin prompts, and only `proxy-url` names a proxy. */
export type Kubeconfig = string | CommandFile | InCluster;

/** Gives the credentials that are valid now. After `rejected`, the files are read again, and the login is renewed. */
export type CredentialSource = (rejected: boolean) => Promise<Credentials>;

/** Loading the library takes half a second, and more memory than all the rest of an idle server. */
async function libraryConfig(): Promise<KubeConfig> {
  return new (await import('@kubernetes/client-node')).KubeConfig();
}

/** For a program that uses this package as a library. Its plugins inherit its environment, as any child does. */
function libraryCaller(): Caller {
  const warned = new Set<string>();
  const warn = (warning: string): void => {
    if (!warned.has(warning)) process.emitWarning(warning);
    warned.add(warning);
  };
  return { variables: process.env, hasTerminal: false, warn, logins: new Map(), pipes: new Map() };
}

function filesOf(kubeconfigs: readonly Kubeconfig[]): CommandFile[] {
  const caller = libraryCaller();
  return kubeconfigs.flatMap((given) =>
    typeof given === 'string' ? { path: given, caller } : 'path' in given ? given : [],
  );
}

export function podCredentials({ host, port }: InCluster, root: string = '/'): Credentials {
  const folder = join(root, 'var/run/secrets/kubernetes.io/serviceaccount');
  const entry = { label: "the pod's ServiceAccount", folder };
  const server = `https://${isIPv6(host) ? `[${host}]` : host}:${port}`;
  return inlineCredentials(
    flatCluster({ ...entry, fields: { server, 'certificate-authority': 'ca.crt' } }),
    flatUser({ ...entry, fields: { tokenFile: 'token' } }, () => {}),
  );
}

/** The library finds the pod's API server for a caller that has not looked for it. */
async function ownPod(): Promise<InCluster> {
  const config = await libraryConfig();
  config.loadFromCluster();
  const [, host, port] = /\/\/(.+):(\d+)$/.exec(config.getCurrentCluster()?.server ?? '') ?? [];
  if (host && port) return { host, port };
  throw new InputError('no cluster is given, and this is not a pod. Name a kubeconfig.');
}

/** Undefined for a user who has no plugin or provider. */
function loginsOf({ user }: Context, cluster: ClusterFields, caller: Caller): LoginSource | undefined {
  const shared = (settings: object, start: () => LoginSource): LoginSource => {
    const key = JSON.stringify(settings);
    const source = caller.logins.get(key) ?? start();
    caller.logins.set(key, source);
    return source;
  };
  const { exec, 'auth-provider': provider } = user.fields;
  if (exec) {
    const call = pluginCall({ ...user, fields: exec }, cluster, caller);
    return shared(call, () => pluginLogins(call, caller));
  }
  return provider && shared(provider, () => providerLogins({ ...user, fields: provider }, libraryConfig));
}

function withLogin(credentials: Credentials, { token, cert, key, expiresAt }: Login): Credentials {
  return {
    ...credentials,
    tls: { ...credentials.tls, ...(cert && { cert, key }) },
    headers: { ...credentials.headers, ...(token && { Authorization: `Bearer ${token.trim()}` }) },
    expiresAt,
  };
}

function fileCredentials(
  files: readonly CommandFile[],
  { caller, proxies }: CommandFile,
  chosen?: string,
): CredentialSource {
  let name = chosen;
  const { warn, pipes } = caller;
  const read = (): Context => {
    const contents = files.map(({ path }) => readKubeconfig(path, pipes));
    const found = chooseContext(contents, name, warn);
    // Someone may switch the current context meanwhile, and a request must not be repeated on another cluster.
    ({ name } = found);
    return settle(found, warn);
  };
  let context: Context | undefined;
  let login: Login | undefined;
  return async (rejected) => {
    if (rejected || !context) context = read();
    // Tokens and certificates rotate, so their files are read each time.
    const cluster = flatCluster(context.cluster);
    const credentials = inlineCredentials(cluster, flatUser(context.user, warn));
    checkCredentials(credentials, context);
    credentials.proxy ??= proxies && proxyFor(new URL(credentials.server), proxies);
    try {
      login = await loginsOf(context, cluster, caller)?.(rejected ? login : undefined);
    } catch (error) {
      // The remedy may be an edit of the file.
      context = undefined;
      throw error;
    }
    return login ? withLogin(credentials, login) : credentials;
  };
}

/** Credentials from kubeconfig files, or from the pod's ServiceAccount where none is given. */
export function kubeconfigCredentials(
  kubeconfigs: readonly Kubeconfig[],
  context?: string,
): CredentialSource {
  const files = filesOf(kubeconfigs);
  if (files[0]) return fileCredentials(files, files[0], context);
  let pod = kubeconfigs.find((given) => typeof given !== 'string' && 'host' in given);
  return async () => {
    if (context)
      throw new InputError(
        `there is no kubeconfig, and so no context ${JSON.stringify(context)}. Pass --kubeconfig, or set KUBECONFIG.`,
      );
    return podCredentials((pod ??= await ownPod()));
  };
}

/** The name of a context whose cluster has this server: the current context if it does, or else the first. */
export function contextFor(kubeconfigs: readonly Kubeconfig[], server: string): string | undefined {
  // A pipe has been read once already, and would serve no printed command either.
  const files = filesOf(kubeconfigs).filter(({ path }) => statSync(path).isFile());
  return contextWithServer(
    files.map(({ path, caller }) => readKubeconfig(path, caller.pipes)),
    server,
  );
}
