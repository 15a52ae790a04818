import { InputError } from '../src/api/errors.ts';
import type { Contract, Severity } from './contract.ts';
import { managerFinalizer } from './contracts/manager-finalizer.ts';
import { reenableWhileDeleting } from './contracts/reenable-while-deleting.ts';

export const CONTRACTS: readonly Contract[] = [reenableWhileDeleting, managerFinalizer];

function parseOverride(text: string, contracts: readonly Contract[]): [string, Severity | 'off'] {
  const [id = '', ...rest] = text.split('=');
  const contract = contracts.find((known) => known.id === id);
  if (!contract) {
    const ids = contracts.map((known) => known.id).join(', ');
    throw new InputError(`--contract ${text}: there is no contract "${id}". Choose from: ${ids}.`);
  }
  const allowed = [...new Set([contract.severity, 'deny', 'warn', 'off'] as const)];
  const severity = allowed.find((value) => value === rest.join('='));
  if (severity) return [id, severity];
  throw new InputError(`--contract ${text}: write it as ${id}=${allowed.join('|')}.`);
}

/** The contracts in force after overrides of the form `<id>=deny|warn|off`. The last one for an id wins. */
export function rulebook(
  overrides: readonly string[],
  contracts: readonly Contract[] = CONTRACTS,
): Contract[] {
  const chosen = new Map(overrides.map((text) => parseOverride(text, contracts)));
  return contracts.flatMap((contract) => {
    const severity = chosen.get(contract.id) ?? contract.severity;
    return severity === 'off' ? [] : [{ ...contract, severity }];
  });
}
