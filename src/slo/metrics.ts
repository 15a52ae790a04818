import { Counter } from 'prom-client';
import { DATASOURCES, SLOS } from '../api/resources.ts';
import { readyOf, registerReadiness } from '../controller/add-on-status.ts';
import type { AddOnContext } from '../controller/add-on.ts';

export interface SloMetrics {
  rulerWrites: Counter;
}

export function sloMetrics(context: AddOnContext): SloMetrics {
  const registers = [context.metrics];
  registerReadiness(
    context,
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
