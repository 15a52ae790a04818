// The monitors' contracts. Their judges are loaded on first use, so `check` on other files does not wait for them.
import { kindsOf } from '../../src/api/own-kinds.ts';
import type { JUDGES } from '../../src/monitors/spec/judges.ts';
import type { AddOnView, Contract } from '../../src/rules/contract.ts';
import { specEdits } from '../../src/rules/triggers.ts';

type Entry = Pick<Contract, 'summary' | 'severity'> & { id: keyof typeof JUDGES };

const triggers = kindsOf('monitors').map(({ resource }) => specEdits(resource));

function contract(entry: Entry): Contract<AddOnView> {
  const judge: Contract<AddOnView>['judge'] = async (change, view) =>
    (await import('../../src/monitors/spec/judges.ts')).JUDGES[entry.id](change, view);
  return { ...entry, addOn: 'monitors', triggers, judge };
}

export const MONITOR_CONTRACTS = [
  contract({
    id: 'invalid-monitor',
    summary: 'A monitor has a bad reference, range or interval, or a host that may not be asked',
    severity: 'deny',
  }),
  contract({ id: 'monitor-conflict', summary: 'Two monitors would write the same field', severity: 'deny' }),
  // Only a warning, because the monitor waits for it, and GitOps tools apply objects in any order.
  contract({
    id: 'missing-target',
    summary: 'The object that a monitor would write to does not exist',
    severity: 'warn',
  }),
];
