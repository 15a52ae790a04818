import { KYMAS } from '../../../src/api/resources.ts';
import type { Contract } from '../../../src/rules/contract.ts';

/** Two Kymas would fight over one cluster, so the reconciler ignores the second. */
export const singleKyma: Contract = {
  id: 'single-kyma',
  summary: 'A second Kyma is created',
  modes: ['single-cluster', 'runtime'],
  severity: 'deny',
  reads: 'live',
  triggers: [{ on: KYMAS, operations: ['CREATE'] }],

  async judge(change, view) {
    const other = (await view.kymas()).find(({ metadata }) => metadata.name !== change.ref.name)?.metadata
      .name;
    if (other === undefined) return [];
    const message = `a cluster follows one Kyma, and this one has "${other}".`;
    return [{ message, remedy: `List the modules in "${other}" instead.`, path: ['metadata', 'name'] }];
  },
};
