// A record holds no key: it says what shape each had, and the test makes another of that shape.
// They are made here and not by certs/, which would follow today's code into a new format.
import assert from 'node:assert/strict';
import { createHmac, createPrivateKey, generateKeyPairSync, randomBytes, X509Certificate } from 'node:crypto';
import forge from 'node-forge';

const DAY_MS = 86_400_000;

export function shapeOf(bytes) {
  const [, label] = /^-----BEGIN (.*)-----/.exec(bytes.toString()) ?? [];
  if (!label) return `${bytes.length} random bytes`;
  if (label === 'CERTIFICATE') {
    const { ca, subjectAltName } = new X509Certificate(bytes);
    return ca ? 'CERTIFICATE of a CA' : `CERTIFICATE for ${subjectAltName}`;
  }
  const { asymmetricKeyType, asymmetricKeyDetails } = createPrivateKey(bytes);
  return `${label}, ${asymmetricKeyType} ${asymmetricKeyDetails.modulusLength}`;
}

/** The token in the URLs of a control plane's own webhooks. */
export function routeToken(key) {
  return createHmac('sha256', key).update('control-plane').digest('hex').slice(0, 48);
}

function newKey() {
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  return privateKey.export({ type: 'pkcs8', format: 'pem' });
}

function certificate(commonName, key, authorityKey, extensions) {
  const cert = forge.pki.createCertificate();
  const { n, e } = forge.pki.privateKeyFromPem(key);
  cert.publicKey = forge.pki.setRsaPublicKey(n, e);
  cert.serialNumber = `40${randomBytes(15).toString('hex')}`;
  cert.validity.notBefore = new Date(Date.now() - DAY_MS);
  cert.validity.notAfter = new Date(Date.now() + 300 * DAY_MS);
  cert.setSubject([{ name: 'commonName', value: commonName }]);
  cert.setIssuer([{ name: 'commonName', value: 'modwarden-ca' }]);
  cert.setExtensions(extensions);
  cert.sign(forge.pki.privateKeyFromPem(authorityKey), forge.md.sha256.create());
  return forge.pki.certificateToPem(cert).replaceAll('\r\n', '\n');
}

export class Keys {
  route = randomBytes(32);
  #authorityKey = newKey();
  #servingKey = newKey();
  authority = certificate('modwarden-ca', this.#authorityKey, this.#authorityKey, [
    { name: 'basicConstraints', critical: true, cA: true, pathLenConstraint: 0 },
    { name: 'keyUsage', critical: true, keyCertSign: true },
    { name: 'subjectKeyIdentifier' },
  ]);

  #serving(shape) {
    const altNames = Array.from(shape.matchAll(/(DNS|IP Address):([^,]+)/g), ([, type, value]) =>
      type === 'DNS' ? { type: 2, value } : { type: 7, ip: value },
    );
    return certificate('modwarden', this.#servingKey, this.#authorityKey, [
      { name: 'basicConstraints', critical: true, cA: false },
      { name: 'keyUsage', critical: true, digitalSignature: true, keyEncipherment: true },
      { name: 'extKeyUsage', serverAuth: true },
      { name: 'subjectAltName', altNames },
    ]);
  }

  /** The content of one key of a Secret. */
  fill(name, shape) {
    const made = {
      'ca.crt': this.authority,
      'ca.key': this.#authorityKey,
      'tls.key': this.#servingKey,
      key: this.route,
    };
    const bytes = Buffer.from(name === 'tls.crt' ? this.#serving(shape) : made[name]);
    assert.equal(shapeOf(bytes), shape, `${name} is not made as the release made it`);
    return bytes;
  }
}
