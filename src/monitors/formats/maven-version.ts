// Maven's order of versions and its ranges, as of Maven 3.8.7.
import { InputError } from '../../problems/errors.ts';

/** A number, a word, or everything after a dash. */
type Part = bigint | string | Part[];

// The empty word is a release. Any word that is not listed comes after these, alphabetically.
const WORDS = ['alpha', 'beta', 'milestone', 'rc', 'snapshot', '', 'sp'];
const SYNONYMS = new Map([
  ['ga', ''],
  ['final', ''],
  ['release', ''],
  ['cr', 'rc'],
]);
const BEFORE_A_NUMBER = new Map([
  ['a', 'alpha'],
  ['b', 'beta'],
  ['m', 'milestone'],
]);

/** Whether it is safe in a URL and in a file name. */
export function isMavenName(text: string): boolean {
  return /^\w[\w.+~-]{0,199}$/.test(text);
}

export function isSnapshot(version: string): boolean {
  return version.endsWith('SNAPSHOT');
}

function isEmpty(part: Part): boolean {
  return part === 0n || part === '' || (Array.isArray(part) && part.length === 0);
}

/** Without the zeros and release words at the end of each level, so that 1.0.0-ga is 1. */
function trimmed(level: Part[]): Part[] {
  const last = level.at(-1);
  const own = Array.isArray(last) ? level.slice(0, -1) : level;
  const rest = Array.isArray(last) ? trimmed(last) : [];
  const kept = own.slice(0, own.findLastIndex((part) => !isEmpty(part)) + 1);
  return rest.length > 0 ? [...kept, rest] : kept;
}

function partsOf(version: string): Part[] {
  const top: Part[] = [];
  let level = top;
  const descend = (): void => {
    const inner: Part[] = [];
    level.push(inner);
    level = inner;
  };
  const tokens = version.toLowerCase().match(/\d+|[.-]|[^\d.-]+/g) ?? [];
  const isSeparator = (index: number): boolean => index < 0 || /^[.-]$/.test(tokens[index] ?? '');
  for (const [index, token] of tokens.entries()) {
    const runsOn = index + 1 < tokens.length && !isSeparator(index + 1);
    if (isSeparator(index)) {
      if (isSeparator(index - 1)) level.push(0n);
    } else if (/\d/.test(token)) {
      level.push(BigInt(token));
    } else {
      // A word after a dot counts as one after a dash, unless a separator follows it.
      if (level.length > 0 && !isSeparator(index + 1)) descend();
      level.push((runsOn ? BEFORE_A_NUMBER.get(token) : undefined) ?? SYNONYMS.get(token) ?? token);
    }
    if (token === '-' || (runsOn && token !== '.')) descend();
  }
  return trimmed(top);
}

function order<T>(a: T, b: T): number {
  return Number(a > b) - Number(a < b);
}

function rankOf(word: string): string {
  return WORDS.includes(word) ? `${WORDS.indexOf(word)}` : `${WORDS.length}${word}`;
}

function emptyLike(part: Part): Part {
  if (Array.isArray(part)) return [];
  return typeof part === 'string' ? '' : 0n;
}

function compareParts(a: Part, b: Part): number {
  if (typeof a === 'string' && typeof b === 'string') return order(rankOf(a), rankOf(b));
  if (!Array.isArray(a) || !Array.isArray(b)) {
    const types = ['string', 'object', 'bigint'];
    return order(types.indexOf(typeof a), types.indexOf(typeof b)) || order(a, b);
  }
  for (const [index, longer] of (a.length > b.length ? a : b).entries()) {
    const result = compareParts(a[index] ?? emptyLike(longer), b[index] ?? emptyLike(longer));
    if (result !== 0) return result;
  }
  return 0;
}

export function compareMaven(a: string, b: string): number {
  return compareParts(partsOf(a), partsOf(b));
}

function parseInterval(text: string): (version: string) => boolean {
  const bounds = text.slice(1, -1).split(',');
  const [lower = '', upper = lower] = bounds;
  const [from, to] = [text.startsWith('['), text.endsWith(']')];
  const gap = lower && upper ? compareMaven(lower, upper) : -1;
  if (bounds.length > 2 || text.length === 2 || bounds.some((bound) => bound !== '' && !isMavenName(bound)))
    throw new InputError(`${text} should hold one version, or two bounds and a comma.`, {
      remedy: 'Write it like [1.0,2.0).',
    });
  if (gap > 0 || (gap === 0 && !(from && to)))
    throw new InputError(`no version lies in ${text}.`, {
      remedy: 'Put the lower bound first, or write one version as [1.0].',
    });
  return (version) =>
    (lower === '' || compareMaven(version, lower) >= (from ? 0 : 1)) &&
    (upper === '' || compareMaven(version, upper) <= (to ? 0 : -1));
}

/** One or more intervals, such as `[1.0,2.0)` or `(,1.0],[1.2,)`. */
export function parseMavenRange(text: string): (version: string) => boolean {
  const compact = text.replaceAll(/\s*([[\](),])\s*/g, '$1');
  const intervals = compact.match(/[[(][^[\]()]*[\])]/g) ?? [];
  if (intervals.length === 0 || intervals.join() !== compact)
    throw new InputError(`${JSON.stringify(text)} is neither a Maven range nor a SNAPSHOT.`, {
      remedy: 'Write it like [1.0,2.0), [1.4] or 1.5-SNAPSHOT.',
    });
  const tests = intervals.map(parseInterval);
  return (version) => tests.some((test) => test(version));
}
