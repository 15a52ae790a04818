// What must be sent to a ruler, and what taken from it, so that it holds an SLO's groups.
import { fieldAt } from '../../api/object.ts';
import { isRecord, sameJson } from '../../base/json.ts';
import { secondsIn } from '../spec/values.ts';
import type { RuleGroup } from './rule.ts';

export type RulerGroup = RuleGroup & { source_tenants?: string[] };

function isEmpty(value: unknown): boolean {
  return !value || (typeof value === 'object' && Object.keys(value).length === 0);
}

/** A ruler writes durations in its own way, and some write the fields that are not set. */
function normal(value: unknown, isText: boolean = false): unknown {
  if (Array.isArray(value)) return value.map((item) => normal(item));
  if (!isRecord(value)) return value;
  const entries = Object.entries(value).map(([key, field]) => {
    const seconds = !isText && key !== 'name' && typeof field === 'string' ? secondsIn(field) : undefined;
    return [key, seconds ?? normal(field, key === 'labels' || key === 'annotations')] as const;
  });
  return Object.fromEntries(entries.filter(([, field]) => !isEmpty(field)));
}

/** Only a group whose name starts with the stem is the SLO's. */
export function difference(
  stem: string,
  held: readonly unknown[],
  wanted: readonly RulerGroup[],
): { prune: string[]; send: RulerGroup[] } {
  const byName = new Map(held.map((group) => [String(fieldAt(group, ['name'])), group]));
  return {
    prune: [...byName.keys()].filter(
      (name) => name.startsWith(`${stem}:`) && !wanted.some((group) => group.name === name),
    ),
    send: wanted.filter((group) => !sameJson(normal(group), normal(byName.get(group.name)))),
  };
}
