import { faultContract } from './slo-edit.ts';

export const invalidSlo = faultContract(
  {
    id: 'invalid-slo',
    summary: 'An OpenSLO object has a bad target, window, name or address, or lacks a part',
  },
  'value',
);
