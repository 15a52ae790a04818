// Finds a context's cluster and user in a list of kubeconfigs. The first file that has a name gives the whole entry.
import { dirname, resolve } from 'node:path';
import { fieldAt } from '../../api/object.ts';
import { InputError } from '../../problems/errors.ts';
import { checkedFields, type ClusterFields, type Fields, type UserFields } from './schema.ts';
import { entriesOf, type EntryFields, type EntryKind, serverUrl, textField } from './kubeconfig.ts';

export type Warn = (warning: string) => void;

export interface KubeconfigFile {
  path: string;
  content: EntryFields;
}

export interface Entry<T> {
  fields: T;
  /** Names it and its file, for messages. */
  label: string;
  /** The paths in its fields start here. */
  folder: string;
}

export interface Context {
  name: string;
  cluster: Entry<ClusterFields>;
  user: Entry<UserFields>;
}

const NO_USER: Entry<UserFields> = { fields: {}, label: 'the context has no user', folder: '' };

function findEntry(
  files: readonly KubeconfigFile[],
  kind: EntryKind,
  name: unknown,
): (Entry<EntryFields> & { isRepeated: boolean }) | undefined {
  for (const { path, content } of files) {
    const [found, second] = entriesOf(content, kind).filter((entry) => (entry.name ?? '') === (name ?? ''));
    if (!found) continue;
    const label = `${kind} ${JSON.stringify(name ?? '')} of the kubeconfig ${path}`;
    return { fields: found.fields ?? {}, label, folder: dirname(resolve(path)), isRepeated: Boolean(second) };
  }
  return undefined;
}

function currentContext(files: readonly KubeconfigFile[]): unknown {
  return files.map(({ content }) => fieldAt(content, ['current-context'])).find(Boolean);
}

function checkFile({ path, content }: KubeconfigFile, warn: Warn): void {
  if (content.kind && content.kind !== 'Config')
    warn(`the kind of the kubeconfig ${path} is not Config. Check that it is the right file.`);
  for (const key of ['contexts', 'clusters', 'users'])
    if (!Array.isArray(content[key] ?? []))
      warn(`the ${key} of the kubeconfig ${path} are not a list, and are ignored. Write them as one.`);
}

export function chooseContext(
  files: readonly KubeconfigFile[],
  chosen: string | undefined,
  warn: Warn,
): Context {
  const entry = <K extends EntryKind>(kind: K, name: unknown): Entry<Fields<K>> | undefined => {
    const found = findEntry(files, kind, name);
    if (!found) return undefined;
    const { label, folder, fields, isRepeated } = found;
    if (isRepeated) warn(`${label}: it is there more than once, and the first is used. Delete the others.`);
    return { label, folder, fields: checkedFields(kind, fields, label, warn) };
  };
  for (const file of files) checkFile(file, warn);
  const name = chosen || currentContext(files);
  if (!name) {
    throw new InputError(
      `the kubeconfig ${files.map(({ path }) => path).join(', ')} has no current context.`,
      {
        remedy: 'Choose one with kubectl config use-context.',
      },
    );
  }
  const context = entry('context', name);
  if (!context) {
    throw new InputError(`the kubeconfig has no context ${JSON.stringify(name)}.`, {
      remedy: 'To list its contexts',
      command: ['kubectl', 'config', 'get-contexts'],
    });
  }
  const lacks = (kind: 'cluster' | 'user'): string =>
    `${context.label}: there is no ${kind} ${JSON.stringify(context.fields[kind] ?? '')}. Add it, or correct the name.`;
  const cluster = entry('cluster', context.fields.cluster);
  if (!cluster) throw new InputError(lacks('cluster'));
  const user = entry('user', context.fields.user);
  if (!user && context.fields.user) warn(`${lacks('user')} No credentials are sent.`);
  return { name: typeof name === 'string' ? name : '', cluster, user: user ?? NO_USER };
}

/** The name of a context whose cluster has this server: the current context if it does, or else the first. */
export function contextWithServer(files: readonly KubeconfigFile[], server: string): string | undefined {
  const normal = (url: string = ''): string | undefined => serverUrl(url)?.href.replace(/\/$/, '');
  const all = files.flatMap(({ content }) => entriesOf(content, 'context')).map(({ name }) => name);
  return [currentContext(files), ...all]
    .filter((name) => typeof name === 'string')
    .find((name) => {
      const cluster = findEntry(files, 'cluster', findEntry(files, 'context', name)?.fields.cluster);
      const address = cluster && normal(textField(cluster.fields, 'server'));
      return address !== undefined && address === normal(server);
    });
}
