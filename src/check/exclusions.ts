// `--exclude`. A pattern fits a file or a folder at any depth, and leaves out all that is in a folder.
import { join, normalize } from 'node:path';
import picomatch from 'picomatch';
import type { Exclusion } from './files.ts';

export interface Exclusions {
  head: Exclusion;
  /** For a base that is another folder. What is left out of the head must not seem to be deleted. */
  base: Exclusion;
  /** One for each pattern that has left nothing out so far. */
  notes(): string[];
}

/** Every run of a path's parts. */
function runsOf(path: string): string[] {
  const parts = normalize(path).split('/');
  return parts.flatMap((_, from) =>
    parts.slice(from).map((__, more) => parts.slice(from, from + more + 1).join('/')),
  );
}

export function exclusions(patterns: readonly string[], paths: readonly string[]): Exclusions {
  const matchers = patterns.map((pattern) => ({
    pattern,
    fits: picomatch(normalize(pattern).replace(/(.)\/$/, '$1'), { dot: true, nonegate: true }),
  }));
  const used = new Set<string>();
  const head: Exclusion = (named, rest) => {
    const runs = matchers.length === 0 ? [] : runsOf(join(named, rest));
    const fitting = matchers.filter(({ fits }) => runs.some((run) => fits(run)));
    for (const { pattern } of fitting) used.add(pattern);
    return fitting.length > 0;
  };
  return {
    head,
    base: (named, rest) => (rest === '' ? [named] : paths).some((path) => head(path, rest)),
    notes: () =>
      patterns.filter((pattern) => !used.has(pattern)).map((pattern) => `--exclude ${pattern} fits no file.`),
  };
}
