import { Counter, Gauge } from 'prom-client';
import { DATASOURCES, SLOS } from '../api/resources.ts';
import type { Machinery } from '../controller/add-on.ts';
import { readyOf } from './status.ts';

export interface SloMetrics {
  rulerWrites: Counter;
}

export function sloMetrics({ metrics, caches }: Machinery): SloMetrics {
  const registers = [metrics];
  const ready = new Gauge({
    name: 'modwarden_slo_ready',
    help: '1 where an SLO has its rules in force, or a Datasource answers.',
    labelNames: ['kind', 'object_namespace', 'name'],
    registers,
    collect() {
      ready.reset();
      for (const object of [SLOS, DATASOURCES].flatMap((resource) => caches.get(resource)?.list() ?? [])) {
        const [{ namespace = '', name }, status] = [object.metadata, readyOf(object)?.status];
        if (status !== 'Unknown')
          ready.set({ kind: object.kind, object_namespace: namespace, name }, Number(status === 'True'));
      }
    },
  });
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
