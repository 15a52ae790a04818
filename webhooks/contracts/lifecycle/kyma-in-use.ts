import { describeRef } from '../../../src/api/describe.ts';
import { faultOf } from '../../../src/api/invalid.ts';
import { readKyma } from '../../../src/api/kinds.ts';
import { FINALIZER } from '../../../src/api/names.ts';
import { hasFinalizer } from '../../../src/api/object.ts';
import { KYMAS } from '../../../src/api/resources.ts';
import type { ClusterView } from '../../../src/rules/contract.ts';
import { firstFew } from '../../../src/text/wording.ts';
import { deletionGuard, orAnnotate } from '../deletion/guard.ts';
import { kymaEdit } from './kyma-edit.ts';

/** One stray prune by a GitOps tool would otherwise remove every module of the cluster. */
export const kymaInUse = deletionGuard<ClusterView>({
  id: 'kyma-in-use',
  summary: 'A Kyma that still lists modules is deleted',
  modes: ['single-cluster'],
  triggers: [{ on: KYMAS }],

  async judge(kyma, change, view) {
    const fault = hasFinalizer(kyma, FINALIZER.kyma) ? faultOf(readKyma(kyma)) : undefined;
    // It is not known which modules it would take along.
    if (fault) return [{ ...fault, remedy: 'Correct that field first' }];
    const modules = kymaEdit(change).dropped.filter(({ managed }) => managed !== false);
    if (modules.length === 0) return [];
    // A second Kyma, which the cluster never followed, takes nothing with it.
    const another =
      !hasFinalizer(kyma, FINALIZER.kyma) &&
      (await view.kymas()).some((k) => hasFinalizer(k, FINALIZER.kyma));
    if (another) return [];
    const names = firstFew(modules.map(({ name }) => name));
    const message = `deleting ${describeRef(change.ref)} would remove its modules (${names}).`;
    return [{ message, remedy: `Disable them first, ${orAnnotate('Kyma')}.`, path: ['spec', 'modules'] }];
  },
});
