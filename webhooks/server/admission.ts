// The admission server of one replica. Every replica serves; the leader issues certificates and registers.
import type { Registry } from 'prom-client';
import { Handover } from '../../certs/handover.ts';
import { type CertificateSource, directorySource, secretSource } from '../../certs/source.ts';
import { isTrusted, Overlap } from '../../certs/trust.ts';
import { secretNames } from '../../src/api/names.ts';
import { sameJson } from '../../src/base/json.ts';
import type { Address } from '../../src/controller/listen.ts';
import type { Log } from '../../src/controller/log.ts';
import {
  DONE,
  type ReconcileResult,
  requeueAfter,
  RETRY,
  WorkQueue,
} from '../../src/controller/work-queue.ts';
import type { RuntimeWebhooks } from '../../src/fleet/context.ts';
import type { Directory } from '../../src/fleet/directory.ts';
import type { KubeClient } from '../../src/kube/client.ts';
import type { Cluster } from '../../src/kube/cluster.ts';
import { serviceAccountOf } from '../../src/kube/identity.ts';
import type { LifecycleCache } from '../../src/modules/cache.ts';
import { footprintOf } from '../../src/modules/manifest/decide/footprint.ts';
import { attempt, messageOf } from '../../src/problems/errors.ts';
import type { Contract, Settings } from '../../src/rules/contract.ts';
import type { Views } from '../../src/rules/judge.ts';
import { contractsFor } from '../contracts/modes.ts';
import type { Endpoint } from '../registration/configuration.ts';
import { probeLabelIn, probeWebhooks } from '../registration/probe.ts';
import { Registrar } from '../registration/registrar.ts';
import { runtimeRegistration } from '../registration/runtime.ts';
import { admissionApp } from './app.ts';
import { FleetGate } from './fleet-routes.ts';
import { Listener } from './listener.ts';
import { admissionMetrics, registerExpiry } from './metrics.ts';

const CERTIFICATE_CHECK_MS = 3_600_000;
const OVERLAP_CHECK_MS = 60_000;
const STRANDED_MS = 8000;

export interface AdmissionOptions {
  cluster: Cluster;
  /** The core's records. An add-on has none. */
  lifecycle?: LifecycleCache;
  views: (settings: Settings) => Views;
  /** Writes whoever leads. */
  unfenced: KubeClient;
  contracts: readonly Contract[];
  address: Address;
  endpoint: Endpoint;
  allowHttp: boolean;
  allowedHosts?: readonly string[];
  tlsDirectory?: string;
  clientCaFile?: string;
  /** Given in control-plane mode. */
  fleet?: { directory: Directory; runtimeUrl?: URL };
  metrics: Registry;
  log: Log;
}

type Job = 'issuing' | 'registration' | 'serving' | 'probe';

/** The one that this cluster's API server calls comes last. */
function hostsOf({ endpoint: { name, namespace, url }, fleet }: AdmissionOptions): string[] {
  const hostOf = (given?: URL): string[] => (given ? [given.hostname.replaceAll(/[[\]]/g, '')] : []);
  return [...hostOf(fleet?.runtimeUrl), `${name}.${namespace}.svc`, ...hostOf(url)];
}

export class Admission {
  readonly #options: AdmissionOptions;
  readonly #listener: Listener;
  readonly #source: CertificateSource;
  readonly #registrar: Registrar;
  readonly #gate: FleetGate | undefined;
  readonly #runtimeListeners = new Set<() => void>();
  readonly #queue: WorkQueue;
  readonly #handover = new Handover();
  readonly #overlap = new Overlap();
  readonly #started = performance.now();
  #leading = false;
  #authority: string | undefined;
  #strandedTimer: NodeJS.Timeout | undefined;
  #flaw: string | undefined;
  #probed: string | undefined;
  #unserved: string | undefined = 'there is no certificate yet';
  #unproved: string | undefined = 'the webhooks are not registered yet';

  static async start(options: AdmissionOptions): Promise<Admission> {
    const admission = new Admission(options, await serviceAccountOf(options.cluster.client));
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
    const { lifecycle, cluster, endpoint, allowHttp, allowedHosts, tlsDirectory, fleet, metrics, log } =
      options;
    const mode = fleet ? 'control-plane' : 'single-cluster';
    const settings = {
      mode,
      namespace: endpoint.namespace,
      allowHttp,
      allowedHosts,
      serviceAccount,
    } as const;
    const [contracts, views] = [contractsFor(mode, options.contracts), options.views(settings)];
    const onChange = (): void => this.#wake('issuing', 'registration', 'serving');
    const gate =
      fleet &&
      lifecycle &&
      new FleetGate({
        ...options,
        ...fleet,
        lifecycle,
        views,
        keyName: secretNames(endpoint.name).routes,
        onKeyChange: onChange,
      });
    const app = admissionApp({
      contracts,
      views,
      gate: gate?.admit.bind(gate),
      metrics: admissionMetrics(metrics),
      log,
    });
    this.#gate = gate;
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
    const hosts = hostsOf(options);
    this.#source =
      tlsDirectory === undefined
        ? secretSource(
            cluster.client,
            { namespace: endpoint.namespace, name: secretNames(endpoint.name).tls },
            hosts,
            onChange,
          )
        : directorySource(tlsDirectory, hosts.at(-1) ?? '', onChange);
    this.#registrar = new Registrar({ cluster, contracts, endpoint, settings }, () =>
      this.#wake('registration', 'serving', 'probe'),
    );
    lifecycle?.manifests.subscribe((changed) => (fleet && changed ? undefined : this.#wake('registration')));
  }

  /** Why this replica should get no reviews. It does not wait for one, since its Service sends none until then. */
  get unserved(): string | undefined {
    return this.#gate && !this.#gate.routeOf()
      ? 'the leader has not made the key for the routes yet'
      : this.#unserved;
  }

  /** Why the API server is not known to call the webhooks. */
  get problem(): string | undefined {
    return this.unserved ?? this.#unproved;
  }

  /** Undefined where runtimes get no webhooks. */
  get forRuntimes(): RuntimeWebhooks | undefined {
    const [gate, url] = [this.#gate, this.#options.fleet?.runtimeUrl];
    if (!gate || !url) return undefined;
    const { endpoint, ...options } = this.#options;
    const how = {
      ...options,
      url,
      failClosed: endpoint.failClosed,
      routeOf: gate.routeOf.bind(gate),
      authority: () => this.#authority,
    };
    return {
      attach: (runtime) => runtimeRegistration(how, runtime),
      subscribe: (listener) => {
        this.#runtimeListeners.add(listener);
        return () => this.#runtimeListeners.delete(listener);
      },
    };
  }

  lead(leading: boolean): void {
    this.#leading = leading;
    this.#wake('issuing', 'registration');
  }

  async stop(delayMs: number): Promise<void> {
    clearTimeout(this.#strandedTimer);
    this.#source.stop();
    this.#gate?.key.stop();
    void this.#queue.stop();
    await this.#listener.drain(delayMs);
  }

  /**
   * Undefined where it is not this replica's turn to write. One whose certificate the leader knows nothing of, as in a
   * rollout that changes --tls-dir, registers that itself: it could not become ready otherwise, nor the old leader end.
   */
  get #writer(): KubeClient | undefined {
    const { cluster, unfenced } = this.#options;
    if (this.#leading) return cluster.client;
    return this.unserved !== undefined && performance.now() - this.#started > STRANDED_MS
      ? unfenced
      : undefined;
  }

  #wake(...jobs: Job[]): void {
    for (const job of jobs) this.#queue.add(job);
  }

  async #run(job: Job): Promise<ReconcileResult> {
    if (job === 'registration') return this.#register();
    if (job === 'serving') return this.#serve();
    if (job === 'probe') return this.#probe();
    const writer = this.#writer;
    if (!writer) return DONE;
    await this.#source.maintain(writer);
    await this.#gate?.key.maintain(writer);
    return requeueAfter(CERTIFICATE_CHECK_MS);
  }

  async #register(): Promise<ReconcileResult> {
    const { lifecycle } = this.#options;
    // Before the cache is filled, the rules for installed modules would be dropped for a moment.
    if (lifecycle && !lifecycle.manifests.filled) return DONE;
    const manifests = (this.#gate || !lifecycle ? [] : lifecycle.allManifests()).toSorted((a, b) =>
      a.metadata.name.localeCompare(b.metadata.name),
    );
    await this.#registrar.followAssociated(manifests.map(footprintOf));
    const read = await attempt(async () => this.#source.read());
    const current = read.known ? read.value : this.#listener.serving;
    const writer = this.#writer;
    const route = this.#gate ? this.#gate.routeOf() : '';
    if (!writer || !current || route === undefined) return DONE;

    const { bundle, overlapping } = this.#overlap.bundle(
      current.ca,
      (await this.#registrar.published()).join(''),
      performance.now(),
    );
    this.#authority = bundle;
    for (const listener of this.#runtimeListeners) listener();
    if (!(await this.#registrar.register(writer, manifests.map(footprintOf), { authority: bundle, route })))
      return RETRY;
    return overlapping ? requeueAfter(OVERLAP_CHECK_MS) : DONE;
  }

  async #serve(): Promise<ReconcileResult> {
    const { log } = this.#options;
    const { serving } = this.#listener;
    const read = await attempt(async () => this.#source.read());
    const flaw = read.known ? undefined : read.reason;
    if (flaw !== undefined && serving && flaw !== this.#flaw)
      log.warn({ error: flaw }, 'keeping the certificate that is being served');
    this.#flaw = flaw;
    const next = read.known ? read.value : serving;
    if (!next) this.#unserved = `there is no certificate: ${flaw}`;
    if (!next || (this.#unserved === undefined && sameJson(next, serving))) return DONE;

    const published = await this.#registrar.published();
    const now = performance.now();
    if (serving && !this.#handover.isDue(serving, next, published, now)) return requeueAfter(500);
    if (serving && serving.cert !== next.cert) log.info({}, 'serving a new certificate');
    this.#listener.serve(next);
    const trusted = next.ca === '' || published.every((bundle) => isTrusted(next.cert, bundle));
    this.#unserved &&= trusted
      ? undefined
      : 'the leader has not registered the webhooks with this certificate yet';
    this.#wake('probe');
    return this.#unserved === undefined ? DONE : RETRY;
  }

  async #probe(): Promise<ReconcileResult> {
    if (this.#unserved !== undefined) return DONE;
    // A proof holds only for the address that was registered then, which may have been an earlier leader's.
    const label = probeLabelIn(await this.#registrar.stored('validate'));
    if (label === undefined || (this.#unproved === undefined && label === this.#probed)) return DONE;
    const { cluster, endpoint, log } = this.#options;
    const found = await probeWebhooks(cluster.client, endpoint.namespace, label, endpoint.component);
    this.#probed = label;
    if (found !== this.#unproved && found?.includes('cannot call')) log.warn({}, found);
    this.#unproved = found;
    return found === undefined ? DONE : RETRY;
  }
}
