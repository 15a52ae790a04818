// What the leader's three loops share.
import type { Counter } from 'prom-client';
import type { EventSpec } from '../api/conditions.ts';
import type { KubeObject } from '../api/object.ts';
import { type ReadyCondition, readyOf } from '../controller/add-on-status.ts';
import type { AddOnContext } from '../controller/add-on.ts';
import { type ReconcileResult, requeueAfter } from '../controller/work-queue.ts';
import type { HostPolicy } from '../http/addresses/hosts.ts';
import type { EgressClient } from '../http/egress.ts';

export interface SloContext extends AddOnContext {
  policy: HostPolicy;
  egress: EgressClient;
  rulerWrites: Counter;
  /** Throws once the Lease is lost. */
  permit: () => unknown;
}

export function keyOf({ metadata: { namespace, name } }: KubeObject): string {
  return `${namespace}/${name}`;
}

export function splitKey(key: string): { namespace: string; name: string } {
  const [namespace = '', name = ''] = key.split('/');
  return { namespace, name };
}

/** Rulers and Datasources cannot be watched, so they are polled. The jitter spreads those that started together. */
export function requeueInAMinute(): ReconcileResult {
  return requeueAfter(45_000 + Math.random() * 15_000);
}

export function notReady(reason: string, message: string): ReadyCondition {
  return { status: 'False', reason, message };
}

/** Only a change of the reason gets an Event. */
export function eventAfter(object: KubeObject, ready: ReadyCondition): EventSpec | undefined {
  const { status, reason, message } = ready;
  if (readyOf(object)?.reason === reason || reason === 'Syncing') return undefined;
  return { type: status === 'False' ? 'Warning' : 'Normal', reason, message };
}
