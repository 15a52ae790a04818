// What the Ready conditions and Events of SLOs and Datasources say.
import type { EventSpec } from '../api/conditions.ts';
import type { KubeObject } from '../api/object.ts';
import { type ReadyCondition, readyOf } from '../controller/add-on-status.ts';
import type { DesiredRules } from './rulers/desired-rules.ts';
import type { RulerStatus } from './spec/kinds.ts';

export function notReady(reason: string, message: string): ReadyCondition {
  return { status: 'False', reason, message };
}

/** For an SLO whose PrometheusRule is up to date. */
export function readinessOf(
  name: string,
  desired: DesiredRules | undefined,
  { synced, problem, placed }: RulerStatus,
  notes: readonly string[],
): ReadyCondition {
  if (desired && synced !== desired.hash)
    return problem === undefined || synced !== undefined
      ? notReady('Syncing', `its rules are being sent to ${desired.endpoint.address}`)
      : notReady('RulerFailed', problem);
  const where = `its rules are in PrometheusRule ${name}${desired ? ` and at ${desired.endpoint.address}` : '.'}`;
  return {
    status: 'True',
    reason: 'RulesInForce',
    message: [where, ...notes, ...(problem && placed ? [`But ${problem}`] : [])].join(' '),
  };
}

/** Only a change of the reason gets an Event. */
export function eventAfter(
  object: KubeObject,
  { status, reason, message }: ReadyCondition,
): EventSpec | undefined {
  if (readyOf(object)?.reason === reason || reason === 'Syncing') return undefined;
  return { type: status === 'False' ? 'Warning' : 'Normal', reason, message };
}
