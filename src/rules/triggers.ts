// What follows from a contract's triggers: which writes it is shown, and which the API server must send.
import { type GroupKind, sameKind } from '../api/object.ts';
import { isLifecycleKind, KYMAS } from '../api/resources.ts';
import type { Footprint } from '../protection/footprint.ts';
import { NOT_OUR_FIELD_MANAGER, SPEC_CHANGES } from './cel.ts';
import type { Change, Contract, KindTrigger, Operation, Settings, Trigger, OwnWebhook } from './contract.ts';
import type { OperatorMap } from '../protection/operators/discover.ts';

/** A trigger as the API server is told it. */
export type WebhookRule = Omit<KindTrigger, 'on' | 'when'> & {
  on: GroupKind | string;
  when?: string;
  webhook?: OwnWebhook;
};

// Modwarden must be able to restore a runtime's Kyma whatever that lists, and while the runtime cannot call back.
const NOT_RESTORED = `request.operation != 'CREATE' || ${NOT_OUR_FIELD_MANAGER}`;

export function specEdits(on: GroupKind, operations: readonly Operation[] = ['CREATE', 'UPDATE']): Trigger {
  return { on, operations, when: SPEC_CHANGES };
}

export function seesAny({ triggers }: Contract, operations: readonly Operation[]): boolean {
  return triggers.some((trigger) => trigger.operations.some((operation) => operations.includes(operation)));
}

export function isTriggered(
  { triggers }: Contract,
  { ref, operation }: Change,
  { namespace }: Settings,
): boolean {
  const isOurs = isLifecycleKind(ref);
  const matches = (trigger: Trigger): boolean => {
    if ('onEach' in trigger) return !isOurs;
    if ('onDiscovered' in trigger) return !isOurs && trigger.covers(ref);
    return (
      sameKind(trigger.on, ref) && (!isOurs || (ref.namespace !== namespace) === Boolean(trigger.elsewhere))
    );
  };
  return triggers.some((trigger) => trigger.operations.includes(operation) && matches(trigger));
}

/** The catalogue in a runtime is a copy, and deleting the Kyma there removes nothing. */
function inRuntime(rule: WebhookRule): WebhookRule[] {
  const { on, operations, when } = rule;
  if (typeof on === 'string' || !isLifecycleKind(on)) return [rule];
  if (!sameKind(on, KYMAS)) return [];
  const narrowed = when === undefined ? NOT_RESTORED : `(${NOT_RESTORED}) && (${when})`;
  return [{ ...rule, operations: operations.filter((operation) => operation !== 'DELETE'), when: narrowed }];
}

export function webhookRulesOf(
  { triggers }: Contract,
  footprints: readonly Footprint[],
  settings: Settings,
  operators?: OperatorMap,
): WebhookRule[] {
  const rules = triggers.flatMap((trigger): WebhookRule[] => {
    const { operations } = trigger;
    if ('onEach' in trigger)
      return footprints
        .flatMap((footprint) => trigger.onEach(footprint))
        .map((rule) => ({ ...rule, operations }));
    if ('onDiscovered' in trigger)
      return (operators ? trigger.onDiscovered(operators) : []).map((rule) => ({
        ...rule,
        operations,
        webhook: trigger.webhook,
      }));
    const { when } = trigger;
    return [{ ...trigger, when: typeof when === 'function' ? when(footprints, settings) : when }];
  });
  return settings.mode === 'runtime' ? rules.flatMap(inRuntime) : rules;
}
