// Where a replica's certificate comes from: our own Secret, or files that something else renews.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { SECRETS } from '../src/api/resources.ts';
import type { KubeClient } from '../src/kube/client.ts';
import { WatchCache, watchOne } from '../src/kube/watch-cache.ts';
import { InputError, messageOf } from '../src/problems/errors.ts';
import { decode, ensureCertificates } from './issuing.ts';
import { certificatesIn, type ServingCertificate, whyUnusable } from './trust.ts';

// A mounted Secret changes by a swap of links, which file watches miss.
const POLL_MS = 2000;

export interface CertificateSource {
  /** Throws, with the reason, where there is nothing usable just now. */
  read(): ServingCertificate;
  /** The leader's part: makes or renews what is ours to make. */
  maintain(writer: KubeClient): Promise<void>;
  stop(): void;
}

function checked(serving: ServingCertificate, host: string): ServingCertificate {
  const problem = whyUnusable(serving, host, new Date());
  if (problem === undefined) return serving;
  throw new Error(problem);
}

/** The API server calls the last of `hosts`. */
export function secretSource(
  client: KubeClient,
  name: { namespace: string; name: string },
  hosts: readonly string[],
  onChange: () => void,
): CertificateSource {
  const cache = new WatchCache(client, watchOne(SECRETS, name));
  cache.subscribe(onChange);
  return {
    read() {
      const secret = cache.get(name);
      if (!secret) throw new Error(`the leader has not made the Secret ${name.name} yet`);
      const { authority, serving } = decode(secret);
      if (certificatesIn(authority.cert).length === 0) throw new Error('ca.crt holds no PEM certificate');
      return checked({ ...serving, ca: authority.cert }, hosts.at(-1) ?? '');
    },
    maintain: (writer) => ensureCertificates(writer, name, hosts),
    stop: () => cache.stop(),
  };
}

function readDirectory(directory: string): ServingCertificate {
  const [cert = '', key = ''] = ['tls.crt', 'tls.key'].map((file) =>
    readFileSync(join(directory, file), 'utf8'),
  );
  const given = existsSync(join(directory, 'ca.crt')) ? readFileSync(join(directory, 'ca.crt'), 'utf8') : '';
  const root = certificatesIn(cert).find((certificate) => certificate.verify(certificate.publicKey));
  return { cert, key, ca: given.trim() === '' ? String(root ?? '') : given };
}

export function directorySource(directory: string, host: string, onChange: () => void): CertificateSource {
  const read = (): ServingCertificate => checked(readDirectory(directory), host);
  try {
    read();
  } catch (error) {
    const remedy = 'It needs tls.crt and tls.key, and ca.crt for a private CA.';
    throw new InputError(`cannot use --tls-dir ${directory}: ${messageOf(error)}. ${remedy}`, {
      cause: error,
    });
  }
  const timer = setInterval(onChange, POLL_MS);
  return { read, maintain: async () => {}, stop: () => clearInterval(timer) };
}

export function readClientAuthorities(file: string): string {
  let pem: string;
  try {
    pem = readFileSync(file, 'utf8');
  } catch (error) {
    throw new InputError(`cannot read --client-ca: ${messageOf(error)}. Check the path.`, { cause: error });
  }
  if (certificatesIn(pem).length > 0) return pem;
  throw new InputError(
    `--client-ca ${file} holds no PEM certificate. Give the CA that signed the API server's client certificate.`,
  );
}
