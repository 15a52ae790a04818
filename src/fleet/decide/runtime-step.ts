// What to do next for one Kyma of a control plane. Each step follows from what has been observed so far, and says
// what to observe next where that is not enough. Nothing here reads or writes a cluster.
import type { Kyma } from '../../api/kinds.ts';
import { isPaused } from '../../api/kyma.ts';
import { CONDITION, FINALIZER } from '../../api/names.ts';
import { hasFinalizer, isTerminating, type KubeObject } from '../../api/object.ts';
import type { SyncCondition } from '../../modules/kyma/decide/status.ts';
import { whyNotOurs } from './runtime-kyma.ts';

/** Whether a runtime's Secret can be used. */
type SecretState = { secret: 'usable' } | { secret: 'absent' | 'unusable'; problem: string };

/** What the runtime's API server said when it was asked for its Kyma. */
export type RuntimeAnswer =
  | { answered: false; problem: string }
  | { answered: true; kyma?: KubeObject; isFirst: boolean; watchIsBehind: boolean };

export interface RuntimeObservation {
  kyma: Kyma;
  hasManifests: boolean;
  /** The deployment that has this Kyma, where that is another one and still runs. */
  otherShard?: string;
  /** Why the Kyma is let go of with its modules running, where it is. */
  abandoned?: string;
  access?: SecretState;
  runtime?: RuntimeAnswer;
}

export type RuntimeStep =
  | { do: 'read-secret'; from: 'cached' | 'live'; addFinalizer: boolean }
  | { do: 'connect' }
  | { do: 'leave-to-other-shard' | 'disconnect' | 'wait-for-turn' | 'wait-for-watch' }
  | { do: 'abandon'; why: string }
  | { do: 'report-unreachable'; problem: string; retry: boolean }
  /** Both let a Kyma that is being deleted go. The first also deletes its Manifests. */
  | { do: 'release-without-runtime' | 'release' }
  | { do: 'sync' | 'report-paused' };

function stepWithAnswer({ kyma, hasManifests }: RuntimeObservation, runtime: RuntimeAnswer): RuntimeStep {
  if (!runtime.answered) return { do: 'report-unreachable', problem: runtime.problem, retry: true };
  const problem = runtime.kyma && whyNotOurs(runtime.kyma, kyma);
  if (problem !== undefined) {
    // A Kyma that never had a runtime has nothing to wait for.
    const neverManaged = isTerminating(kyma) && !kyma.status?.runtime && !hasManifests;
    return neverManaged ? { do: 'release' } : { do: 'report-unreachable', problem, retry: true };
  }
  // Only once it has answered, so that dead runtimes take no turns.
  if (runtime.isFirst) return { do: 'wait-for-turn' };
  if (runtime.watchIsBehind) return { do: 'wait-for-watch' };
  return { do: isPaused(kyma) ? 'report-paused' : 'sync' };
}

export function nextRuntimeStep(observed: RuntimeObservation): RuntimeStep {
  const { kyma, otherShard, abandoned, access, runtime } = observed;
  const deleting = isTerminating(kyma);
  if (otherShard !== undefined) return { do: 'leave-to-other-shard' };
  if (abandoned !== undefined) return { do: 'abandon', why: abandoned };
  if (deleting && !hasFinalizer(kyma, FINALIZER.kyma)) return { do: 'disconnect' };
  // Whether a deleted Kyma's modules are removed or left running depends on the Secret, so no cache may say.
  const from = deleting ? 'live' : 'cached';
  if (!access) return { do: 'read-secret', from, addFinalizer: !deleting && !isPaused(kyma) };
  if (access.secret === 'usable') return runtime ? stepWithAnswer(observed, runtime) : { do: 'connect' };
  if (access.secret === 'absent' && deleting) return { do: 'release-without-runtime' };
  return { do: 'report-unreachable', problem: access.problem, retry: false };
}

// The runtime's users see no sign of it otherwise.
export const DELETING: SyncCondition = {
  type: CONDITION.runtime,
  state: 'Processing',
  message: "the control plane's Kyma is being deleted, so all the modules are being removed",
};
