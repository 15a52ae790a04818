// What an SLO's Ready condition says.
import type { EventSpec } from '../api/conditions.ts';
import type { KubeObject } from '../api/object.ts';
import { type ReadyCondition, readyOf } from '../controller/add-on-status.ts';
import type { Order } from './rulers/order.ts';
import type { RulerStatus } from './spec/kinds.ts';

export function notReady(reason: string, message: string): ReadyCondition {
  return { status: 'False', reason, message };
}

/** Of an SLO whose PrometheusRule is as it should be. */
export function readinessOf(
  name: string,
  order: Order | undefined,
  { synced, problem, placed }: RulerStatus,
  notes: readonly string[],
): ReadyCondition {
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

/** Only what is news. */
export function noticeOf(
  object: KubeObject,
  { status, reason, message }: ReadyCondition,
): EventSpec | undefined {
  if (readyOf(object)?.reason === reason || reason === 'Syncing') return undefined;
  return { type: status === 'False' ? 'Warning' : 'Normal', reason, message };
}
