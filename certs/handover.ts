import { isTrusted, type Serving } from './trust.ts';

// For every API server of the cluster to have seen the new bundle.
const SETTLE_MS = 3000;

/** Decides when a replica changes its certificate. One of a new CA must wait until the API server trusts that. */
export class Handover {
  #trusted: { cert: string; since: number } | undefined;

  isDue(serving: Serving, next: Serving, published: readonly string[], now: number): boolean {
    const isAccepted = ({ cert }: Serving): boolean => published.every((bundle) => isTrusted(cert, bundle));
    // Nothing is gained by keeping one that is no longer trusted itself.
    if (next.ca === '' || isTrusted(next.cert, serving.ca) || !isAccepted(serving)) return true;
    if (!isAccepted(next)) this.#trusted = undefined;
    else if (this.#trusted?.cert !== next.cert) this.#trusted = { cert: next.cert, since: now };
    return this.#trusted !== undefined && now - this.#trusted.since >= SETTLE_MS;
  }
}
