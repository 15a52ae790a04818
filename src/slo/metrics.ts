import { Counter } from 'prom-client';
import { DATASOURCES, SLOS } from '../api/resources.ts';
import { registerReadiness } from '../controller/add-on-metrics.ts';
import type { Machinery } from '../controller/add-on.ts';
import { readyOf } from '../controller/status.ts';

export interface SloMetrics {
  rulerWrites: Counter;
}

export function sloMetrics(machinery: Machinery): SloMetrics {
  const registers = [machinery.metrics];
  registerReadiness(
    machinery,
    'modwarden_slo_ready',
    '1 where an SLO has its rules in force, or a Datasource answers.',
    (object) => [SLOS.kind, DATASOURCES.kind].includes(object.kind) && readyOf(object)?.status !== 'Unknown',
  );
  const help = 'Attempts to store or delete a group in a ruler.';
  return {
    rulerWrites: new Counter({
      name: 'modwarden_slo_ruler_writes_total',
      help,
      labelNames: ['method'],
      registers,
    }),
  };
}
