import { describeRef } from '../../../src/api/describe.ts';
import { LIFECYCLE_KINDS } from '../../../src/api/resources.ts';
import type { Contract } from '../../../src/rules/contract.ts';

export const wrongNamespace: Contract = {
  id: 'wrong-namespace',
  summary: "One of Modwarden's kinds is created outside its namespace, where it is ignored",
  severity: 'warn',
  triggers: LIFECYCLE_KINDS.map((on) => ({ on, operations: ['CREATE'], elsewhere: true })),

  async judge({ ref }, { namespace }) {
    const message = `${describeRef(ref)} has no effect, because Modwarden reads only the namespace ${namespace}.`;
    return [{ message, remedy: 'Create it there.', path: ['metadata', 'namespace'] }];
  },
};
