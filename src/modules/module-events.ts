import type { ModuleStatus } from '../api/kinds.ts';
import type { Notice } from '../controller/events.ts';
import type { ModuleSummary } from './kyma-status.ts';

function noticeFor({ status, blocked }: ModuleSummary): Notice | undefined {
  const { name, state, version, message } = status;
  const module = `module "${name}"`;
  if (blocked) return { type: 'Warning', reason: 'RemovalBlocked', message: `${module}: ${message}` };
  if (state === 'Error') return { type: 'Warning', reason: 'ModuleFailed', message: `${module}: ${message}` };
  if (state === 'Warning') return { type: 'Warning', reason: 'ModuleHeld', message: `${module}: ${message}` };
  if (state === 'Ready')
    return { type: 'Normal', reason: 'ModuleReady', message: `${module} ${version} is ready` };
  if (state === 'Unmanaged')
    return { type: 'Normal', reason: 'ModuleUnmanaged', message: `${module} is left running` };
  return undefined;
}

// Counts and names of blockers change with every object that goes, and are not worth an Event each.
function gist({ state, version, message }: ModuleStatus): string {
  return [state, version, state === 'Deleting' ? message?.replaceAll(/ for .*/g, '') : message].join(' ');
}

/** The Events that the step from one status to the next deserves. */
export function moduleNotices(
  before: readonly ModuleStatus[],
  wasWarning: boolean,
  after: readonly ModuleSummary[],
): Notice[] {
  const old = new Map(before.map((status) => [status.name, gist(status)]));
  return after
    .filter(({ status, blocked }) => old.get(status.name) !== gist(status) || (blocked && !wasWarning))
    .flatMap((summary) => noticeFor(summary) ?? []);
}
