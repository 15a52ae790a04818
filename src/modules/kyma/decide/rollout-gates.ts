// The gates that a ModuleReleaseMeta's spec.rollout and spec.withdrawn ask for.
import { isWithdrawn } from '../../../catalogue/rollout.ts';
import { isHeldDowngrade, isStepDown } from '../../../catalogue/versions.ts';
import { describeWait } from '../../rollout/decide/progress.ts';
import { runningVersion, type UpgradeGate } from './upgrade-gate.ts';

/** A pin is somebody's decision for one cluster, and is followed all the same. */
export const withdrawnGate: UpgradeGate = (candidate, { catalogue }) => {
  const { name, release, pinned, intent } = candidate;
  const version = release?.version;
  if (intent === 'unmanaged' || !isWithdrawn(catalogue.releaseMeta(name), version)) return undefined;
  const hold = { reason: 'VersionWithdrawn', state: 'Warning' } as const;
  if (pinned) {
    const message = `its entry pins ${version}, which is withdrawn.`;
    return { ...hold, message, remedy: 'Take the pin out, or pin another version.', advisory: true };
  }
  const message = `the catalogue offers ${version}, which is withdrawn.`;
  return { ...hold, message, remedy: "Offer another version in the module's ModuleReleaseMeta." };
};

/** A module that waits keeps its state. One that has begun goes on, since taking it back would be a change too. */
export const rolloutGate: UpgradeGate = (candidate) => {
  const { release, pinned, current, intent, withdrawn, mandatory, turn } = candidate;
  const [from, to] = [runningVersion(candidate), release?.version];
  if (!turn?.wait || pinned || intent === 'unmanaged') return undefined;
  if (to === from || to === current?.spec?.version) return undefined;
  if (withdrawn ? isStepDown(from, to) : isHeldDowngrade({ from, to, mandatory })) return undefined;
  if (from === undefined && to === turn.firstVersion) return undefined;
  return { reason: 'WaitingForRollout', message: `version ${to} waits ${describeWait(turn.wait)}.` };
};
