// What a module's status says, and how the outcomes of one pass add up to it.
import { describeRef } from '../../../api/describe.ts';
import type { State } from '../../../api/kinds.ts';
import type { ObjectRef } from '../../../api/object.ts';
import type { Health } from '../../../apply/decide/readiness.ts';
import { commandLast, firstFew, sentence } from '../../../text/wording.ts';

/** The reasons of a Manifest's Ready condition, each with the module state that it stands for. */
const STATES = {
  Ready: 'Ready',
  Installing: 'Processing',
  WaitingForManager: 'Processing',
  WaitingForOldDefaultCR: 'Processing',
  DowngradeHeld: 'Warning',
  UpgradeHeld: 'Warning',
  InstallHeld: 'Error',
  ManifestUnavailable: 'Error',
  ApplyFailed: 'Error',
  PatchFailed: 'Error',
  ManagerStalled: 'Error',
  DefaultCRFailed: 'Error',
  RequestFailed: 'Error',
  Removing: 'Deleting',
  RemovalBlocked: 'Deleting',
  RemovalHeld: 'Error',
  Released: 'Unmanaged',
} as const satisfies Record<string, State>;

export type Reason = keyof typeof STATES;

export interface Report {
  reason: Reason;
  message: string;
}

export function stateOf({ reason }: Report): State {
  return STATES[reason];
}

/** The release is sound, and something in the cluster stands in its way. */
export function isHold({ reason }: Report): boolean {
  return reason === 'UpgradeHeld' || reason === 'InstallHeld';
}

export interface WorkloadHealth extends Health {
  ref: ObjectRef;
  isManager: boolean;
}

const URGENCY: readonly State[] = ['Error', 'Deleting', 'Processing', 'Warning', 'Ready'];

/** The most urgent reason, with every message: a failed upgrade must not hide what blocks a removal. */
export function combine(reports: readonly (Report | undefined)[]): Report {
  const sorted = reports
    .filter((report) => report !== undefined)
    .toSorted((a, b) => URGENCY.indexOf(stateOf(a)) - URGENCY.indexOf(stateOf(b)));
  return {
    reason: sorted[0]?.reason ?? 'Ready',
    message: commandLast(sorted.map(({ message }) => message)),
  };
}

export function account(workloads: readonly WorkloadHealth[]): string {
  return firstFew(workloads.map(({ ref, detail }) => `${describeRef(ref)} ${detail}`));
}

export function reportManager(workloads: readonly WorkloadHealth[]): Report | undefined {
  const managers = workloads.filter(({ isManager }) => isManager);
  const stalled = managers.filter(({ rollout }) => rollout === 'stalled');
  if (stalled.length > 0) {
    return {
      reason: 'ManagerStalled',
      message: `${sentence(account(stalled))} Look at its pods for the cause.`,
    };
  }
  const rolling = managers.filter(({ rollout }) => rollout === 'under way');
  if (rolling.length === 0) return undefined;
  return { reason: 'WaitingForManager', message: `waiting for the manager: ${account(rolling)}` };
}
