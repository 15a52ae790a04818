// Each peer judges the Kymas of the namespace that has its name.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Pool } from 'undici';
import { issueAuthority, issueServing } from '../../../certs/x509.ts';
import { eventually } from '../../support/eventually.ts';
import { crd, namespace, object } from '../../support/objects.ts';
import { reservePorts } from '../../support/ports.ts';
import { start } from '../../support/process.ts';
import { installPepr } from './install.ts';

const PATHS = { bare: '/validate', pepr: '/validate/bench' };

/** Sends reviews straight to a webhook. */
export function caller(url, ca, connections = 1) {
  const pool = new Pool(url.origin, { connections, connect: { ca } });
  return {
    async send(body) {
      const answer = await pool.request({
        method: 'POST',
        path: url.pathname,
        headers: { 'content-type': 'application/json' },
        body,
      });
      assert.equal((await answer.body.json()).response.allowed, true);
    },
    close: () => pool.destroy(),
  };
}

export async function callerOfOurs(world, connections) {
  const { webhooks } = await world.get(
    object('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration', 'modwarden-modules'),
  );
  const { url, caBundle } = webhooks[0].clientConfig;
  return caller(new URL(url), atob(caBundle), connections);
}

export async function startPeer(world, name) {
  const authority = await issueAuthority(new Date());
  const { key, cert } = await issueServing(authority, ['127.0.0.1'], new Date());
  const [SSL_KEY_PATH, SSL_CERT_PATH] = ['key', 'crt'].map((ending) =>
    join(world.plane.directory, `${name}.${ending}`),
  );
  writeFileSync(SSL_KEY_PATH, key);
  writeFileSync(SSL_CERT_PATH, cert);
  if (name === 'pepr')
    await world.resourceOf(
      (await world.apply(namespace('pepr-system'), crd('pepr.dev', 'PeprStore')),
      object('pepr.dev/v1', 'PeprStore', 'any')),
    );
  const [port] = await reservePorts(1);
  // At its default level Pepr logs every review, and Modwarden logs none that passes.
  const env = {
    SSL_KEY_PATH,
    SSL_CERT_PATH,
    PORT: `${port}`,
    KUBECONFIG: world.plane.kubeconfig,
    PEPR_API_PATH: 'bench',
    LOG_LEVEL: 'warn',
  };
  const running = start(process.execPath, [fileURLToPath(new URL(`${name}.js`, import.meta.url))], {
    env,
    cwd: name === 'pepr' ? installPepr() : undefined,
  });
  const url = new URL(`https://127.0.0.1:${port}${PATHS[name]}`);
  await eventually(() =>
    assert.rejects(
      fetch(url),
      ({ cause }) => cause.code !== 'ECONNREFUSED' || assert.fail(running.stderr + running.stdout),
    ),
  );
  const hook = {
    name: `${name}.example.com`,
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
    clientConfig: { url: url.href, caBundle: btoa(authority.cert) },
    namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': name } },
    rules: [
      {
        apiGroups: ['operator.kyma-project.io'],
        apiVersions: ['*'],
        resources: ['kymas'],
        operations: ['UPDATE'],
      },
    ],
  };
  await world.apply(
    object('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration', name, { webhooks: [hook] }),
  );
  return { running, caller: (connections) => caller(url, authority.cert, connections) };
}
