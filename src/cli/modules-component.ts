// Assembles the lifecycle component for `serve` and for `sandbox`.
import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { collectDefaultMetrics, Gauge, Registry } from 'prom-client';
import { Admission, type AdmissionOptions } from '../../webhooks/server.ts';
import { healthServer } from '../controller/health.ts';
import { type Address, close, listen } from '../controller/http.ts';
import { Election } from '../controller/lease.ts';
import type { Log } from '../controller/log.ts';
import { QueueMetrics } from '../controller/queue-metrics.ts';
import { componentName, shardOf } from '../controller/shard.ts';
import { startFleet } from '../fleet/controller.ts';
import { Directory } from '../fleet/directory.ts';
import { refuseControlPlane, startSingleCluster } from '../fleet/single-cluster.ts';
import { KubeClient } from '../kube/client.ts';
import { Cluster } from '../kube/cluster.ts';
import { Home } from '../modules/home.ts';
import { registerStateMetrics } from '../modules/metrics.ts';
import { checkPrerequisites } from '../modules/prerequisites.ts';
import type { LifecycleOptions } from '../modules/term.ts';

// With the API server out of reach, the Lease expires by itself.
const RELEASE_MS = 2000;

export interface ModulesOptions extends Pick<LifecycleOptions, 'fetching' | 'registry' | 'maintenance'> {
  kubeconfigs: readonly string[];
  namespace: string;
  /** Given in control-plane mode. */
  fleet?: { kymaSelector?: string; runtimeUrl?: URL };
  health?: Address;
  admission?: Pick<AdmissionOptions, 'contracts' | 'address' | 'tlsDirectory' | 'clientCaFile'> & {
    url?: URL;
    failClosed?: boolean;
  };
  log: Log;
}

export interface Component {
  /** Why it is not ready, or undefined when it is. */
  problem: () => string | undefined;
  /** Resolves when `modwarden uninstall` has told it to end. */
  uninstalled: Promise<void>;
  /** It goes on answering reviews for `delayMs`. */
  stop(delayMs?: number): Promise<void>;
}

function processMetrics(leading: () => boolean): Registry {
  const register = new Registry();
  collectDefaultMetrics({ register, eventLoopMonitoringPrecision: 100 });
  const collect = (): void => leader.set(Number(leading()));
  const leader = new Gauge({
    name: 'modwarden_leader',
    help: '1 on the replica that holds the Lease.',
    registers: [register],
    collect,
  });
  return register;
}

export async function startModules(options: ModulesOptions): Promise<Component> {
  const { kubeconfigs, namespace, fleet, health, admission, log } = options;
  const { kymaSelector } = fleet ?? {};
  const name = componentName(kymaSelector);
  const [client, unfenced] = [await KubeClient.connect(kubeconfigs), await KubeClient.connect(kubeconfigs)];
  await checkPrerequisites(client, namespace);
  if (!fleet) await refuseControlPlane(client, namespace);
  const home = new Home(client, namespace);
  const directory = fleet && new Directory(home);
  const cluster = new Cluster(client).followCrds();
  const running: { election?: Election; webhooks?: Admission; phase?: string } = { phase: 'starting' };
  const metrics = processMetrics(() => running.election?.leading ?? false);
  const queues = new QueueMetrics(metrics);
  registerStateMetrics(metrics, home, shardOf(kymaSelector), options.maintenance !== undefined);

  // Both ports are taken before anything is written, so that a start that fails has changed nothing.
  const problem = (): string | undefined =>
    running.phase ?? home.problem ?? directory?.secrets.problem ?? running.webhooks?.problem;
  const unserved = (): string | undefined =>
    running.phase ??
    (home.filled && (directory?.secrets.filled ?? true) ? running.webhooks?.unserved : problem());
  const probes = healthServer({ problem, unserved }, metrics);
  if (health) await listen(probes, health);
  const endpoint = {
    name,
    namespace,
    kymaSelector,
    url: admission?.url,
    failClosed: admission?.failClosed ?? false,
  };
  const webhooks =
    admission &&
    (await Admission.start({
      ...admission,
      ...options.fetching,
      home,
      cluster,
      unfenced,
      endpoint,
      fleet: directory && { directory, runtimeUrl: fleet?.runtimeUrl },
      metrics,
      log,
    }));

  const permit = (): AbortSignal => election.permit();
  const lead = (): (() => Promise<void>) => {
    webhooks?.lead(true);
    const stopLifecycle = directory
      ? startFleet({
          ...options,
          home,
          queues,
          directory,
          kymaSelector,
          webhooks: webhooks?.forRuntimes,
          permit,
        })
      : startSingleCluster({ ...options, home, queues }, cluster);
    return () => {
      webhooks?.lead(false);
      return stopLifecycle();
    };
  };
  let onUninstall = (): void => {};
  const uninstalled = new Promise<void>((resolve) => (onUninstall = resolve));
  const identity = `${hostname()}_${randomBytes(4).toString('hex')}`;
  const election: Election = new Election({
    client: unfenced,
    lease: { namespace, name },
    identity,
    lead,
    onUninstall,
    log,
  });
  client.writeOnlyWith(permit);
  Object.assign(running, { election, webhooks, phase: undefined });

  return {
    problem,
    uninstalled,
    async stop(delayMs = 0) {
      running.phase = 'stopping';
      // Every step can be resumed, so passes under way are cut short instead of waited for.
      const released = Promise.race([election.stop(), sleep(RELEASE_MS, undefined, { ref: false })]);
      await Promise.all([released, webhooks?.stop(delayMs)]);
      home.stop();
      directory?.stop();
      await Promise.all([cluster.close(), unfenced.close(), close(probes)]);
    },
  };
}
