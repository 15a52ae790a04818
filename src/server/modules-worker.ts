// The leader's thread of the lifecycle component. It has its own connection and its own caches.
import { RouteKey } from '../../certs/route-key.ts';
import { CONTRACTS, withOverrides } from '../../webhooks/contracts/rulebook.ts';
import { runtimeRegistration } from '../../webhooks/registration/runtime.ts';
import { routeOf } from '../../webhooks/server/fleet-routes.ts';
import { compileSchemas } from '../api/kinds.ts';
import { secretNames } from '../api/names.ts';
import { notifyAll } from '../base/listeners.ts';
import { type LeaderTerm, runAsLeader } from '../controller/leader-thread.ts';
import { componentName } from '../controller/shard.ts';
import type { RuntimeWebhooks } from '../fleet/context.ts';
import { startFleet } from '../fleet/controller.ts';
import { RuntimeDirectory } from '../fleet/directory.ts';
import { KubeClient } from '../kube/client.ts';
import { Cluster } from '../kube/cluster.ts';
import { LifecycleCache } from '../modules/cache.ts';
import { readPolicy } from '../modules/kyma/decide/maintenance.ts';
import { startSingleCluster } from '../modules/single-cluster.ts';
import type { LeaderNews, LeaderSettings } from './modules.ts';

// For the lists of watches. The reconcilers have limits of their own.
const PARALLEL_READS = 32;

type Term = LeaderTerm<LeaderSettings, LeaderNews>;

function runtimeWebhooks(
  { settings, log, onNews }: Term,
  lifecycle: LifecycleCache,
  directory: RuntimeDirectory,
): RuntimeWebhooks | undefined {
  const { namespace, fleet, fetching } = settings;
  if (!fleet?.webhooks) return undefined;
  const { url, failClosed, severities } = fleet.webhooks;
  const listeners = new Set<() => void>();
  const { routes: name } = secretNames(componentName(fleet.kymaSelector));
  const key = new RouteKey(lifecycle.client, { namespace, name }, () => notifyAll(listeners));
  let caBundle: string | undefined;
  onNews((news) => {
    ({ caBundle } = news);
    notifyAll(listeners);
  });
  const how = {
    url: new URL(url),
    failClosed,
    allowHttp: fetching.allowHttp,
    contracts: withOverrides(CONTRACTS, severities),
    log,
    routeOf: (runtime: string) => routeOf({ lifecycle, directory }, key, runtime),
    caBundle: () => caBundle,
  };
  return {
    attach: (runtime) => runtimeRegistration(how, runtime),
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}

runAsLeader((term: Term) => {
  const { settings, credentials, permit, queues, log, announceFilled } = term;
  const { namespace, registry, maintenance, fleet } = settings;
  const client = new KubeClient(credentials, PARALLEL_READS);
  client.writeOnlyWith(permit);
  const lifecycle = new LifecycleCache(client, namespace);
  compileSchemas();
  lifecycle.onResync(() => lifecycle.filled && announceFilled(() => lifecycle.problem));
  const options = {
    ...settings,
    registry: {
      ...registry,
      host: registry.host && { ...registry.host, origin: new URL(registry.host.origin) },
    },
    maintenance: maintenance && { ...maintenance, policy: readPolicy(maintenance.written) },
    lifecycle,
    queues,
    log,
  };
  if (fleet) {
    const directory = new RuntimeDirectory(lifecycle);
    const webhooks = runtimeWebhooks(term, lifecycle, directory);
    startFleet({ ...options, directory, kymaSelector: fleet.kymaSelector, webhooks, permit });
  } else startSingleCluster(options, new Cluster(client).followCrds());
});
