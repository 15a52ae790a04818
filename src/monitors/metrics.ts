import { Counter, Gauge } from 'prom-client';
import type { Machinery } from '../controller/add-on.ts';
import type { Monitor } from './monitor.ts';
import { readyOf } from './status.ts';

export type MonitorMetrics = Record<'polls' | 'writes' | 'requests', Counter>;

export function monitorMetrics({ metrics, caches }: Machinery): MonitorMetrics {
  const registers = [metrics];
  const ready = new Gauge({
    name: 'modwarden_monitor_ready',
    help: '1 where the last poll succeeded. A suspended monitor has no series.',
    labelNames: ['kind', 'monitor_namespace', 'name'],
    registers,
    collect() {
      ready.reset();
      for (const monitor of [...caches.values()].flatMap((cache) => cache.list() as Monitor[])) {
        const { namespace = '', name } = monitor.metadata;
        const labels = { kind: monitor.kind, monitor_namespace: namespace, name };
        if (!monitor.spec.suspend) ready.set(labels, Number(readyOf(monitor)?.status === 'True'));
      }
    },
  });
  const counter = (name: string, help: string, ...labelNames: string[]): Counter =>
    new Counter({ name: `modwarden_monitor_${name}_total`, help, labelNames, registers });
  return {
    polls: counter('polls', 'Polls, by the reason that Ready was given.', 'kind', 'reason'),
    writes: counter('writes', 'Writes to targets.', 'kind'),
    requests: counter(
      'requests',
      'Requests to sources, by status; "none" where there was no usable answer.',
      'status',
    ),
  };
}
