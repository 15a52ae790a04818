import { describeRef } from '../../../src/api/describe.ts';
import { type GroupKind, hasFinalizer, isTerminating } from '../../../src/api/object.ts';
import { volumesLostWith } from '../../../src/protection/collection.ts';
import { type Footprint, hasDefaultCrAt } from '../../../src/protection/footprint.ts';
import { findUsage } from '../../../src/protection/usage.ts';
import { holdsFinalizer } from '../../../src/rules/cel.ts';
import type { Contract, ProtectionView } from '../../../src/rules/contract.ts';
import { worded } from '../../../src/rules/naming.ts';
import { them } from '../../../src/text/wording.ts';

function dropsFinalizer({ defaultCr }: Footprint): { on: GroupKind; when: string }[] {
  if (defaultCr?.finalizer === undefined) return [];
  const { at: on, finalizer } = defaultCr;
  return [
    { on, when: `${holdsFinalizer('oldObject', finalizer)} && !(${holdsFinalizer('object', finalizer)})` },
  ];
}

/** Only a warning: this is the way to keep the objects, and the choice is the user's. */
export const finalizerRemoval: Contract<ProtectionView> = {
  id: 'finalizer-removal',
  summary: 'The manager finalizer is taken off while associated resources exist',
  modes: ['single-cluster', 'runtime'],
  severity: 'warn',
  reads: 'cached',
  triggers: [{ onEach: dropsFinalizer, operations: ['UPDATE'] }],

  async judge(change, view) {
    const { ref, object, oldObject } = change;
    if (!object || !oldObject?.metadata.finalizers?.length) return [];
    const owner = (await view.footprints()).find((footprint) => hasDefaultCrAt(footprint, ref));
    const finalizer = owner?.defaultCr?.finalizer;
    if (!owner || finalizer === undefined) return [];
    if (!hasFinalizer(oldObject, finalizer) || hasFinalizer(object, finalizer)) return [];
    const { associated, survey } = await findUsage(owner, view);
    if (associated.length === 0) return [];
    const volumes = isTerminating(oldObject) ? volumesLostWith([oldObject], survey) : [];
    return worded(change, ({ summarise }) => {
      const cost = volumes.length === 0 ? '' : `, and takes ${summarise(volumes)} along`;
      return {
        message: `without its finalizer, ${describeRef(ref)} no longer waits for ${summarise(associated)}${cost}.`,
        remedy: `To keep ${them(associated)} working, have the module enabled, with a default CR.`,
        path: ['metadata', 'finalizers'],
      };
    });
  },
};
