// An older operator may not read what a newer one wrote, so only a pin or a withdrawal takes a module back.
import lt from 'semver/functions/lt.js';
import valid from 'semver/functions/valid.js';
import { DEFAULT_NAMESPACE } from '../api/names.ts';
import type { Command } from '../problems/command.ts';

/** By major, minor and patch alone, as Lifecycle Manager has it: 1.2.0 may follow 1.2.0-rc1 and the other way round. */
export function isDowngrade(from: string | undefined, to: string | undefined): boolean {
  if (from === undefined || to === undefined) return false;
  const [before = [], after = []] = [from, to].map((version) => version.split(/[.+-]/, 3).map(Number));
  const first = after.findIndex((part, index) => part !== before[index]);
  return (after[first] ?? 0) < (before[first] ?? 0);
}

/** In SemVer's order, in which 1.2.0-rc1 is below 1.2.0-rc2. */
export function isStepDown(from: string | undefined, to: string | undefined): boolean {
  const [before, after] = [valid(from), valid(to)];
  return before !== null && after !== null && lt(after, before);
}

interface VersionChange {
  from?: string;
  to?: string;
  pinned?: boolean;
  mandatory?: boolean;
  /** The version that it has is withdrawn. */
  withdrawn?: boolean;
}

/** Whether a module keeps the version that it has, because the one that it is offered is lower. */
export function isHeldDowngrade({ from, to, pinned, mandatory, withdrawn }: VersionChange): boolean {
  return !pinned && !mandatory && !withdrawn && isDowngrade(from, to);
}

export function namespaceFlags(namespace: string | undefined): string[] {
  return namespace === undefined || namespace === DEFAULT_NAMESPACE ? [] : ['-n', namespace];
}

export function pinCommand(module: string, version: string = '', namespace?: string): Command {
  return ['modwarden', 'enable', module, '--version', version, ...namespaceFlags(namespace)];
}

export function downgradeRemedy(...pin: Parameters<typeof pinCommand>): { remedy: string; command: Command } {
  return { remedy: 'To go back, pin it', command: pinCommand(...pin) };
}
