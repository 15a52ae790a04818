import { describeRef, those } from '../../../src/api/describe.ts';
import { hasFinalizer } from '../../../src/api/object.ts';
import { volumesLostWith } from '../../../src/protection/collection.ts';
import { andVolumes } from '../../../src/protection/cost.ts';
import { hasDefaultCrAt } from '../../../src/protection/footprint.ts';
import { findUsage } from '../../../src/protection/usage.ts';
import { named } from '../../../src/rules/cel.ts';
import { worded } from '../../../src/rules/naming.ts';
import { deletionGuard, guardedHere, orAnnotate } from './guard.ts';

/** Many operators take the deletion of their CR as the order to delete everything that they made. */
export const defaultCrInUse = deletionGuard({
  id: 'default-cr-in-use',
  summary: 'The default CR is deleted while associated resources exist, or while it owns a claim',
  modes: ['single-cluster', 'runtime'],
  triggers: [
    {
      onEach: ({ guarded, defaultCr: cr }) =>
        guarded && cr ? [{ on: cr.at, when: named('oldObject', [cr.at.name]) }] : [],
    },
  ],

  async judge(object, change, view) {
    const { ref } = change;
    const owner = (await guardedHere(view)).find((footprint) => hasDefaultCrAt(footprint, ref));
    if (!owner) return [];
    const { associated, survey } = await findUsage(owner, view);
    const [cr, volumes] = [describeRef(ref), volumesLostWith([object], survey)];
    if (volumes.length > 0) {
      return worded(change, ({ summarise }) => ({
        message: `deleting ${cr}, the default CR of ${owner.title}, would delete ${summarise(volumes)} with it.`,
        remedy: `Delete ${those(volumes)} first if that is what you want, ${orAnnotate(ref.kind)}.`,
      }));
    }
    if (associated.length === 0) return [];

    const finalizer = owner.defaultCr?.finalizer;
    if (finalizer !== undefined && hasFinalizer(object, finalizer)) {
      const are = associated.length === 1 ? 'is' : 'are';
      return worded(change, (names) => ({
        message: `${cr} will stay terminating for as long as there ${are} ${names.summarise(associated)}.`,
        remedy: `To finish the deletion, delete ${those(associated)}${andVolumes(associated, survey, names)}.`,
        severity: 'warn',
      }));
    }
    return worded(change, (names) => ({
      message: `${cr} is the default CR of ${owner.title}, which is needed by ${names.summarise(associated)}.`,
      remedy: `Delete ${those(associated)} first${andVolumes(associated, survey, names)}, ${orAnnotate(ref.kind)}.`,
    }));
  },
});
