// Several replicas behind one address. A TCP forwarder stands in for kube-proxy, and follows their readiness probes.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { connect as connectTls } from 'node:tls';
import { eventually } from './eventually.ts';
import { reservePorts } from './ports.ts';

export async function servedCertificate(port, options = {}) {
  const socket = connectTls({ host: '127.0.0.1', port, rejectUnauthorized: false, ...options });
  await once(socket, 'secureConnect');
  const certificate = socket.getPeerX509Certificate();
  socket.destroy();
  return certificate;
}

const probe = ({ healthPort }, query) =>
  fetch(`http://127.0.0.1:${healthPort}/readyz${query}`, { signal: AbortSignal.timeout(3000) }).then(
    ({ ok }) => ok,
    () => false,
  );

export async function startService(world) {
  const replicas = new Set();
  const links = new Set();
  let turn = 0;
  const forwarder = createServer((socket) => {
    const ready = [...replicas].filter((replica) => replica.ready);
    if (ready.length === 0) return socket.destroy();
    const upstream = connect(ready[turn++ % ready.length].port, '127.0.0.1');
    links.add(socket.on('close', () => links.delete(socket)));
    return socket
      .on('error', () => upstream.destroy())
      .pipe(upstream.on('error', () => socket.destroy()))
      .pipe(socket);
  });
  await once(forwarder.listen(0, '127.0.0.1'), 'listening');
  const timer = setInterval(() => {
    for (const replica of replicas) void probe(replica, '?serving').then((ready) => (replica.ready = ready));
  }, 200);

  return {
    async add(flags = [], wait = eventually) {
      const [port, healthPort] = await reservePorts(2);
      const where = [
        '--bind=127.0.0.1',
        `--port=${port}`,
        `--metrics-port=${healthPort}`,
        `--webhook-url=https://127.0.0.1:${forwarder.address().port}`,
      ];
      const replica = {
        port,
        healthPort,
        ready: false,
        process: world.run(['serve', ...where, '--shutdown-delay=3s', ...flags]),
      };
      replicas.add(replica);
      await wait(async () => assert.ok(await probe(replica, ''), replica.process.stderr));
      return replica;
    },
    leader: (among) =>
      eventually(async () => {
        const leading = await Promise.all(
          among.map(({ healthPort }) => world.metric('modwarden_leader', {}, healthPort)),
        );
        assert.deepEqual(leading.filter(Boolean), [1]);
        return among[leading.indexOf(1)];
      }),
    /** Pooled connections would hide a certificate that the API server does not trust. */
    async reconnect() {
      await Promise.all([...links].map((socket) => once(socket.end(), 'close').catch(() => {})));
    },
    async stop() {
      clearInterval(timer);
      await Promise.all([...replicas].map((replica) => replica.process.stop('SIGKILL')));
      for (const socket of links) socket.destroy();
      forwarder.close();
    },
  };
}
