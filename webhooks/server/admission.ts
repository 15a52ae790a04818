// Puts the admission server of one replica together. Every replica serves; the leader issues certificates and registers.
import type { Registry } from 'prom-client';
import { CertificateLoader } from '../../certs/serving.ts';
import { type CertificateSource, directorySource, secretSource } from '../../certs/source.ts';
import { secretNames } from '../../src/api/names.ts';
import type { Address } from '../../src/controller/listen.ts';
import type { Log } from '../../src/controller/log.ts';
import { DONE, type ReconcileResult, requeueAfter, WorkQueue } from '../../src/controller/work-queue.ts';
import type { RuntimeDirectory } from '../../src/fleet/directory.ts';
import type { KubeClient } from '../../src/kube/client.ts';
import type { Cluster } from '../../src/kube/cluster.ts';
import { serviceAccountOf } from '../../src/kube/identity.ts';
import type { LifecycleCache } from '../../src/modules/cache.ts';
import { footprintOf } from '../../src/modules/manifest/decide/footprint.ts';
import { messageOf } from '../../src/problems/errors.ts';
import type { Footprint } from '../../src/protection/footprint.ts';
import type { Contract, Mode, Settings } from '../../src/rules/contract.ts';
import type { Views } from '../../src/rules/judge.ts';
import { contractsFor } from '../contracts/modes.ts';
import type { Endpoint } from '../registration/configuration.ts';
import { Prober } from '../registration/probe.ts';
import { Registrar } from '../registration/registrar.ts';
import { Registration } from '../registration/registration.ts';
import { admissionApp, type AppOptions } from './app.ts';
import { FleetRoutes } from './fleet-routes.ts';
import { Listener } from './listener.ts';
import { admissionMetrics, registerExpiry } from './metrics.ts';
import { OperatorCache } from '../../src/operators/cache.ts';

const CERTIFICATE_CHECK_MS = 3_600_000;
const UNTRUSTED_GRACE_MS = 8000;

export interface AdmissionOptions extends Pick<AppOptions, 'warnsOfDenials' | 'onDenial'> {
  cluster: Cluster;
  /** The core's records. An add-on has none. */
  lifecycle?: LifecycleCache;
  /** Those of other installers, which only `protect` looks for. */
  operators?: OperatorCache;
  views: (settings: Settings) => Views;
  /** It writes even while this replica is not the leader. */
  unfenced: KubeClient;
  contracts: readonly Contract[];
  address: Address;
  endpoint: Endpoint;
  allowHttp: boolean;
  allowedHosts?: readonly string[];
  tlsDirectory?: string;
  clientCaFile?: string;
  /** Given in control-plane mode. */
  fleet?: { directory: RuntimeDirectory; runtimeUrl?: URL };
  metrics: Registry;
  log: Log;
}

type Job = 'issuing' | 'registration' | 'serving' | 'probe';

/** The one that this cluster's API server calls comes last. */
function hostsOf({ endpoint: { name, namespace, url }, fleet }: AdmissionOptions): string[] {
  const hostOf = (given?: URL): string[] => (given ? [given.hostname.replaceAll(/[[\]]/g, '')] : []);
  return [...hostOf(fleet?.runtimeUrl), `${name}.${namespace}.svc`, ...hostOf(url)];
}

function certificateSource(options: AdmissionOptions, onChange: () => void): CertificateSource {
  const [{ cluster, endpoint, tlsDirectory }, hosts] = [options, hostsOf(options)];
  if (tlsDirectory !== undefined) return directorySource(tlsDirectory, hosts.at(-1) ?? '', onChange);
  const secret = { namespace: endpoint.namespace, name: secretNames(endpoint.name).tls };
  return secretSource(cluster.client, secret, hosts, onChange);
}

/** A control plane's modules run in its runtimes, which have registrations of their own. */
function footprintsIn({ lifecycle, operators, fleet }: AdmissionOptions): Footprint[] | undefined {
  if (lifecycle?.manifests.filled === false || operators?.filled === false) return undefined;
  const manifests = lifecycle && !fleet ? lifecycle.allManifests() : [];
  return manifests.toSorted((a, b) => a.metadata.name.localeCompare(b.metadata.name)).map(footprintOf);
}

export class Admission {
  readonly #options: AdmissionOptions;
  readonly #listener: Listener;
  readonly #source: CertificateSource;
  readonly #routes: FleetRoutes | undefined;
  readonly #certificate: CertificateLoader;
  readonly #registration: Registration;
  readonly #prober: Prober;
  readonly #queue: WorkQueue;
  #leading = false;
  #graceOver = false;
  #graceTimer: NodeJS.Timeout | undefined;

  static async start(options: AdmissionOptions): Promise<Admission> {
    const { endpoint, allowHttp, allowedHosts, fleet, cluster } = options;
    const mode: Mode = fleet ? 'control-plane' : 'single-cluster';
    const serviceAccount = await serviceAccountOf(cluster.client);
    const settings = { mode, namespace: endpoint.namespace, allowHttp, allowedHosts, serviceAccount };
    const admission = new Admission(options, settings);
    await admission.#listener.listen(options.address);
    admission.#wake('serving');
    admission.#graceTimer = setTimeout(() => {
      admission.#graceOver = true;
      admission.#wake('issuing', 'registration');
    }, UNTRUSTED_GRACE_MS);
    return admission;
  }

  private constructor(options: AdmissionOptions, settings: Settings) {
    const { lifecycle, cluster, endpoint, fleet, metrics, log } = (this.#options = options);
    const [contracts, views] = [contractsFor(settings.mode, options.contracts), options.views(settings)];
    const onChange = (): void => this.#wake('issuing', 'registration', 'serving');
    const keyName = secretNames(endpoint.name).routes;
    const routes = (this.#routes =
      fleet &&
      lifecycle &&
      new FleetRoutes({ ...options, ...fleet, lifecycle, views, keyName, onKeyChange: onChange }));
    const authenticator = routes?.authenticate.bind(routes);
    const app = admissionApp({
      ...options,
      contracts,
      views,
      authenticator,
      metrics: admissionMetrics(metrics),
    });
    this.#listener = new Listener(app, options.clientCaFile);
    this.#source = certificateSource(options, onChange);

    const jobs: Record<Job, () => Promise<ReconcileResult>> = {
      issuing: () => this.#issue(),
      registration: () => this.#registration.reconcile(),
      serving: () => this.#certificate.reconcile(),
      probe: async () =>
        this.#certificate.problem ? DONE : this.#prober.reconcile(await registrar.stored('validate')),
    };
    this.#queue = new WorkQueue({
      workers: 4,
      rests: (job) => job === 'registration',
      run: (job) => jobs[job as Job](),
      backoff: { firstMs: 50, longestMs: 5000 },
      onError: (job, error) => {
        log.warn({ job, error: messageOf(error) }, 'will try again');
        this.#prober.explainDelay(`${job}: ${messageOf(error)}`);
      },
    });
    // The queue comes first, because the registrar wakes it at once where a shared watch is already filled.
    const registrar = new Registrar(
      { cluster, contracts, endpoint, settings, operators: options.operators, log },
      () => this.#wake('registration', 'serving', 'probe'),
    );
    this.#certificate = new CertificateLoader({
      source: this.#source,
      published: () => registrar.published(),
      serve: (certificate) => {
        this.#listener.serve(certificate);
        this.#wake('probe');
      },
      log,
    });
    this.#registration = new Registration({
      registrar,
      footprints: () => footprintsIn(options),
      writer: () => this.#writer,
      ca: () => this.#certificate.newest().certificate?.ca,
      route: () => (routes ? routes.routeOf() : ''),
    });
    this.#prober = new Prober({ client: cluster.client, endpoint, log });
    registerExpiry(metrics, () => this.#certificate.serving);

    lifecycle?.manifests.subscribe((changed) => (fleet && changed ? undefined : this.#wake('registration')));
    options.operators?.subscribe(() => this.#wake('registration'));
  }

  /** Why this replica should get no reviews. It does not wait for a probe, since its Service sends none until then. */
  get notServing(): string | undefined {
    return this.#routes && !this.#routes.routeOf()
      ? 'the leader has not made the key for the routes yet'
      : this.#certificate.problem;
  }

  /** Why the API server is not known to call the webhooks. */
  get problem(): string | undefined {
    return this.notServing ?? this.#prober.problem;
  }

  /** Hears the CA bundle now, and whenever it may have changed. Returns the function that unsubscribes. */
  followCaBundle(listener: (caBundle: string | undefined) => void): () => void {
    const tell = (): void => listener(this.#registration.caBundle);
    tell();
    return this.#registration.subscribe(tell);
  }

  lead(leading: boolean): void {
    this.#leading = leading;
    this.#wake('issuing', 'registration');
  }

  async stop(delayMs: number): Promise<void> {
    clearTimeout(this.#graceTimer);
    this.#source.stop();
    this.#routes?.key.stop();
    void this.#queue.stop();
    await this.#listener.drain(delayMs);
  }

  /**
   * Undefined where this replica may not write. The leader may. So may a replica whose certificate is still not
   * trusted after a grace period, as in a rollout that changes --tls-dir: otherwise it would never become ready, and
   * the old leader would never be stopped.
   */
  get #writer(): KubeClient | undefined {
    const { cluster, unfenced } = this.#options;
    if (this.#leading) return cluster.client;
    return this.#graceOver && this.notServing !== undefined ? unfenced : undefined;
  }

  #wake(...jobs: Job[]): void {
    for (const job of jobs) this.#queue.add(job);
  }

  async #issue(): Promise<ReconcileResult> {
    const writer = this.#writer;
    if (!writer) return DONE;
    await this.#source.maintain(writer);
    await this.#routes?.key.maintain(writer);
    return requeueAfter(CERTIFICATE_CHECK_MS);
  }
}
