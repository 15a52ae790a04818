// What an SLO's Ready condition says.
import { createHash } from 'node:crypto';
import { CONDITION } from '../api/names.ts';
import { fieldAt, type KubeObject } from '../api/object.ts';
import { withCondition } from '../controller/conditions.ts';
import type { Notice } from '../controller/events.ts';
import type { Datasource, Placement, RulerStatus } from './kinds.ts';
import type { RuleGroup } from './rules/rule.ts';

export interface Readiness {
  status: 'True' | 'False' | 'Unknown';
  reason: string;
  message: string;
}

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
  return createHash('sha256').update(sorted).digest('hex').slice(0, 16);
}

export function orderOf(placement: Placement, groups: readonly RuleGroup[]): Order {
  return { placement, groups, hash: hashOf([placement, groups]) };
}

export function notReady(reason: string, message: string): Readiness {
  return { status: 'False', reason, message };
}

/** Of an SLO whose PrometheusRule is as it should be. */
export function readinessOf(
  name: string,
  order: Order | undefined,
  { synced, problem, placed }: RulerStatus,
  notes: readonly string[],
): Readiness {
  if (order && synced !== order.hash)
    return problem === undefined || synced !== undefined
      ? notReady('Syncing', `its rules are being sent to ${order.placement.address}`)
      : notReady('RulerFailed', problem);
  const where = `its rules are in PrometheusRule ${name}${order ? ` and at ${order.placement.address}` : '.'}`;
  return {
    status: 'True',
    reason: 'RulesInForce',
    message: [where, ...notes, ...(problem && placed ? [`But ${problem}`] : [])].join(' '),
  };
}

export function readyOf(object: KubeObject): Readiness | undefined {
  return (object as Datasource).status?.conditions?.find(({ type }) => type === CONDITION.ready);
}

export function statusWith(object: KubeObject, ready: Readiness, now: Date): Datasource['status'] & object {
  const { generation: observedGeneration } = object.metadata;
  const old = fieldAt(object, ['status']) as Datasource['status'];
  return {
    observedGeneration,
    conditions: withCondition(old?.conditions, { type: CONDITION.ready, observedGeneration, ...ready }, now),
  };
}

/** Only what is news. */
export function noticeOf(object: KubeObject, { status, reason, message }: Readiness): Notice | undefined {
  if (readyOf(object)?.reason === reason || reason === 'Syncing') return undefined;
  return { type: status === 'False' ? 'Warning' : 'Normal', reason, message };
}
