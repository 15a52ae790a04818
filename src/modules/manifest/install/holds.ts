// Decides from the results of a preflight whether a release is applied or held.
import { describePath, describeRef } from '../../../api/describe.ts';
import type { Manifest, Release } from '../../../api/kinds.ts';
import { isMandatory, moduleCommand } from '../../../api/manifest.ts';
import type { ObjectRef } from '../../../api/object.ts';
import type { Target } from '../../../apply/decide/plan.ts';
import type { Conflict } from '../../../apply/decide/sharing.ts';
import type { Drift } from '../../../apply/drift.ts';
import { explainFailures } from '../../../apply/failure.ts';
import { type Ignoring, pointerTo, ruleFor } from '../../../apply/patches/ignore.ts';
import type { BlockedUpdate, Preflight } from '../../../apply/preflight.ts';
import { sameJson, toJson } from '../../../base/json.ts';
import type { Command } from '../../../problems/command.ts';
import { firstFew, sentence } from '../../../text/wording.ts';
import type { Report } from '../decide/report.ts';

const SHOWN = 5;

/** A release that is about to be applied. */
export interface Proposal {
  manifest: Manifest;
  /** All Manifests of the cluster. */
  all: readonly Manifest[];
  release: Release;
  targets: readonly Target[];
  /** Those that may differ from the cluster. */
  changed: readonly Target[];
}

export interface ReleaseHold {
  /** Continues "the version is held:". */
  fact: string;
  remedy: string;
  command?: Command;
  /** The objects whose change may end the hold. */
  awaits: ObjectRef[];
}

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
  const standing = blockedUpdates.filter((update) => !isReplaced(update, release));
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

export function judgeHolds(holds: readonly ReleaseHold[], release: HeldRelease): Report | undefined {
  if (holds.length === 0) return undefined;
  const shown = holds.slice(0, SHOWN);
  const more = holds.length > SHOWN ? `; and ${holds.length - SHOWN} more` : '';
  const { remedy, command } = holds.find((hold) => hold.command) ?? {};
  const remedies = new Set(shown.filter((hold) => !hold.command).map((hold) => hold.remedy));
  const why = [sentence(shown.map(({ fact }) => fact).join('; ') + more), ...remedies];
  return { ...held(release, why.join(' ')), remedy, command, awaits: holds.flatMap(({ awaits }) => awaits) };
}

/** Whether it is deleted and created again. */
export function isReplaced(
  { replaceable, spent }: BlockedUpdate,
  { allowReplace }: Pick<Release, 'allowReplace'>,
): boolean {
  return replaceable && (spent === true || allowReplace === true);
}

export function ignoreCommand(
  manifest: Manifest,
  { kind, name }: ObjectRef,
  pointers: readonly string[],
): Command {
  return moduleCommand(
    'enable',
    manifest,
    ...pointers.flatMap((pointer) => ['--ignore', `${kind}/${name}:${pointer}`]),
  );
}

/** What an entry's `ignore` says of the installed release, and what another field manager keeps undoing. */
export function reportIgnoring(
  { mismatch, idle }: Ignoring,
  fights: readonly Drift[],
  manifest: Manifest,
): Report[] {
  const ongoing = fights.flatMap(({ ref, shipped = [], by }): Report[] => {
    const paths = shipped
      .map(pointerTo)
      .filter(
        (pointer) =>
          !manifest.spec?.ignore?.some(
            (rule) => sameJson(rule.target, ruleFor(ref, []).target) && rule.paths.includes(pointer),
          ),
      );
    if (paths.length === 0) return [];
    const message = `${by.length === 0 ? 'someone' : firstFew(by)} keeps changing ${firstFew(shipped.map(describePath))} of ${describeRef(ref)}, which is reverted each time`;
    if (isMandatory(manifest))
      return [{ reason: 'Ready', message, remedy: 'Stop that, or take the field out of the manifest.' }];
    const remedy = `To leave it to them, add ${toJson(ruleFor(ref, paths))} to ignore in the module's entry, or run`;
    return [{ reason: 'Ready', message, remedy, command: ignoreCommand(manifest, ref, paths) }];
  });
  const unset = `ignore has no effect on ${firstFew(idle)}, which the manifest does not set`;
  return [
    ...(mismatch ? [{ reason: 'PatchFailed', message: mismatch.message } as const] : []),
    ...(idle.length > 0 ? [{ reason: 'Ready', message: unset } as const] : []),
    ...ongoing.slice(0, SHOWN),
  ];
}
