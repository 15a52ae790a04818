// What the core's machinery gives an add-on, and asks of it.
import type { Registry } from 'prom-client';
import type { KubeObject } from '../api/object.ts';
import type { Resource } from '../api/resources.ts';
import type { KubeClient } from '../kube/client.ts';
import type { WatchCache } from '../kube/watch-cache.ts';
import type { RecordEvent } from './events.ts';
import type { Log } from './log.ts';
import type { Queues } from './queues.ts';

export interface Machinery {
  client: KubeClient;
  namespace: string;
  fieldManager: string;
  /** Of each of its kinds, in every namespace. */
  caches: ReadonlyMap<Resource, WatchCache>;
  metrics: Registry;
  queues: Queues;
  recordEvent: RecordEvent;
  log: Log;
}

/** Starts the leader's work, and returns the function that stops it. `permit` throws once the Lease is lost. */
export type Lead = (permit: () => AbortSignal) => () => Promise<void>;

export interface AddOn<Options> {
  /** How its caches sort their objects. */
  groupBy?: (object: KubeObject) => string;
  /** Called once in each replica. */
  prepare(machinery: Machinery, options: Options): Lead;
}
