import { describeRef } from '../../../src/api/describe.ts';
import { isAtPlace } from '../../../src/api/inventory.ts';
import { hasFinalizer } from '../../../src/api/object.ts';
import type { DefaultCr, Footprint } from '../../../src/protection/footprint.ts';
import { named } from '../../../src/rules/cel.ts';
import type { Contract, ProtectionView } from '../../../src/rules/contract.ts';

// Once the manager is being deleted, nobody would release it.
function withFinalizer({ defaultCr, teardown }: Footprint): DefaultCr[] {
  return defaultCr?.finalizer && teardown !== 'Manager' ? [defaultCr] : [];
}

/** Closes the window before the manager's first reconcile. Never on update: the manager may drop its finalizer. */
export const managerFinalizer: Contract<ProtectionView> = {
  id: 'manager-finalizer',
  summary: 'A default CR is created, and its template declares a finalizer',
  modes: ['single-cluster', 'runtime'],
  severity: 'mutate',
  triggers: [
    {
      onEach: (footprint) =>
        withFinalizer(footprint).map(({ at }) => ({ on: at, when: named('object', [at.name]) })),
      operations: ['CREATE'],
    },
  ],

  async judge({ ref, object }, view) {
    const owner = (await view.footprints()).find((footprint) =>
      withFinalizer(footprint).some(({ at }) => isAtPlace(ref, at)),
    );
    const finalizer = owner?.defaultCr?.finalizer;
    if (!object || !owner || finalizer === undefined || hasFinalizer(object, finalizer)) return [];
    // Adding the whole list works whether or not there is one; adding an item fails where there is none.
    const value = [...(object.metadata.finalizers ?? []), finalizer];
    return [
      {
        message: `${describeRef(ref)} is the default CR of ${owner.title}, and lacks its manager's finalizer.`,
        remedy: `Add ${finalizer} to metadata.finalizers.`,
        path: ['metadata', 'finalizers'],
        patch: [{ op: 'add', path: '/metadata/finalizers', value }],
      },
    ];
  },
};
