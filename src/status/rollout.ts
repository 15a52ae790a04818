// What `rollout status` says.
import type { Kyma, ModuleReleaseMeta } from '../api/kinds.ts';
import { channelsOf, versionOn } from '../catalogue/resolve.ts';
import { policyOf } from '../catalogue/rollout.ts';
import type { Member } from '../modules/rollout/decide/member.ts';
import {
  describeWait,
  membersIn,
  nextWait,
  type RolloutState,
  stateOfRollout,
  waitOf,
} from '../modules/rollout/decide/progress.ts';
import { type Rollout, type StageSurvey, surveyRollouts } from '../modules/rollout/decide/survey.ts';
import { type ClusterChoice, commandText, forCluster } from '../problems/command.ts';
import { problemText } from '../problems/problem.ts';
import { table } from '../text/table.ts';
import { firstFew, inert } from '../text/wording.ts';

const LISTED = 10;

interface RuntimeNote {
  kyma: string;
  message?: string;
}

interface StageReport {
  name: string;
  ready: number;
  upgrading: number;
  waiting: number;
  failed: RuntimeNote[];
  skipped: RuntimeNote[];
  /** Those that wait, and whose status is not about this version yet. */
  unreported: string[];
  waitsFor?: string;
}

interface VersionReport {
  version: string;
  /** Empty for a mandatory module. */
  channels: string[];
  state: RolloutState;
  /** What a person has to do. */
  remedy?: string;
  stages: StageReport[];
}

export interface RolloutReport {
  module: string;
  withdrawn: string[];
  rollouts: VersionReport[];
}

function stageReport(surveyed: StageSurvey, choice: ClusterChoice): StageReport {
  const [{ stage, members }, wait] = [surveyed, waitOf(surveyed)];
  const note = ({ kyma, message }: Member): RuntimeNote => ({
    kyma,
    message: message && forCluster(message, { ...choice, kyma }),
  });
  return {
    name: stage.name,
    ready: members.Ready.length,
    upgrading: members.Upgrading.length,
    waiting: members.Waiting.length,
    failed: members.Failed.map(note),
    skipped: members.Skipped.map(note),
    unreported: members.Waiting.filter(({ isUnreported }) => isUnreported).map(({ kyma }) => kyma),
    waitsFor: wait && describeWait(wait),
  };
}

function remedyFor(meta: ModuleReleaseMeta, rollout: Rollout, choice: ClusterChoice): string | undefined {
  const [wait, { version }] = [nextWait(rollout), rollout];
  const command = (verb: string, ...flags: string[]): string =>
    commandText(['modwarden', 'rollout', verb, meta.metadata.name, ...flags], choice);
  if (wait?.for === 'correction')
    return policyOf(meta)
      .errors.map((error) => problemText(error))
      .join(' ');
  if (wait?.for === 'resume') return `To go on: ${command('resume')}`;
  const stuckOn = membersIn(rollout, 'Failed').find((member) => member.stuckOn)?.stuckOn;
  if (stuckOn)
    return `To take ${stuckOn} back, add it to spec.withdrawn, or run: ${command('undo', '--version', stuckOn)}`;
  if (rollout.isFailing)
    return `The rollout continues when the failed runtimes are Ready, or when you publish a corrected version. To withdraw this version: ${command('undo', '--version', version)}`;
  if (wait?.for === 'approval')
    return `To approve it: ${command('approve', '--stage', wait.stage, '--version', version)}`;
  if (wait?.for !== 'anyone') return undefined;
  const pinned = rollout.stages
    .find(({ stage }) => stage.name === wait.stage)
    ?.members.Skipped.find(({ isPinned }) => isPinned);
  if (pinned)
    return `To let ${pinned.kyma} take ${version}, take its pin out: ${commandText(['modwarden', 'enable', meta.metadata.name, '--no-version'], { ...choice, kyma: pinned.kyma })}`;
  return `Give stage ${wait.stage} a runtime that can take ${version}, or take the stage out of spec.rollout.`;
}

export function rolloutReport(
  meta: ModuleReleaseMeta,
  kymas: readonly Kyma[],
  now: number,
  choice: ClusterChoice,
): RolloutReport {
  const rollouts = surveyRollouts(meta, kymas, now).rollouts.map((rollout): VersionReport => {
    const isShown = ({ members }: StageSurvey, at: number): boolean =>
      at < rollout.stages.length - 1 || Object.values(members).flat().length > 0;
    return {
      version: rollout.version,
      channels: channelsOf(meta).filter((channel) => versionOn(meta, channel) === rollout.version),
      state: stateOfRollout(rollout),
      remedy: remedyFor(meta, rollout, choice),
      stages: rollout.stages.filter(isShown).map((stage) => stageReport(stage, choice)),
    };
  });
  return { module: meta.metadata.name, withdrawn: meta.spec?.withdrawn ?? [], rollouts };
}

function title(module: string, { version, channels, state }: VersionReport): string {
  return `${module} ${version} (${channels.join(', ') || 'mandatory'}): ${state}`;
}

function notes(heading: string, all: readonly RuntimeNote[]): string[] {
  const more = all.length > LISTED ? [`  and ${all.length - LISTED} more, which -o json lists`] : [];
  const lines = all
    .slice(0, LISTED)
    .map(({ kyma, message }) => `  ${kyma}: ${message ?? 'see modwarden status'}`);
  return all.length === 0 ? [] : ['', heading, ...lines, ...more];
}

function renderVersion(module: string, report: VersionReport): string[] {
  const { stages, remedy } = report;
  const rows = stages.map(({ name, ready, upgrading, waiting, failed, skipped, waitsFor = '' }) => [
    name,
    ...[ready, upgrading, waiting, failed.length, skipped.length].map(String),
    waitsFor,
  ]);
  const unreported = stages.flatMap((stage) => stage.unreported);
  return [
    title(module, report),
    ...table([['STAGE', 'READY', 'UPGRADING', 'WAITING', 'FAILED', 'SKIPPED', 'WAITS'], ...rows]),
    ...notes(
      'Failed:',
      stages.flatMap(({ failed }) => failed),
    ),
    ...notes(
      'Skipped:',
      stages.flatMap(({ skipped }) => skipped),
    ),
    ...(unreported.length === 0
      ? []
      : [
          '',
          `Not heard from yet: ${firstFew(unreported)}. If that lasts, see whether Modwarden runs for them.`,
        ]),
    ...(remedy === undefined ? [] : ['', remedy]),
  ];
}

export function renderRollouts({ module, withdrawn, rollouts }: RolloutReport): string {
  const parts = [
    ...(rollouts.length === 0
      ? [[`No Kyma has module "${module}".`]]
      : rollouts.map((one) => renderVersion(module, one))),
    ...(withdrawn.length === 0 ? [] : [[`Withdrawn: ${withdrawn.join(', ')}`]]),
  ];
  return `${parts.map((lines) => lines.map(inert).join('\n')).join('\n\n')}\n`;
}

/** Whether waiting longer is of no use. */
export function hasStopped({ rollouts }: RolloutReport): boolean {
  return rollouts.some(({ state }) => state === 'Halted' || state === 'Failed' || state === 'Invalid');
}

/** A line for each stage that is at work, or is the next to be. */
export function pendingStages({ module, rollouts }: RolloutReport): string[] {
  return rollouts.flatMap(({ version, stages }) =>
    stages
      .filter(({ upgrading, waiting, waitsFor }) => upgrading + waiting > 0 || waitsFor !== undefined)
      .slice(0, 1)
      .map(({ name, ready, upgrading, waiting, failed, waitsFor }) => {
        const count = `${ready} of ${ready + upgrading + waiting + failed.length} Ready`;
        return `${module} ${version}, stage ${name}: ${count}${waitsFor ? `; it waits ${waitsFor}` : ''}`;
      }),
  );
}
