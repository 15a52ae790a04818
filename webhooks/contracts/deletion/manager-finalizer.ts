import { describeRef } from '../../../src/api/describe.ts';
import type { Manifest } from '../../../src/api/kinds.ts';
import { hasFinalizer } from '../../../src/api/object.ts';
import { isLifecycleKind } from '../../../src/api/resources.ts';
import { named } from '../../../src/rules/cel.ts';
import type { Contract } from '../../../src/rules/contract.ts';
import { defaultCrAt, defaultCrs } from './default-crs.ts';

// Once the manager is being deleted, nobody would release it.
function holding(manifests: readonly Manifest[]): Manifest[] {
  return manifests.filter(
    ({ status }) => status?.installed?.managerFinalizer && status.teardown !== 'Manager',
  );
}

/** Closes the window before the manager's first reconcile. Never on update: the manager may drop its finalizer. */
export const managerFinalizer: Contract = {
  id: 'manager-finalizer',
  summary: 'A default CR is created, and its template declares a finalizer',
  modes: ['single-cluster', 'runtime'],
  severity: 'mutate',
  operations: ['CREATE'],
  triggers: (manifests) =>
    defaultCrs(holding(manifests)).map(({ at }) => ({
      on: at,
      operations: ['CREATE'],
      when: named('object', [at.name]),
    })),

  async judge({ ref, object }, view) {
    if (!object || isLifecycleKind(ref)) return [];
    const { finalizer, module } = defaultCrAt(ref, holding(await view.manifests())) ?? {};
    if (finalizer === undefined || hasFinalizer(object, finalizer)) return [];
    // Adding the whole list works whether or not there is one; adding an item fails where there is none.
    const value = [...(object.metadata.finalizers ?? []), finalizer];
    return [
      {
        message: `${describeRef(ref)} is the default CR of module "${module}", and lacks its manager's finalizer.`,
        remedy: `Add ${finalizer} to metadata.finalizers.`,
        path: ['metadata', 'finalizers'],
        patch: [{ op: 'add', path: '/metadata/finalizers', value }],
      },
    ];
  },
};
