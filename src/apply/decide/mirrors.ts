// `--image-mirror FROM=TO`: rewrites the start of every image reference that a manifest's pods have.

import { fieldAt, type FieldPath, listAt, type Unstructured, withField } from '../../api/object.ts';
import { parseImage } from '../../sources/references/image.ts';
import { containersOf } from './pod-specs.ts';

const PREFIX = /^[a-z0-9][\w.-]*(:\d+)?(\/[a-z0-9][\w.-]*)*$/;
// Operators keep the images of what they start in their environment and arguments, alone or in lists.
const WORD = /(?<![\w./:@-])[\w./:@-]+/g;

type Mirror = readonly [from: string, to: string];

/** Undefined where it is not two image prefixes. */
export function parseMirror(text: string): Mirror | undefined {
  const [from = '', to = '', ...rest] = text.split('=').map((prefix) => prefix.replace(/\/$/, ''));
  return rest.length === 0 && PREFIX.test(from) && PREFIX.test(to) ? [from, to] : undefined;
}

/** As a container runtime completes it. */
function withHost(image: string): string {
  const [first = '', ...rest] = image.split('/');
  if (rest.length === 0) return `docker.io/library/${image}`;
  return /[.:]/.test(first) || first === 'localhost' ? image : `docker.io/${image}`;
}

function mirrored(word: string, mirrors: readonly Mirror[], isImage: boolean): string {
  // The tag may be a variable, which ends the word.
  const parsed = parseImage(word.replace(/[:@]$/, ''));
  // Elsewhere than in `image`, only a path with a tag or a digest is taken for one of Docker Hub's short names. A number may be a Service's port.
  const isShort = isImage || (word.includes('/') && /\D/.test(parsed?.digest ?? parsed?.tag ?? ''));
  const forms = parsed ? [word, ...(isShort ? [withHost(word)] : [])] : [];
  for (const [from, to] of mirrors) {
    const boundary = from.includes('/') ? /^($|[/:@])/ : /^\//;
    const form = forms.find((one) => one.startsWith(from) && boundary.test(one.slice(from.length)));
    if (form !== undefined) return to + form.slice(from.length);
  }
  return word;
}

function textPaths(object: Unstructured): FieldPath[] {
  return containersOf(object).flatMap((at) => [
    [...at, 'image'],
    ...listAt(object, [...at, 'env']).map((_, index) => [...at, 'env', index, 'value']),
    ...['command', 'args'].flatMap((list) =>
      listAt(object, [...at, list]).map((_, index) => [...at, list, index]),
    ),
  ]);
}

/** The longest prefix that fits wins. */
export function mirrorImages(
  objects: readonly Unstructured[],
  rules: readonly string[] = [],
): readonly Unstructured[] {
  const mirrors = rules
    .map(parseMirror)
    .filter((mirror) => mirror !== undefined)
    .toSorted(([a], [b]) => b.length - a.length);
  if (mirrors.length === 0) return objects;
  return objects.map((object) =>
    textPaths(object).reduce((result, path) => {
      const text = fieldAt(object, path);
      if (typeof text !== 'string') return result;
      return withField(
        result,
        path,
        text.replaceAll(WORD, (word) => mirrored(word, mirrors, path.at(-1) === 'image')),
      );
    }, object),
  );
}
