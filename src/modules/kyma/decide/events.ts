import type { EventSpec } from '../../../api/conditions.ts';
import type { KymaStatus, ModuleStatus } from '../../../api/kinds.ts';
import { CONDITION } from '../../../api/names.ts';
import type { ModuleSummary } from './status.ts';

function eventFor({ status, blocked, paused }: ModuleSummary): EventSpec | undefined {
  const { name, state, version, message } = status;
  const module = `module "${name}"`;
  // The Manifest reconciler tells of a blocked removal, unless it is paused.
  if (blocked)
    return paused
      ? { type: 'Warning', reason: 'RemovalBlocked', message: `${module}: ${message}` }
      : undefined;
  if (state === 'Error') return { type: 'Warning', reason: 'ModuleFailed', message: `${module}: ${message}` };
  if (state === 'Warning') return { type: 'Warning', reason: 'ModuleHeld', message: `${module}: ${message}` };
  if (status.maintenance)
    return { type: 'Normal', reason: 'WaitingForMaintenance', message: `${module}: ${message}` };
  if (state === 'Ready')
    return { type: 'Normal', reason: 'ModuleReady', message: `${module} ${version} is ready` };
  if (state === 'Unmanaged')
    return { type: 'Normal', reason: 'ModuleUnmanaged', message: `${module} is left running` };
  return undefined;
}

// A Ready module's remarks come and go, and are not worth an Event each.
function eventKey({ state, version, message, maintenance }: ModuleStatus): string {
  return state === 'Ready' && !maintenance ? `Ready ${version}` : [state, version, message].join(' ');
}

function mandatoryProblem(status: KymaStatus | undefined): string | undefined {
  const condition = status?.conditions?.find(({ type }) => type === CONDITION.mandatory);
  return condition?.reason === 'Error' || condition?.reason === 'Warning' ? condition.message : undefined;
}

/** The Events that the step from one status to the next deserves. */
export function kymaEvents(
  before: KymaStatus | undefined,
  after: KymaStatus,
  modules: readonly ModuleSummary[],
): EventSpec[] {
  const old = new Map(before?.modules?.map((status) => [status.name, eventKey(status)]));
  const events = modules
    .filter(({ listed, status }) => listed && old.get(status.name) !== eventKey(status))
    .flatMap((summary) => eventFor(summary) ?? []);
  const message = mandatoryProblem(after);
  if (message === undefined || message === mandatoryProblem(before)) return events;
  return [...events, { type: 'Warning', reason: 'MandatoryModuleHeld', message }];
}
