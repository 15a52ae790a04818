import { sha256 } from '../../base/hash.ts';
import type { RuleGroup } from '../rules/rule.ts';
import type { Placement } from '../spec/kinds.ts';

/** What one ruler should hold. */
export interface Order {
  placement: Placement;
  groups: readonly RuleGroup[];
  hash: string;
}

/** The API server gives an object's fields back in its own order. */
export function hashOf(value: unknown): string {
  const sorted = JSON.stringify(value, (_key, field: unknown) =>
    typeof field === 'object' && field && !Array.isArray(field)
      ? Object.fromEntries(Object.entries(field).toSorted(([a], [b]) => (a < b ? -1 : 1)))
      : field,
  );
  return sha256(sorted).slice(0, 16);
}

export function orderOf(placement: Placement, groups: readonly RuleGroup[]): Order {
  return { placement, groups, hash: hashOf([placement, groups]) };
}
