import assert from 'node:assert/strict';
import { createSecureServer } from 'node:http2';
import { createServer as createHttps } from 'node:https';
import { connect, createServer as createTcp } from 'node:net';
import { text } from 'node:stream/consumers';
import { issueAuthority, issueServing } from '../../../certs/x509.ts';
import { Multiplex } from '../../../src/kube/multiplex.ts';
import { eventually } from '../../support/eventually.ts';

const send = (multiplex, path = '/open', more = {}) =>
  multiplex.request({ path, headers: {}, idleMs: 60_000, ...more });

describe('watches that share a connection', () => {
  let authority, serving, cleanUps;
  before(async () => {
    authority = await issueAuthority(new Date());
    serving = await issueServing(authority, ['127.0.0.1'], new Date());
  });
  beforeEach(() => (cleanUps = []));
  afterEach(() => cleanUps.forEach((cleanUp) => cleanUp()));

  async function listening(server) {
    const sockets = [];
    server.on('connection', (socket) => sockets.push(socket.on('error', () => {})));
    await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
    cleanUps.push(() => server.close() && sockets.forEach((socket) => socket.destroy()));
    return { port: server.address().port, sockets };
  }

  function client(port, pingMs = 10_000) {
    const multiplex = new Multiplex(new URL(`https://127.0.0.1:${port}`), { ca: authority.cert }, pingMs);
    cleanUps.push(() => multiplex.destroy());
    return multiplex;
  }

  /** Through a relay, whose sockets a test can cut or freeze. */
  async function start({ pingMs, settings } = {}) {
    const sessions = [];
    const server = createSecureServer({ ...serving, settings }, ({ url }, response) =>
      url === '/whole' ? response.end('whole') : response.write('begun'),
    ).on('session', (session) => sessions.push(session.on('error', () => {})));
    const { port } = await listening(server);
    const relay = await listening(
      createTcp((socket) => {
        const onward = connect(port, '127.0.0.1').on('error', () => {});
        socket
          .on('close', () => onward.destroy())
          .pipe(onward)
          .pipe(socket);
      }),
    );
    return { multiplex: client(relay.port, pingMs), sockets: relay.sockets, sessions };
  }

  it('opens one socket for many', async () => {
    const { multiplex, sockets } = await start();
    const replies = await Promise.all(Array.from({ length: 20 }, () => send(multiplex, '/whole')));
    assert.deepEqual(await Promise.all(replies.map(({ body }) => text(body))), Array(20).fill('whole'));
    assert.equal(sockets.length, 1);
  });

  it('fails a stream whose connection is cut, and connects again', async () => {
    const { multiplex, sockets } = await start();
    const { body } = await send(multiplex);
    sockets[0].end();
    await assert.rejects(text(body));
    assert.equal(await text((await send(multiplex, '/whole')).body), 'whole');
  });

  it('finds out by pings that a connection has gone silent', async () => {
    const { multiplex, sockets } = await start({ pingMs: 500 });
    const { body } = await send(multiplex);
    sockets[0].unpipe();
    await assert.rejects(text(body), /no answer for 0.5 s/);
  });

  it('fails a stream that is silent on a healthy connection', async () => {
    const { multiplex } = await start();
    await assert.rejects(text((await send(multiplex, '/open', { idleMs: 50 })).body), /gone silent/);
  });

  it('takes a new connection once the server has asked it to go', async () => {
    const { multiplex, sessions } = await start();
    await send(multiplex);
    sessions[0].goaway();
    await eventually(async () => {
      await text((await send(multiplex, '/whole')).body);
      assert.equal(sessions.length, 2);
    });
  });

  it('declines while the server has no room, and a cancelled stream makes room', async () => {
    const { multiplex } = await start({ settings: { maxConcurrentStreams: 1 } });
    const cancel = new AbortController();
    const { body } = await send(multiplex, '/open', { signal: cancel.signal });
    assert.equal(await send(multiplex), undefined);
    cancel.abort();
    await assert.rejects(text(body));
    await eventually(async () => assert.equal((await send(multiplex)).statusCode, 200));
  });

  it('declines where the server has no HTTP/2, and does not try again', async () => {
    const { port, sockets } = await listening(createHttps(serving));
    const multiplex = client(port);
    assert.deepEqual(
      [await send(multiplex), await send(multiplex), sockets.length],
      [undefined, undefined, 1],
    );
  });
});
