// MonitorGitSource: points a kpack Image at the commit of a branch or a tag.
import type { XStatic as Static } from 'typebox/schema';
import { FieldError, inField } from '../../api/field-error.ts';
import { fieldAt } from '../../api/object.ts';
import { MONITOR_GIT_SOURCES } from '../../api/resources.ts';
import type { monitorGitSourceSchema } from '../../api/schemas/monitors.ts';
import { memoizeParser } from '../../base/memoize.ts';
import { parseBaseUrl } from '../../http/addresses/web-address.ts';
import { InputError } from '../../problems/errors.ts';
import { didYouMean } from '../../text/nearest.ts';
import { oneLine } from '../../text/wording.ts';
import { type GitRefs, readRefs } from '../formats/git-refs.ts';
import { passedOverTags } from '../formats/passed-over.ts';
import { highestTag, isLower, parseSemverRange, tagVersion } from '../formats/semver-range.ts';
import type { Monitor } from '../spec/monitor.ts';
import { imageSource, sourcePatch } from '../targets/kpack.ts';
import { chooseFrom, type MonitorSource } from './source.ts';

type Spec = Static<typeof monitorGitSourceSchema>['spec'];
type Choose = (refs: GitRefs) => { id: string; name?: string; note?: string };

// The busiest public repositories list about a third of this.
const LIMIT = 32 * 2 ** 20;
const PREFIXES = { branch: 'refs/heads/', tag: 'refs/tags/' };
const CLONE_URL = ['spec', 'source', 'git', 'url'];

const NOT_IN_A_REF = /[\p{Cc} ~^:?*[\\]|\.\.|@\{|^\/|^refs\/(heads|tags)\//u;
const ELSEWHERE = 'The Image clones from another URL, which must have that commit too.';

const refsIn = memoizeParser(readRefs);

function namesIn({ ids }: GitRefs, prefix: string): string[] {
  return [...ids.keys()].filter((name) => name.startsWith(prefix)).map((name) => name.slice(prefix.length));
}

function named(kind: keyof typeof PREFIXES, name: string): Choose {
  if (NOT_IN_A_REF.test(name) || /[/.]$/.test(name))
    throw new InputError(`${JSON.stringify(name)} is not a valid ${kind} name.`, {
      remedy: 'Give its plain name, with no pattern and no refs/.',
    });
  return (refs) => {
    const id = refs.ids.get(PREFIXES[kind] + name);
    if (id !== undefined) return { id, name };
    const remedy = didYouMean(name, namesIn(refs, PREFIXES[kind])).trim() || undefined;
    const usual =
      !remedy && kind === 'branch' && refs.head
        ? ` Its default is "${oneLine(refs.head.replace(PREFIXES.branch, ''), 250)}".`
        : '';
    throw new InputError(`it has no ${kind} "${name}".${usual}`, { remedy });
  };
}

function highest(text: string, prefix: string = ''): Choose {
  const range = parseSemverRange(text);
  return (refs) => {
    const tags = new Map(
      namesIn(refs, PREFIXES.tag).map((name) => [name, refs.ids.get(PREFIXES.tag + name) ?? '']),
    );
    const name = highestTag(range, tags.keys(), prefix);
    const note = passedOverTags(tags, { range, prefix, chosen: name });
    if (name !== undefined) return { id: tags.get(name) ?? '', name, note };
    const within = prefix && ` that starts with ${JSON.stringify(prefix)}`;
    throw new InputError(`it has no tag${within} in the range ${text}.`, { remedy: note });
  };
}

const defaultBranch: Choose = ({ ids, head }) => {
  const id = ids.get('HEAD');
  if (id === undefined)
    throw new Error(ids.size === 0 ? 'it is empty' : 'its default branch does not exist, so name a branch');
  return { id, name: head && oneLine(head.replace(PREFIXES.branch, ''), 250) };
};

function chooserOf(spec: Spec): Choose {
  const [kind, second] = (['branch', 'tag', 'semver'] as const).filter((name) => spec[name] !== undefined);
  if (spec.tagPrefix !== undefined && spec.semver === undefined)
    throw new FieldError(
      ['spec', 'tagPrefix'],
      'it is read only with spec.semver.',
      'Add a range, such as "*".',
    );
  if (NOT_IN_A_REF.test(spec.tagPrefix ?? ''))
    throw new FieldError(
      ['spec', 'tagPrefix'],
      'no tag can start with it.',
      'Give plain text, with no pattern and no refs/.',
    );
  if (!kind) return defaultBranch;
  if (second)
    throw new FieldError(['spec', second], `spec.${kind} is set too.`, 'Keep one of branch, tag and semver.');
  const text = spec[kind] ?? '';
  return inField(['spec', kind], () =>
    kind === 'semver' ? highest(text, spec.tagPrefix) : named(kind, text),
  );
}

/** The same for a repository's HTTPS and SSH addresses. */
function repositoryKey(url: string): string {
  return url
    .toLowerCase()
    .replace(/^(\w+:\/\/)?([^@/]*@)?/, '')
    .replace(/:(\d+\/)?/, '/')
    .replace(/(\.git)?\/?$/, '');
}

export const git: MonitorSource = {
  resource: MONITOR_GIT_SOURCES,
  parse({ spec }: Monitor<Spec>) {
    const url = inField(['spec', 'url'], () => parseBaseUrl(spec.url));
    const choose = chooserOf(spec);
    return {
      ...imageSource(spec.image),
      addresses: [{ url, path: ['spec', 'url'] }],
      async findLatest(client, target) {
        const listUrl = new URL('info/refs?service=git-upload-pack', url);
        const list = await client.read(listUrl, { limit: LIMIT, tokenUser: 'x-access-token' });
        const { id, name = '', note } = chooseFrom(url, () => choose(refsIn(list)));
        const cloned = fieldAt(target, CLONE_URL);
        const elsewhere = typeof cloned === 'string' && repositoryKey(cloned) !== repositoryKey(spec.url);
        return {
          value: id,
          version: name || undefined,
          isBelow: (version) =>
            spec.semver !== undefined && isLower(name, version, (tag) => tagVersion(tag, spec.tagPrefix)),
          note: [note, elsewhere && ELSEWHERE].filter(Boolean).join(' '),
          patch: (image) =>
            sourcePatch(image, 'git', { url: fieldAt(image, CLONE_URL) ?? spec.url, revision: id }),
        };
      },
    };
  },
};
