// The HTTPS side of the admission server: its certificate, its clients, and how it ends.
import type { RequestListener, ServerResponse } from 'node:http';
import { createServer, type Server } from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import { readClientAuthorities } from '../../certs/source.ts';
import type { ServingCertificate } from '../../certs/trust.ts';
import { type Address, close, listen } from '../../src/controller/listen.ts';
import { TIMEOUT_SECONDS } from '../registration/phases.ts';

// The API server keeps an idle connection for 90 s. Whichever side closes first risks a write in flight, and it does not retry.
const KEEP_ALIVE_MS = 120_000;

export class Listener {
  readonly #server: Server;
  readonly #clientCa: string | undefined;
  readonly #open = new Set<ServerResponse>();
  #draining = false;

  /** With `clientCaFile`, only clients that it signed get past the handshake. */
  constructor(app: RequestListener, clientCaFile: string | undefined) {
    this.#clientCa = clientCaFile === undefined ? undefined : readClientAuthorities(clientCaFile);
    const options = {
      keepAliveTimeout: KEEP_ALIVE_MS,
      requestCert: this.#clientCa !== undefined,
      rejectUnauthorized: true,
    };
    this.#server = createServer(options, (request, response) => {
      if (this.#draining) response.shouldKeepAlive = false;
      this.#open.add(response.once('close', () => this.#open.delete(response)));
      app(request, response);
    });
  }

  listen(address: Address): Promise<number> {
    return listen(this.#server, address);
  }

  /** Connections that are open stay as they are. */
  serve(serving: ServingCertificate): void {
    this.#server.setSecureContext({ cert: serving.cert, key: serving.key, ca: this.#clientCa });
  }

  /** Keeps answering while it is taken out of its Service, and has each client hang up after its answer. */
  async drain(delayMs: number): Promise<void> {
    this.#draining = true;
    for (const response of this.#open) response.shouldKeepAlive = false;
    await sleep(delayMs);
    await close(this.#server, TIMEOUT_SECONDS * 1000);
  }
}
