import semver from 'semver';
import { InputError } from '../../problems/errors.ts';

export function parseSemverRange(text: string): semver.Range {
  if (text.trim() !== '' && semver.validRange(text) !== null) return new semver.Range(text);
  throw new InputError(`${JSON.stringify(text)} is not a range of versions.`, {
    remedy: 'Write it like ^1.2 or ">=1.0.0 <3".',
  });
}

/** Lowest first. Names that are not semantic versions, with or without a leading v, are ignored. */
export function ascendingIn(range: semver.Range, names: Iterable<string>): string[] {
  const versions = [...names].flatMap((name) => {
    const version = semver.parse(name);
    return version && range.test(version) ? [{ name, version }] : [];
  });
  // Build metadata and spelling settle ties, so that the choice does not depend on the order of a listing.
  return versions
    .toSorted(
      (a, b) =>
        semver.compareBuild(a.version, b.version) || Number(a.name > b.name) - Number(a.name < b.name),
    )
    .map(({ name }) => name);
}

export function isLower(version: string, than: string): boolean {
  return semver.valid(than) !== null && semver.lt(version, than);
}
