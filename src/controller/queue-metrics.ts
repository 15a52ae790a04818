import { Counter, Gauge, type Registry } from 'prom-client';
import type { QueueStats } from './queues.ts';

/** The queues may be on another thread, so they are asked at each scrape. */
export function registerQueueMetrics(registry: Registry, read: () => Promise<QueueStats>): void {
  const depth: Gauge = new Gauge({
    name: 'modwarden_queue_depth',
    help: 'Keys that are due and wait for a worker.',
    labelNames: ['queue'],
    registers: [registry],
    async collect() {
      const { depths } = await read();
      depth.reset();
      for (const [queue, keys] of depths) depth.set({ queue }, keys);
    },
  });
  const requeues: Counter = new Counter({
    name: 'lifecycle_mgr_requeue_reason_total',
    help: 'Passes that asked for another, by queue and cause.',
    labelNames: ['requeue_reason', 'requeue_type'],
    registers: [registry],
    async collect() {
      const counts = (await read()).requeues;
      requeues.reset();
      for (const [reason, count] of counts)
        requeues.inc(
          { requeue_reason: reason, requeue_type: reason.endsWith('_failed') ? 'unexpected' : 'intended' },
          count,
        );
    },
  });
}
