// Keeps a CA and a serving certificate in a Secret, and renews them. It is the leader's work.
import type { X509Certificate } from 'node:crypto';
import type { KubeObject } from '../src/api/object.ts';
import { SECRETS } from '../src/api/resources.ts';
import { secretBytes } from '../src/api/secret.ts';
import type { KubeClient } from '../src/kube/client.ts';
import { certificatesIn, covers, fitsKey } from './trust.ts';
import { issueAuthority, issueServing, type KeyPair } from './x509.ts';

const RENEW_AHEAD_MS = 30 * 86_400_000;

export interface Bundle {
  authority: KeyPair;
  serving: KeyPair;
}

/** The certificate, where it matches its key and will still be valid a month from now. */
function validForAMonth({ cert, key }: KeyPair, now: Date): X509Certificate | undefined {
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
  const authority = validForAMonth(bundle.authority, now);
  if (!authority?.ca) return 'authority';
  const serving = validForAMonth(bundle.serving, now);
  const fits = serving?.verify(authority.publicKey) && hosts.every((host) => covers(serving, host));
  return fits ? 'nothing' : 'serving';
}

interface TlsSecret extends KubeObject {
  type?: string;
  data?: Record<string, string>;
}

export function decode(secret: TlsSecret | undefined): Bundle {
  const read = (key: string): string => secretBytes(secret, key)?.toString() ?? '';
  return {
    authority: { cert: read('ca.crt'), key: read('ca.key') },
    serving: { cert: read('tls.crt'), key: read('tls.key') },
  };
}

function encode({ authority, serving }: Bundle): Record<string, string> {
  const files = {
    'ca.crt': authority.cert,
    'ca.key': authority.key,
    'tls.crt': serving.cert,
    'tls.key': serving.key,
  };
  return Object.fromEntries(
    Object.entries(files).map(([name, pem]) => [name, Buffer.from(pem).toString('base64')]),
  );
}

/**
 * Makes or renews the certificates in the Secret where need be. The Secret is the one authority:
 * of two processes that race, one gets a 409, and finds the other's when it tries again.
 */
export async function ensureCertificates(
  client: KubeClient,
  metadata: { namespace: string; name: string },
  hosts: readonly string[],
): Promise<void> {
  const now = new Date();
  const secret = await client.get<TlsSecret>(SECRETS, metadata);
  const held = decode(secret);
  const due = dueForRenewal(held, hosts, now);
  if (due === 'nothing') return;

  const authority = due === 'authority' ? await issueAuthority(now) : held.authority;
  const bundle = { authority, serving: await issueServing(authority, hosts, now) };
  const [type, data] = ['kubernetes.io/tls', encode(bundle)];
  if (secret) await client.update(SECRETS, { ...secret, data });
  else await client.create(SECRETS, { apiVersion: 'v1', kind: 'Secret', metadata, type, data });
}
