import type { AddOn } from '../controller/add-on.ts';
import { EgressClient, type EgressOptions } from '../http/egress.ts';
import { probeDatasources } from './datasource-prober.ts';
import { sloMetrics } from './metrics.ts';
import { SloReconciler } from './slo-reconciler.ts';

export const slo: AddOn<EgressOptions> = {
  prepare(context, policy) {
    const metrics = sloMetrics(context);
    return (permit) => {
      const term = { ...context, metrics, policy, permit, outside: new EgressClient(policy) };
      const [reconciler, stopProbes] = [new SloReconciler(term), probeDatasources(term)];
      return async () => {
        const stopped = Promise.all([reconciler.stop(), stopProbes()]);
        term.outside.close();
        await stopped;
      };
    };
  },
};
