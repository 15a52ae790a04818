// How a rollout and its waits are put into words, for status, Events and metrics.
import type { EventSpec } from '../../../api/conditions.ts';
import { firstFew } from '../../../text/wording.ts';
import type { Member, Phase } from './member.ts';
import type { Rollout, StageSurvey, Wait } from './survey.ts';

const STATES = {
  correction: 'Invalid',
  resume: 'Paused',
  failures: 'Halted',
  anyone: 'Blocked',
  soak: 'Soaking',
  approval: 'AwaitingApproval',
  stage: 'Progressing',
  room: 'Progressing',
  survey: 'Progressing',
} as const satisfies Record<Wait['for'], string>;

export type RolloutState = (typeof STATES)[Wait['for']] | 'Complete' | 'Failed';

export function membersIn({ stages }: Rollout, phase: Phase): Member[] {
  return stages.flatMap(({ members }) => members[phase]);
}

/** What holds up those of a stage who have not begun. It counts before their window opens, or they would miss that. */
export function waitOf({ members, wait }: StageSurvey): Wait | undefined {
  return members.Waiting.length > 0 || members.Skipped.some(({ awaitsWindow }) => awaitsWindow)
    ? wait
    : undefined;
}

/** What the first of those who have not begun waits for. */
export function nextWait({ stages }: Rollout): Wait | undefined {
  return stages.find((stage) => stage.members.Waiting.length > 0 || waitOf(stage))?.wait;
}

/** Failed: too many have failed, and nobody is left to hold back. */
export function stateOfRollout(rollout: Rollout): RolloutState {
  const wait = nextWait(rollout);
  if (wait) return STATES[wait.for];
  if (rollout.isFailing) return 'Failed';
  return membersIn(rollout, 'Waiting').length + membersIn(rollout, 'Upgrading').length > 0
    ? 'Progressing'
    : 'Complete';
}

/** Continues "the version waits". */
export function describeWait(wait: Wait): string {
  switch (wait.for) {
    case 'correction':
      return "for the ModuleReleaseMeta's spec.rollout to be corrected";
    case 'resume':
      return 'for its rollout to be resumed';
    case 'failures':
      return 'because it has failed in other runtimes, which has halted its rollout';
    case 'survey':
      return 'for its turn in the rollout';
    case 'stage':
      return `for stage ${wait.stage} to be Ready at that version`;
    case 'anyone':
      return `for stage ${wait.stage}, in which no runtime can take it`;
    case 'soak':
      return `for the soak of stage ${wait.stage}${Number.isFinite(wait.until) ? `, which ends at ${new Date(wait.until).toISOString()}` : ''}`;
    case 'approval':
      return `for the approval of stage ${wait.stage}`;
    case 'room':
      return `for room in stage ${wait.stage}`;
  }
}

/** Where it stands. It is recorded as an Event whenever `key` changes. */
export function rolloutEvent(rollout: Rollout): (EventSpec & { key: string }) | undefined {
  const waiting = membersIn(rollout, 'Waiting');
  // Right after a channel has moved, nobody has said yet whether it has the version already.
  if (waiting.length > 0 && waiting.every(({ isUnreported }) => isUnreported)) return undefined;
  const [state, wait] = [stateOfRollout(rollout), nextWait(rollout)];
  const active = rollout.stages.find(({ members }) => members.Waiting.length + members.Upgrading.length > 0)
    ?.stage.name;
  const event = (type: EventSpec['type'], what: string): EventSpec & { key: string } => ({
    key: `${state} ${state === 'Progressing' ? active : wait && 'stage' in wait ? wait.stage : ''}`,
    type,
    reason: `Rollout${state}`,
    message: `version ${rollout.version} ${what}`,
  });
  if (state === 'Halted' || state === 'Failed') {
    const failed = membersIn(rollout, 'Failed').map(({ kyma, message }) => `${kyma} (${message})`);
    return event('Warning', `has failed in ${firstFew(failed)}`);
  }
  if (state === 'Complete') return event('Normal', 'has reached every runtime that can take it');
  if (state === 'Progressing' || !wait) return event('Normal', `is going to stage ${active}`);
  return event(
    state === 'Blocked' || state === 'Invalid' ? 'Warning' : 'Normal',
    `waits ${describeWait(wait)}`,
  );
}
