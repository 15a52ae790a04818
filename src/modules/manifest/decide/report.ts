// What a module's status says, and how the reports of one reconciliation add up to it.
import { condition, timestamp, withConditions, withOperation } from '../../../api/conditions.ts';
import { describeRef } from '../../../api/describe.ts';
import type { Condition, Manifest, ManifestStatus, State } from '../../../api/kinds.ts';
import { defaultCrOf, isRemoving, ownsDefaultCr } from '../../../api/manifest.ts';
import type { ObjectRef } from '../../../api/object.ts';
import type { Health } from '../../../apply/decide/readiness.ts';
import { joinProblems, type Problem, problemText } from '../../../problems/problem.ts';
import { firstFew } from '../../../text/wording.ts';
import { historyAfterReport } from './history.ts';
import { isDefaultCrDue } from './lifecycle.ts';

/** The reasons of a Manifest's Ready condition, each with the module state that it stands for. */
const STATES = {
  Ready: 'Ready',
  Installing: 'Processing',
  WaitingForManager: 'Processing',
  WaitingForObjects: 'Processing',
  WaitingForOldDefaultCR: 'Processing',
  DowngradeHeld: 'Warning',
  UpgradeHeld: 'Warning',
  WrongNamespace: 'Warning',
  InstallHeld: 'Error',
  ManifestUnavailable: 'Error',
  ApplyFailed: 'Error',
  PatchFailed: 'Error',
  ManagerStalled: 'Error',
  ObjectFailed: 'Error',
  DefaultCRFailed: 'Error',
  RequestFailed: 'Error',
  Removing: 'Deleting',
  RemovalBlocked: 'Deleting',
  RemovalHeld: 'Error',
  Released: 'Unmanaged',
} as const satisfies Record<string, State>;

export type Reason = keyof typeof STATES;

/** One thing that a reconciliation found. With the reason Ready it is a remark, which leaves the state alone. */
export interface Report extends Problem<Reason> {
  /** Objects that it waits on. The first few are watched. */
  awaits?: readonly ObjectRef[];
  /** It waits for a kind that someone else's CRD may bring. */
  awaitsKind?: boolean;
}

export function stateOf(reason: Reason): State {
  return STATES[reason];
}

/** The release is valid, and something in the cluster stands in its way. */
export function isHold(reason: Reason): boolean {
  return reason === 'UpgradeHeld' || reason === 'InstallHeld';
}

export interface WorkloadHealth extends Health {
  ref: ObjectRef;
  isManager: boolean;
}

const URGENCY: readonly State[] = ['Error', 'Deleting', 'Processing', 'Warning', 'Ready'];

function byUrgency(reports: readonly Report[]): Report[] {
  return reports.toSorted((a, b) => URGENCY.indexOf(stateOf(a.reason)) - URGENCY.indexOf(stateOf(b.reason)));
}

export function mostUrgent(reports: readonly Report[]): Reason {
  return byUrgency(reports)[0]?.reason ?? 'Ready';
}

// A failure in between does not end the wait.
function blockedSince(manifest: Manifest, reason: Reason, now: Date): string | undefined {
  const since = manifest.status?.blockedSince;
  if (reason === 'RemovalBlocked') return since ?? timestamp(now);
  return isRemoving(manifest) && stateOf(reason) === 'Error' ? since : undefined;
}

/** `Ready`, and the three that Lifecycle Manager writes. */
function conditionsOf(manifest: Manifest, reason: Reason, message: string, now: Date): Condition[] {
  const { installed, conditions = [] } = manifest.status ?? {};
  const wantsCr = ownsDefaultCr(manifest) && defaultCrOf(installed) !== undefined;
  const [ready, stored, made] = [reason === 'Ready', Boolean(installed?.digest), !isDefaultCrDue(manifest)];
  const wanted = [
    condition('Ready', ready, reason, message),
    condition('Resources', stored, 'ResourcesAvailable', 'whether the raw manifest has been read and stored'),
    condition('Installation', ready, 'Ready', 'the same as Ready'),
    condition('ModuleCR', made, 'ModuleCRCreated', 'whether the default CR has been made'),
  ];
  const all = withConditions(conditions, wanted, manifest.metadata.generation, now);
  return all.filter(({ type }) => wantsCr || type !== 'ModuleCR');
}

/** It has the most urgent reason, and every message: a failed upgrade must not hide what blocks a removal. */
export function reportedStatus(
  manifest: Manifest,
  reports: readonly Report[],
  now: Date,
): Partial<ManifestStatus> {
  const reason = mostUrgent(reports);
  const message = joinProblems(byUrgency(reports).map((report) => problemText(report)));
  return {
    state: stateOf(reason),
    blockedSince: blockedSince(manifest, reason, now),
    observedGeneration: manifest.metadata.generation,
    lastOperation: withOperation(manifest.status?.lastOperation, message || 'installation is ready', now),
    conditions: conditionsOf(manifest, reason, message, now),
    history: historyAfterReport(
      manifest,
      reports.map((report) => ({ ...report, state: stateOf(report.reason) })),
      now,
    ),
  };
}

export function describeHealth(workloads: readonly WorkloadHealth[]): string {
  return firstFew(workloads.map(({ ref, detail }) => `${describeRef(ref)} ${detail}`));
}

export function reportManager(workloads: readonly WorkloadHealth[]): Report | undefined {
  const managers = workloads.filter(({ isManager }) => isManager);
  const stalled = managers.filter(({ rollout }) => rollout === 'stalled');
  const remedy = 'Look at its pods for the cause.';
  if (stalled.length > 0) return { reason: 'ManagerStalled', message: describeHealth(stalled), remedy };
  const rolling = managers.filter(({ rollout }) => rollout === 'under way');
  if (rolling.length === 0) return undefined;
  return { reason: 'WaitingForManager', message: `waiting for the manager: ${describeHealth(rolling)}` };
}

/** For the module's other objects. */
export function reportTroubled(troubled: readonly WorkloadHealth[]): Report | undefined {
  const failed = troubled.filter(({ rollout }) => rollout === 'stalled');
  const remedy = failed.some(({ ref }) => ref.kind === 'Job')
    ? "See its pods' logs, and then delete the Job. It runs again, unless it has ttlSecondsAfterFinished."
    : "See its controller's log.";
  if (failed.length > 0) return { reason: 'ObjectFailed', message: describeHealth(failed), remedy };
  return troubled.length === 0
    ? undefined
    : { reason: 'WaitingForObjects', message: describeHealth(troubled) };
}
