// What a Kyma's status tells the other runtimes of its part in a rollout.
import type { Kyma, Manifest, RolloutRecord } from '../../../api/kinds.ts';
import { isPaused } from '../../../api/kyma.ts';
import { readyCondition } from '../../../api/manifest.ts';
import { isHeldDowngrade } from '../../../catalogue/versions.ts';
import { problemText } from '../../../problems/problem.ts';
import { oneLine } from '../../../text/wording.ts';
import { withoutRollbackAdvice } from '../../manifest/decide/downgrade.ts';
import { aboveTarget } from '../../rollout/decide/member.ts';
import type { ModuleOutcome } from './status.ts';

const MESSAGE_LENGTH = 400;

type Progress = Pick<RolloutRecord, 'phase' | 'message' | 'awaitsWindow' | 'stuckOn'>;

const SKIPPING_HOLDS: Record<string, string> = {
  WaitingForMaintenance: 'it waits for a maintenance window',
  NoMaintenanceWindow: 'it has no maintenance window',
  NotForThisKyma: 'the version is not for this Kyma',
  DowngradeHeld: 'it has a higher version',
  VersionWithdrawn: 'the version is withdrawn',
};

/** Undefined where it can take the version. */
function unable(
  { settings, current, hold, mandatory, withdrawn }: ModuleOutcome,
  to: string,
): Progress | undefined {
  if (settings.pinned !== undefined)
    return { phase: 'Skipped', message: `it is pinned to ${settings.pinned}` };
  if (current && isPaused(current)) return { phase: 'Skipped', message: 'its Manifest is paused' };
  const { installed, lastReadyVersion } = current?.status ?? {};
  if (installed?.version && isHeldDowngrade({ from: installed.version, to, mandatory, withdrawn }))
    return aboveTarget(installed.version, lastReadyVersion);
  const message = SKIPPING_HOLDS[hold?.reason ?? ''];
  const awaitsWindow = hold?.reason === 'WaitingForMaintenance' || undefined;
  return message === undefined ? undefined : { phase: 'Skipped', message, awaitsWindow };
}

/** Only a report on this very spec, with this version installed, is evidence for it. */
function progressAt(manifest: Manifest, target: string): Progress {
  const { metadata, spec, status } = manifest;
  const ready = readyCondition(manifest);
  // That advice is a pin, which would let the rollout go on without this runtime.
  const message = withoutRollbackAdvice(ready?.message);
  if (status?.observedGeneration !== metadata.generation) return { phase: 'Upgrading' };
  if (status?.state === 'Error' || ready?.reason === 'UpgradeHeld') return { phase: 'Failed', message };
  const upgrading: Progress = { phase: 'Upgrading', message };
  if (status?.installed?.version !== target || !status.installed.complete) return upgrading;
  // Its status is about the removal, and says nothing of the manager's health.
  if (spec?.removing)
    return { phase: 'Skipped', message: 'it has the version, and the module is being removed' };
  return status.state === 'Ready' || status.state === 'Warning' ? { phase: 'Ready' } : upgrading;
}

function progressOf(outcome: ModuleOutcome, target: string, mayGo: boolean): Progress {
  const { current, desired, hold, failure, resolution } = outcome;
  const kept = unable(outcome, target);
  if (kept) return kept;
  if (current?.spec?.version === target) return progressAt(current, target);
  if (!mayGo) return { phase: 'Waiting' };
  if (hold?.reason === 'WaitingForRequirement') return { phase: 'Upgrading' };
  const problem =
    failure ?? (hold && problemText(hold)) ?? (resolution.resolved ? undefined : resolution.problem);
  if (problem !== undefined) return { phase: 'Failed', message: problem };
  // Its Manifest cannot be changed just now. The deadline sees to it that this does not hold the others up in silence.
  return { phase: current && !desired ? 'Upgrading' : 'Waiting' };
}

/** A module that fails is tried again and again, in each window. It counts as failed until it is Ready. */
function withFailureKept(seen: Progress, old: Progress | undefined, hold: string | undefined): Progress {
  const lacksWindow = hold === 'WaitingForMaintenance' || hold === 'NoMaintenanceWindow';
  return old?.phase === 'Failed' && !old.stuckOn && (seen.phase === 'Upgrading' || lacksWindow) ? old : seen;
}

function recordOf(outcome: ModuleOutcome, kyma: Kyma, now: Date): RolloutRecord[] {
  const { name: module, turn, current, intent } = outcome;
  if (!turn || intent === 'unmanaged') return [];
  const { target } = turn;
  const before = kyma.status?.rollouts?.find((record) => record.module === module);
  const old = before?.target === target ? before : undefined;
  const seen = progressOf(outcome, target, !turn.wait);
  const { phase, message, awaitsWindow, stuckOn } = withFailureKept(seen, old, outcome.hold?.reason);
  const previous = [current?.status?.lastReadyVersion, before?.previous].find(
    (version) => version && version !== target,
  );
  const since = (old?.phase === phase ? old.since : undefined) ?? now.toISOString();
  return [
    {
      module,
      target,
      phase,
      since,
      awaitsWindow,
      stuckOn,
      previous,
      message: message && oneLine(message, MESSAGE_LENGTH),
    },
  ];
}

export function rolloutRecords(
  kyma: Kyma,
  outcomes: readonly ModuleOutcome[],
  now: Date,
): RolloutRecord[] | undefined {
  const records = outcomes.flatMap((outcome) => recordOf(outcome, kyma, now));
  return records.length === 0 ? undefined : records;
}
