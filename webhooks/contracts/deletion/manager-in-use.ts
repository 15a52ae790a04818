import { describeRef } from '../../../src/api/describe.ts';
import { isNamespace } from '../../../src/api/inventory.ts';
import { type GroupKind, type ObjectRef, refKey } from '../../../src/api/object.ts';
import type { ObjectReader } from '../../../src/api/reader.ts';
import { NAMESPACES } from '../../../src/api/resources.ts';
import type { Footprint } from '../../../src/protection/footprint.ts';
import { findUsage } from '../../../src/protection/usage.ts';
import { named } from '../../../src/rules/cel.ts';
import type { Change, Finding, Settings } from '../../../src/rules/contract.ts';
import { worded } from '../../../src/rules/naming.ts';
import { firstFew } from '../../../src/text/wording.ts';
import { deletionGuard, guarded, guardedHere, orAnnotate } from './guard.ts';

function deletesManager(ref: ObjectRef, { managers, replacing }: Footprint): boolean {
  if (replacing.has(refKey(ref))) return false;
  return managers.some((m) => (isNamespace(ref) ? m.namespace === ref.name : refKey(m) === refKey(ref)));
}

async function judgeOperator(change: Change, footprint: Footprint, reader: ObjectReader): Promise<Finding[]> {
  const { ref } = change;
  const { defaultCr, moduleCrs, associated, referrers } = await findUsage(footprint, reader);
  const users = [...(defaultCr ? [defaultCr] : []), ...moduleCrs, ...associated, ...referrers];
  if (users.length === 0) return [];
  const role = isNamespace(ref) ? 'holds' : 'is';
  return worded(change, ({ summarise }) => ({
    message: `${describeRef(ref)} ${role} the manager of ${footprint.title}, which is needed by ${summarise(users)}.`,
    remedy: `${footprint.howToRemove}, ${orAnnotate(ref.kind)}.`,
  }));
}

function isGuardedNamespace(footprints: readonly Footprint[], settings: Settings): string {
  const managers = guarded(footprints).flatMap((footprint) => footprint.managers);
  return named('oldObject', [settings, ...managers].map(({ namespace }) => namespace).filter(Boolean));
}

function guardedManagers(footprint: Footprint): { on: GroupKind; when: string }[] {
  const managers = footprint.guarded ? footprint.managers : [];
  return managers.map((on) => ({ on, when: named('oldObject', [on.name]) }));
}

export const managerInUse = deletionGuard({
  id: 'manager-in-use',
  summary: "A manager that is still needed is deleted, or its Namespace, or Modwarden's own",
  triggers: [{ on: NAMESPACES, when: isGuardedNamespace }, { onEach: guardedManagers }],

  async judge(_object, change, view) {
    const { ref } = change;
    const isOurNamespace = isNamespace(ref) && ref.name === view.namespace && view.mode !== 'runtime';
    const footprints = isOurNamespace ? guarded(await view.footprints()) : await guardedHere(view);
    if (isOurNamespace && footprints.length > 0) {
      const modules = firstFew([...new Set(footprints.map(({ name }) => name))].toSorted());
      const message = `Namespace ${ref.name} holds Modwarden's record of its modules (${modules}), which would run on unmanaged.`;
      return [{ message, remedy: `Disable them first, ${orAnnotate(ref.kind)}.` }];
    }
    const affected = footprints.filter((footprint) => deletesManager(ref, footprint));
    return (await Promise.all(affected.map((footprint) => judgeOperator(change, footprint, view)))).flat();
  },
});
