// The Ready condition of an add-on's objects: in their status, and as a metric.
import { withCondition } from '../api/conditions.ts';
import type { Condition } from '../api/kinds.ts';
import { CONDITION } from '../api/names.ts';
import { fieldAt, type KubeObject } from '../api/object.ts';
import type { Resource } from '../api/resources.ts';
import { sameJson } from '../base/json.ts';
import { type Explanation, problemText } from '../problems/problem.ts';
import type { AddOnContext } from './add-on.ts';
import { scrapedGauge } from './gauge.ts';

const WARNINGS_SHOWN = 10;

export interface ReadyCondition {
  status: 'True' | 'False' | 'Unknown';
  reason: string;
  message: string;
}

function conditionsOf(object: KubeObject): Condition[] | undefined {
  return fieldAt(object, ['status', 'conditions']) as Condition[] | undefined;
}

export function readyOf(object: KubeObject): ReadyCondition | undefined {
  return conditionsOf(object)?.find(({ type }) => type === CONDITION.ready);
}

/** They change neither its status nor its reason, so that a GitOps tool which waits for Ready goes on. */
export function withWarnings(ready: ReadyCondition, warnings: readonly Explanation[]): ReadyCondition {
  if (warnings.length === 0) return ready;
  const shown = warnings.slice(0, WARNINGS_SHOWN).map((warning) => `Warning: ${problemText(warning)}`);
  const rest =
    warnings.length > shown.length ? [`modwarden check shows ${warnings.length - shown.length} more.`] : [];
  return { ...ready, message: [ready.message.trim(), ...shown, ...rest].join(' ') };
}

export function statusWith(
  object: KubeObject,
  ready: ReadyCondition,
  now: Date,
): { observedGeneration?: number; conditions: Condition[] } {
  const { generation: observedGeneration } = object.metadata;
  const condition = { type: CONDITION.ready, observedGeneration, ...ready };
  return { observedGeneration, conditions: withCondition(conditionsOf(object), condition, now) };
}

/** Writes those of these fields that differ. The UID is tested, in case the object has been deleted and recreated. */
export async function writeStatus<T extends KubeObject>(
  { client, caches, fieldManager }: Pick<AddOnContext, 'client' | 'caches' | 'fieldManager'>,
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

/** One series for each object that `include` picks. Prometheus uses the label `namespace` for the pod's namespace. */
export function registerReadiness(
  { metrics, caches }: AddOnContext,
  name: string,
  help: string,
  include: (object: KubeObject) => boolean,
): void {
  scrapedGauge(metrics, name, help, ['kind', 'object_namespace', 'name'], () =>
    [...caches.values()]
      .flatMap((cache) => cache.list().filter(include))
      .map((object) => [
        { kind: object.kind, object_namespace: object.metadata.namespace ?? '', name: object.metadata.name },
        Number(readyOf(object)?.status === 'True'),
      ]),
  );
}
