// What the leader's three loops share.
import type { KubeObject } from '../api/object.ts';
import type { AddOnContext } from '../controller/add-on.ts';
import { type ReconcileResult, requeueAfter } from '../controller/work-queue.ts';
import type { HostPolicy } from '../http/addresses/hosts.ts';
import type { EgressClient } from '../http/egress.ts';
import type { SloMetrics } from './metrics.ts';

export interface Term extends Omit<AddOnContext, 'metrics'> {
  policy: HostPolicy;
  outside: EgressClient;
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
export function inAMinute(): ReconcileResult {
  return requeueAfter(45_000 + Math.random() * 15_000);
}
