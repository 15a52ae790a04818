// What a monitor's status says of the tags that look newer than the one it took, or that are the same version.
import semver from 'semver';
import { groupBy } from '../../base/collections.ts';
import { firstFew, oneLine } from '../../text/wording.ts';
import { type ReadVersion, tagVersion, templateVersion } from './semver-range.ts';

interface Choice {
  range: semver.Range;
  /** Undefined where no tag fits. */
  chosen?: string;
}

interface Scheme {
  read: ReadVersion;
  /** Why a name that holds numbers is no version. */
  unreadable: (name: string) => string;
  /** Why a version within the range is not taken. */
  refused?: (name: string) => string | undefined;
  /** Whether two names of one version stand for different content. */
  differ: (name: string, other: string) => boolean;
}

// In order: numbers with dots, as in go1.22, then a date with dashes, and then one number alone, as in v2.
const NUMBERS = [
  /(?<![\d.])(?:(?<![a-z])v)?\d{1,15}(?:\.\d{1,15})+(?!\d)/i,
  /(?<![a-z\d])v?\d{1,15}(?:[_-]\d{1,15}){1,2}(?![a-z\d])/i,
  /(?<![a-z\d])v\d{1,15}$/i,
];
const shown = (name: string): string => oneLine(name, 100);

function numbersIn(name: string): RegExpExecArray | undefined {
  return NUMBERS.map((pattern) => pattern.exec(name)).find((found) => found !== null);
}

/** The numbers in a name that is no version, with those past the third as its build. */
function looksLike(name: string): semver.SemVer | null {
  const [major, minor = 0, patch = 0, ...more] = numbersIn(name)?.[0].match(/\d+/g)?.map(Number) ?? [];
  return semver.parse(`${major}.${minor}.${patch}${more.length > 0 ? `+${more.join('.')}` : ''}`);
}

function reasonFor(
  name: string,
  { range }: Choice,
  { read, unreadable, refused }: Scheme,
): string | undefined {
  const version = read(name);
  if (!version) return unreadable(name);
  if (range.test(version)) return refused?.(name);
  return version.prerelease.length > 0 && range.test(version.version.replace(/-.*/, ''))
    ? 'a pre-release, which the range must name'
    : 'outside the range';
}

function noteOn(names: readonly string[], choice: Choice, scheme: Scheme): string | undefined {
  const { chosen } = choice;
  const taken = chosen === undefined ? null : scheme.read(chosen);
  const newer = names
    .flatMap((name) => {
      const version = scheme.read(name) ?? looksLike(name);
      const order =
        version &&
        taken &&
        (scheme.read(name) ? version.compare(taken) : semver.compareBuild(version, taken));
      const reason = version && (order ?? 1) > 0 && reasonFor(name, choice, scheme);
      return version && reason ? [{ name, version, reason }] : [];
    })
    .toSorted((a, b) => semver.compareBuild(b.version, a.version) || a.name.localeCompare(b.name, 'en'));
  const groups = [...groupBy(newer, ({ reason }) => reason)].map(
    ([reason, tags]) => `${firstFew(tags.map(({ name }) => shown(name)))} (${reason})`,
  );
  const ties = names
    .filter(
      (name) => taken && chosen && scheme.read(name)?.compare(taken) === 0 && scheme.differ(name, chosen),
    )
    .toSorted();
  const notes = [
    groups.length > 0 &&
      `Passed over: ${groups.slice(0, 5).join('; ')}${groups.length > 5 ? '; and others' : ''}.`,
    ties.length > 0 &&
      `The same version is also ${firstFew(ties.map(shown))}, and nothing tells which is newer. Tag a higher version.`,
  ];
  return notes.filter(Boolean).join(' ') || undefined;
}

/** `tags` has the commit of each. With a prefix, the other tags are those of other components. */
export function passedOverTags(
  tags: ReadonlyMap<string, string>,
  { prefix, ...choice }: Choice & { prefix: string },
): string | undefined {
  const own = [...tags.keys()].filter((name) => name.startsWith(prefix));
  return noteOn(own.length > 0 ? own : [...tags.keys()], choice, {
    read: (name) => tagVersion(name, prefix),
    unreadable(name) {
      const before = name.slice(0, numbersIn(name)?.index);
      if (!tagVersion(name, before)) return 'not a version of two or three numbers';
      return before === ''
        ? 'take spec.tagPrefix out to follow'
        : `set spec.tagPrefix to "${shown(before)}" to follow`;
    },
    // Of the versions in the range, only a date is ever passed over.
    refused: (name) =>
      `a date among other versions; to follow it, start the range at ${tagVersion(name, prefix)?.major}`,
    differ: (name, other) => tags.get(name) !== tags.get(other),
  });
}

export function passedOverVersions(
  names: readonly string[],
  choice: Choice,
  isWithdrawn: (name: string) => boolean,
): string | undefined {
  return noteOn(names, choice, {
    read: templateVersion,
    unreadable: () => "a module's version is strict SemVer, with no leading v",
    refused: (name) => (isWithdrawn(name) ? 'withdrawn' : undefined),
    differ: (name, other) => name !== other && !isWithdrawn(name),
  });
}
