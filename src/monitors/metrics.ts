import { Counter } from 'prom-client';
import { registerReadiness } from '../controller/add-on-metrics.ts';
import type { Machinery } from '../controller/add-on.ts';
import type { Monitor } from './spec/monitor.ts';

export type MonitorMetrics = Record<'polls' | 'writes' | 'requests', Counter>;

export function monitorMetrics(machinery: Machinery): MonitorMetrics {
  const registers = [machinery.metrics];
  registerReadiness(
    machinery,
    'modwarden_monitor_ready',
    '1 where the last poll succeeded. A suspended monitor has no series.',
    (monitor) => !(monitor as Monitor).spec.suspend,
  );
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
