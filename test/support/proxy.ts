// A loopback proxy in front of a real API server. It stands in for the failures that one cannot be made to have.
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { Agent, request as forward } from 'node:https';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { close, listen } from '../../src/controller/listen.ts';

export async function startProxy(plane) {
  const config = JSON.parse(readFileSync(plane.kubeconfig, 'utf8'));
  const agent = new Agent({
    keepAlive: true,
    ca: readFileSync(config.clusters[0].cluster['certificate-authority']),
  });
  const watches = new Set();
  const proxy = {
    requests: [],
    /** Given `METHOD url`, may return (or resolve to) a status to answer with instead. */
    intercept: (_line) => undefined,
    kubeconfig: '',
    writes: () => proxy.requests.filter((line) => !line.startsWith('GET') && !/dryRun|\/leases/.test(line)),
    /** The open watches stay connected and deliver nothing more. */
    silence(pattern = /./) {
      for (const { url, upstream } of watches) if (pattern.test(url)) upstream.unpipe().pause();
    },
    watches: () => watches.size,
    cut(pattern = /./) {
      for (const { url, response } of watches) if (pattern.test(url)) response.destroy();
    },
    async stop() {
      agent.destroy();
      await close(server, 0);
    },
  };

  async function handle(request, response) {
    const { method, url, headers } = request;
    proxy.requests.push(`${method} ${url}`);
    // Taken in whole first, so that a request whose sender dies meanwhile still arrives, as it may in life.
    const body = await buffer(request).catch(() => undefined);
    if (!body) return;
    const code = await proxy.intercept(`${method} ${url}`);
    if (code) {
      // As a gateway's page does, a 503 differs each time.
      const page = code === 503 ? ` for request ${proxy.requests.length}` : '';
      const message =
        code === 403 ? 'things is forbidden: User "modwarden" cannot list them' : `injected ${code}${page}`;
      response.writeHead(code).end(JSON.stringify({ kind: 'Status', code, message }));
      return;
    }
    const { host: _host, ...rest } = headers;
    const outgoing = forward(plane.server + url, { method, headers: rest, agent }, (upstream) => {
      response.writeHead(upstream.statusCode, upstream.headers).flushHeaders();
      upstream.on('error', () => response.destroy()).pipe(response);
      const watch = { url, upstream, response };
      if (url.includes('watch=true')) watches.add(watch);
      response.on('close', () => watches.delete(watch) && upstream.destroy());
    });
    outgoing.on('error', () => response.destroy()).end(body);
  }

  const server = createServer(
    { keepAliveTimeout: 120_000 },
    (request, response) => void handle(request, response),
  );
  const port = await listen(server, { host: '127.0.0.1', port: 0 });
  config.clusters[0].cluster = { server: `http://127.0.0.1:${port}`, 'insecure-skip-tls-verify': true };
  proxy.kubeconfig = join(plane.directory, `proxy-${port}.kubeconfig`);
  writeFileSync(proxy.kubeconfig, JSON.stringify(config));
  return proxy;
}
