import type { Manifest } from '../../src/api/kinds.ts';
import { MODULE_NAMESPACE } from '../../src/api/names.ts';
import { hasFinalizer, type ObjectRef, refOf, sameKind } from '../../src/api/object.ts';
import { describeRef } from '../../src/api/wording.ts';
import { defaultCrOf, moduleOf } from '../../src/modules/installation.ts';
import type { Contract } from '../contract.ts';

/** The default CR of a module whose manager holds a finalizer on it. */
function guardedCr(manifest: Manifest): { at: ObjectRef; finalizer: string; module: string }[] {
  const { installed, defaultResource, teardown } = manifest.status ?? {};
  const template = defaultCrOf(installed);
  const finalizer = installed?.managerFinalizer;
  // Once the manager is being deleted, nobody would release it.
  if (!template || finalizer === undefined || teardown === 'Manager') return [];
  return [{ at: defaultResource ?? refOf(template), finalizer, module: moduleOf(manifest) }];
}

function isAt(ref: ObjectRef, at: ObjectRef): boolean {
  const inNamespace = ref.namespace === '' || ref.namespace === (at.namespace || MODULE_NAMESPACE);
  return sameKind(ref, at) && ref.name === at.name && inNamespace;
}

/** Closes the window before the manager's first reconcile. Never on update: the manager may drop its finalizer. */
export const managerFinalizer: Contract = {
  id: 'manager-finalizer',
  severity: 'mutate',
  triggers: (manifests) =>
    manifests.flatMap(guardedCr).map(({ at }) => ({ kind: at, name: at.name, operations: ['CREATE'] })),

  async judge({ operation, ref, object }, view) {
    if (operation !== 'CREATE' || !object) return [];
    const guarded = (await view.manifests()).flatMap(guardedCr).find(({ at }) => isAt(ref, at));
    if (!guarded || hasFinalizer(object, guarded.finalizer)) return [];

    const { finalizer, module } = guarded;
    // Adding the whole list works whether or not there is one; adding an item fails where there is none.
    const value = [...(object.metadata.finalizers ?? []), finalizer];
    return [
      {
        message: `${describeRef(ref)} is the default CR of module "${module}", and lacks its manager's finalizer.`,
        remedy: `Add ${finalizer} to metadata.finalizers.`,
        patch: [{ op: 'add', path: '/metadata/finalizers', value }],
      },
    ];
  },
};
