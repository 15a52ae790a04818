import { summarise, those } from '../../api/describe.ts';
import { hasFinalizer, isTerminating, type KubeObject } from '../../api/object.ts';
import type { Known } from '../../problems/errors.ts';
import { sentence, them } from '../../text/wording.ts';

export type GuardStep =
  | { do: 'nothing' }
  | { do: 'hold-finalizer' }
  | { do: 'report'; reason: 'AssociatedResourcesExist' | 'ListFailed'; message: string }
  | { do: 'release' };

export function isAwaitingRelease(cr: KubeObject, finalizer: string): boolean {
  return isTerminating(cr) && hasFinalizer(cr, finalizer);
}

/** `blockers` counts only while the CR awaits release. */
export function nextGuardStep(cr: KubeObject, finalizer: string, blockers: Known<KubeObject[]>): GuardStep {
  if (!isAwaitingRelease(cr, finalizer)) {
    // Taking it off a terminating CR is the user's way out, and putting it back could only wedge the CR.
    return isTerminating(cr) || hasFinalizer(cr, finalizer) ? { do: 'nothing' } : { do: 'hold-finalizer' };
  }
  if (!blockers.known) {
    const message = `deletion is held, because it is unknown what is left: ${sentence(blockers.reason)}`;
    return { do: 'report', reason: 'ListFailed', message };
  }
  if (blockers.value.length === 0) return { do: 'release' };
  const object = them(blockers.value);
  const message = `deletion waits for ${summarise(blockers.value)}. Delete ${those(blockers.value)}. To keep ${object} instead, remove the finalizer ${finalizer} from the ${cr.kind}.`;
  return { do: 'report', reason: 'AssociatedResourcesExist', message };
}
