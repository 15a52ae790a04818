import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { secretCredentials } from '../../../src/kube/config/secret-kubeconfig.ts';
import { InputError } from '../../../src/problems/errors.ts';
import { edited } from '../../support/objects.ts';

const TOKEN = 'very-secret';
const CONFIG = {
  'current-context': 'b',
  contexts: [
    { name: 'a', context: { cluster: 'a', user: 'a' } },
    { name: 'b', context: { cluster: 'b', user: 'b' } },
  ],
  clusters: [
    { name: 'b', cluster: { server: 'https://b.example.com/k8s' } },
    { name: 'a', cluster: { server: 'https://a.example.com' } },
  ],
  users: [
    { name: 'b', user: { token: TOKEN } },
    { name: 'a', user: { exec: { command: 'login' } } },
  ],
};

const read = (config) =>
  secretCredentials(Buffer.from(typeof config === 'string' ? config : JSON.stringify(config)));
const refused = (config, says) =>
  assert.throws(
    () => read(config),
    (error) => error instanceof InputError && says.test(error.message) && !error.message.includes(TOKEN),
  );

describe('a kubeconfig from a Secret', () => {
  it('gives its current context, and verifies the server unless it says not to', () => {
    const { server, headers, tls } = read(CONFIG);
    assert.deepEqual(
      [server, headers, tls.rejectUnauthorized],
      ['https://b.example.com/k8s', { Authorization: `Bearer ${TOKEN}` }, true],
    );
    assert.equal(
      read(edited(CONFIG, { 'clusters.0.cluster.insecure-skip-tls-verify': true })).tls.rejectUnauthorized,
      false,
    );
  });

  for (const [field, value, says] of [
    ['users.0.user.exec', { command: 'touch' }, /could run a program/],
    ['users.0.user.auth-provider', { name: 'gcp' }, /could run a program/],
    ['users.0.user.tokenFile', 'token', /names a local file/],
    ['users.0.user.client-certificate', 'tls.crt', /names a local file/],
    ['users.0.user.client-key', 'tls.key', /names a local file/],
    ['clusters.0.cluster.certificate-authority', 'ca.crt', /names a local file/],
    ['clusters.0.cluster.server', 'file:///kubeconfig', /not an https/],
    ['clusters.0.cluster.proxy-url', `socks4://me:${TOKEN}@a`, /socks5/],
    ['users.0.user.as', 'root', /not supported/],
    ['users.0.user.token', `${TOKEN}\r\nImpersonate-User: root`, /one word/],
    ['users.0.user.client-key-data', btoa(`-----BEGIN ${TOKEN}`), /not a certificate and its key/],
    ['current-context', 'c', /no context "c"/],
    ['padding', 'x'.repeat(140_000), /over 128 KiB/],
  ]) {
    it(`is refused for its ${JSON.stringify(field)}, with no credential in the message`, () =>
      refused(edited(CONFIG, { [field]: value }), says));
  }

  it('is refused where it is not YAML, or was encoded twice, and is not quoted', () => {
    refused(`users:\n- {token: ${TOKEN}`, /not valid YAML at line \d/);
    refused(btoa(JSON.stringify(CONFIG)), /base64-encoded only once/);
  });

  it('is either read or refused with a reason, whatever one of its fields holds', () => {
    const fields = [
      'current-context',
      'contexts',
      'contexts.1',
      'contexts.1.context.user',
      'clusters.0.cluster',
      'clusters.0.cluster.server',
      'clusters.0.cluster.proxy-url',
      'clusters.0.cluster.certificate-authority-data',
      'users.0.user',
      'users.0.user.token',
    ];
    fc.assert(
      fc.property(fc.constantFrom(...fields), fc.jsonValue({ maxDepth: 2 }), (field, value) => {
        try {
          return read(edited(CONFIG, { [field]: value })).server.startsWith('http');
        } catch (error) {
          return error instanceof InputError;
        }
      }),
      { seed: 7, numRuns: 500 },
    );
  });
});
