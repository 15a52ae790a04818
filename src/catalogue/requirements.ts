// What modules require of one another.
import Range from 'semver/classes/range.js';
import type { Manifest } from '../api/kinds.ts';
import { isRemoving, moduleOf } from '../api/manifest.ts';
import { InputError } from '../problems/errors.ts';

export interface Requirement {
  module: string;
  range?: string;
}

const REQUIREMENT = /^([a-z0-9]+(?:-[a-z0-9]+)*)(?:\s*@\s*(\S.*))?$/;
// Real ones have a few dozen characters, and ranges are parsed by regular expressions.
const MAX_LENGTH = 4096;

function rangeOf(range: string): Range {
  // A release candidate of a version in the range will do.
  return new Range(range, { includePrerelease: true });
}

/** Reads `name[@range],…`. A comma before a comparison continues the range, as Helm's users write it. */
export function parseRequirements(text: string = ''): Requirement[] {
  if (text.length > MAX_LENGTH) throw new InputError(`it is longer than ${MAX_LENGTH} characters`);
  const parts = text
    .replaceAll(/,(?=\s*[<>=~^])/g, ' ')
    .split(',')
    .map((part) => part.trim());
  return parts.filter(Boolean).map((part) => {
    const [, module, range] = REQUIREMENT.exec(part) ?? [];
    if (module === undefined) throw new InputError(`${JSON.stringify(part)} names no module`);
    return { module, range: range && rangeOf(range).raw };
  });
}

export function accepts({ range }: Requirement, version: string | undefined): boolean {
  return range === undefined || version === undefined || rangeOf(range).test(version);
}

export function describeRequirement({ module, range }: Requirement): string {
  return range === undefined ? `"${module}"` : `"${module}" ${range}`;
}

/** The shortest way from a module back to itself, such as a, b, a. */
export function cycleThrough(
  start: string,
  requiredBy: (module: string) => readonly string[],
): string[] | undefined {
  const ways = new Map([[start, [start]]]);
  for (const [module, way] of ways) {
    for (const next of requiredBy(module)) {
      if (next === start) return [...way, start];
      if (!ways.has(next)) ways.set(next, [...way, next]);
    }
  }
  return undefined;
}

// Both releases count: the wanted one may be applied at any moment.
function modulesRequiredBy({ spec, status }: Manifest): string[] {
  return [spec?.requires, status?.installed?.requires]
    .flatMap((text) => parseRequirements(text))
    .map(({ module }) => module);
}

/** The modules that must be gone before this one goes. Those that leave with it in a cycle are not waited for. */
export function dependantsOf(manifest: Manifest, all: readonly Manifest[]): Manifest[] {
  const module = moduleOf(manifest);
  const managed = all.filter((other) => moduleOf(other) !== module && other.status?.state !== 'Unmanaged');
  const leaving = new Map(
    [manifest, ...managed.filter(isRemoving)].map((m) => [moduleOf(m), modulesRequiredBy(m)]),
  );
  const isInCycle = (other: string): boolean =>
    leaving.has(other) &&
    cycleThrough(other, (name) => (name === other ? [module] : (leaving.get(name) ?? []))) !== undefined;
  return managed.filter((other) => modulesRequiredBy(other).includes(module) && !isInCycle(moduleOf(other)));
}
