// Assembles the lifecycle component for `serve` and for `sandbox`.
import { liveViews } from '../../webhooks/live-view.ts';
import { componentName, shardOf } from '../controller/shard.ts';
import { startFleet } from '../fleet/controller.ts';
import { Directory } from '../fleet/directory.ts';
import { refuseControlPlane, startSingleCluster } from '../fleet/single-cluster.ts';
import { Home } from '../modules/home.ts';
import { registerStateMetrics } from '../modules/metrics.ts';
import { checkPrerequisites } from '../controller/prerequisites.ts';
import type { LifecycleOptions } from '../modules/term.ts';
import { type Component, type ComponentOptions, startComponent } from './component.ts';

export interface ModulesOptions
  extends ComponentOptions, Pick<LifecycleOptions, 'fetching' | 'registry' | 'maintenance'> {
  /** Given in control-plane mode. */
  fleet?: { kymaSelector?: string; runtimeUrl?: URL };
}

export function startModules(options: ModulesOptions): Promise<Component> {
  const { namespace, fleet } = options;
  const { kymaSelector, runtimeUrl } = fleet ?? {};
  const identity = { component: 'modules', name: componentName(kymaSelector), kymaSelector } as const;
  return startComponent(identity, options, async ({ cluster, metrics, queues }) => {
    await checkPrerequisites(cluster.client, namespace);
    if (!fleet) await refuseControlPlane(cluster.client, namespace);
    const home = new Home(cluster.client, namespace);
    const directory = fleet && new Directory(home);
    cluster.followCrds();
    registerStateMetrics(metrics, home, shardOf(kymaSelector), options.maintenance !== undefined);
    const lifecycle = { ...options, home, queues };
    return {
      admission: {
        home,
        views: (settings) => liveViews(home, cluster, settings),
        fleet: directory && { directory, runtimeUrl },
        allowHttp: options.fetching.allowHttp,
      },
      caches: directory ? [home, directory.secrets] : [home],
      lead: (permit, webhooks) =>
        directory
          ? startFleet({ ...lifecycle, directory, kymaSelector, webhooks: webhooks?.forRuntimes, permit })
          : startSingleCluster(lifecycle, cluster),
      stop() {
        home.stop();
        directory?.stop();
      },
    };
  });
}
