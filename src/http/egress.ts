// Requests to addresses that tenants chose: guarded, bounded for each host, and patient with a host that asks for it.
import { lookup } from 'node:dns/promises';
import type { LookupFunction } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { createSecureContext, rootCertificates } from 'node:tls';
import { callbackify } from 'node:util';
import { LRUCache } from 'lru-cache';
import pLimit, { type LimitFunction } from 'p-limit';
import { Agent, type Dispatcher, EnvHttpProxyAgent } from 'undici';
import { timestamp } from '../api/conditions.ts';
import { InputError } from '../problems/errors.ts';
import { checkAddress, type HostPolicy, resolveChecked, type Resolver } from './addresses/hosts.ts';
import { isLoopback } from './addresses/web-address.ts';
import type { Proxies } from './client.ts';
import { exchange, type HttpRequest, type HttpResponse } from './exchange.ts';
import { explainWebError } from './web-errors.ts';

/** Requests under way to one host. Those that failed last time have a lane of their own, so they delay no others. */
export const LANES = { healthy: 6, failing: 2 };
// One that has been sound and now takes this long makes room for the next, up to this many in all.
const OVERDUE_MS = 1000;
const MOST_OPEN = 32;
// A lookup takes one of a few threads and cannot be cancelled, so a name that hangs must take only one.
const RESOLVED_MS = 10_000;
const LONGEST_PAUSE_MS = 3_600_000;
const DEFAULT_PAUSE_MS = 30_000;
// Large answers that are being read at once. Small ones always pass.
const HELD_BYTES = 96 * 2 ** 20;
const SMALL_BYTES = 2 ** 20;

export interface EgressOptions extends HostPolicy {
  proxies: Proxies;
}

export interface EgressRequest extends HttpRequest {
  /** From when it is sent to its last byte. */
  timeoutMs: number;
  /** Trusted besides the public authorities. */
  ca?: string;
  /** Tells apart those whose requests a host counts apart. */
  account: string;
  lane: keyof typeof LANES;
}

/** The host has asked to be left alone. */
export class RateLimited extends Error {
  readonly until: number;

  constructor(status: number, until: number) {
    super(`the server answered ${status}, and is not asked again before ${timestamp(new Date(until + 999))}`);
    this.until = until;
  }
}

export function pauseMs(
  { status, headers }: Pick<HttpResponse, 'status' | 'headers'>,
  now: number,
): number | undefined {
  const text = String(headers['retry-after'] ?? '').trim();
  const asked = /^\d+$/.test(text) ? Number(text) * 1000 : Date.parse(text) - now;
  if (Number.isNaN(asked)) return status === 429 ? DEFAULT_PAUSE_MS : undefined;
  return status === 429 || status === 503 ? Math.min(Math.max(asked, 1000), LONGEST_PAUSE_MS) : undefined;
}

function guardedLookup(resolve: Resolver): LookupFunction {
  const checked = callbackify((hostname: string) => resolveChecked(hostname, resolve));
  return (hostname, { all }, done) =>
    checked(hostname, (error, found) => {
      if (error) done(error, '');
      else if (all) done(null, found);
      else done(null, found[0]?.address ?? '', found[0]?.family);
    });
}

function remembered(resolve: Resolver): Resolver {
  const lookups = new LRUCache<string, ReturnType<Resolver>>({ max: 1000 });
  return (hostname) => {
    const known = lookups.get(hostname);
    if (known) return known;
    const found = resolve(hostname).finally(() => lookups.set(hostname, found, { ttl: RESOLVED_MS }));
    lookups.set(hostname, found);
    return found;
  };
}

export interface Sending {
  /** Called when its turn has come. */
  onSend?: () => void;
  /** Withdraws it, whether it waits or is under way. */
  signal?: AbortSignal;
}

interface Agents {
  direct: Dispatcher;
  proxied: Dispatcher;
}

export class EgressClient {
  readonly #options: EgressOptions;
  readonly #resolve = remembered((hostname) => lookup(hostname, { all: true }));
  readonly #lanes = new Map<string, { prompt: LimitFunction; all: LimitFunction; users: number }>();
  readonly #pauses = new LRUCache<string, RateLimited>({ max: 10_000 });
  /** With the bytes that each holds, oldest first. */
  readonly #open = new Map<AbortController, number>();
  readonly #agents = new LRUCache<string, Agents>({
    max: 32,
    // Closing lets their requests run to the end.
    dispose: ({ direct, proxied }) => [direct, proxied].forEach((agent) => agent.close(() => {})),
  });
  #closed = false;

  constructor(options: EgressOptions) {
    this.#options = options;
  }

  async send(ask: EgressRequest, sending: Sending = {}): Promise<HttpResponse> {
    const key = `${ask.lane} ${ask.url.origin}`;
    const lane = this.#lanes.get(key) ?? {
      prompt: pLimit(LANES[ask.lane]),
      all: pLimit(ask.lane === 'healthy' ? MOST_OPEN : LANES.failing),
      users: 0,
    };
    this.#lanes.set(key, lane);
    lane.users++;
    try {
      return await lane.all(async () => {
        const { answer } = await lane.prompt(async () => {
          const sent = this.#sendUnlessPaused(ask, sending);
          await Promise.race([sent.catch(() => {}), sleep(OVERDUE_MS, undefined, { ref: false })]);
          return { answer: sent };
        });
        return answer;
      });
    } finally {
      if (--lane.users === 0) this.#lanes.delete(key);
    }
  }

  /** Fails every request under way, and all later ones. */
  close(): void {
    this.#closed = true;
    for (const open of this.#open.keys()) open.abort(new Error('the request was cancelled'));
    this.#agents.clear();
  }

  async #sendUnlessPaused(ask: EgressRequest, { onSend, signal }: Sending): Promise<HttpResponse> {
    const key = `${ask.url.origin} ${ask.account}`;
    const paused = this.#pauses.get(key);
    if (paused && paused.until > Date.now()) throw paused;
    if (this.#closed || signal?.aborted) throw new Error('the request was cancelled');
    onSend?.();
    const answer = await this.#exchange(ask, signal);
    const wait = pauseMs(answer, Date.now());
    if (wait === undefined) return answer;
    const pause = new RateLimited(answer.status, Date.now() + wait);
    this.#pauses.set(key, pause);
    throw pause;
  }

  /** The oldest give way, or a few that stall half-way would shut out all others. */
  #makeRoom(): void {
    const large = [...this.#open].filter(([{ signal }, bytes]) => bytes > SMALL_BYTES && !signal.aborted);
    if (large.reduce((sum, [, bytes]) => sum + bytes, 0) > HELD_BYTES)
      large[0]?.[0].abort(new Error('too many large answers are arriving at once'));
  }

  async #exchange(ask: EgressRequest, withdrawn?: AbortSignal): Promise<HttpResponse> {
    const open = new AbortController();
    const { signal } = open;
    const late = (): void =>
      open.abort(new Error(`the answer did not arrive within ${ask.timeoutMs / 1000} s`));
    const timer = setTimeout(late, ask.timeoutMs);
    // undici heeds the signal only once it is connected.
    const cut = new Promise<never>((_resolve, reject) =>
      signal.addEventListener('abort', () => reject(signal.reason)),
    );
    const withdraw = (): void => open.abort(new Error('the request was cancelled'));
    withdrawn?.addEventListener('abort', withdraw);
    const onHeld = (bytes: number): void => {
      signal.throwIfAborted();
      this.#open.set(open, bytes);
      if (bytes > SMALL_BYTES) this.#makeRoom();
    };
    this.#open.set(open, 0);
    try {
      return await Promise.race([
        exchange(ask, { route: (url) => this.#route(url, ask.ca), signal, onHeld }),
        cut,
      ]);
    } catch (error) {
      const { httpsProxy, httpProxy } = this.#options.proxies;
      const plain = explainWebError(
        error,
        Math.min(ask.timeoutMs, 10_000),
        [httpsProxy, httpProxy],
        "put it into the Secret's ca.crt",
      );
      throw plain === undefined ? error : new Error(plain, { cause: error });
    } finally {
      clearTimeout(timer);
      this.#open.delete(open);
      withdrawn?.removeEventListener('abort', withdraw);
    }
  }

  async #route(url: URL, ca: string = ''): Promise<Dispatcher> {
    const { proxies } = this.#options;
    checkAddress(url, this.#options);
    const viaProxy = (proxies.httpProxy !== '' || proxies.httpsProxy !== '') && !isLoopback(url);
    // A proxy resolves names itself. What can be known here is checked, and a name that only it knows is left to it.
    if (viaProxy)
      await resolveChecked(url.hostname, this.#resolve).catch((error: unknown) => {
        if (error instanceof InputError) throw error;
      });
    if (this.#closed) throw new Error('the request was cancelled');
    return this.#agentsFor(ca)[viaProxy ? 'proxied' : 'direct'];
  }

  #agentsFor(ca: string): Agents {
    const known = this.#agents.get(ca);
    if (known) return known;
    const tls = { secureContext: createSecureContext(ca === '' ? {} : { ca: [...rootCertificates, ca] }) };
    // Each request has a deadline of its own.
    const common = {
      connect: { ...tls, lookup: guardedLookup(this.#resolve) },
      headersTimeout: 0,
      bodyTimeout: 0,
    };
    const agents = {
      direct: new Agent(common),
      proxied: new EnvHttpProxyAgent({ ...common, ...this.#options.proxies, requestTls: tls }),
    };
    this.#agents.set(ca, agents);
    return agents;
  }
}
