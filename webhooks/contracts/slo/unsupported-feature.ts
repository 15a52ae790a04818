import { faultContract } from './slo-edit.ts';

export const unsupportedFeature = faultContract(
  { id: 'unsupported-feature', summary: 'An object uses a part of OpenSLO for which no rules are made' },
  'unsupported',
);
