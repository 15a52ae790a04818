// What the server gives an add-on, and what it needs from one.
import type { Registry } from 'prom-client';
import type { KubeObject } from '../api/object.ts';
import type { Resource } from '../api/resources.ts';
import type { KubeClient } from '../kube/client.ts';
import type { WatchCache } from '../kube/watch-cache.ts';
import type { RecordEvent } from './events.ts';
import type { Log } from './log.ts';
import type { Queues } from './queues.ts';

export interface AddOnContext {
  client: KubeClient;
  namespace: string;
  fieldManager: string;
  /** One for each of the add-on's kinds, across all namespaces. */
  caches: ReadonlyMap<Resource, WatchCache>;
  metrics: Registry;
  queues: Queues;
  recordEvent: RecordEvent;
  log: Log;
}

/** Starts the leader's work, and returns the function that stops it. `permit` throws once the Lease is lost. */
export type StartLeading = (permit: () => AbortSignal) => () => Promise<void>;

export interface AddOn<Options> {
  /** The key by which its caches index their objects. */
  groupBy?: (object: KubeObject) => string;
  /** Called once in each replica. */
  prepare(context: AddOnContext, options: Options): StartLeading;
}
