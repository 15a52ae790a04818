// Which certificate a replica serves, and when it changes to a new one.
import { sameJson } from '../src/base/json.ts';
import type { Log } from '../src/controller/log.ts';
import { DONE, type ReconcileResult, requeueAfter, RETRY } from '../src/controller/work-queue.ts';
import { messageOf } from '../src/problems/errors.ts';
import type { CertificateSource } from './source.ts';
import { isTrusted, type ServingCertificate } from './trust.ts';

// For every API server of the cluster to have seen the new bundle.
const SETTLE_MS = 3000;

/** Decides when a replica changes its certificate. One of a new CA must wait until the API server trusts that. */
export class CertificateHandover {
  #trusted: { cert: string; since: number } | undefined;

  isDue(
    serving: ServingCertificate,
    next: ServingCertificate,
    published: readonly string[],
    now: number,
  ): boolean {
    const isAccepted = ({ cert }: ServingCertificate): boolean =>
      published.every((bundle) => isTrusted(cert, bundle));
    // There is no reason to wait where the current certificate is no longer trusted either.
    if (next.ca === '' || isTrusted(next.cert, serving.ca) || !isAccepted(serving)) return true;
    if (!isAccepted(next)) this.#trusted = undefined;
    else if (this.#trusted?.cert !== next.cert) this.#trusted = { cert: next.cert, since: now };
    return this.#trusted !== undefined && now - this.#trusted.since >= SETTLE_MS;
  }
}

interface LoaderOptions {
  source: Pick<CertificateSource, 'read'>;
  /** The CA bundle of each webhook configuration. */
  published(): Promise<string[]>;
  serve(certificate: ServingCertificate): void;
  log: Log;
}

/** Follows the source of certificates. While that has nothing usable, the one that is being served stays. */
export class CertificateLoader {
  serving: ServingCertificate | undefined;
  /** Why the API server would not accept this replica yet. */
  problem: string | undefined = 'there is no certificate yet';
  readonly #options: LoaderOptions;
  readonly #handover = new CertificateHandover();
  #unreadable: string | undefined;

  constructor(options: LoaderOptions) {
    this.#options = options;
  }

  /** The source's certificate, or else the one that is being served. */
  newest(): { certificate?: ServingCertificate; error?: string } {
    try {
      return { certificate: this.#options.source.read() };
    } catch (error) {
      return { certificate: this.serving, error: messageOf(error) };
    }
  }

  async reconcile(): Promise<ReconcileResult> {
    const [{ log }, { serving }, { certificate: next, error }] = [this.#options, this, this.newest()];
    if (error !== undefined && serving && error !== this.#unreadable)
      log.warn({ error }, 'keeping the certificate that is being served');
    this.#unreadable = error;
    if (!next) this.problem = `there is no certificate: ${error}`;
    if (!next || (this.problem === undefined && sameJson(next, serving))) return DONE;

    const published = await this.#options.published();
    if (serving && !this.#handover.isDue(serving, next, published, performance.now()))
      return requeueAfter(500);
    if (serving && serving.cert !== next.cert) log.info({}, 'serving a new certificate');
    this.#options.serve(next);
    this.serving = next;
    const trusted = next.ca === '' || published.every((bundle) => isTrusted(next.cert, bundle));
    this.problem &&= trusted
      ? undefined
      : 'the leader has not registered the webhooks with this certificate yet';
    return this.problem === undefined ? DONE : RETRY;
  }
}
