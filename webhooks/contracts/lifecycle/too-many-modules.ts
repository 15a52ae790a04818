import { decodeKyma, readKyma } from '../../../src/api/kinds.ts';
import { MAX_MODULES } from '../../../src/api/limits.ts';
import { KYMAS } from '../../../src/api/resources.ts';
import type { Contract } from '../../../src/rules/contract.ts';
import { specEdits } from '../../../src/rules/triggers.ts';

/** A list that is too long already may still be edited, or none of its modules could be disabled. */
export const tooManyModules: Contract = {
  id: 'too-many-modules',
  summary: `A Kyma's list grows past ${MAX_MODULES} modules`,
  severity: 'deny',
  triggers: [specEdits(KYMAS)],

  async judge({ object, oldObject }) {
    const after = (object && decodeKyma(object).spec?.modules?.length) ?? 0;
    const before = (oldObject && readKyma(oldObject).spec?.modules?.length) ?? 0;
    if (after <= Math.max(before, MAX_MODULES)) return [];
    const message = `the Kyma lists ${after} modules, and the limit is ${MAX_MODULES}.`;
    return [{ message, remedy: 'Take some out.', path: ['spec', 'modules', MAX_MODULES] }];
  },
};
