// Who may upgrade now. It is a pure function of the Kymas and the clock, so shards and a new leader agree with no owner.
import type { Kyma, ModuleReleaseMeta } from '../../../api/kinds.ts';
import { groupBy } from '../../../base/collections.ts';
import {
  concurrencyOf,
  isApproved,
  isWithdrawn,
  policyOf,
  type RolloutPolicy,
  type Stage,
} from '../../../catalogue/rollout.ts';
import { isDowngrade } from '../../../catalogue/versions.ts';
import { type Member, memberOf, type Phase } from './member.ts';

/** What keeps a runtime from beginning. It names no runtime and no count, so that the progress of others changes no status. */
export type Wait =
  | { for: 'correction' | 'resume' | 'failures' | 'survey' }
  | { for: 'stage' | 'anyone' | 'approval' | 'room'; stage: string }
  | { for: 'soak'; stage: string; until: number };

export interface Turn {
  target: string;
  /** Missing where it may go. */
  wait?: Wait;
  /** What it installs where it has nothing yet. Missing where that is not known, and it has to wait. */
  firstVersion?: string;
}

export interface StageSurvey {
  stage: Stage;
  /** Each in the order of their names. */
  members: Record<Phase, Member[]>;
  /** What holds all of it up. */
  wait?: Wait;
}

/** One version, on its way to the runtimes that are offered it. */
export interface Rollout {
  version: string;
  stages: StageSurvey[];
  /** More have failed than may. */
  isFailing: boolean;
}

export interface Survey {
  rollouts: Rollout[];
  /** By the name of the Kyma. */
  turns: Map<string, Turn>;
  /** When time alone next changes something, or Infinity. */
  changesAt: number;
}

function byPhase(members: readonly Member[]): Record<Phase, Member[]> {
  const groups = groupBy(members, ({ phase }) => phase);
  const of = (phase: Phase): Member[] => groups.get(phase) ?? [];
  return {
    Waiting: of('Waiting'),
    Upgrading: of('Upgrading'),
    Ready: of('Ready'),
    Failed: of('Failed'),
    Skipped: of('Skipped'),
  };
}

function withDeadline(member: Member, { deadlineMs }: RolloutPolicy, now: number): Member {
  if (member.phase !== 'Upgrading' || now < member.since + deadlineMs) return member;
  const why = member.message === undefined ? '' : `: ${member.message}`;
  return { ...member, phase: 'Failed', message: `it is not Ready after ${deadlineMs / 1000} s${why}` };
}

/** What the stages after this one wait for. */
function waitBehind({ stage, members }: StageSurvey, now: number): Wait | undefined {
  const { name, soakMs } = stage;
  if (members.Waiting.length + members.Upgrading.length > 0) return { for: 'stage', stage: name };
  // A stage in which nobody has tried the version says nothing of it.
  if (members.Ready.length === 0) return { for: 'anyone', stage: name };
  const until = members.Ready.reduce((last, { since }) => Math.max(last, since), 0) + soakMs;
  return now < until ? { for: 'soak', stage: name, until } : undefined;
}

function surveyVersion(
  meta: ModuleReleaseMeta,
  version: string,
  all: readonly Member[],
  now: number,
): Rollout {
  const policy = policyOf(meta);
  const isFailing = all.filter(({ phase }) => phase === 'Failed').length > policy.maxFailures;
  const stop =
    policy.errors.length > 0 ? 'correction' : policy.paused ? 'resume' : isFailing ? 'failures' : undefined;
  let behind: Wait | undefined = stop && { for: stop };
  const byStage = groupBy(all, ({ stage }) => String(stage));
  const stages = policy.stages.map((stage, at): StageSurvey => {
    const needsApproval = stage.approval && !isApproved(meta, { stage: stage.name, version });
    const wait = behind ?? (needsApproval ? ({ for: 'approval', stage: stage.name } as const) : undefined);
    const surveyed = { stage, members: byPhase(byStage.get(String(at)) ?? []), wait };
    behind ??= waitBehind(surveyed, now);
    return surveyed;
  });
  return { version, stages, isFailing };
}

function everyoneIn({ members }: StageSurvey): Member[] {
  return Object.values(members).flat();
}

/** The version that a stage has, for a runtime that joins it and may not go. */
function firstVersionIn(
  meta: ModuleReleaseMeta,
  { version, stages }: Rollout,
  own: StageSurvey,
): string | undefined {
  const earlier = (members: readonly Member[]): string[] =>
    members.flatMap(({ previous }) =>
      previous && !isWithdrawn(meta, previous) && !isDowngrade(previous, version) ? [previous] : [],
    );
  const { Waiting, Upgrading, Ready, Failed } = own.members;
  if (Ready.length > 0 && Failed.length + earlier([...Waiting, ...Upgrading]).length === 0) return version;
  const [commonest] = [...groupBy(earlier(everyoneIn(own)), String).values()].toSorted(
    (a, b) => b.length - a.length,
  );
  if (commonest) return commonest[0];
  // An earlier stage may have a version that this one was never to get, so of the others' the lowest counts.
  const everyone = stages.flatMap(everyoneIn);
  const [lowest] = [...new Set(earlier(everyone))].toSorted((a, b) => (isDowngrade(b, a) ? -1 : 1));
  // The first version that a fleet ever has replaces nothing, so no stage needs to try it.
  const isFirst = everyone.every(({ isUnreported, previous }) => !isUnreported && previous === undefined);
  return lowest ?? (isFirst ? version : undefined);
}

/** Room is given out in the order of names. One that has begun, and does not show that yet, so keeps its place. */
function turnsIn(meta: ModuleReleaseMeta, rollout: Rollout, surveyed: StageSurvey): [string, Turn][] {
  const { stage, members, wait } = surveyed;
  const everyone = everyoneIn(surveyed);
  if (everyone.length === 0) return [];
  const room = concurrencyOf(stage, everyone.length) - members.Upgrading.length;
  const go: Turn = { target: rollout.version, firstVersion: rollout.version };
  const waiting: Turn = {
    target: rollout.version,
    wait: wait ?? { for: 'room', stage: stage.name },
    firstVersion: firstVersionIn(meta, rollout, surveyed),
  };
  const at = (place: number): Turn => (!wait && place < room ? go : waiting);
  // Its own failure does not hold back one that has begun.
  const begun = wait?.for === 'resume' || wait?.for === 'correction' ? waiting : go;
  return [
    ...members.Waiting.map(({ kyma }, place): [string, Turn] => [kyma, at(place)]),
    ...members.Skipped.map(({ kyma }): [string, Turn] => [kyma, at(Number.MAX_SAFE_INTEGER)]),
    ...[...members.Upgrading, ...members.Failed, ...members.Ready].map(({ kyma }): [string, Turn] => [
      kyma,
      begun,
    ]),
  ];
}

export function surveyRollouts(meta: ModuleReleaseMeta, kymas: readonly Kyma[], now: number): Survey {
  const policy = policyOf(meta);
  const members = kymas
    .flatMap((kyma) => memberOf(meta, kyma) ?? [])
    .map((member) => withDeadline(member, policy, now))
    .toSorted((a, b) => (a.kyma < b.kyma ? -1 : 1));
  const rollouts = [...groupBy(members, ({ target }) => target)].map(([version, all]) =>
    surveyVersion(meta, version, all, now),
  );
  const stages = rollouts.flatMap((rollout) => rollout.stages.map((surveyed) => ({ rollout, surveyed })));
  const moments = [
    ...members.flatMap(({ phase, since }) => (phase === 'Upgrading' ? [since + policy.deadlineMs] : [])),
    ...stages.flatMap(({ surveyed: { wait } }) => (wait?.for === 'soak' ? [wait.until] : [])),
  ];
  return {
    rollouts,
    turns: new Map(stages.flatMap(({ rollout, surveyed }) => turnsIn(meta, rollout, surveyed))),
    changesAt: moments.reduce((first, moment) => Math.min(first, moment), Infinity),
  };
}
