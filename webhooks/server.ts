import { createServer } from 'node:https';
import { ensureCertificates } from '../certs/secret.ts';
import { messageOf } from '../src/api/errors.ts';
import { type Address, close, listen } from '../src/controller/http.ts';
import type { Log } from '../src/controller/log.ts';
import { type Next, REST, RETRY, WorkQueue } from '../src/controller/work-queue.ts';
import type { Cluster } from '../src/kube/cluster.ts';
import { serviceAccountOf } from '../src/kube/identity.ts';
import type { Home } from '../src/modules/home.ts';
import { admissionApp } from './app.ts';
import type { Endpoint } from './configuration.ts';
import type { Contract } from '../src/rules/contract.ts';
import { liveViews } from './live-view.ts';
import { probeWebhooks } from './probe.ts';
import { Registrar } from './registrar.ts';

// The API server keeps an idle connection for 90 s. Whichever side closes first risks a write in flight, and it does not retry.
const KEEP_ALIVE_MS = 120_000;
const CERTIFICATE_CHECK_MS = 3_600_000;

export interface AdmissionOptions {
  home: Home;
  cluster: Cluster;
  contracts: readonly Contract[];
  address: Address;
  endpoint: Endpoint;
  allowHttp: boolean;
  log: Log;
}

export interface Admission {
  /** Why the API server is not known to call the webhooks, or undefined once it is. */
  problem(): string | undefined;
  stop(): Promise<void>;
}

function hostsOf({ name, namespace, url }: Endpoint): string[] {
  const service = `${name}.${namespace}.svc`;
  return url ? [service, url.hostname.replaceAll(/[[\]]/g, '')] : [service];
}

/** Serves the contracts over HTTPS, with a certificate of its own making, and registers itself. */
export async function startAdmission({
  home,
  cluster,
  contracts,
  address,
  endpoint,
  allowHttp,
  log,
}: AdmissionOptions): Promise<Admission> {
  const settings = {
    namespace: home.namespace,
    allowHttp,
    serviceAccount: await serviceAccountOf(home.client),
  };
  const app = admissionApp({ contracts, views: liveViews(home, cluster, settings), log });
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, app);
  await listen(server, address);

  let authority: string | undefined;
  let problem: string | undefined = 'the webhooks are not registered yet';
  const jobs: Record<string, () => Promise<Next>> = {
    async certificate() {
      const secret = { namespace: endpoint.namespace, name: `${endpoint.name}-tls` };
      const bundle = await ensureCertificates(home.client, secret, hostsOf(endpoint));
      server.setSecureContext(bundle.serving);
      authority = bundle.authority.cert;
      queue.add('registration');
      return { next: 'again', afterMs: CERTIFICATE_CHECK_MS };
    },
    async registration() {
      // Before the cache is filled, the rules for installed modules would be dropped for a moment.
      if (authority === undefined || !home.manifests.filled) return REST;
      const manifests = home
        .allManifests()
        .toSorted((a, b) => a.metadata.name.localeCompare(b.metadata.name));
      const next = (await registrar.register(manifests, authority)) ? REST : RETRY;
      if (problem === undefined) return next;
      const found = await probeWebhooks(home.client, endpoint.namespace);
      if (found !== problem && found?.includes('cannot call')) log.warn({}, found);
      problem = found;
      return problem === undefined ? next : RETRY;
    },
  };
  const queue = new WorkQueue({
    run: async (job) => (await jobs[job]?.()) ?? REST,
    backoff: { firstMs: 50, longestMs: 5000 },
    onError(job, error) {
      log.warn({ job, error: messageOf(error) }, 'will try again');
      if (problem !== undefined) problem = `${job}: ${messageOf(error)}`;
    },
  });
  const registrar = new Registrar({ cluster, contracts, endpoint, settings }, () =>
    queue.add('registration'),
  );
  home.manifests.subscribe(() => queue.add('registration'));
  queue.add('certificate');

  return {
    problem: () => problem,
    async stop() {
      await Promise.all([queue.stop(), close(server)]);
    },
  };
}
