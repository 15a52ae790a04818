import { withCondition } from '../api/conditions.ts';
import type { Condition } from '../api/kinds.ts';
import type { KubeObject } from '../api/object.ts';
import type { Resource } from '../api/resources.ts';
import { isRecord, sameJson } from '../base/json.ts';
import { hasStatus, unless } from '../kube/api-error.ts';
import type { KubeClient } from '../kube/client.ts';

/** Sets the condition `DeletionBlocked` on the CR, and leaves the rest of its status to the operator. */
export async function reportBlockers(
  client: KubeClient,
  resource: Resource,
  cr: KubeObject & { status?: unknown },
  why: Pick<Condition, 'reason' | 'message'>,
): Promise<void> {
  const old = isRecord(cr.status) ? cr.status : {};
  const before = Array.isArray(old.conditions) ? (old.conditions as Condition[]) : [];
  const conditions = withCondition(before, { type: 'DeletionBlocked', status: 'True', ...why }, new Date());
  if (sameJson(conditions, before)) return;

  const write = async (status: object): Promise<void> => {
    const patch = { metadata: { resourceVersion: cr.metadata.resourceVersion }, status };
    // A CRD with no status subresource takes its status on the object itself.
    const written = await unless(
      [404],
      client.patch(resource, cr.metadata, patch, { subresource: 'status' }),
    );
    if (!written) await client.patch(resource, cr.metadata, patch);
  };
  try {
    await write({ conditions });
  } catch (error) {
    // Kyma's module CRs require a state, which an operator that never ran has not written.
    if (!hasStatus(error, 422) || old.state !== undefined) throw error;
    await write({ conditions, state: 'Warning' });
  }
}
