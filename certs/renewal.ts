import type { X509Certificate } from 'node:crypto';
import type { KeyPair } from './issue.ts';
import { certificatesIn, covers, fitsKey } from './trust.ts';

const RENEW_AHEAD_MS = 30 * 86_400_000;

export interface Bundle {
  authority: KeyPair;
  serving: KeyPair;
}

/** The certificate, where it matches its key and will still be valid a month from now. */
function sound({ cert, key }: KeyPair, now: Date): X509Certificate | undefined {
  const [certificate] = certificatesIn(cert);
  const lasts = certificate && Date.parse(certificate.validTo) > now.getTime() + RENEW_AHEAD_MS;
  return lasts && fitsKey(certificate, key) ? certificate : undefined;
}

/** What must be issued anew. A new authority means a new serving certificate too. */
export function dueForRenewal(
  bundle: Bundle,
  hosts: readonly string[],
  now: Date,
): 'nothing' | 'serving' | 'authority' {
  const authority = sound(bundle.authority, now);
  if (!authority?.ca) return 'authority';
  const serving = sound(bundle.serving, now);
  const fits = serving?.verify(authority.publicKey) && hosts.every((host) => covers(serving, host));
  return fits ? 'nothing' : 'serving';
}
