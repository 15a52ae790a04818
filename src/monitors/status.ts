// What a monitor's status and Events say.
import type { EventSpec } from '../api/conditions.ts';
import { ANNOTATION } from '../api/names.ts';
import { type Readiness, readyOf, statusWith } from '../controller/status.ts';
import type { Polled } from './poll.ts';
import { Halt, type Monitor, type MonitorStatus } from './spec/monitor.ts';

export type Outcome = Polled | Halt | 'suspended';

function shown({ found: { latest, version } }: Polled): string {
  return version === undefined || latest.includes(version) ? latest : `${latest} (${version})`;
}

function readiness(monitor: Monitor, outcome: Outcome): Readiness {
  if (outcome instanceof Halt) return { status: 'False', reason: outcome.reason, message: outcome.message };
  // A GitOps tool that waits for Ready must not be held up by a pause, nor a failure be hidden by one.
  if (outcome === 'suspended')
    return {
      status: readyOf(monitor)?.status ?? 'Unknown',
      reason: 'Suspended',
      message: 'it does not poll while spec.suspend is true.',
    };
  const message = `${outcome.target} is at ${shown(outcome)}. ${outcome.found.note ?? ''}`;
  return { status: 'True', reason: 'UpToDate', message };
}

/** It holds no time of the last poll, so a poll that finds nothing new writes nothing. */
export function statusAfter(monitor: Monitor, outcome: Outcome, now: Date): MonitorStatus {
  const { annotations } = monitor.metadata;
  const old = monitor.status ?? {};
  const status = { ...old, ...statusWith(monitor, readiness(monitor, outcome), now) };
  if (outcome === 'suspended') return status;
  const polled = { ...status, lastHandledPollNow: annotations?.[ANNOTATION.pollNow] };
  if (outcome instanceof Halt) return polled;
  const { latest, version } = outcome.found;
  return {
    ...polled,
    latest,
    version,
    question: outcome.question,
    previous: latest === old.latest ? old.previous : old.latest,
  };
}

/** Only what is news. */
export function noticeOf(monitor: Monitor, outcome: Outcome): EventSpec | undefined {
  const before = readyOf(monitor);
  if (outcome === 'suspended') return undefined;
  if (outcome instanceof Halt)
    return before?.reason === outcome.reason
      ? undefined
      : { type: 'Warning', reason: outcome.reason, message: outcome.message };
  if (outcome.wrote)
    return {
      type: 'Normal',
      reason: 'TargetUpdated',
      message: `pointed ${outcome.target} at ${shown(outcome)}`,
    };
  return before?.status === 'False'
    ? { type: 'Normal', reason: 'Recovered', message: `${outcome.target} is at ${shown(outcome)}` }
    : undefined;
}
