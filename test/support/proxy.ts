// A loopback proxy in front of a real API server. It stands in for the failures that one cannot be made to have.
// It passes bytes on as they are, because an HTTP server and client here would cost as much CPU as the server under test.
// That relies on what our client does: it gives each body's length, and sends one request at a time on a connection.
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { STATUS_CODES } from 'node:http';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { connect, createSecureContext } from 'node:tls';

const LAST_CHUNK = '0\r\n\r\n';

/** A request is taken in whole first, so that one whose sender dies meanwhile still arrives, as it may in life. */
function onRequest(socket, handle) {
  let [chunks, received, expected, line] = [[], 0, Infinity, ''];
  socket.on('data', (chunk) => {
    chunks.push(chunk);
    received += chunk.length;
    if (expected === Infinity) {
      const start = Buffer.concat(chunks);
      const headLength = start.indexOf('\r\n\r\n');
      if (headLength < 0) return;
      const head = start.toString('latin1', 0, headLength);
      line = head.slice(0, head.indexOf(' HTTP/'));
      expected = headLength + 4 + Number(/^content-length: (\d+)/im.exec(head)?.[1] ?? 0);
    }
    if (received < expected) return;
    handle(line, Buffer.concat(chunks));
    [chunks, received, expected] = [[], 0, Infinity];
  });
}

function failure(code, serial) {
  // As a gateway's page does, a 503 differs each time.
  const page = code === 503 ? ` for request ${serial}` : '';
  const message =
    code === 403 ? 'things is forbidden: User "modwarden" cannot list them' : `injected ${code}${page}`;
  const body = JSON.stringify({ kind: 'Status', code, message });
  return `HTTP/1.1 ${code} ${STATUS_CODES[code]}\r\ncontent-length: ${body.length}\r\n\r\n${body}`;
}

export async function startProxy(plane) {
  const config = JSON.parse(readFileSync(plane.kubeconfig, 'utf8'));
  const secureContext = createSecureContext({
    ca: readFileSync(config.clusters[0].cluster['certificate-authority']),
  });
  const target = { host: '127.0.0.1', port: Number(new URL(plane.server).port), secureContext };
  const sockets = new Set();
  const watches = new Set();
  const proxy = {
    requests: [],
    /** Given `METHOD url`, may return (or resolve to) a status to answer with instead. */
    intercept: (_line) => undefined,
    kubeconfig: '',
    /** How many watches were told that their version is too old. */
    expired: 0,
    writes: () => proxy.requests.filter((line) => !line.startsWith('GET') && !/dryRun|\/leases/.test(line)),
    /** The open watches stay connected and deliver nothing more. */
    silence(pattern = /./) {
      for (const link of watches) if (pattern.test(link.line)) link.isSilent = true;
    },
    watches: () => watches.size,
    cut(pattern = /./) {
      for (const link of watches) if (pattern.test(link.line)) link.client.destroy();
    },
    stop() {
      for (const socket of sockets) socket.destroy();
      server.close();
    },
  };

  function track(socket) {
    sockets.add(socket);
    return socket.on('error', () => {}).on('close', () => sockets.delete(socket));
  }

  function relay(link, chunk) {
    if (link.client.destroyed) return link.upstream.destroy();
    if (link.isSilent) return undefined;
    if (link.isWaiting && link.line.includes('watch=true') && chunk.toString('latin1', 9, 12) === '200')
      watches.add(link);
    link.isWaiting = false;
    if (watches.has(link) && chunk.includes('"reason":"Expired"')) proxy.expired++;
    if (chunk.toString('latin1', chunk.length - LAST_CHUNK.length) === LAST_CHUNK) watches.delete(link);
    return link.client.write(chunk);
  }

  function dial(link) {
    return track(connect(target))
      .setNoDelay()
      .on('session', (session) => (target.session = session))
      .on('data', (chunk) => relay(link, chunk))
      .on('close', () => link.isSilent || link.client.end());
  }

  async function forward(link, line, request) {
    Object.assign(link, { line, isWaiting: true });
    proxy.requests.push(line);
    const code = await proxy.intercept(line);
    if (code) {
      link.isWaiting = false;
      link.client.write(failure(code, proxy.requests.length));
    } else {
      (link.upstream ??= dial(link)).write(request);
    }
  }

  const server = createServer({ noDelay: true }, (client) => {
    const link = { client, upstream: undefined, line: '', isWaiting: false, isSilent: false };
    onRequest(client, (line, request) => void forward(link, line, request));
    track(client).on('close', () => {
      watches.delete(link);
      // The API server gives up on a request whose connection closes.
      if (!link.isWaiting) link.upstream?.destroy();
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  config.clusters[0].cluster = { server: `http://127.0.0.1:${port}`, 'insecure-skip-tls-verify': true };
  proxy.kubeconfig = join(plane.directory, `proxy-${port}.kubeconfig`);
  writeFileSync(proxy.kubeconfig, JSON.stringify(config));
  return proxy;
}
