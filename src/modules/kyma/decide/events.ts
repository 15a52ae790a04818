import type { EventSpec } from '../../../api/conditions.ts';
import type { KymaStatus, ModuleStatus } from '../../../api/kinds.ts';
import { CONDITION } from '../../../api/names.ts';
import type { ModuleSummary } from './status.ts';

function noticeFor({ status, blocked }: ModuleSummary): EventSpec | undefined {
  const { name, state, version, message } = status;
  const module = `module "${name}"`;
  if (blocked) return { type: 'Warning', reason: 'RemovalBlocked', message: `${module}: ${message}` };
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

// Counts and names of blockers change with every object that goes, and are not worth an Event each.
function gist({ state, version, message, maintenance }: ModuleStatus): string {
  if (state === 'Ready' && !maintenance) return `Ready ${version}`;
  return [state, version, state === 'Deleting' ? message?.replaceAll(/ for .*/g, '') : message].join(' ');
}

function mandatoryTrouble(status: KymaStatus | undefined): string | undefined {
  const condition = status?.conditions?.find(({ type }) => type === CONDITION.mandatory);
  return condition?.reason === 'Error' || condition?.reason === 'Warning' ? condition.message : undefined;
}

/** The Events that the step from one status to the next deserves. */
export function kymaNotices(
  before: KymaStatus | undefined,
  after: KymaStatus,
  modules: readonly ModuleSummary[],
): EventSpec[] {
  const old = new Map(before?.modules?.map((status) => [status.name, gist(status)]));
  const notices = modules
    .filter(({ listed }) => listed)
    .filter(
      ({ status, blocked }) =>
        old.get(status.name) !== gist(status) || (blocked && before?.state !== 'Warning'),
    )
    .flatMap((summary) => noticeFor(summary) ?? []);
  const message = mandatoryTrouble(after);
  if (message === undefined || message === mandatoryTrouble(before)) return notices;
  return [...notices, { type: 'Warning', reason: 'MandatoryModuleHeld', message }];
}
