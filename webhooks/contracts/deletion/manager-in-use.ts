import { describeRef, summarise } from '../../../src/api/describe.ts';
import { isNamespace, keysOf } from '../../../src/api/inventory.ts';
import type { Manifest } from '../../../src/api/kinds.ts';
import { isRemoving, managersOf, moduleOf } from '../../../src/api/manifest.ts';
import { type ObjectRef, refKey } from '../../../src/api/object.ts';
import { isLifecycleKind, NAMESPACES } from '../../../src/api/resources.ts';
import { findUsage } from '../../../src/protection/usage.ts';
import { named } from '../../../src/rules/cel.ts';
import type { ClusterView, Finding } from '../../../src/rules/contract.ts';
import { firstFew } from '../../../src/text/wording.ts';
import { modulesHere } from '../lifecycle/sites.ts';
import { deletionGuard, guarded, orAnnotate } from './guard.ts';

function takesManager(ref: ObjectRef, manifest: Manifest): boolean {
  if (keysOf(manifest.status?.replacing ?? []).has(refKey(ref))) return false;
  return managersOf(manifest).some((m) =>
    isNamespace(ref) ? m.namespace === ref.name : refKey(m) === refKey(ref),
  );
}

async function judgeModule(ref: ObjectRef, manifest: Manifest, view: ClusterView): Promise<Finding[]> {
  const { defaultCr, moduleCrs, associated } = await findUsage(manifest, new Set(), view);
  const users = [...(defaultCr ? [defaultCr] : []), ...moduleCrs, ...associated];
  if (users.length === 0) return [];
  const safely = isRemoving(manifest)
    ? 'See modwarden status for what its removal waits for'
    : 'Disable the module, which removes it safely';
  const role = isNamespace(ref) ? 'holds' : 'is';
  return [
    {
      message: `${describeRef(ref)} ${role} the manager of module "${moduleOf(manifest)}", which is needed by ${summarise(users)}.`,
      remedy: `${safely}, ${orAnnotate(ref.kind)}.`,
    },
  ];
}

export const managerInUse = deletionGuard({
  id: 'manager-in-use',
  summary: "A manager that is still needed is deleted, or its Namespace, or Modwarden's own",
  triggers(manifests, { namespace }) {
    const managers = guarded(manifests).flatMap(managersOf);
    const namespaces = [namespace, ...managers.map((manager) => manager.namespace)].filter(Boolean);
    return [
      { on: NAMESPACES, operations: ['DELETE'], when: named('oldObject', namespaces) },
      ...managers.map((on) => ({ on, operations: ['DELETE'] as const, when: named('oldObject', [on.name]) })),
    ];
  },

  async judge(_object, { ref }, view) {
    if (isLifecycleKind(ref)) return [];
    const isHome = isNamespace(ref) && ref.name === view.namespace && view.mode !== 'runtime';
    const manifests = guarded(await (isHome ? view.manifests() : modulesHere(view)));
    if (isHome && manifests.length > 0) {
      const modules = firstFew([...new Set(manifests.map(moduleOf))].toSorted());
      const message = `Namespace ${ref.name} holds Modwarden's record of its modules (${modules}), which would run on unmanaged.`;
      return [{ message, remedy: `Disable them first, ${orAnnotate(ref.kind)}.` }];
    }
    const affected = manifests.filter((manifest) => takesManager(ref, manifest));
    return (await Promise.all(affected.map((manifest) => judgeModule(ref, manifest, view)))).flat();
  },
});
