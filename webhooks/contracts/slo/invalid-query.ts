import { faultContract } from './slo-edit.ts';

export const invalidQuery = faultContract(
  { id: 'invalid-query', summary: "An indicator's PromQL is invalid" },
  'query',
);
