import type { AddOn } from '../controller/add-on.ts';
import { Outside, type OutsideOptions } from '../sources/outside.ts';
import { probeDatasources } from './datasource-prober.ts';
import { sloMetrics } from './metrics.ts';
import { SloReconciler } from './slo-reconciler.ts';

export const slo: AddOn<OutsideOptions> = {
  prepare(machinery, policy) {
    const metrics = sloMetrics(machinery);
    return (permit) => {
      const term = { ...machinery, metrics, policy, permit, outside: new Outside(policy) };
      const [reconciler, stopProbes] = [new SloReconciler(term), probeDatasources(term)];
      return async () => {
        const stopped = Promise.all([reconciler.stop(), stopProbes()]);
        term.outside.close();
        await stopped;
      };
    };
  },
};
