// Which contracts run in which component and mode.
import type { ComponentName } from '../../src/api/names.ts';
import type { Contract, Mode } from '../../src/rules/contract.ts';

export function contractsOf(component: ComponentName, contracts: readonly Contract[]): Contract[] {
  return contracts.filter(({ addOn = 'modules' }) => addOn === component);
}

export function contractsFor(mode: Mode, contracts: readonly Contract[]): Contract[] {
  return contracts.filter(({ modes }) => modes?.includes(mode) ?? true);
}
