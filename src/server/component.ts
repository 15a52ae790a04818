// What every component of `serve` is made of: probes, metrics, webhooks on each replica, and work on the leader.
import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { collectDefaultMetrics, Registry } from 'prom-client';
import { contractsOf } from '../../webhooks/contracts/modes.ts';
import { Admission, type AdmissionOptions } from '../../webhooks/server/admission.ts';
import type { ComponentName } from '../api/names.ts';
import type { SharedDeadline } from '../controller/deadline.ts';
import { scrapedGauge } from '../controller/gauge.ts';
import { healthServer } from '../controller/health.ts';
import { Election } from '../controller/lease.ts';
import { type Address, close, listen } from '../controller/listen.ts';
import type { Log } from '../controller/log.ts';
import { registerQueueMetrics } from '../controller/queue-metrics.ts';
import { Queues, type QueueStats } from '../controller/queues.ts';
import { KubeClient } from '../kube/client.ts';
import { Cluster } from '../kube/cluster.ts';
import type { Kubeconfig } from '../kube/config/credentials.ts';
import { WATCH_BUDGET } from '../kube/size-limit.ts';
import { Watches } from '../kube/watches.ts';

// With the API server out of reach, the Lease expires by itself.
const RELEASE_MS = 2000;
// For reviews and the lists of watches. The leader's work has limits of its own, so that no review waits behind it.
const PARALLEL_READS = 32;

export interface ComponentOptions {
  kubeconfigs: readonly Kubeconfig[];
  namespace: string;
  health?: Address;
  admission?: Pick<AdmissionOptions, 'contracts' | 'address' | 'tlsDirectory' | 'clientCaFile'> & {
    url?: URL;
    failClosed?: boolean;
  };
  log: Log;
  /** Of the memory that watches may take. By default, all. */
  shareOfWatches?: number;
}

export interface ComponentParts {
  /** It writes only while this replica leads. */
  cluster: Cluster;
  /** It writes even while this replica is not the leader. */
  unfenced: KubeClient;
  metrics: Registry;
  queues: Queues;
}

/** What sets one component apart from the others. */
export interface ComponentWork {
  admission: Pick<
    AdmissionOptions,
    | 'views'
    | 'lifecycle'
    | 'operators'
    | 'fleet'
    | 'allowHttp'
    | 'allowedHosts'
    | 'warnsOfDenials'
    | 'onDenial'
  >;
  /** Every replica keeps these, and is ready only while they follow the cluster. */
  caches: readonly { readonly filled: boolean; readonly problem: string | undefined }[];
  /** Starts the leader's work, and returns the function that stops it. */
  lead(
    term: { permit: () => AbortSignal; deadline: SharedDeadline },
    webhooks: Admission | undefined,
  ): () => Promise<void>;
  /** These two are for work that runs on another thread. */
  leaderProblem?: () => string | undefined;
  queueStats?: () => Promise<QueueStats>;
  stop(): void;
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
  scrapedGauge(register, 'modwarden_leader', '1 on the replica that holds the Lease.', [], () => [
    [{}, Number(leading())],
  ]);
  return register;
}

export async function startComponent(
  identity: { component: ComponentName; name: string; kymaSelector?: string },
  { kubeconfigs, namespace, health, admission, log, shareOfWatches = 1 }: ComponentOptions,
  prepare: (parts: ComponentParts) => Promise<ComponentWork>,
): Promise<Component> {
  // Reading pages is a steady stream of garbage, which V8 lets grow to four times the live heap on a large machine.
  setFlagsFromString('--heap-growing-percent=50');
  process.on('warning', (warning) => log.warn({ err: warning }, warning.message));
  const [client, unfenced] = [await KubeClient.connect(kubeconfigs), await KubeClient.connect(kubeconfigs)];
  const reading = client.throttled(PARALLEL_READS);
  const watches = new Watches(reading, { limit: WATCH_BUDGET.limit * shareOfWatches, used: 0 });
  const cluster = new Cluster(reading, { watches });
  const running: { election?: Election; webhooks?: Admission; phase?: string } = { phase: 'starting' };
  const metrics = processMetrics(() => running.election?.leading ?? false);
  const queues = new Queues(log);
  const work = await prepare({ cluster, unfenced, metrics, queues });
  registerQueueMetrics(metrics, work.queueStats ?? (async () => queues.stats()));

  // Both ports are taken before anything is written, so that a start that fails has changed nothing.
  const problem = (): string | undefined =>
    running.phase ??
    work.caches.map((cache) => cache.problem).find(Boolean) ??
    running.webhooks?.problem ??
    work.leaderProblem?.();
  const notServing = (): string | undefined =>
    running.phase ?? (work.caches.every(({ filled }) => filled) ? running.webhooks?.notServing : problem());
  const probes = healthServer({ problem, notServing }, metrics);
  if (health) await listen(probes, health);
  const webhooks =
    admission &&
    (await Admission.start({
      ...admission,
      ...work.admission,
      contracts: contractsOf(identity.component, admission.contracts),
      endpoint: { ...identity, namespace, url: admission.url, failClosed: admission.failClosed ?? false },
      cluster,
      unfenced,
      metrics,
      log,
    }));

  const permit = (): AbortSignal => election.permit();
  const lead = (deadline: SharedDeadline): (() => Promise<void>) => {
    webhooks?.lead(true);
    const stopWork = work.lead({ permit, deadline }, webhooks);
    return () => {
      webhooks?.lead(false);
      return stopWork();
    };
  };
  let onUninstall = (): void => {};
  const uninstalled = new Promise<void>((resolve) => (onUninstall = resolve));
  const election: Election = new Election({
    client: unfenced,
    lease: { namespace, name: identity.name },
    identity: `${hostname()}_${randomBytes(4).toString('hex')}`,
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
      work.stop();
      await Promise.all([cluster.close(), unfenced.close(), close(probes)]);
    },
  };
}
