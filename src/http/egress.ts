// Requests to addresses that tenants chose.
// They are checked against the host policy, limited for each host, and paused by Retry-After.
import { lookup } from 'node:dns/promises';
import type { LookupFunction } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { createSecureContext, rootCertificates } from 'node:tls';
import { callbackify } from 'node:util';
import { LRUCache } from 'lru-cache';
import pLimit, { type LimitFunction } from 'p-limit';
import type { Dispatcher } from 'undici';
import { timestamp } from '../api/conditions.ts';
import { memoize } from '../base/memoize.ts';
import { InputError } from '../problems/errors.ts';
import { checkAddress, type HostPolicy, resolveChecked, type Resolver } from './addresses/hosts.ts';
import { isLoopback } from './addresses/web-address.ts';
import { type Agents, CANCELLED, createAgents, type Proxies, withDeadline } from './client.ts';
import { exchange, type HttpRequest, type HttpResponse } from './exchange.ts';

// Parallel requests to one host. Callers that failed last time have a lane of their own, so they delay no others.
const LANES = { healthy: 6, failing: 2 };
// A request in the healthy lane that takes this long lets the next one start, up to this many in all.
const OVERDUE_MS = 1000;
const MAX_OPEN = 32;
// A DNS lookup takes one of a few threads and cannot be cancelled, so a name that hangs must take only one.
const RESOLVED_MS = 10_000;
// undici's default.
const CONNECT_TIMEOUT_MS = 10_000;
const LONGEST_PAUSE_MS = 3_600_000;
const DEFAULT_PAUSE_MS = 30_000;
// For all large responses that are being read at once. Small ones do not count.
const MAX_BUFFERED_BYTES = 96 * 2 ** 20;
const SMALL_BYTES = 2 ** 20;

export interface EgressOptions extends HostPolicy {
  proxies: Proxies;
}

export interface EgressRequest extends HttpRequest {
  /** From when it is sent to its last byte. */
  timeoutMs: number;
  /** Trusted besides the public authorities. */
  ca?: string;
  /** Identifies the credentials, since a host limits the rate of each account separately. */
  account: string;
  lane: keyof typeof LANES;
}

/** The host has asked for no more requests until a given time. */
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
  const waitMs = /^\d+$/.test(text) ? Number(text) * 1000 : Date.parse(text) - now;
  if (Number.isNaN(waitMs)) return status === 429 ? DEFAULT_PAUSE_MS : undefined;
  return status === 429 || status === 503 ? Math.min(Math.max(waitMs, 1000), LONGEST_PAUSE_MS) : undefined;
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

export interface SendOptions {
  /** Called when the request leaves the queue. */
  onSend?: () => void;
  /** Cancels the request, whether it waits or is under way. */
  signal?: AbortSignal;
}

export class EgressClient {
  readonly #options: EgressOptions;
  readonly #resolve = memoize((hostname: string) => lookup(hostname, { all: true }), {
    keepMs: { value: RESOLVED_MS, error: RESOLVED_MS },
  });
  readonly #lanes = new Map<string, { recent: LimitFunction; all: LimitFunction; users: number }>();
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

  async send(request: EgressRequest, options: SendOptions = {}): Promise<HttpResponse> {
    const key = `${request.lane} ${request.url.origin}`;
    const lane = this.#lanes.get(key) ?? {
      recent: pLimit(LANES[request.lane]),
      all: pLimit(request.lane === 'healthy' ? MAX_OPEN : LANES.failing),
      users: 0,
    };
    this.#lanes.set(key, lane);
    lane.users++;
    try {
      return await lane.all(async () => {
        const { response } = await lane.recent(async () => {
          const sent = this.#sendUnlessPaused(request, options);
          await Promise.race([sent.catch(() => {}), sleep(OVERDUE_MS, undefined, { ref: false })]);
          return { response: sent };
        });
        return response;
      });
    } finally {
      if (--lane.users === 0) this.#lanes.delete(key);
    }
  }

  /** Fails every request under way, and all later ones. */
  close(): void {
    this.#closed = true;
    for (const open of this.#open.keys()) open.abort(new Error(CANCELLED));
    this.#agents.clear();
  }

  async #sendUnlessPaused(request: EgressRequest, { onSend, signal }: SendOptions): Promise<HttpResponse> {
    const key = `${request.url.origin} ${request.account}`;
    const paused = this.#pauses.get(key);
    if (paused && paused.until > Date.now()) throw paused;
    if (this.#closed || signal?.aborted) throw new Error(CANCELLED);
    onSend?.();
    const response = await this.#exchange(request, signal);
    const wait = pauseMs(response, Date.now());
    if (wait === undefined) return response;
    const pause = new RateLimited(response.status, Date.now() + wait);
    this.#pauses.set(key, pause);
    throw pause;
  }

  /** Aborts the oldest large response, or a few that stall half-way would block all others. */
  #makeRoom(): void {
    const large = [...this.#open].filter(([, bytes]) => bytes > SMALL_BYTES);
    if (large.reduce((sum, [, bytes]) => sum + bytes, 0) > MAX_BUFFERED_BYTES)
      large[0]?.[0].abort(new Error('too many large answers are arriving at once'));
  }

  #exchange(request: EgressRequest, signal?: AbortSignal): Promise<HttpResponse> {
    const { timeoutMs, ca } = request;
    const idleMs = Math.min(timeoutMs, CONNECT_TIMEOUT_MS);
    const caRemedy = "put it into the Secret's ca.crt";
    return withDeadline({ timeoutMs, signal, idleMs, proxies: this.#options.proxies, caRemedy }, (open) => {
      const onRead = (bytes: number): void => {
        open.signal.throwIfAborted();
        this.#open.set(open, bytes);
        if (bytes > SMALL_BYTES) this.#makeRoom();
      };
      const forget = (): void => void this.#open.delete(open);
      this.#open.set(open, 0);
      open.signal.addEventListener('abort', forget);
      const transport = { route: (url: URL) => this.#route(url, ca), signal: open.signal, onRead };
      return exchange(request, transport).finally(forget);
    });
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
    if (this.#closed) throw new Error(CANCELLED);
    return this.#agentsFor(ca)[viaProxy ? 'proxied' : 'direct'];
  }

  #agentsFor(ca: string): Agents {
    const known = this.#agents.get(ca);
    if (known) return known;
    const tls = { secureContext: createSecureContext(ca === '' ? {} : { ca: [...rootCertificates, ca] }) };
    const agents = createAgents(this.#options.proxies, {
      connect: { ...tls, lookup: guardedLookup(this.#resolve) },
      requestTls: tls,
      // Each request has a deadline of its own.
      headersTimeout: 0,
      bodyTimeout: 0,
    });
    this.#agents.set(ca, agents);
    return agents;
  }
}
