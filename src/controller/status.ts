// The status of an add-on's objects.
import { withCondition } from '../api/conditions.ts';
import type { Condition } from '../api/kinds.ts';
import { CONDITION } from '../api/names.ts';
import { fieldAt, type KubeObject } from '../api/object.ts';
import type { Resource } from '../api/resources.ts';
import { sameJson } from '../base/json.ts';
import type { Machinery } from './add-on.ts';

export interface Readiness {
  status: 'True' | 'False' | 'Unknown';
  reason: string;
  message: string;
}

function conditionsOf(object: KubeObject): Condition[] | undefined {
  return fieldAt(object, ['status', 'conditions']) as Condition[] | undefined;
}

export function readyOf(object: KubeObject): Readiness | undefined {
  return conditionsOf(object)?.find(({ type }) => type === CONDITION.ready);
}

export function statusWith(
  object: KubeObject,
  ready: Readiness,
  now: Date,
): { observedGeneration?: number; conditions: Condition[] } {
  const { generation: observedGeneration } = object.metadata;
  const condition = { type: CONDITION.ready, observedGeneration, ...ready };
  return { observedGeneration, conditions: withCondition(conditionsOf(object), condition, now) };
}

/** Writes only these fields, and only where they differ. The UID keeps them from a namesake that was made since. */
export async function writeStatus<T extends KubeObject>(
  { client, caches, fieldManager }: Pick<Machinery, 'client' | 'caches' | 'fieldManager'>,
  resource: Resource,
  object: T,
  fields: object,
): Promise<T> {
  const old = fieldAt(object, ['status']);
  const changed = Object.entries(fields).filter(([key, value]) => !sameJson(value, fieldAt(old, [key])));
  if (changed.length === 0) return object;
  const { uid, resourceVersion } = object.metadata;
  const patch = old
    ? [
        { op: 'test', path: '/metadata/uid', value: uid },
        ...changed.map(([key, value]) => ({
          op: value === undefined ? 'remove' : 'add',
          path: `/status/${key}`,
          value,
        })),
      ]
    : { metadata: { resourceVersion }, status: fields };
  const written = await client.patch(resource, object.metadata, patch, {
    subresource: 'status',
    fieldManager,
  });
  caches.get(resource)?.absorb(written);
  return written as T;
}
