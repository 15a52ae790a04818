// What one runtime is to the rollout of one module. It follows from that runtime's Kyma alone.
import { faultOf } from '../../../api/invalid.ts';
import type { Kyma, ModuleReleaseMeta, ModuleStatus, RolloutRecord } from '../../../api/kinds.ts';
import { entryOf, isPaused, splitEntries, withEffectiveSpec } from '../../../api/kyma.ts';
import { CONDITION } from '../../../api/names.ts';
import { isTerminating } from '../../../api/object.ts';
import { memoizeByObject } from '../../../base/memoize.ts';
import { versionOn } from '../../../catalogue/resolve.ts';
import { isWithdrawn, policyOf, stageOf } from '../../../catalogue/rollout.ts';
import { isHeldDowngrade } from '../../../catalogue/versions.ts';
import { restrictionOnModule } from '../../../catalogue/visibility.ts';

const LOST = 'it is out of reach';

export type Phase = RolloutRecord['phase'];

export interface Member {
  kyma: string;
  /** An index into the policy's stages. */
  stage: number;
  target: string;
  phase: Phase;
  /** When it entered that phase, in milliseconds. */
  since: number;
  /** The last other version that was Ready. */
  previous?: string;
  message?: string;
  /** Its status is not about this target yet. */
  isUnreported?: boolean;
  /** It is skipped only until its maintenance window opens. */
  awaitsWindow?: boolean;
  /** It has failed at this higher version, and not at the target. */
  stuckOn?: string;
  isPinned?: boolean;
}

type Progress = Omit<Member, 'kyma' | 'stage' | 'target'>;

/** For one that keeps a higher version, as after a channel was moved back and nothing was withdrawn. */
export function aboveTarget(
  version: string,
  lastReady: string | undefined,
): Pick<RolloutRecord, 'phase' | 'message' | 'stuckOn'> {
  return version === lastReady
    ? { phase: 'Skipped', message: `it has the higher version ${version}` }
    : {
        phase: 'Failed',
        message: `it keeps the higher version ${version}, which has not become Ready`,
        stuckOn: version,
      };
}

function recorded(kyma: Kyma, module: string, target: string, reported: ModuleStatus | undefined): Progress {
  const record = kyma.status?.rollouts?.find((one) => one.module === module);
  // A time that cannot be read must not end a soak.
  const since = Date.parse(record?.since ?? '') || Infinity;
  if (record?.target === target) return { ...record, since };
  // What it says of another version is no evidence for this one.
  const last = record?.phase === 'Ready' ? record.target : (record?.previous ?? reported?.lastReadyVersion);
  return { phase: 'Waiting', since, previous: last === target ? undefined : last, isUnreported: true };
}

/** For a module that has no rollout, and so no record: the module's own status is all there is. */
function unstaged(
  meta: ModuleReleaseMeta,
  target: string,
  { state, version, lastReadyVersion, message }: Partial<ModuleStatus> = {},
): Progress {
  if (version && isHeldDowngrade({ from: version, to: target, withdrawn: isWithdrawn(meta, version) }))
    return { ...aboveTarget(version, lastReadyVersion), since: Infinity };
  const hasFailed = state === 'Error' || (state === 'Warning' && version !== target);
  const isDone = version === target && state !== 'Processing';
  return {
    phase: hasFailed ? 'Failed' : isDone ? 'Ready' : 'Upgrading',
    since: Infinity,
    message: hasFailed ? message : undefined,
  };
}

function isLost({ status }: Kyma): boolean {
  return (
    status?.conditions?.some(({ type, reason }) => type === CONDITION.runtime && reason === 'Error') ?? false
  );
}

function whySkipped(kyma: Kyma, pinned: string | undefined, { phase }: Progress): string | undefined {
  if (pinned !== undefined) return `it is pinned to ${pinned}`;
  if (isPaused(kyma)) return 'its Kyma is paused';
  if (faultOf(kyma)) return 'its Kyma is invalid';
  // The release may be why its cluster has stopped answering, so one that has begun and was not Ready still counts.
  return isLost(kyma) && phase !== 'Failed' && phase !== 'Upgrading' ? LOST : undefined;
}

/** No target where the runtime does not have the module. One whose removal is blocked still follows its channel. */
function askedOf(
  meta: ModuleReleaseMeta,
  kyma: Kyma,
  reported: ModuleStatus | undefined,
): { target?: string; pinned?: string } {
  if (restrictionOnModule(kyma, meta) || (isTerminating(kyma) && !reported)) return {};
  if (meta.spec?.mandatory) return { target: meta.spec.mandatory.version };
  const effective = withEffectiveSpec(kyma);
  if (!reported && splitEntries(effective, new Set()).past.includes(meta.metadata.name)) return {};
  const entry = entryOf(effective, meta.metadata.name) ?? reported?.entry;
  if (!entry || entry.managed === false) return {};
  return { target: versionOn(meta, entry.channel ?? effective.spec?.channel ?? ''), pinned: entry.version };
}

function readMember(meta: ModuleReleaseMeta, kyma: Kyma): Member | undefined {
  const module = meta.metadata.name;
  const reported = kyma.status?.modules?.find(({ name }) => name === module);
  const { target, pinned } = askedOf(meta, kyma, reported);
  if (target === undefined) return undefined;
  const progress = meta.spec?.rollout
    ? recorded(kyma, module, target, reported)
    : unstaged(meta, target, reported);
  const { phase, since, previous, isUnreported, awaitsWindow, stuckOn } = progress;
  const message = phase === 'Upgrading' && isLost(kyma) ? LOST : progress.message;
  const skipped = whySkipped(kyma, pinned, progress);
  const place = { kyma: kyma.metadata.name, stage: stageOf(policyOf(meta), kyma), target, since };
  // It is about to step down, and its record has yet to say so.
  if (skipped === undefined && isWithdrawn(meta, stuckOn))
    return { ...place, phase: 'Upgrading', since: Infinity, previous };
  if (skipped === undefined)
    return { ...place, phase, previous, message, isUnreported, awaitsWindow, stuckOn };
  return {
    ...place,
    phase: 'Skipped',
    message: skipped,
    previous: pinned ? undefined : previous,
    isPinned: pinned !== undefined,
  };
}

// A cache hands out the same objects until they change, so a survey reads only the Kymas that have.
const readerFor = memoizeByObject((meta: ModuleReleaseMeta) =>
  memoizeByObject((kyma: Kyma) => readMember(meta, kyma)),
);

/** Undefined where the runtime does not have the module. */
export function memberOf(meta: ModuleReleaseMeta, kyma: Kyma): Member | undefined {
  return readerFor(meta)(kyma);
}
