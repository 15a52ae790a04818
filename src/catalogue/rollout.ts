// What a ModuleReleaseMeta says about how its versions are rolled out, and which are taken back.
import { durationMs } from '../api/duration.ts';
import type { ModuleReleaseMeta } from '../api/kinds.ts';
import { ANNOTATION } from '../api/names.ts';
import type { FieldPath, KubeObject } from '../api/object.ts';
import { type LabelSelector, matchesSelector, whyInvalidSelector } from '../api/selector.ts';
import { memoizeByObject } from '../base/memoize.ts';
import type { Finding } from '../rules/contract.ts';
import { channelsOf, versionOn } from './resolve.ts';

const DEFAULT_DEADLINE = '10m';
const STAGE_NAME = /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/;

export interface Stage {
  name: string;
  selector: LabelSelector;
  soakMs: number;
  maxConcurrent?: number | string;
  approval: boolean;
}

/** No stage of a user's can have this name. */
export const LAST_STAGE: Stage = { name: '(rest)', selector: {}, soakMs: 0, approval: false };

export interface RolloutPolicy {
  /** With the last one, which matches every Kyma. */
  stages: Stage[];
  maxFailures: number;
  deadlineMs: number;
  paused: boolean;
  /** While there are any, nobody begins. */
  errors: Finding[];
}

type RolloutSpec = NonNullable<NonNullable<ModuleReleaseMeta['spec']>['rollout']>;

function error(path: FieldPath, value: unknown, remedy: string): Finding[] {
  const field = path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${step}`)).join('');
  return [
    {
      message: `spec.rollout${field} is ${JSON.stringify(value)}.`,
      remedy,
      path: ['spec', 'rollout', ...path],
    },
  ];
}

function isConcurrency(value: unknown): value is number | string {
  if (typeof value === 'number') return Number.isInteger(value) && value >= 1;
  return typeof value === 'string' && /^([1-9]\d?|100)%$/.test(value);
}

function selectsAll({ matchLabels = {}, matchExpressions = [] }: LabelSelector): boolean {
  return Object.keys(matchLabels).length + matchExpressions.length === 0;
}

function errorsOf({
  stages = [],
  maxFailures = 0,
  progressDeadline = DEFAULT_DEADLINE,
}: RolloutSpec): Finding[] {
  const duration = 'Give a duration, such as 90s, 30m or 24h.';
  const ofStages = stages.flatMap(({ name, selector = {}, soak = '0s', maxConcurrent = 1 }, at) => {
    const check = (field: string, value: unknown, remedy: string | false | undefined): Finding[] =>
      remedy ? error(['stages', at, field], value, remedy) : [];
    const isRepeated = stages.findIndex((other) => other.name === name) < at;
    return [
      ...check('name', name, !STAGE_NAME.test(name) && 'Use up to 63 lower-case letters, digits and dashes.'),
      ...check('name', name, isRepeated && 'An earlier stage has that name. Choose another.'),
      ...check('selector', selector, whyInvalidSelector(selector)),
      // The API server drops unknown fields, so labels that are not under matchLabels leave an empty selector.
      ...check(
        'selector',
        selector,
        at < stages.length - 1 &&
          selectsAll(selector) &&
          'That takes every Kyma, and leaves none for the later stages. Give it matchLabels or matchExpressions.',
      ),
      ...check('soak', soak, durationMs(soak) === undefined && duration),
      ...check(
        'maxConcurrent',
        maxConcurrent,
        !isConcurrency(maxConcurrent) && 'Give a number from 1 on, without quotes, or 1% to 100%.',
      ),
    ];
  });
  return [
    ...ofStages,
    ...(maxFailures < 0 ? error(['maxFailures'], maxFailures, 'Give 0 or more.') : []),
    ...(durationMs(progressDeadline) ? [] : error(['progressDeadline'], progressDeadline, duration)),
  ];
}

/** Without `spec.rollout`, it has only the last stage. */
export const policyOf = memoizeByObject(({ spec }: ModuleReleaseMeta): RolloutPolicy => {
  const rollout = spec?.rollout ?? {};
  const { stages = [], maxFailures = 0, progressDeadline = DEFAULT_DEADLINE, paused = false } = rollout;
  const given = stages.map(({ name, selector = {}, soak = '', maxConcurrent, approval = false }) => ({
    name,
    selector,
    soakMs: durationMs(soak) ?? 0,
    maxConcurrent: isConcurrency(maxConcurrent) ? maxConcurrent : undefined,
    approval,
  }));
  const deadlineMs = durationMs(progressDeadline) || Infinity;
  return { stages: [...given, LAST_STAGE], maxFailures, deadlineMs, paused, errors: errorsOf(rollout) };
});

/** The index of its stage. */
export function stageOf({ stages }: RolloutPolicy, { metadata }: KubeObject): number {
  return stages.findIndex(({ selector }) => matchesSelector(selector, metadata.labels));
}

/** A percentage is rounded down, and lets at least one go. */
export function concurrencyOf({ maxConcurrent = Infinity }: Stage, size: number): number {
  if (typeof maxConcurrent === 'number') return maxConcurrent;
  return Math.max(1, Math.floor((Number.parseInt(maxConcurrent, 10) * size) / 100));
}

export interface Approval {
  stage: string;
  version: string;
}

/** They are an annotation, `stage=version,…`, because a GitOps tool would take them out of the spec again. */
export function approvalsOf({ metadata }: KubeObject): Approval[] {
  const items = (metadata.annotations?.[ANNOTATION.approved] ?? '')
    .split(',')
    .filter((item) => item.trim() !== '');
  return items.map((item) => {
    const [stage = '', ...version] = item.trim().split('=');
    return { stage, version: version.join('=') };
  });
}

export function approvalsText(approvals: readonly Approval[]): string | undefined {
  return approvals.map(({ stage, version }) => `${stage}=${version}`).join() || undefined;
}

export function isApproved(meta: KubeObject, wanted: Approval): boolean {
  return approvalsOf(meta).some(({ stage, version }) => stage === wanted.stage && version === wanted.version);
}

export function isWithdrawn(meta: ModuleReleaseMeta | undefined, version: string | undefined): boolean {
  return version !== undefined && (meta?.spec?.withdrawn?.includes(version) ?? false);
}

/** A mandatory version has the channel "". */
function allChannels(meta: ModuleReleaseMeta): string[] {
  return meta.spec?.mandatory ? [''] : channelsOf(meta);
}

export function offeredVersions(meta: ModuleReleaseMeta): string[] {
  return [...new Set(allChannels(meta).flatMap((channel) => versionOn(meta, channel) ?? []))];
}

export function channelsOffering(meta: ModuleReleaseMeta, version: string): string[] {
  return allChannels(meta).filter((channel) => versionOn(meta, channel) === version);
}
