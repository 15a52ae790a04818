// Assembles the lifecycle component for `serve` and for `sandbox`.
import { Registry } from 'prom-client';
import { startAdmission } from '../../webhooks/server.ts';
import { healthServer } from '../controller/health.ts';
import { type Address, close, listen } from '../controller/http.ts';
import type { Log } from '../controller/log.ts';
import { KubeClient } from '../kube/client.ts';
import { Cluster } from '../kube/cluster.ts';
import { type LifecycleOptions, startLifecycle } from '../modules/controller.ts';
import { Home } from '../modules/home.ts';
import { checkPrerequisites } from '../modules/prerequisites.ts';
import type { Contract } from '../rules/contract.ts';

const NAME = 'modwarden-modules';

export interface ModulesOptions extends Pick<LifecycleOptions, 'fetching' | 'registry' | 'maintenance'> {
  kubeconfigs: readonly string[];
  namespace: string;
  health?: Address;
  admission?: { contracts: readonly Contract[]; address: Address; url?: URL; failClosed?: boolean };
  log: Log;
}

export interface Component {
  /** Why it is not ready, or undefined when it is. */
  problem: () => string | undefined;
  stop(): Promise<void>;
}

export async function startModules(options: ModulesOptions): Promise<Component> {
  const { kubeconfigs, namespace, health, admission, log } = options;
  const { allowHttp } = options.fetching;
  const metrics = new Registry();
  const client = await KubeClient.connect(kubeconfigs);
  await checkPrerequisites(client, namespace);
  const home = new Home(client, namespace);
  const cluster = new Cluster(client).followCrds();

  // Both ports are taken before anything is written, so that a start that fails has changed nothing.
  let problem = (): string | undefined => 'starting';
  const probes = healthServer([() => problem()], metrics);
  if (health) await listen(probes, health);
  const endpoint = { name: NAME, namespace, url: admission?.url, failClosed: admission?.failClosed ?? false };
  const webhooks =
    admission && (await startAdmission({ ...admission, home, cluster, endpoint, allowHttp, log }));
  const stopLifecycle = startLifecycle({ ...options, home, cluster, metrics });
  problem = () => home.problem ?? webhooks?.problem();

  return {
    problem,
    async stop() {
      problem = () => 'stopping';
      // Every step can be resumed, so passes under way are cut short instead of waited for.
      const stopped = stopLifecycle();
      await webhooks?.stop();
      home.stop();
      await Promise.all([cluster.close(), stopped, close(probes)]);
    },
  };
}
