// Decides from the results of a preflight whether a release is applied or held.
import { describePath, describeRef } from '../../../api/describe.ts';
import type { Conflict } from '../../../apply/decide/sharing.ts';
import { explainFailures } from '../../../apply/failure.ts';
import type { BlockedUpdate, Preflight } from '../../../apply/preflight.ts';
import { firstFew } from '../../../text/wording.ts';
import type { Report } from '../decide/report.ts';
import type { DataHold } from './data-holds.ts';

const SHOWN = 5;

export interface HeldRelease {
  version?: string;
  /** Some version is installed already. */
  isUpgrade: boolean;
  allowReplace?: boolean;
  patches?: readonly unknown[];
}

function held({ version, isUpgrade }: HeldRelease, why: string): Report {
  return {
    reason: isUpgrade ? 'UpgradeHeld' : 'InstallHeld',
    message: `version ${version} is held, and none of it was applied: ${why}`,
  };
}

// What allow-replace cannot solve comes first, and each remedy is given once.
function explainBlocked(blockedUpdates: readonly BlockedUpdate[]): string {
  const changes = blockedUpdates
    .toSorted((a, b) => Number(a.replaceable) - Number(b.replaceable))
    .flatMap(({ ref, changes: own }) =>
      own.map(({ fact, remedy }) => ({ fact: `${describeRef(ref)} ${fact}`, remedy })),
    );
  const shown = changes.slice(0, SHOWN);
  const more =
    changes.length > SHOWN ? `; and ${changes.length - SHOWN} more, which modwarden diff lists` : '';
  return [
    `${shown.map(({ fact }) => fact).join('; ')}${more}.`,
    ...new Set(shown.map(({ remedy }) => remedy)),
  ].join(' ');
}

export function judgePreflight(
  { refusals: [first, ...others], blockedUpdates }: Preflight,
  release: HeldRelease,
): Report | undefined {
  if (first)
    return {
      reason: 'ApplyFailed',
      message: explainFailures(
        [first, ...others],
        release.patches ? 'the manifest or its patches' : undefined,
      ),
    };
  const standing = blockedUpdates.filter(({ replaceable }) => !replaceable || !release.allowReplace);
  return standing.length === 0 ? undefined : held(release, explainBlocked(standing));
}

function explainConflicts(conflicts: readonly Conflict[]): string {
  const facts = conflicts.map(
    ({ target, module, path }) =>
      `module "${module}" ships ${describeRef(target.ref)} with another ${describePath(path)}`,
  );
  return firstFew(facts);
}

const SETTLE = 'Make the two alike, take it out of one manifest, or disable the other module.';

export function judgeConflicts(conflicts: readonly Conflict[], release: HeldRelease): Report | undefined {
  return conflicts.length === 0 ? undefined : held(release, `${explainConflicts(conflicts)}. ${SETTLE}`);
}

/** For modules that are both installed, as Lifecycle Manager would let them be. */
export function reportConflicts(conflicts: readonly Conflict[]): Report | undefined {
  if (conflicts.length === 0) return undefined;
  return {
    reason: 'Ready',
    message: `${explainConflicts(conflicts)}, so edits of it are not reverted. ${SETTLE}`,
  };
}

export function judgeDataHolds(holds: readonly DataHold[], release: HeldRelease): Report | undefined {
  if (holds.length === 0) return undefined;
  const shown = holds.slice(0, SHOWN);
  const more = holds.length > SHOWN ? `; and ${holds.length - SHOWN} more` : '';
  const why = [
    `${shown.map(({ fact }) => fact).join('; ')}${more}.`,
    ...new Set(shown.map(({ remedy }) => remedy)),
  ];
  return { ...held(release, why.join(' ')), awaits: holds.flatMap(({ awaits }) => awaits) };
}
