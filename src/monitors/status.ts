// What a monitor's status and Events say.
import type { EventSpec } from '../api/conditions.ts';
import { ANNOTATION } from '../api/names.ts';
import { type ReadyCondition, readyOf, statusWith, withWarnings } from '../controller/add-on-status.ts';
import { unknownAnnotations } from '../rules/annotations.ts';
import type { PollResult } from './poll.ts';
import { type Monitor, type MonitorStatus, PollError } from './spec/monitor.ts';

export type PollOutcome = PollResult | PollError | 'suspended';

function shown({ latest: { value, version } }: PollResult): string {
  return version === undefined || value.includes(version) ? value : `${value} (${version})`;
}

function readiness(monitor: Monitor, outcome: PollOutcome): ReadyCondition {
  if (outcome instanceof PollError)
    return { status: 'False', reason: outcome.problem.reason, message: outcome.message };
  // Ready keeps its value, so that suspending neither blocks a GitOps tool that waits for it nor hides a failure.
  if (outcome === 'suspended') {
    const status = readyOf(monitor)?.status ?? 'Unknown';
    return { status, reason: 'Suspended', message: 'it does not poll while spec.suspend is true.' };
  }
  const message = `${outcome.target} is at ${shown(outcome)}. ${outcome.latest.note ?? ''}`;
  return { status: 'True', reason: 'UpToDate', message };
}

/** It holds no time of the last poll, so a poll that finds nothing new writes nothing. */
export function statusAfter(monitor: Monitor, outcome: PollOutcome, now: Date): MonitorStatus {
  const { annotations } = monitor.metadata;
  const old = monitor.status ?? {};
  const ready = withWarnings(readiness(monitor, outcome), unknownAnnotations(monitor));
  const status = { ...old, ...statusWith(monitor, ready, now) };
  if (outcome === 'suspended') return status;
  const polled = { ...status, lastHandledPollNow: annotations?.[ANNOTATION.pollNow] };
  if (outcome instanceof PollError) return polled;
  const { value: latest, version } = outcome.latest;
  const previous = latest === old.latest ? old.previous : old.latest;
  return { ...polled, latest, version, question: outcome.specHash, previous };
}

/** A write, a new failure or a recovery gets an Event. */
export function eventAfter(monitor: Monitor, outcome: PollOutcome): EventSpec | undefined {
  const before = readyOf(monitor);
  if (outcome === 'suspended') return undefined;
  if (outcome instanceof PollError) {
    const { reason } = outcome.problem;
    return before?.reason === reason ? undefined : { type: 'Warning', reason, message: outcome.message };
  }
  const [target, latest] = [outcome.target, shown(outcome)];
  if (outcome.wrote)
    return { type: 'Normal', reason: 'TargetUpdated', message: `pointed ${target} at ${latest}` };
  if (before?.status !== 'False') return undefined;
  return { type: 'Normal', reason: 'Recovered', message: `${target} is at ${latest}` };
}
