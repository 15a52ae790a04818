// Admission webhooks of other people's: one that answers, on loopback, and one that is down.
import { once } from 'node:events';
import { createServer } from 'node:https';
import { json } from 'node:stream/consumers';
import { decode, ensureCertificates } from '../../certs/issuing.ts';
import { CONFIG_MAPS, SECRETS } from '../../src/api/resources.ts';
import { eventually } from './eventually.ts';
import { configMap, object } from './objects.ts';

/** Fail-closed, and by default with nothing behind it. It is called only for objects that have the label `judged-by: <name>`. */
export function webhookConfiguration(name, operations, { clientConfig, ...fields } = {}) {
  const webhook = {
    name: `${name}.example.com`,
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
    clientConfig: clientConfig ?? { service: { namespace: 'kyma-system', name } },
    objectSelector: { matchLabels: { 'judged-by': name } },
    rules: [{ apiGroups: ['*'], apiVersions: ['*'], resources: ['*'], operations }],
    ...fields,
  };
  return object('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration', name, {
    webhooks: [webhook],
  });
}

export function judgedBy(name, target) {
  return {
    ...target,
    metadata: { ...target.metadata, labels: { ...target.metadata.labels, 'judged-by': name } },
  };
}

/** Resolves once the API server calls this configuration's webhook for a dry run that `send` makes. */
export function inForce(send) {
  return eventually(() =>
    send().then(
      () => Promise.reject(new Error('the webhook is not called yet')),
      (error) => (/webhook/.test(error.message) ? undefined : Promise.reject(error)),
    ),
  );
}

/** The same for a configuration of `webhookConfiguration` that sees the creation of objects. */
export function isCalled(world, name) {
  const probe = judgedBy(name, configMap('default/probe'));
  return inForce(() => world.client.create(CONFIG_MAPS, probe, { dryRun: true }));
}

/** Serves a webhook that denies with whatever `verdict` gives, and gives its `clientConfig`. It ends with the test process. */
export async function serveWebhook({ client }, verdict) {
  const name = { namespace: 'default', name: 'test-webhook' };
  await ensureCertificates(client, name, ['127.0.0.1']);
  const { authority, serving } = decode(await client.get(SECRETS, name));
  const answer = async (request, response) => {
    const { apiVersion, kind, request: review } = await json(request);
    const message = await verdict(review);
    response.setHeader('content-type', 'application/json');
    response.end(
      JSON.stringify({
        apiVersion,
        kind,
        response: { uid: review.uid, allowed: !message, status: { message } },
      }),
    );
  };
  const server = createServer(serving, (request, response) => void answer(request, response)).unref();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `https://127.0.0.1:${server.address().port}`, caBundle: btoa(authority.cert) };
}
