// Assembles the lifecycle component for `serve` and for `sandbox`. This thread answers reviews, and another reconciles.
import { CONTRACTS } from '../../webhooks/contracts/rulebook.ts';
import { liveViews } from '../../webhooks/server/views.ts';
import { compileSchemas } from '../api/kinds.ts';
import { LeaderThread } from '../controller/leader-thread.ts';
import { checkPrerequisites } from '../controller/prerequisites.ts';
import { NO_QUEUES } from '../controller/queues.ts';
import { componentName, shardOf } from '../controller/shard.ts';
import { RuntimeDirectory } from '../fleet/directory.ts';
import { kubeconfigCredentials } from '../kube/config/credentials.ts';
import { LifecycleCache } from '../modules/cache.ts';
import { refuseControlPlane } from '../modules/fleet-evidence.ts';
import type { LifecycleOptions } from '../modules/leader.ts';
import { registerStateMetrics } from '../modules/metrics.ts';
import { registerRolloutMetrics } from '../modules/rollout/metrics.ts';
import type { Severity } from '../rules/contract.ts';
import type { RegistrySettings } from '../sources/oci/registry-secret.ts';
import type { RegistryAddress } from '../sources/references/registry-address.ts';
import { type Component, type ComponentOptions, startComponent } from './component.ts';

// These watches only make reviews quicker, and the reconciler's have a whole share beside them.
const REVIEWS_SHARE_OF_WATCHES = 0.25;

export interface ModulesOptions
  extends ComponentOptions, Pick<LifecycleOptions, 'fetching' | 'registry' | 'imageMirrors'> {
  /** `written` is the content of the policy's file. */
  maintenance?: { written: unknown; minimumMs: number };
  /** Given in control-plane mode. */
  fleet?: { kymaSelector?: string; runtimeUrl?: URL };
}

/** Plain data, since neither a URL nor a function can be sent to another thread. */
export interface LeaderSettings extends Pick<
  ModulesOptions,
  'namespace' | 'fetching' | 'maintenance' | 'imageMirrors'
> {
  registry: Omit<RegistrySettings, 'host'> & { host?: Omit<RegistryAddress, 'origin'> & { origin: string } };
  fleet?: {
    kymaSelector?: string;
    /** Missing where runtimes get none. */
    webhooks?: { url: string; failClosed: boolean; severities: Map<string, Severity | 'off'> };
  };
}

export interface LeaderNews {
  caBundle: string | undefined;
}

function leaderSettings(options: ModulesOptions): LeaderSettings {
  const { namespace, fetching, registry, maintenance, imageMirrors, fleet, admission } = options;
  const severities = CONTRACTS.flatMap(({ id }) => {
    const inForce = admission?.contracts.find((contract) => contract.id === id);
    const chosen = inForce ? inForce.override : 'off';
    return chosen ? [[id, chosen] as const] : [];
  });
  const webhooks = admission &&
    fleet?.runtimeUrl && {
      url: fleet.runtimeUrl.href,
      failClosed: admission.failClosed ?? false,
      severities: new Map(severities),
    };
  return {
    namespace,
    fetching,
    registry: { ...registry, host: registry.host && { ...registry.host, origin: registry.host.origin.href } },
    maintenance,
    imageMirrors,
    fleet: fleet && { kymaSelector: fleet.kymaSelector, webhooks },
  };
}

export function startModules(options: ModulesOptions): Promise<Component> {
  const { namespace, fleet, log } = options;
  const { kymaSelector, runtimeUrl } = fleet ?? {};
  const identity = { component: 'modules', name: componentName(kymaSelector), kymaSelector } as const;
  const shared = { ...options, shareOfWatches: REVIEWS_SHARE_OF_WATCHES };
  return startComponent(identity, shared, async ({ cluster, metrics }) => {
    // Its first use chooses the context. By the time that this replica leads, another may be the current one.
    const credentials = kubeconfigCredentials(options.kubeconfigs);
    await credentials(false);
    await checkPrerequisites(cluster.client, namespace);
    if (!fleet) await refuseControlPlane(cluster.client, namespace);
    const lifecycle = new LifecycleCache(cluster.client, namespace);
    compileSchemas();
    const directory = fleet && new RuntimeDirectory(lifecycle);
    cluster.followCrds();
    registerStateMetrics(metrics, lifecycle, shardOf(kymaSelector), options.maintenance !== undefined);
    if (fleet) registerRolloutMetrics(metrics, lifecycle);
    const settings = leaderSettings(options);
    let leader: LeaderThread<LeaderSettings, LeaderNews> | undefined;
    return {
      admission: {
        lifecycle,
        views: (given) => liveViews(lifecycle, cluster, given),
        fleet: directory && { directory, runtimeUrl },
        allowHttp: options.fetching.allowHttp,
      },
      caches: directory ? [lifecycle, directory.secrets] : [lifecycle],
      leaderProblem: () => leader?.problem,
      queueStats: async () => leader?.stats() ?? NO_QUEUES,
      lead({ deadline }, webhooks) {
        const script = new URL('modules-worker.js', import.meta.url);
        const thread = (leader = new LeaderThread({ script, settings, deadline, credentials, log }));
        const unsubscribe = fleet && webhooks?.followCaBundle((caBundle) => thread.tell({ caBundle }));
        return () => {
          unsubscribe?.();
          leader = undefined;
          return thread.stop();
        };
      },
      stop() {
        lifecycle.stop();
        directory?.stop();
      },
    };
  });
}
