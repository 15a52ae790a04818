// Says of each Datasource whether it answers a query. No rule waits for that.
import { FieldError, orFieldError } from '../api/field-error.ts';
import type { KubeObject } from '../api/object.ts';
import { DATASOURCES } from '../api/resources.ts';
import { type ReadyCondition, readyOf, statusWith, writeStatus } from '../controller/add-on-status.ts';
import { followEdits } from '../controller/edits.ts';
import { DONE, type ReconcileResult, RETRY, type WorkQueue } from '../controller/work-queue.ts';
import { unless } from '../kube/api-error.ts';
import { messageOf } from '../problems/errors.ts';
import { readLogin } from '../sources/login.ts';
import { datasourceClient } from './rulers/datasource-client.ts';
import { readDatasource } from './spec/datasource.ts';
import { SYSTEMS } from './spec/ruler-systems.ts';
import { noticeOf, notReady } from './status.ts';
import { inAMinute, keyOf, nameIn, type Term } from './term.ts';

async function probe(
  { client, outside, policy }: Term,
  datasource: KubeObject,
  signal: AbortSignal,
): Promise<ReadyCondition> {
  const placement = orFieldError(() => readDatasource(datasource, policy));
  if (placement instanceof FieldError) return notReady('InvalidSpec', placement.message);
  if (!placement) return { status: 'Unknown', reason: 'NoAddress', message: 'it has no address to ask.' };
  const { type, address, secret } = placement;
  let reason = 'SecretUnusable';
  try {
    const login =
      secret === undefined ? {} : await readLogin(client, datasource.metadata.namespace ?? '', secret);
    reason = 'Unreachable';
    const lane = readyOf(datasource)?.reason === reason ? 'failing' : 'healthy';
    await datasourceClient(outside, placement, login, { lane, signal })({
      path: `${SYSTEMS.get(type)?.query}?query=1`,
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
export function probeDatasources(term: Term): () => Promise<void> {
  const cache = term.caches.get(DATASOURCES);
  const running = new Map<string, AbortController>();
  const run = async (key: string): Promise<ReconcileResult> => {
    const [datasource, edited] = [cache?.get(nameIn(key)), new AbortController()];
    if (!datasource) return DONE;
    running.set(key, edited);
    const ready = await probe(term, datasource, edited.signal).finally(() => running.delete(key));
    if (edited.signal.aborted || queue.isStopped) return DONE;
    const notice = noticeOf(datasource, ready);
    await unless(
      [404],
      writeStatus(term, DATASOURCES, datasource, statusWith(datasource, ready, new Date())),
    );
    if (notice) await term.recordEvent(datasource, notice);
    return ready.status === 'False' ? RETRY : inAMinute();
  };
  const queue: WorkQueue = term.queues.make('datasource', {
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
