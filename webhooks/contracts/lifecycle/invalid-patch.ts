import { decodeKyma, readKyma } from '../../../src/api/kinds.ts';
import { entryOf } from '../../../src/api/kyma.ts';
import { KYMAS } from '../../../src/api/resources.ts';
import { readIgnore } from '../../../src/apply/patches/ignore.ts';
import { PatchError, readPatch } from '../../../src/apply/patches/read.ts';
import { sameJson } from '../../../src/base/json.ts';
import type { Contract, Finding } from '../../../src/rules/contract.ts';
import { specEdits } from '../../../src/rules/triggers.ts';
import { sentence } from '../../../src/text/wording.ts';

/** For the items that are new in this list. */
function judgeList<T>(
  items: readonly T[] = [],
  old: readonly T[] = [],
  read: (item: T) => unknown,
): { index: number; error: PatchError }[] {
  return items.flatMap((item, index) => {
    try {
      if (!old.some((other) => sameJson(other, item))) read(item);
      return [];
    } catch (error) {
      if (!(error instanceof PatchError)) throw error;
      return [{ index, error }];
    }
  });
}

/** Whether a patch matches anything takes the manifest to tell, and is for the reconciler and `check --fetch`. */
export const invalidPatch: Contract = {
  id: 'invalid-patch',
  summary: "A patch in a module's entry, or an item of its ignore, is malformed",
  severity: 'deny',
  triggers: [specEdits(KYMAS)],

  async judge(change) {
    if (!change.object) return [];
    const before = change.oldObject && readKyma(change.oldObject);
    return (decodeKyma(change.object).spec?.modules ?? []).flatMap(({ name, patches, ignore }, at) => {
      const old = before && entryOf(before, name);
      const lists = [
        {
          list: 'patches',
          errors: judgeList(patches, old?.patches, readPatch),
          remedy: 'Write it as in a kustomization.',
        },
        {
          list: 'ignore',
          errors: judgeList(ignore, old?.ignore, readIgnore),
          remedy: 'Correct it, or take it out.',
        },
      ];
      return lists.flatMap(({ list, errors, remedy }) =>
        errors.map(({ index, error }): Finding => ({
          message: `${list}[${index}] of module "${name}" is malformed: ${sentence(error.message)}`,
          remedy,
          path: ['spec', 'modules', at, list, index, ...error.path],
        })),
      );
    });
  },
};
