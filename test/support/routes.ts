// The ways to an API server that kubeconfigs name, all on loopback: certificates, a gateway, and proxies.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer as createHttp, request as requestHttp } from 'node:http';
import { createServer as createHttps, request as requestHttps } from 'node:https';
import { connect, createServer as createTcp } from 'node:net';
import { join } from 'node:path';

export const GATEWAY_PATH = '/k8s/clusters/c-1';

/** Writes NAME.crt and NAME.key for each. `server.crt` is followed by the intermediate that signed it. */
export function issueCertificates(folder) {
  function issue(name, issuer, extension) {
    const args = [
      'req -x509 -config /dev/null -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2',
      `-subj /CN=${name} -keyout ${name}.key -out ${name}.crt -addext ${extension}`,
      ...(issuer ? [`-CA ${issuer}.crt -CAkey ${issuer}.key`] : []),
    ];
    execFileSync('openssl', args.join(' ').split(' '), { cwd: folder, stdio: 'pipe' });
    return readFileSync(join(folder, `${name}.crt`), 'utf8');
  }
  const authority = 'basicConstraints=critical,CA:true';
  issue('root', undefined, authority);
  issue('sibling', 'root', authority);
  const intermediate = issue('intermediate', 'root', authority);
  const leaf = issue('server', 'intermediate', 'subjectAltName=DNS:api.test,IP:127.0.0.1,IP:::1');
  writeFileSync(join(folder, 'leaf.crt'), leaf);
  writeFileSync(join(folder, 'server.crt'), leaf + intermediate);
  issue('carol', 'root', 'extendedKeyUsage=clientAuth');
}

function forward(request, response, send, options) {
  const onward = send({ method: request.method, headers: request.rawHeaders, ...options }, (answer) =>
    answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
  );
  request.pipe(onward.on('error', () => response.destroy()));
}

/** Whatever host a proxy is asked for, it goes only to that port of loopback. */
export async function startRoutes(apiPort, serving) {
  const [servers, sockets] = [[], []];
  const track = (socket) => (sockets.push(socket), socket.on('error', () => {}));
  /** The login that each proxied connection or request had, or an empty text. */
  const proxied = [];

  async function listen(server, host = '127.0.0.1') {
    servers.push(server.on('connection', track));
    await once(server.listen(0, host), 'listening');
    return server.address().port;
  }
  const tunnel = (socket, port) => socket.pipe(track(connect(port, '127.0.0.1'))).pipe(socket);
  const note = ({ headers }) => proxied.push(atob(headers['proxy-authorization']?.slice(6) ?? ''));

  function gateway(request, response) {
    if (!request.url.startsWith(`${GATEWAY_PATH}/`)) return void response.writeHead(404).end();
    const path = request.url.slice(GATEWAY_PATH.length);
    forward(request, response, requestHttps, {
      host: '127.0.0.1',
      port: apiPort,
      path,
      rejectUnauthorized: false,
    });
  }

  const proxy = createHttp((request, response) => {
    const { port, pathname, search } = new URL(request.url);
    note(request);
    forward(request, response, requestHttp, { host: '127.0.0.1', port, path: pathname + search });
  }).on('connect', (request, socket) => {
    note(request);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    tunnel(socket, Number(request.url.split(':').at(-1)));
  });

  async function socks(socket) {
    const exchange = async (...bytes) => (socket.write(Buffer.from(bytes)), (await once(socket, 'data'))[0]);
    await once(socket, 'data');
    const login = await exchange(5, 2);
    const nameEnd = 2 + login[1];
    proxied.push(`${login.subarray(2, nameEnd)}:${login.subarray(nameEnd + 1)}`);
    const target = await exchange(1, 0);
    socket.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
    tunnel(socket, target.readUInt16BE(target.length - 2));
  }

  return {
    proxied,
    ports: {
      gateway: await listen(createHttps(serving, gateway)),
      plainGateway: await listen(createHttp(gateway)),
      ipv6: await listen(createHttps(serving, gateway), '::1').catch(() => undefined),
      proxy: await listen(proxy),
      socks: await listen(createTcp((socket) => void socks(socket).catch(() => socket.destroy()))),
      brokenProxy: await listen(
        createHttp().on('connect', (_request, socket) => socket.end('HTTP/1.1 502 Bad Gateway\r\n\r\n')),
      ),
    },
    stop() {
      for (const server of servers) server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
