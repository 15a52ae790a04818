// A process that serves simulated clusters over real TLS on loopback, each under a path of its own.
import { createSecureServer } from 'node:http2';
import { request as post } from 'node:https';
import { json } from 'node:stream/consumers';
import { issueAuthority, issueServing } from '../../../certs/x509.ts';
import { MUTATING_WEBHOOKS, VALIDATING_WEBHOOKS } from '../../../src/api/resources.ts';
import { merged, refusal, SimulatedCluster } from './cluster.ts';

const ROUTE = /^\/([^/]+)\/(?:api|apis\/([^/]+))(?:\/([^/]+))?(?:\/namespaces\/([^/]+)(?=\/))?(?:\/(.+))?$/;
const clusters = new Map();
let writes = 0;

function discovery(cluster, group, version) {
  const served = cluster.resources().filter((r) => r.group === group && (!version || r.version === version));
  if (served.length === 0) throw refusal(404);
  if (!version) return { versions: [{ version: served[0].version }] };
  return { resources: served.map((r) => ({ ...r, name: r.plural, verbs: ['list', 'delete'] })) };
}

/** Of all requests, only Modwarden's probe is passed to the webhooks. */
async function probe(cluster, object) {
  const warnings = [];
  for (const resource of [MUTATING_WEBHOOKS, VALIDATING_WEBHOOKS]) {
    const { url, caBundle } = cluster.list({ resource })[0].webhooks.at(-1).clientConfig;
    const [group, version] = object.apiVersion.split('/');
    const request = { uid: 'probe', kind: { group, version, kind: object.kind }, operation: 'CREATE' };
    const review = {
      apiVersion: 'admission.k8s.io/v1',
      kind: 'AdmissionReview',
      request: { ...request, object },
    };
    const headers = { 'content-type': 'application/json' };
    const options = { method: 'POST', headers, ca: Buffer.from(caBundle, 'base64'), agent: false };
    const reply = await new Promise((resolve, reject) =>
      post(url, options, resolve).on('error', reject).end(JSON.stringify(review)),
    );
    warnings.push(...(await json(reply)).response.warnings);
  }
  return warnings.map((text) => `299 - "${text}"`);
}

function read(cluster, scope, query, request, response) {
  const shown = (object) =>
    request.headers.accept.includes('PartialObject') ? { metadata: object.metadata } : object;
  if (scope.name) {
    if (!cluster.get(scope)) throw refusal(404, scope.name);
    return shown(cluster.get(scope));
  }
  if (!query.watch)
    return { metadata: { resourceVersion: `${cluster.revision}` }, items: cluster.list(scope).map(shown) };
  response.flushHeaders();
  const stop = cluster.watch(scope, Number(query.resourceVersion), ({ type, object }) =>
    response.write(`${JSON.stringify({ type, object: shown(object) })}\n`),
  );
  const timer = setTimeout(() => stop() && response.end(), query.timeoutSeconds * 1000);
  response.on('close', () => stop() && clearTimeout(timer));
  return undefined;
}

async function write(cluster, scope, query, request, response) {
  const body = await json(request);
  const place = { ...scope, name: scope.name ?? body.metadata.name };
  const old = cluster.get(place);
  const applies = request.headers['content-type'].includes('apply-patch');
  if (Array.isArray(body)) throw refusal(501);
  if (request.method === 'POST' && old) throw refusal(409, place.name);
  if (request.method !== 'POST' && !applies && !old) throw refusal(404, place.name);
  if (place.name === 'modwarden-probe') response.setHeader('warning', await probe(cluster, body));
  if (!query.dryRun) writes++;
  if (request.method === 'DELETE') return cluster.delete(place);
  const wanted = request.method === 'PATCH' && !applies ? merged(old, body) : body;
  const how = { manager: query.fieldManager, operation: applies ? 'Apply' : 'Update', dryRun: query.dryRun };
  return cluster.put(place, wanted, how);
}

async function answer(request, response) {
  const url = new URL(request.url, 'https://simulated');
  const [, id, group = '', version, namespace, rest = ''] = ROUTE.exec(url.pathname) ?? [];
  const [plural, name] = rest.split('/');
  const cluster = clusters.get(id) ?? clusters.set(id, new SimulatedCluster()).get(id);
  if (!plural) return discovery(cluster, group, version);
  if (plural === 'selfsubjectreviews') return { status: { userInfo: { username: 'admin' } } };
  const resource = cluster.resources().find((r) => r.group === group && r.plural === plural);
  if (!resource) throw refusal(404);
  const query = Object.fromEntries(url.searchParams);
  const scope = { ...query, resource, namespace, name };
  return (request.method === 'GET' ? read : write)(cluster, scope, query, request, response);
}

const authority = await issueAuthority(new Date());
const serving = await issueServing(authority, ['127.0.0.1'], new Date());
// Both protocols, as a real API server has.
const server = createSecureServer({ ...serving, allowHTTP1: true }, (request, response) => {
  answer(request, response).then(
    (body) => body && response.end(JSON.stringify(body)),
    (error) =>
      response
        .writeHead(error.status?.code ?? 500)
        .end(JSON.stringify(error.status ?? { message: error.message })),
  );
});
Object.assign(server, { keepAliveTimeout: 90_000, requestTimeout: 0 });
server.listen({ host: '127.0.0.1', port: 0, backlog: 4096 }, () =>
  process.send({ port: server.address().port, ca: authority.cert }),
);
process.on('message', () => process.send({ writes })).on('disconnect', () => process.exit());
