// The admission server of one replica. Every replica serves; the leader issues certificates and registers.
import type { Registry } from 'prom-client';
import { Handover } from '../certs/handover.ts';
import { type CertificateSource, directorySource, secretSource } from '../certs/source.ts';
import { isTrusted, Overlap } from '../certs/trust.ts';
import { attempt, messageOf } from '../src/api/errors.ts';
import { sameJson } from '../src/api/json.ts';
import type { Address } from '../src/controller/http.ts';
import type { Log } from '../src/controller/log.ts';
import { type Next, REST, RETRY, WorkQueue } from '../src/controller/work-queue.ts';
import type { KubeClient } from '../src/kube/client.ts';
import type { Cluster } from '../src/kube/cluster.ts';
import { serviceAccountOf } from '../src/kube/identity.ts';
import type { Home } from '../src/modules/home.ts';
import type { Contract } from '../src/rules/contract.ts';
import { admissionApp } from './app.ts';
import type { Endpoint } from './configuration.ts';
import { Listener } from './listener.ts';
import { liveViews } from './live-view.ts';
import { admissionMetrics, registerExpiry } from './metrics.ts';
import { probeWebhooks } from './probe.ts';
import { Registrar } from './registrar.ts';

const CERTIFICATE_CHECK_MS = 3_600_000;
const OVERLAP_CHECK_MS = 60_000;
const STRANDED_MS = 8000;

export interface AdmissionOptions {
  home: Home;
  cluster: Cluster;
  /** Writes whoever leads. */
  unfenced: KubeClient;
  contracts: readonly Contract[];
  address: Address;
  endpoint: Endpoint;
  allowHttp: boolean;
  tlsDirectory?: string;
  clientCaFile?: string;
  metrics: Registry;
  log: Log;
}

type Job = 'issuing' | 'registration' | 'serving' | 'probe';

function hostsOf({ name, namespace, url }: Endpoint): string[] {
  const service = `${name}.${namespace}.svc`;
  return url ? [service, url.hostname.replaceAll(/[[\]]/g, '')] : [service];
}

export class Admission {
  readonly #options: AdmissionOptions;
  readonly #listener: Listener;
  readonly #source: CertificateSource;
  readonly #registrar: Registrar;
  readonly #queue: WorkQueue;
  readonly #handover = new Handover();
  readonly #overlap = new Overlap();
  readonly #started = performance.now();
  #leading = false;
  #strandedTimer: NodeJS.Timeout | undefined;
  #flaw: string | undefined;
  #unserved: string | undefined = 'there is no certificate yet';
  #unproved: string | undefined = 'the webhooks are not registered yet';

  static async start(options: AdmissionOptions): Promise<Admission> {
    const admission = new Admission(options, await serviceAccountOf(options.home.client));
    await admission.#listener.listen(options.address);
    admission.#queue.add('serving');
    // Looked at again once it would count as stranded.
    admission.#strandedTimer = setTimeout(
      () => admission.#wake('issuing', 'registration'),
      STRANDED_MS + 100,
    );
    return admission;
  }

  private constructor(options: AdmissionOptions, serviceAccount: string | undefined) {
    const { home, cluster, contracts, endpoint, allowHttp, tlsDirectory, metrics, log } = options;
    const settings = { namespace: home.namespace, allowHttp, serviceAccount };
    const app = admissionApp({
      contracts,
      views: liveViews(home, cluster, settings),
      metrics: admissionMetrics(metrics),
      log,
    });
    this.#options = options;
    this.#listener = new Listener(app, options.clientCaFile);
    registerExpiry(metrics, () => this.#listener.serving);
    this.#queue = new WorkQueue({
      workers: 4,
      run: (job) => this.#run(job as Job),
      backoff: { firstMs: 50, longestMs: 5000 },
      onError: (job, error) => {
        log.warn({ job, error: messageOf(error) }, 'will try again');
        this.#unproved &&= `${job}: ${messageOf(error)}`;
      },
    });
    const hosts = hostsOf(endpoint);
    const onChange = (): void => this.#wake('issuing', 'registration', 'serving');
    this.#source =
      tlsDirectory === undefined
        ? secretSource(
            home.client,
            { namespace: endpoint.namespace, name: `${endpoint.name}-tls` },
            hosts,
            onChange,
          )
        : directorySource(tlsDirectory, hosts.at(-1) ?? '', onChange);
    this.#registrar = new Registrar({ cluster, contracts, endpoint, settings }, () =>
      this.#wake('registration', 'serving', 'probe'),
    );
    home.manifests.subscribe(() => this.#wake('registration'));
  }

  /** Why this replica should get no reviews. It does not wait for one, since its Service sends none until then. */
  get unserved(): string | undefined {
    return this.#unserved;
  }

  /** Why the API server is not known to call the webhooks. */
  get problem(): string | undefined {
    return this.#unserved ?? this.#unproved;
  }

  lead(leading: boolean): void {
    this.#leading = leading;
    this.#wake('issuing', 'registration');
  }

  async stop(delayMs: number): Promise<void> {
    clearTimeout(this.#strandedTimer);
    this.#source.stop();
    void this.#queue.stop();
    await this.#listener.drain(delayMs);
  }

  /**
   * Undefined where it is not this replica's turn to write. One whose certificate the leader knows nothing of, as in a
   * rollout that changes --tls-dir, registers that itself: it could not become ready otherwise, nor the old leader end.
   */
  get #writer(): KubeClient | undefined {
    const { home, unfenced } = this.#options;
    if (this.#leading) return home.client;
    return this.#unserved !== undefined && performance.now() - this.#started > STRANDED_MS
      ? unfenced
      : undefined;
  }

  #wake(...jobs: Job[]): void {
    for (const job of jobs) this.#queue.add(job);
  }

  async #run(job: Job): Promise<Next> {
    if (job === 'registration') return this.#register();
    if (job === 'serving') return this.#serve();
    if (job === 'probe') return this.#probe();
    const writer = this.#writer;
    if (!writer) return REST;
    await this.#source.maintain(writer);
    return { next: 'again', afterMs: CERTIFICATE_CHECK_MS };
  }

  async #register(): Promise<Next> {
    const { home } = this.#options;
    // Before the cache is filled, the rules for installed modules would be dropped for a moment.
    if (!home.manifests.filled) return REST;
    const manifests = home.allManifests().toSorted((a, b) => a.metadata.name.localeCompare(b.metadata.name));
    await this.#registrar.followAssociated(manifests);
    const read = await attempt(async () => this.#source.read());
    const current = read.known ? read.value : this.#listener.serving;
    const writer = this.#writer;
    if (!writer || !current) return REST;

    const { bundle, overlapping } = this.#overlap.bundle(
      current.ca,
      (await this.#registrar.published()).join(''),
      performance.now(),
    );
    if (!(await this.#registrar.register(writer, manifests, bundle))) return RETRY;
    return overlapping ? { next: 'again', afterMs: OVERLAP_CHECK_MS } : REST;
  }

  async #serve(): Promise<Next> {
    const { log } = this.#options;
    const { serving } = this.#listener;
    const read = await attempt(async () => this.#source.read());
    const flaw = read.known ? undefined : read.reason;
    if (flaw !== undefined && serving && flaw !== this.#flaw)
      log.warn({ error: flaw }, 'keeping the certificate that is being served');
    this.#flaw = flaw;
    const next = read.known ? read.value : serving;
    if (!next) this.#unserved = `there is no certificate: ${flaw}`;
    if (!next || (this.#unserved === undefined && sameJson(next, serving))) return REST;

    const published = await this.#registrar.published();
    const now = performance.now();
    if (serving && !this.#handover.isDue(serving, next, published, now))
      return { next: 'again', afterMs: 500 };
    if (serving && serving.cert !== next.cert) log.info({}, 'serving a new certificate');
    this.#listener.serve(next);
    const trusted = next.ca === '' || published.every((bundle) => isTrusted(next.cert, bundle));
    this.#unserved &&= trusted
      ? undefined
      : 'the leader has not registered the webhooks with this certificate yet';
    this.#wake('probe');
    return this.#unserved === undefined ? REST : RETRY;
  }

  async #probe(): Promise<Next> {
    if (this.#unproved === undefined || this.#unserved !== undefined) return REST;
    const { home, endpoint, log } = this.#options;
    const found = await probeWebhooks(home.client, endpoint.namespace);
    if (found !== this.#unproved && found?.includes('cannot call')) log.warn({}, found);
    this.#unproved = found;
    return found === undefined ? REST : RETRY;
  }
}
