import { sha256 } from '../../base/hash.ts';
import type { RuleGroup } from '../rules/rule.ts';
import type { DatasourceEndpoint } from '../spec/kinds.ts';

/** What one ruler should hold. */
export interface DesiredRules {
  endpoint: DatasourceEndpoint;
  groups: readonly RuleGroup[];
  hash: string;
}

/** Keys are sorted, because the API server returns an object's fields in its own order. */
export function hashOf(value: unknown): string {
  const sorted = JSON.stringify(value, (_key, field: unknown) =>
    typeof field === 'object' && field && !Array.isArray(field)
      ? Object.fromEntries(Object.entries(field).toSorted(([a], [b]) => (a < b ? -1 : 1)))
      : field,
  );
  return sha256(sorted).slice(0, 16);
}

export function desiredRulesOf(endpoint: DatasourceEndpoint, groups: readonly RuleGroup[]): DesiredRules {
  return { endpoint, groups, hash: hashOf([endpoint, groups]) };
}
