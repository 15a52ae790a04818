import semver from 'semver';
import { InputError } from '../../problems/errors.ts';

/** Null for a name that is no version. */
export type ReadVersion = (name: string) => semver.SemVer | null;

const FIRST_YEAR = 1970;
const NUMBERS = /(?<![\w.-])v?\d+(\.\d+)*/g;

/** Calendar versions have them, and SemVer forbids them. Those in a pre-release or a build stay. */
function withoutLeadingZeros(text: string): string {
  return text.replaceAll(NUMBERS, (numbers, _last, at: number) =>
    text[at - 1] === '+' ? numbers : numbers.replaceAll(/(?<!\d)0+(?=\d)/g, ''),
  );
}

export function parseSemverRange(text: string): semver.Range {
  const range = withoutLeadingZeros(text);
  if (text.trim() !== '' && semver.validRange(range) !== null) return new semver.Range(range);
  throw new InputError(`${JSON.stringify(text)} is not a range of versions.`, {
    remedy: 'Write it like ^1.2 or ">=1.0.0 <3".',
  });
}

/** A module's version is strict SemVer, with no leading v. */
export const templateVersion: ReadVersion = (name) => (/^\d/.test(name) ? semver.parse(name) : null);

/** Also reads `v1.3` and `2026.10.01`. One number alone, as in `v2`, is mostly a tag that moves. */
export function tagVersion(name: string, prefix: string = ''): semver.SemVer | null {
  if (!name.startsWith(prefix)) return null;
  const version = withoutLeadingZeros(name.slice(prefix.length));
  return semver.parse(version.replace(/^v?\d+\.\d+(?=$|[-+])/, '$&.0'));
}

/** Lowest first. Names that are no versions are left out. */
export function ascendingIn(range: semver.Range, names: Iterable<string>, read: ReadVersion): string[] {
  const versions = [...names].flatMap((name) => {
    const version = read(name);
    return version && range.test(version)
      ? [{ name, version, isInFull: name.endsWith(version.raw) && /\d\.\d+\.\d/.test(name) }]
      : [];
  });
  // Ties are settled so that the choice does not depend on the order of a listing. `v1.3` may be a tag that moves.
  return versions
    .toSorted(
      (a, b) =>
        semver.compareBuild(a.version, b.version) ||
        Number(a.isInFull) - Number(b.isInFull) ||
        Number(a.name > b.name) - Number(a.name < b.name),
    )
    .map(({ name }) => name);
}

export function isLower(name: string, than: string, read: ReadVersion = semver.parse): boolean {
  const [version, other] = [read(name), read(than)];
  return version !== null && other !== null && semver.lt(version, other);
}

/** Where a range holds both `v1.2.3` and `2019.05`, nothing tells which is newer, so such a date is not taken. */
export function highestTag(range: semver.Range, tags: Iterable<string>, prefix: string): string | undefined {
  const inRange = ascendingIn(range, tags, (tag) => tagVersion(tag, prefix));
  const isDated = (tag: string): boolean => (tagVersion(tag, prefix)?.major ?? 0) >= FIRST_YEAR;
  const isStrict = (tag: string): boolean => semver.valid(tag.slice(prefix.length)) !== null;
  const strict = inRange.findLast(isStrict);
  return strict === undefined || isDated(strict) ? inRange.at(-1) : inRange.findLast((tag) => !isDated(tag));
}
