// The ExecCredential protocol: what a plugin is told, and what its answer means.
import { resolve, sep } from 'node:path';
import { fieldAt } from '../../api/object.ts';
import { isRecord } from '../../base/json.ts';
import { InputError, ProblemError } from '../../problems/errors.ts';
import { readYaml } from '../../yaml/read.ts';
import type { Entry, Warn } from './context.ts';
import type { ClusterFields, ExecFields } from './schema.ts';
import { isKeyPair, type Login, textField } from './kubeconfig.ts';

const V1 = 'client.authentication.k8s.io/v1';
const V1BETA1 = 'client.authentication.k8s.io/v1beta1';
const EXTENSION = 'client.authentication.k8s.io/exec';

export class LoginError extends ProblemError<'LoginFailed'> {
  constructor(message: string, remedy: string) {
    super('LoginFailed', message, remedy);
  }
}

/** One way to run a plugin. */
export interface PluginCall {
  /** Names its user, for messages. */
  label: string;
  apiVersion: string;
  command: string;
  args: string[];
  /** Added to what it inherits. */
  variables: Record<string, string>;
  interactive: boolean;
  installHint?: string;
}

function clusterInfo(cluster: ClusterFields): object {
  const extension = cluster.extensions?.find((entry) => fieldAt(entry, ['name']) === EXTENSION);
  return {
    server: cluster.server,
    'tls-server-name': cluster['tls-server-name'],
    'insecure-skip-tls-verify': cluster['insecure-skip-tls-verify'] || undefined,
    'certificate-authority-data': cluster['certificate-authority-data'],
    'proxy-url': cluster['proxy-url'],
    'disable-compression': cluster['disable-compression'] || undefined,
    config: fieldAt(extension, ['extension']) ?? null,
  };
}

/** `cluster` holds its CA itself. */
export function pluginCall(
  { fields: exec, label, folder }: Entry<ExecFields>,
  cluster: ClusterFields,
  { hasTerminal, warn }: { hasTerminal: boolean; warn: Warn },
): PluginCall {
  const { apiVersion = V1BETA1, command, args = [], env = [], interactiveMode, installHint } = exec;
  if (exec.apiVersion !== V1 && exec.apiVersion !== V1BETA1)
    warn(`${label}: kubectl would refuse its exec.apiVersion. Set it to ${V1}.`);
  if (apiVersion === V1 && !interactiveMode)
    warn(`${label}: it has no exec.interactiveMode, so IfAvailable is assumed. Add it.`);
  if (interactiveMode === 'Always' && !hasTerminal) {
    throw new InputError(`${label}: its plugin must prompt, and standard input is not a terminal.`, {
      remedy: 'Run this in a terminal, or set exec.interactiveMode to IfAvailable.',
    });
  }
  const interactive = hasTerminal && interactiveMode !== 'Never';
  const spec = { cluster: exec.provideClusterInfo ? clusterInfo(cluster) : undefined, interactive };
  const variables = {
    ...Object.fromEntries(env.map(({ name, value = '' }) => [name, value])),
    KUBERNETES_EXEC_INFO: JSON.stringify({ kind: 'ExecCredential', apiVersion, spec }),
  };
  // A bare name is looked for in PATH.
  const program = command.includes('/') || command.includes(sep) ? resolve(folder, command) : command;
  return { label, apiVersion, command: program, args, variables, interactive, installHint };
}

function parsed(output: string): unknown {
  try {
    return readYaml(output)[0]?.value;
  } catch {
    // The parser's own words may quote a credential.
    return undefined;
  }
}

/** An error quotes nothing of the output. */
export function loginFrom(output: string, { label, command, apiVersion }: PluginCall, warn: Warn): Login {
  const unusable = (what: string): LoginError =>
    new LoginError(`${label}: its plugin ${command} printed ${what}.`, 'Check its arguments, or update it.');
  const answer = parsed(output);
  const status = fieldAt(answer, ['status']);
  if (!isRecord(status)) throw unusable('no ExecCredential with a status');
  if (fieldAt(answer, ['apiVersion']) !== apiVersion)
    warn(`${label}: its plugin answers in another version than exec.apiVersion. Make them the same.`);
  const [token, cert, key] = ['token', 'clientCertificateData', 'clientKeyData'].map((name) =>
    textField(status, name),
  );
  if (!isKeyPair({ cert, key })) throw unusable('a certificate and a key that are not a pair');
  if (token === undefined && cert === undefined) throw unusable('neither a token nor a certificate');
  if (/[^ -~]/.test(token ?? '')) throw unusable('a token that is not one line of ASCII');
  if (!status.expirationTimestamp) return { token, cert, key };
  const expiresAt = Date.parse(textField(status, 'expirationTimestamp') ?? '');
  if (Number.isNaN(expiresAt)) throw unusable('an expirationTimestamp that is not a time');
  // Go writes a time that was never set as the year 1.
  return { token, cert, key, expiresAt: expiresAt > 0 ? expiresAt : undefined };
}
