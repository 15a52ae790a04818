// Who trusts which certificate, and for how long an old CA stays trusted beside a new one.
import { createPrivateKey, type KeyObject, X509Certificate } from 'node:crypto';
import { isIP } from 'node:net';
import { LRUCache } from 'lru-cache';
import type { KeyPair } from './x509.ts';

// Far longer than a replica's watch can lag.
const OVERLAP_MS = 600_000;
const MOST_RETIRED = 3;
const SKEW_MS = 60_000;

/** What a replica serves, and what the API server must trust for that; nothing, for a public CA. */
export interface ServingCertificate extends KeyPair {
  ca: string;
}

/** Those that can be read, in order. */
// They are read again at each change of a Manifest, and OpenSSL takes a millisecond for each.
const parsed = new LRUCache<string, X509Certificate>({
  max: 64,
  memoMethod: (block) => new X509Certificate(block),
});
const keys = new LRUCache<string, KeyObject>({ max: 2, memoMethod: (pem) => createPrivateKey(pem) });

export function certificatesIn(pem: string): X509Certificate[] {
  return (pem.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? []).flatMap((block) => {
    try {
      return [parsed.memo(block)];
    } catch {
      return [];
    }
  });
}

export function isTrusted(chain: string, bundle: string): boolean {
  const authorities = certificatesIn(bundle);
  return certificatesIn(chain).some((cert) =>
    authorities.some((ca) => ca.fingerprint256 === cert.fingerprint256 || cert.verify(ca.publicKey)),
  );
}

export function covers(certificate: X509Certificate, host: string): boolean {
  // Go, and so the API server, does not read the Common Name.
  if (isIP(host) === 0) return certificate.checkHost(host, { subject: 'never' }) !== undefined;
  return certificate.checkIP(host) !== undefined;
}

export function fitsKey(certificate: X509Certificate, key: string): boolean {
  try {
    return certificate.checkPrivateKey(keys.memo(key));
  } catch {
    return false;
  }
}

/** Why the API server would not accept it at this host. */
export function whyUnusable(
  { cert, key, ca }: ServingCertificate,
  host: string,
  now: Date,
): string | undefined {
  const [leaf] = certificatesIn(cert);
  if (!leaf) return 'tls.crt holds no PEM certificate';
  if (!fitsKey(leaf, key)) return 'tls.key is not the unencrypted key of tls.crt';
  if (Date.parse(leaf.validTo) < now.getTime()) return `tls.crt expired on ${leaf.validTo}`;
  if (Date.parse(leaf.validFrom) > now.getTime() + SKEW_MS)
    return `tls.crt is not valid before ${leaf.validFrom}`;
  if (!covers(leaf, host)) return `tls.crt has no subject alternative name for ${host}`;
  const current = certificatesIn(ca).filter(({ validTo }) => Date.parse(validTo) > now.getTime());
  return ca === '' || isTrusted(cert, current.join(''))
    ? undefined
    : 'tls.crt is not signed by a CA in ca.crt that is still valid';
}

/** Works out the CA bundle to publish: the current CAs, and for a while those that they replaced. */
export class CaOverlap {
  readonly #retiredAt = new Map<string, number>();

  bundle(current: string, published: string, now: number): { bundle: string; overlapping: boolean } {
    const wanted = new Set(certificatesIn(current).map(String));
    const surplus =
      current === ''
        ? []
        : [...new Set(certificatesIn(published).map(String))].filter((pem) => !wanted.has(pem));
    for (const pem of this.#retiredAt.keys()) if (!surplus.includes(pem)) this.#retiredAt.delete(pem);
    for (const pem of surplus) this.#retiredAt.set(pem, this.#retiredAt.get(pem) ?? now);
    const kept = surplus
      .filter((pem) => now - (this.#retiredAt.get(pem) ?? now) < OVERLAP_MS)
      .slice(0, MOST_RETIRED);
    return { bundle: [...wanted, ...kept].join(''), overlapping: kept.length > 0 };
  }
}
