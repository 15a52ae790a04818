import { createPrivateKey, X509Certificate } from 'node:crypto';
import { isIP } from 'node:net';
import type { KeyPair } from './issue.ts';

const RENEW_AHEAD_MS = 30 * 86_400_000;

export interface Bundle {
  authority: KeyPair;
  serving: KeyPair;
}

/** The certificate, where it matches its key and will still be valid a month from now. */
function sound({ cert, key }: KeyPair, now: Date): X509Certificate | undefined {
  try {
    const certificate = new X509Certificate(cert);
    const lasts = Date.parse(certificate.validTo) > now.getTime() + RENEW_AHEAD_MS;
    return lasts && certificate.checkPrivateKey(createPrivateKey(key)) ? certificate : undefined;
  } catch {
    return undefined;
  }
}

function covers(certificate: X509Certificate, host: string): boolean {
  return (isIP(host) === 0 ? certificate.checkHost(host) : certificate.checkIP(host)) !== undefined;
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
