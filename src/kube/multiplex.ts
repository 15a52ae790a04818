// Many watches on one HTTP/2 connection. A socket for each would be most of what a runtime costs its control plane.
// undici sends pings too, but sets no deadline for their answer, so it does not find a silent connection.
import { once } from 'node:events';
import {
  type ClientHttp2Session,
  type ClientHttp2Stream,
  connect,
  constants,
  type IncomingHttpHeaders,
} from 'node:http2';
import { isIP } from 'node:net';
import { connect as connectTls, type ConnectionOptions } from 'node:tls';

export interface ApiResponse {
  statusCode: number;
  headers: Record<string, string | string[] | undefined>;
  body: AsyncIterable<Buffer>;
}

export interface StreamRequest {
  path: string;
  headers: Record<string, string | string[]>;
  /** How long the response may stay silent. */
  idleMs: number;
  signal?: AbortSignal;
}

// A connection that has not answered one ping by the next is dead, so that is known within twice this.
const PING_MS = 30_000;

/** Node ends a stream that was cut off as it ends a whole one, and a watch must tell the two apart. */
async function* bodyOf(stream: ClientHttp2Stream, session: ClientHttp2Session): AsyncGenerator<Buffer> {
  yield* stream as AsyncIterable<Buffer>;
  if (stream.rstCode || (session.destroyed && !session.closed)) throw new Error('the connection was cut');
}

function keepPinging(session: ClientHttp2Session, everyMs: number): void {
  let answered = true;
  const timer = setInterval(() => {
    if (!answered) return session.destroy(new Error(`no answer for ${everyMs / 1000} s`));
    answered = false;
    if (!session.destroyed) session.ping(() => (answered = true));
  }, everyMs);
  session.once('close', () => clearInterval(timer));
}

export class Multiplex {
  readonly #server: URL;
  readonly #tls: ConnectionOptions;
  readonly #pingMs: number;
  readonly #ending = new AbortController();
  readonly #sessions = new Set<ClientHttp2Session>();
  #current: Promise<ClientHttp2Session | undefined> | undefined;
  #streams = 0;

  constructor(server: URL, tls: ConnectionOptions, pingMs: number = PING_MS) {
    this.#server = server;
    this.#tls = tls;
    this.#pingMs = pingMs;
  }

  /** Undefined where the server has no HTTP/2, or no room for another stream. */
  async request({ path, headers, idleMs, signal }: StreamRequest): Promise<ApiResponse | undefined> {
    const session = await (this.#current ??= this.#connect());
    if (!session || this.#streams >= (session.remoteSettings.maxConcurrentStreams ?? 0)) return undefined;
    signal?.throwIfAborted();
    const stream = session.request({ ...headers, ':path': path });
    const cancel = (): void => stream.close(constants.NGHTTP2_CANCEL);
    this.#streams++;
    signal?.addEventListener('abort', cancel);
    // Until the server has answered, which it does at once, and then as long as the caller allows.
    stream.setTimeout(this.#pingMs, () => stream.destroy(new Error('the server has gone silent')));
    const head = await new Promise<IncomingHttpHeaders>((resolve, reject) => {
      stream.once('response', resolve).on('error', reject);
      stream.once('close', () => {
        this.#streams--;
        signal?.removeEventListener('abort', cancel);
        reject(new Error('the connection was cut'));
      });
    });
    stream.setTimeout(idleMs);
    return { statusCode: Number(head[':status']), headers: head, body: bodyOf(stream, session) };
  }

  /** Cuts every stream. */
  destroy(): void {
    this.#ending.abort();
    for (const session of this.#sessions) session.destroy();
  }

  async #connect(): Promise<ClientHttp2Session | undefined> {
    const { hostname, port, origin } = this.#server;
    const host = hostname.replaceAll(/^\[|\]$/g, '');
    const socket = connectTls({
      ...this.#tls,
      host,
      port: Number(port || 443),
      servername: this.#tls.servername ?? (isIP(host) ? undefined : host),
      ALPNProtocols: ['h2', 'http/1.1'],
    });
    const timer = setTimeout(() => socket.destroy(new Error('the server does not answer')), this.#pingMs);
    const { signal } = this.#ending;
    try {
      await once(socket, 'secureConnect', { signal });
      if (socket.alpnProtocol !== 'h2') return void socket.destroy();
      const session = this.#keep(connect(origin, { createConnection: () => socket }));
      const closed = once(session, 'close').then(() => Promise.reject(new Error('the connection was cut')));
      await Promise.race([once(session, 'remoteSettings', { signal }), closed]);
      return session;
    } catch (error) {
      socket.destroy();
      this.#current = undefined;
      throw error;
    } finally {
      clearTimeout(timer);
    }
  }

  #keep(session: ClientHttp2Session): ClientHttp2Session {
    const mine = this.#current;
    // After GOAWAY the open streams may run to their end, and new ones need a new connection.
    const retire = (): void => {
      if (this.#current === mine) this.#current = undefined;
    };
    this.#sessions.add(session);
    keepPinging(session, this.#pingMs);
    // Each stream gets the error itself.
    return session
      .on('error', retire)
      .on('goaway', retire)
      .on('close', () => (retire(), this.#sessions.delete(session)));
  }
}
