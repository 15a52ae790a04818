// Reports in each Datasource's status whether it answers a query. No SLO waits for that.
import { FieldError, orFieldError } from '../api/field-error.ts';
import type { KubeObject } from '../api/object.ts';
import { DATASOURCES } from '../api/resources.ts';
import {
  type ReadyCondition,
  readyOf,
  statusWith,
  withWarnings,
  writeStatus,
} from '../controller/add-on-status.ts';
import { followEdits } from '../controller/edits.ts';
import { DONE, type ReconcileResult, RETRY, type WorkQueue } from '../controller/work-queue.ts';
import { unless } from '../kube/api-error.ts';
import { messageOf } from '../problems/errors.ts';
import { readLogin } from '../sources/login.ts';
import { eventAfter, keyOf, notReady, requeueInAMinute, type SloContext, splitKey } from './context.ts';
import { datasourceClient } from './rulers/datasource-client.ts';
import { warningsOf } from './rules/warnings/warnings.ts';
import { DATASOURCE_TYPES } from './spec/datasource-types.ts';
import { readDatasource } from './spec/datasource.ts';

async function probe(
  { client, egress, policy }: SloContext,
  datasource: KubeObject,
  signal: AbortSignal,
): Promise<ReadyCondition> {
  const endpoint = orFieldError(() => readDatasource(datasource, policy));
  if (endpoint instanceof FieldError) return notReady('InvalidSpec', endpoint.message);
  if (!endpoint) return { status: 'Unknown', reason: 'NoAddress', message: 'it has no address to ask.' };
  const { type, address, secret } = endpoint;
  let reason = 'SecretUnusable';
  try {
    const login =
      secret === undefined ? {} : await readLogin(client, datasource.metadata.namespace ?? '', secret);
    reason = 'Unreachable';
    const lane = readyOf(datasource)?.reason === reason ? 'failing' : 'healthy';
    await datasourceClient(egress, endpoint, login, { lane, signal })({
      path: `${DATASOURCE_TYPES.get(type)?.query}?query=1`,
      action: 'run a query',
      accepts: ({ status, body }) =>
        status === 200 && /"status"\s*:\s*"success"/.test(body.toString('utf8', 0, 1000)),
    });
    return { status: 'True', reason: 'Reachable', message: `${address} answers queries.` };
  } catch (error) {
    return notReady(reason, messageOf(error));
  }
}

/** Returns the function that stops it. */
export function probeDatasources(context: SloContext): () => Promise<void> {
  const cache = context.caches.get(DATASOURCES);
  const running = new Map<string, AbortController>();
  const run = async (key: string): Promise<ReconcileResult> => {
    const [datasource, edited] = [cache?.get(splitKey(key)), new AbortController()];
    if (!datasource) return DONE;
    running.set(key, edited);
    const ready = await probe(context, datasource, edited.signal).finally(() => running.delete(key));
    if (edited.signal.aborted || queue.isStopped) return DONE;
    const event = eventAfter(datasource, ready);
    const status = statusWith(
      datasource,
      withWarnings(
        ready,
        warningsOf(datasource, () => undefined),
      ),
      new Date(),
    );
    await unless([404], writeStatus(context, DATASOURCES, datasource, status));
    if (event) await context.recordEvent(datasource, event);
    return ready.status === 'False' ? RETRY : requeueInAMinute();
  };
  const queue: WorkQueue = context.queues.make('datasource', {
    workers: Infinity,
    run,
    backoff: { firstMs: 2000, longestMs: 60_000 },
  });
  const unsubscribe =
    cache &&
    followEdits(cache, (datasource) => {
      running.get(keyOf(datasource))?.abort();
      queue.add(keyOf(datasource));
    });
  return () => {
    unsubscribe?.();
    return queue.stop();
  };
}
