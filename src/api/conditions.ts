import { oneLine } from '../text/wording.ts';
import type { Condition } from './kinds.ts';

// A condition may hold 32,768 bytes, and a character takes up to three.
const MESSAGE_LIMIT = 4000;

/** RFC 3339 to the second, which is all that Kubernetes keeps. */
export function timestamp(date: Date): string {
  return date.toISOString().replace(/\.\d+Z$/, 'Z');
}

export function statusMessage(text: string): string {
  return oneLine(text, MESSAGE_LIMIT);
}

/** Sets one condition among others. Its time moves only with its status, so a repeat changes nothing. */
export function withCondition(
  conditions: readonly Condition[] | undefined,
  wanted: Omit<Condition, 'lastTransitionTime'>,
  now: Date,
): Condition[] {
  const all = conditions ?? [];
  const old = all.find(({ type }) => type === wanted.type);
  const lastTransitionTime = old?.status === wanted.status ? old.lastTransitionTime : timestamp(now);
  const updated = { ...wanted, message: statusMessage(wanted.message), lastTransitionTime };
  return old ? all.map((other) => (other === old ? updated : other)) : [...all, updated];
}

interface Operation {
  operation: string;
  lastUpdateTime?: string;
}

export function withOperation(old: Operation | undefined, text: string, now: Date): Operation {
  const operation = statusMessage(text);
  return old?.operation === operation ? old : { operation, lastUpdateTime: timestamp(now) };
}

export interface EventSpec {
  type: 'Normal' | 'Warning';
  reason: string;
  message: string;
}

/** Sets each of them, for this generation. */
export function withConditions(
  old: Condition[],
  wanted: readonly NewCondition[],
  observedGeneration: number | undefined,
  now: Date,
): Condition[] {
  return wanted.reduce((all, one) => withCondition(all, { ...one, observedGeneration }, now), old);
}

export type NewCondition = Pick<Condition, 'type' | 'status' | 'reason' | 'message'>;

export function condition(type: string, holds: boolean, reason: string, message: string): NewCondition {
  return { type, status: holds ? 'True' : 'False', reason, message };
}
