// Which contracts run in which component and mode.
import { type ComponentName, FIELD_MANAGER } from '../../src/api/names.ts';
import { sameKind } from '../../src/api/object.ts';
import { isLifecycleKind, KYMAS } from '../../src/api/resources.ts';
import type { Contract, Mode, Trigger } from '../../src/rules/contract.ts';

// Modwarden must be able to restore a runtime's Kyma whatever that lists, and while the runtime cannot call back.
const NOT_RESTORED = `request.operation != 'CREATE' || request.?options.?fieldManager.orValue('') != '${FIELD_MANAGER.own}'`;

/** The catalogue there is a copy, and deleting the Kyma there removes nothing. */
function inRuntime(trigger: Trigger): Trigger[] {
  const { on, operations, when } = trigger;
  if (typeof on === 'string' || !isLifecycleKind(on)) return [trigger];
  if (!sameKind(on, KYMAS)) return [];
  const narrowed = when === undefined ? NOT_RESTORED : `(${NOT_RESTORED}) && (${when})`;
  return [
    { ...trigger, operations: operations.filter((operation) => operation !== 'DELETE'), when: narrowed },
  ];
}

export function contractsOf(component: ComponentName, contracts: readonly Contract[]): Contract[] {
  return contracts.filter(({ addOn = 'modules' }) => addOn === component);
}

export function contractsFor(mode: Mode, contracts: readonly Contract[]): Contract[] {
  return contracts
    .filter(({ modes }) => modes?.includes(mode) ?? true)
    .map((contract) =>
      mode === 'runtime'
        ? { ...contract, triggers: (...state) => contract.triggers(...state).flatMap(inRuntime) }
        : contract,
    );
}
