// Starts the SLO add-on's three loops: for SLOs, for their rulers, and for Datasources.
import { Counter } from 'prom-client';
import { DATASOURCES, SLOS } from '../api/resources.ts';
import { readyOf, registerReadiness } from '../controller/add-on-status.ts';
import type { AddOn } from '../controller/add-on.ts';
import { EgressClient, type EgressOptions } from '../http/egress.ts';
import { probeDatasources } from './datasource-prober.ts';
import { SloReconciler } from './slo-reconciler.ts';

export const slo: AddOn<EgressOptions> = {
  prepare(shared, policy) {
    registerReadiness(
      shared,
      'modwarden_slo_ready',
      '1 where an SLO has its rules in force, or a Datasource answers.',
      (object) =>
        [SLOS.kind, DATASOURCES.kind].includes(object.kind) && readyOf(object)?.status !== 'Unknown',
    );
    const rulerWrites = new Counter({
      name: 'modwarden_slo_ruler_writes_total',
      help: 'Attempts to store or delete a group in a ruler.',
      labelNames: ['method'],
      registers: [shared.metrics],
    });
    return (permit) => {
      const context = { ...shared, rulerWrites, policy, permit, egress: new EgressClient(policy) };
      const [reconciler, stopProbes] = [new SloReconciler(context), probeDatasources(context)];
      return async () => {
        const stopped = Promise.all([reconciler.stop(), stopProbes()]);
        context.egress.close();
        await stopped;
      };
    };
  },
};
