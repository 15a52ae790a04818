// The configuration API of Mimir's and Cortex's rulers.
import { createHash } from 'node:crypto';
import { fieldAt, listAt } from '../../api/object.ts';
import { sha256 } from '../../base/hash.ts';
import { isRecord, sameJson } from '../../base/json.ts';
import type { HttpResponse } from '../../http/exchange.ts';
import { readYaml } from '../../yaml/read.ts';
import { writeYaml } from '../../yaml/write.ts';
import type { RuleGroup } from '../rules/rule.ts';
import { DATASOURCE_TYPES } from '../spec/datasource-types.ts';
import type { DatasourceEndpoint } from '../spec/kinds.ts';
import { secondsIn } from '../spec/values.ts';
import type { DatasourceClient } from './datasource-client.ts';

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

export interface RulerTarget {
  datasource: DatasourceClient;
  endpoint: DatasourceEndpoint;
  prefix: string;
  /** Runs before each write, and rejects to forbid it. */
  beforeWrite: (method: 'POST' | 'DELETE') => Promise<void>;
}

// Cortex answers with this 404 if there are no groups. A gateway's 404 for a wrong path is a failed read.
const isListing = ({ status, reason }: HttpResponse): boolean =>
  status === 200 || (status === 404 && /no rule groups found/.test(reason ?? ''));
const isAccepted = ({ status }: HttpResponse): boolean => status >= 200 && status < 300;
const isDeleted = (answer: HttpResponse): boolean =>
  isAccepted(answer) || (answer.status === 404 && /group does not exist/.test(answer.reason ?? ''));

type RulerGroup = RuleGroup & { source_tenants?: string[] };

function isEmpty(value: unknown): boolean {
  return !value || (typeof value === 'object' && Object.keys(value).length === 0);
}

/** A ruler writes durations in its own way, and some write the fields that are not set. */
function normalised(value: unknown, isText: boolean = false): unknown {
  if (Array.isArray(value)) return value.map((item) => normalised(item));
  if (!isRecord(value)) return value;
  const entries = Object.entries(value).map(([key, field]) => {
    const seconds = !isText && key !== 'name' && typeof field === 'string' ? secondsIn(field) : undefined;
    return [key, seconds ?? normalised(field, key === 'labels' || key === 'annotations')] as const;
  });
  return Object.fromEntries(entries.filter(([, field]) => !isEmpty(field)));
}

/** Only a group whose name starts with the prefix is the SLO's. */
export function diffGroups(
  prefix: string,
  actual: readonly unknown[],
  desired: readonly RulerGroup[],
): { prune: string[]; send: RulerGroup[] } {
  const byName = new Map(actual.map((group) => [String(fieldAt(group, ['name'])), group]));
  return {
    prune: [...byName.keys()].filter(
      (name) => name.startsWith(`${prefix}:`) && !desired.some((group) => group.name === name),
    ),
    send: desired.filter((group) => !sameJson(normalised(group), normalised(byName.get(group.name)))),
  };
}

function groupsIn({ status, body }: HttpResponse, namespace: string): unknown[] {
  if (status === 404) return [];
  try {
    const [listing] = readYaml(body.toString());
    if (isRecord(listing?.value) && Object.values(listing.value).every(Array.isArray))
      return listAt(listing.value, [namespace]);
  } catch {
    // The parser's message would quote whatever the server sent.
  }
  throw new Error("the ruler's answer is no list of rule groups. Check the Datasource's address and type.");
}

/**
 * Makes the ruler hold these groups, and no other of the SLO's. If it wrote nothing, it returns a fingerprint of what it
 * saw. Given that fingerprint next time, it need not parse a listing that has not changed.
 */
export async function syncGroups(
  { datasource, endpoint, prefix, beforeWrite }: RulerTarget,
  groups: readonly RuleGroup[],
  fingerprint?: string,
): Promise<string | undefined> {
  const { type, sourceTenants } = endpoint;
  // One for each SLO, so that listing it costs the same however many there are.
  const namespace = `modwarden.${prefix}`;
  const path = `${DATASOURCE_TYPES.get(type)?.rules}${encodeURIComponent(namespace)}`;
  const desired = sourceTenants
    ? groups.map((group) => ({ ...group, source_tenants: sourceTenants }))
    : groups;
  const listing = await datasource({ path, action: 'list the rules', accepts: isListing });
  const seen = createHash('sha256').update(listing.body).update(JSON.stringify(desired)).digest('base64');
  if (seen === fingerprint) return seen;

  const { prune, send } = diffGroups(prefix, groupsIn(listing, namespace), desired);
  // Deletions come first, since a tenant that is at its limit of groups is refused even an update.
  for (const name of prune) {
    await beforeWrite('DELETE');
    await datasource({
      method: 'DELETE',
      path: `${path}/${encodeURIComponent(name)}`,
      action: `delete the group ${name}`,
      accepts: isDeleted,
    });
  }
  for (const group of send) {
    await beforeWrite('POST');
    const action = `store the group ${group.name}`;
    await datasource({ method: 'POST', path, body: writeYaml([group]), action, accepts: isAccepted });
  }
  return prune.length + send.length === 0 ? seen : undefined;
}
