// A mock of Mimir's or Cortex's ruler, after their documentation and source. Neither real one runs here.
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { parse, stringify } from 'yaml';
import { close, listen } from '../../src/controller/listen.ts';

const PREFIX = { mimir: '/prometheus/config/v1/rules/', cortex: '/api/v1/rules/' };

// They store a duration, and write it in their own way.
const rewritten = (duration) => ({ '90m': '1h30m', '24h': '1d' })[duration] ?? duration;

export async function startRuler(type) {
  const ruler = {
    /** By "tenant namespace name". */
    groups: new Map(),
    requests: [],
    limits: { rules: 20, groups: 70 },
    authorization: undefined,
    /** May return, or resolve to, a status and a body to answer with instead. */
    intercept: (_method) => undefined,
    address: '',
    of: (tenant, stem = '') =>
      [...ruler.groups]
        .filter(([key]) => key.startsWith(`${tenant} modwarden.${stem}`))
        .map(([, group]) => group),
    writes: () => ruler.requests.filter((line) => !line.startsWith('GET')),
    stop: () => close(server, 0),
  };

  function store(tenant, namespace, body) {
    const { source_tenants: sources, ...group } = parse(body);
    const held = [...ruler.groups.keys()].filter((key) => key.startsWith(`${tenant} `)).length;
    if (!group.name || !(group.rules?.length > 0)) return [400, 'invalid rules config'];
    if (group.rules.length > ruler.limits.rules)
      return [
        400,
        `per-user rules per rule group limit (limit: ${ruler.limits.rules} actual: ${group.rules.length}) exceeded`,
      ];
    // An update counts as one more too.
    if (held + 1 > ruler.limits.groups)
      return [400, `per-user rule groups limit (limit: ${ruler.limits.groups} actual: ${held + 1}) exceeded`];
    const rules = group.rules.map((rule) => ({ ...rule, for: rewritten(rule.for) }));
    ruler.groups.set(`${tenant} ${namespace} ${group.name}`, {
      ...group,
      rules,
      ...(type === 'mimir' && sources && { source_tenants: sources }),
    });
    return [202, '{"status":"success"}'];
  }

  function answer({ method, url, headers }, body) {
    const tenant = headers['x-scope-orgid'];
    if (headers.authorization !== ruler.authorization)
      return [401, `invalid credentials: ${headers.authorization}`];
    if (!tenant) return [401, 'no org id'];
    if (url.startsWith('/prometheus/api/v1/query?')) return [200, '{"status":"success","data":{}}'];
    if (!url.startsWith(PREFIX[type])) return [404, '404 page not found'];
    const [namespace, name] = url.slice(PREFIX[type].length).split('/').map(decodeURIComponent);
    if (method === 'POST') return store(tenant, namespace, body);
    if (method === 'DELETE')
      return ruler.groups.delete(`${tenant} ${namespace} ${name}`)
        ? [202, '{"status":"success"}']
        : [404, 'group does not exist'];
    const listed = [...ruler.groups]
      .filter(([key]) => key.startsWith(`${tenant} ${namespace} `))
      .map(([, group]) => group);
    if (listed.length > 0) return [200, stringify({ [namespace]: listed })];
    return type === 'mimir' ? [200, '{}\n'] : [404, 'no rule groups found'];
  }

  async function handle(request, response) {
    ruler.requests.push(`${request.method} ${request.url}`);
    const body = await text(request);
    const [status, content] = (await ruler.intercept(request.method)) ?? answer(request, body);
    response.writeHead(status).end(content);
  }

  const server = createServer(
    (request, response) => void handle(request, response).catch(() => response.destroy()),
  );
  ruler.address = `http://127.0.0.1:${await listen(server, { host: '127.0.0.1', port: 0 })}`;
  return ruler;
}
