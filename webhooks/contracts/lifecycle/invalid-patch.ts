import { decodeKyma } from '../../../src/api/kinds.ts';
import { entryOf } from '../../../src/api/kyma.ts';
import { KYMAS } from '../../../src/api/resources.ts';
import { PatchError, readPatch } from '../../../src/apply/patches/read.ts';
import { sameJson } from '../../../src/base/json.ts';
import type { Contract, Finding } from '../../../src/rules/contract.ts';
import { specEdits } from '../../../src/rules/triggers.ts';
import { sentence } from '../../../src/text/wording.ts';

/** Whether a patch matches anything takes the manifest to tell, and is for the reconciler and `check --fetch`. */
export const invalidPatch: Contract = {
  id: 'invalid-patch',
  summary: "A patch in a module's entry is malformed",
  severity: 'deny',
  triggers: [specEdits(KYMAS)],

  async judge(change) {
    if (!change.object) return [];
    const before = change.oldObject && decodeKyma(change.oldObject);
    const written = (decodeKyma(change.object).spec?.modules ?? []).flatMap(({ name, patches = [] }, at) => {
      const old = (before && entryOf(before, name)?.patches) ?? [];
      const all = patches.map((patch, index) => ({
        name,
        patch,
        index,
        path: ['spec', 'modules', at, 'patches', index],
      }));
      return all.filter(({ patch }) => !old.some((other) => sameJson(other, patch)));
    });
    return written.flatMap(({ name, patch, index, path }): Finding[] => {
      try {
        readPatch(patch);
        return [];
      } catch (error) {
        if (!(error instanceof PatchError)) throw error;
        const message = `patches[${index}] of module "${name}" is malformed: ${sentence(error.message)}`;
        return [{ message, remedy: 'Write it as in a kustomization.', path: [...path, ...error.path] }];
      }
    });
  },
};
