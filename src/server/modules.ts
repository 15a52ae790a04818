// Assembles the lifecycle component for `serve` and for `sandbox`.
import { liveViews } from '../../webhooks/server/views.ts';
import { checkPrerequisites } from '../controller/prerequisites.ts';
import { componentName, shardOf } from '../controller/shard.ts';
import { startFleet } from '../fleet/controller.ts';
import { RuntimeDirectory } from '../fleet/directory.ts';
import { LifecycleCache } from '../modules/cache.ts';
import type { LifecycleOptions } from '../modules/leader.ts';
import { registerStateMetrics } from '../modules/metrics.ts';
import { registerRolloutMetrics } from '../modules/rollout/metrics.ts';
import { refuseControlPlane, startSingleCluster } from '../modules/single-cluster.ts';
import { type Component, type ComponentOptions, startComponent } from './component.ts';

export interface ModulesOptions
  extends ComponentOptions, Pick<LifecycleOptions, 'fetching' | 'registry' | 'maintenance' | 'imageMirrors'> {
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
    const lifecycle = new LifecycleCache(cluster.client, namespace);
    const directory = fleet && new RuntimeDirectory(lifecycle);
    cluster.followCrds();
    registerStateMetrics(metrics, lifecycle, shardOf(kymaSelector), options.maintenance !== undefined);
    if (fleet) registerRolloutMetrics(metrics, lifecycle);
    const leaderOptions = { ...options, lifecycle, queues };
    return {
      admission: {
        lifecycle,
        views: (settings) => liveViews(lifecycle, cluster, settings),
        fleet: directory && { directory, runtimeUrl },
        allowHttp: options.fetching.allowHttp,
      },
      caches: directory ? [lifecycle, directory.secrets] : [lifecycle],
      lead: (permit, webhooks) =>
        directory
          ? startFleet({ ...leaderOptions, directory, kymaSelector, webhooks: webhooks?.forRuntimes, permit })
          : startSingleCluster(leaderOptions, cluster),
      stop() {
        lifecycle.stop();
        directory?.stop();
      },
    };
  });
}
