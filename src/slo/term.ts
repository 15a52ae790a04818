// What the leader's three loops share.
import { sameJson } from '../api/json.ts';
import { FIELD_MANAGER } from '../api/names.ts';
import { fieldAt, type KubeObject } from '../api/object.ts';
import type { Resource } from '../api/resources.ts';
import type { Machinery } from '../controller/add-on.ts';
import type { Next } from '../controller/work-queue.ts';
import type { HostPolicy } from '../sources/hosts.ts';
import type { Outside } from '../sources/outside.ts';
import type { SloMetrics } from './metrics.ts';

export interface Term extends Omit<Machinery, 'metrics'> {
  policy: HostPolicy;
  outside: Outside;
  metrics: SloMetrics;
  /** Throws once the Lease is lost. */
  permit: () => unknown;
}

export function keyOf({ metadata: { namespace, name } }: KubeObject): string {
  return `${namespace}/${name}`;
}

export function nameIn(key: string): { namespace: string; name: string } {
  const [namespace = '', name = ''] = key.split('/');
  return { namespace, name };
}

/** What is outside the cluster cannot be watched. Spread, so that all that began together do not stay together. */
export function inAMinute(): Next {
  return { next: 'again', afterMs: 45_000 + Math.random() * 15_000 };
}

/** Writes only these fields, and only where they differ. The UID keeps them from a namesake that was made since. */
export async function writeStatus<T extends KubeObject>(
  { client, caches }: Term,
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
        ...changed.map(([key, value]) => ({ op: 'add', path: `/status/${key}`, value })),
      ]
    : { metadata: { resourceVersion }, status: fields };
  const written = await client.patch(resource, object.metadata, patch, {
    subresource: 'status',
    fieldManager: FIELD_MANAGER.slo,
  });
  caches.get(resource)?.absorb(written);
  return written as T;
}
