import { decodeKyma, readKyma } from '../../../src/api/kinds.ts';
import { entriesBytes } from '../../../src/api/kyma.ts';
import { MAX_MODULES } from '../../../src/api/limits.ts';
import { KYMAS } from '../../../src/api/resources.ts';
import { ALWAYS_ALLOWED_BYTES, explainEntriesSize } from '../../../src/modules/kyma/decide/limits.ts';
import type { Contract } from '../../../src/rules/contract.ts';
import { specEdits } from '../../../src/rules/triggers.ts';

/** A list that is too long already may still be edited, or none of its modules could be disabled. */
export const kymaTooLarge: Contract = {
  id: 'kyma-too-large',
  summary: `A Kyma's list grows past ${MAX_MODULES} modules, or past its limit in bytes`,
  severity: 'deny',
  triggers: [specEdits(KYMAS)],

  async judge({ object, oldObject }) {
    const [before, after] = [oldObject && readKyma(oldObject), object && decodeKyma(object)];
    const [had = 0, has = 0] = [before, after].map((kyma) => kyma?.spec?.modules?.length);
    if (has > Math.max(had, MAX_MODULES)) {
      const message = `the Kyma lists ${has} modules, and the limit is ${MAX_MODULES}.`;
      return [{ message, remedy: 'Take some out.', path: ['spec', 'modules', MAX_MODULES] }];
    }
    const tooLarge = explainEntriesSize(after);
    const grows = tooLarge && entriesBytes(after) > entriesBytes(before) + ALWAYS_ALLOWED_BYTES;
    return grows ? [{ ...tooLarge, path: ['spec', 'modules'] }] : [];
  },
};
