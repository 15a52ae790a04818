// The configuration API of Mimir's and Cortex's rulers.
import { createHash } from 'node:crypto';
import { listAt } from '../../api/object.ts';
import { isRecord } from '../../base/json.ts';
import type { HttpResponse } from '../../http/exchange.ts';
import { readYaml } from '../../yaml/read.ts';
import { writeYaml } from '../../yaml/write.ts';
import { difference } from '../rules/difference.ts';
import type { RuleGroup } from '../rules/rule.ts';
import type { Placement } from '../spec/kinds.ts';
import { SYSTEMS } from '../spec/ruler-systems.ts';
import type { DatasourceClient } from './datasource-client.ts';

export interface Sync {
  datasource: DatasourceClient;
  placement: Placement;
  stem: string;
  /** Runs before each write, and rejects to forbid it. */
  beforeWrite(method: 'POST' | 'DELETE'): Promise<void>;
}

// Cortex has this for an empty listing. A gateway's 404 for a wrong path is a failed read.
const isEmptyListing = ({ status, reason }: HttpResponse): boolean =>
  status === 404 && /no rule groups found/.test(reason ?? '');
const isAccepted = ({ status }: HttpResponse): boolean => status >= 200 && status < 300;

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
 * Makes the ruler hold these groups, and no other of the SLO's. Where it wrote nothing, it gives a mark of what it saw.
 * Given that again, it need not parse an answer that is still the same.
 */
export async function syncGroups(
  sync: Sync,
  groups: readonly RuleGroup[],
  mark?: string,
): Promise<string | undefined> {
  const {
    datasource,
    placement: { type, sourceTenants },
    stem,
  } = sync;
  // One for each SLO, so that listing it costs the same however many there are.
  const namespace = `modwarden.${stem}`;
  const path = `${SYSTEMS.get(type)?.rules}${encodeURIComponent(namespace)}`;
  const wanted = groups.map((group) => ({
    ...group,
    ...(sourceTenants && { source_tenants: sourceTenants }),
  }));
  const listing = await datasource({
    path,
    action: 'list the rules',
    accepts: (answer) => answer.status === 200 || isEmptyListing(answer),
  });
  const seen = createHash('sha256').update(listing.body).update(JSON.stringify(wanted)).digest('base64');
  if (seen === mark) return seen;

  const { prune, send } = difference(stem, groupsIn(listing, namespace), wanted);
  // First, since a tenant that is at its limit of groups is refused even an update.
  for (const name of prune) {
    await sync.beforeWrite('DELETE');
    const accepts = (answer: HttpResponse): boolean =>
      isAccepted(answer) || (answer.status === 404 && /group does not exist/.test(answer.reason ?? ''));
    await datasource({
      method: 'DELETE',
      path: `${path}/${encodeURIComponent(name)}`,
      action: `delete the group ${name}`,
      accepts,
    });
  }
  for (const group of send) {
    await sync.beforeWrite('POST');
    await datasource({
      method: 'POST',
      path,
      body: writeYaml([group]),
      action: `store the group ${group.name}`,
      accepts: isAccepted,
    });
  }
  return prune.length + send.length === 0 ? seen : undefined;
}
