import { generateKeyPair, randomBytes } from 'node:crypto';
import { isIP } from 'node:net';
import { promisify } from 'node:util';
import forge from 'node-forge';

const DAY_MS = 86_400_000;
const AUTHORITY_DAYS = 3650;
const SERVING_DAYS = 365;

/** Both in PEM. */
export interface KeyPair {
  cert: string;
  key: string;
}

/** A first byte from 0x40 to 0x7f: higher reads as negative and 0 as padded, and Go refuses both. */
export function serialNumber(random: Buffer = randomBytes(16)): string {
  return Buffer.concat([Buffer.of(0x40 | (random.readUInt8(0) & 0x3f)), random.subarray(1)]).toString('hex');
}

interface CertificateRequest {
  commonName: string;
  days: number;
  extensions: object[];
  issuer?: KeyPair;
}

async function issue(
  { commonName, days, extensions, issuer }: CertificateRequest,
  now: Date,
): Promise<KeyPair> {
  // Node makes the key off the event loop; forge would make it on it.
  const { publicKey, privateKey } = await promisify(generateKeyPair)('rsa', {
    modulusLength: 2048,
    publicKeyEncoding: { type: 'spki', format: 'pem' },
    privateKeyEncoding: { type: 'pkcs8', format: 'pem' },
  });
  const cert = forge.pki.createCertificate();
  cert.publicKey = forge.pki.publicKeyFromPem(publicKey);
  cert.serialNumber = serialNumber();
  // Backdated, for an API server whose clock is behind ours.
  cert.validity.notBefore = new Date(now.getTime() - DAY_MS / 24);
  cert.validity.notAfter = new Date(now.getTime() + days * DAY_MS);
  cert.setSubject([{ name: 'commonName', value: commonName }]);
  cert.setIssuer((issuer ? forge.pki.certificateFromPem(issuer.cert) : cert).subject.attributes);
  cert.setExtensions(extensions);
  // forge's default is SHA-1, which the API server refuses.
  cert.sign(forge.pki.privateKeyFromPem(issuer?.key ?? privateKey), forge.md.sha256.create());
  return { cert: forge.pki.certificateToPem(cert).replaceAll('\r\n', '\n'), key: privateKey };
}

export function issueAuthority(now: Date): Promise<KeyPair> {
  const extensions = [
    { name: 'basicConstraints', critical: true, cA: true, pathLenConstraint: 0 },
    { name: 'keyUsage', critical: true, keyCertSign: true },
    { name: 'subjectKeyIdentifier' },
  ];
  const commonName = `modwarden-ca-${randomBytes(4).toString('hex')}`;
  return issue({ commonName, days: AUTHORITY_DAYS, extensions }, now);
}

export function issueServing(issuer: KeyPair, hosts: readonly string[], now: Date): Promise<KeyPair> {
  const altNames = hosts.map((host) => (isIP(host) === 0 ? { type: 2, value: host } : { type: 7, ip: host }));
  const extensions = [
    { name: 'basicConstraints', critical: true, cA: false },
    { name: 'keyUsage', critical: true, digitalSignature: true, keyEncipherment: true },
    { name: 'extKeyUsage', serverAuth: true },
    { name: 'subjectAltName', altNames },
  ];
  return issue({ commonName: 'modwarden', days: SERVING_DAYS, extensions, issuer }, now);
}
