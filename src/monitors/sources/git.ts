import type { XStatic as Static } from 'typebox/schema';
import { fieldAt } from '../../api/object.ts';
import { MONITOR_GIT_SOURCES } from '../../api/resources.ts';
import type { monitorGitSourceSchema } from '../../api/schemas/monitors.ts';
import { memoizeParser } from '../../base/memoize.ts';
import { parseBaseUrl } from '../../http/addresses/web-address.ts';
import { InputError, messageOf } from '../../problems/errors.ts';
import { didYouMean } from '../../text/nearest.ts';
import { oneLine } from '../../text/wording.ts';
import type { Monitor } from '../spec/monitor.ts';
import { readRefs, type Refs } from './git-refs.ts';
import { imageSource, sourcePatch } from './kpack.ts';
import type { Field, Source } from './source.ts';
import { ascendingIn, isLower, parseSemverRange } from './versions.ts';

type Spec = Static<typeof monitorGitSourceSchema>['spec'];
type Choose = (refs: Refs) => { id: string; name?: string };

// The busiest public repositories list about a third of this.
const LIMIT = 32 * 2 ** 20;
const FOLDERS = { branch: 'refs/heads/', tag: 'refs/tags/' };

const refsIn = memoizeParser(readRefs);

function namesIn({ ids }: Refs, folder: string): string[] {
  return [...ids.keys()].filter((name) => name.startsWith(folder)).map((name) => name.slice(folder.length));
}

function named(kind: keyof typeof FOLDERS, name: string): Choose {
  if (/[\p{Cc} ~^:?*[\\]|\.\.|@\{|^\/|[/.]$|^refs\/(heads|tags)\//u.test(name))
    throw new InputError(`${JSON.stringify(name)} is no name of a ${kind}.`, {
      remedy: 'Give its plain name, with no pattern and no refs/.',
    });
  return (refs) => {
    const id = refs.ids.get(FOLDERS[kind] + name);
    if (id !== undefined) return { id, name };
    const usual =
      kind === 'branch' && refs.head
        ? ` Its default is "${oneLine(refs.head.replace(FOLDERS.branch, ''), 250)}".`
        : '';
    throw new Error(`it has no ${kind} "${name}".${didYouMean(name, namesIn(refs, FOLDERS[kind])) || usual}`);
  };
}

function highest(text: string): Choose {
  const range = parseSemverRange(text);
  return (refs) => {
    const name = ascendingIn(range, namesIn(refs, FOLDERS.tag)).at(-1);
    if (name === undefined) throw new Error(`it has no tag in the range ${text}`);
    return { id: refs.ids.get(FOLDERS.tag + name) ?? '', name };
  };
}

const defaultBranch: Choose = ({ ids, head }) => {
  const id = ids.get('HEAD');
  if (id === undefined)
    throw new Error(ids.size === 0 ? 'it is empty' : 'its default branch does not exist, so name a branch');
  return { id, name: head && oneLine(head.replace(FOLDERS.branch, ''), 250) };
};

function chooser(spec: Spec, field: Field): Choose {
  const [kind, second] = (['branch', 'tag', 'semver'] as const).filter((name) => spec[name] !== undefined);
  if (!kind) return defaultBranch;
  return field([second ?? kind], () => {
    if (second)
      throw new InputError(`spec.${kind} is set too.`, { remedy: 'Keep one of branch, tag and semver.' });
    return kind === 'semver' ? highest(spec[kind] ?? '') : named(kind, spec[kind] ?? '');
  });
}

/** The same for a repository's HTTPS and SSH addresses. */
function placeOf(url: string): string {
  return url
    .toLowerCase()
    .replace(/^(\w+:\/\/)?([^@/]*@)?/, '')
    .replace(/:(\d+\/)?/, '/')
    .replace(/(\.git)?\/?$/, '');
}

export const git: Source = {
  resource: MONITOR_GIT_SOURCES,
  read({ spec }: Monitor<Spec>, field) {
    const url = field(['url'], () => parseBaseUrl(spec.url));
    const choose = chooser(spec, field);
    return {
      ...imageSource(spec.image),
      addresses: [{ url, path: ['url'] }],
      async look(client, target) {
        const list = await client.read(new URL('info/refs?service=git-upload-pack', url), {
          limit: LIMIT,
          tokenUser: 'x-access-token',
        });
        let chosen: ReturnType<Choose>;
        try {
          chosen = choose(refsIn(list));
        } catch (error) {
          throw new Error(`cannot follow ${url.href}: ${messageOf(error)}`, { cause: error });
        }
        const { id, name = '' } = chosen;
        const cloned = fieldAt(target, ['spec', 'source', 'git', 'url']);
        const elsewhere = typeof cloned === 'string' && placeOf(cloned) !== placeOf(spec.url);
        return {
          latest: id,
          version: name || undefined,
          isBelow: (version) => spec.semver !== undefined && isLower(name, version),
          note: elsewhere ? 'The Image clones from another URL, which must have that commit too.' : undefined,
          patch: (image) =>
            sourcePatch(image, 'git', {
              url: fieldAt(image, ['spec', 'source', 'git', 'url']) ?? spec.url,
              revision: id,
            }),
        };
      },
    };
  },
};
