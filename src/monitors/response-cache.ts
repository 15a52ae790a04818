// Spares the sources: one request for all who ask the same at the same time, and no body where nothing has changed.
import { LRUCache } from 'lru-cache';
import { sha256 } from '../base/hash.ts';
import type { EgressClient, EgressRequest } from '../http/egress.ts';
import type { HttpResponse } from '../http/exchange.ts';

const KEPT_BYTES = 16 * 2 ** 20;
// What an entry takes besides its body.
const OVERHEAD_BYTES = 4096;
// An answer may be a registry's token, and those last 60 s.
const SHARED_MS = 20_000;

interface Request {
  /** Infinite while it waits for its turn. */
  sentAt: number;
  outcome: Promise<HttpResponse>;
  answer?: HttpResponse;
  /** How many still wait for it. The last to leave withdraws it. */
  waiting: number;
  withdraw(): void;
}

function conditionsOf(answer: HttpResponse | undefined): Record<string, string> {
  if (answer?.status !== 200) return {};
  const { etag, 'last-modified': modified, date } = answer.headers;
  // Servers count in seconds, in their ETags too, so a second change within the same one would go unseen.
  if (Date.parse(String(date)) - Date.parse(String(modified)) < 2000) return {};
  if (typeof etag === 'string') return { 'if-none-match': etag };
  return typeof modified === 'string' ? { 'if-modified-since': modified } : {};
}

export class ResponseCache {
  readonly #outside: Pick<EgressClient, 'send'>;
  readonly #onRequest: (status: number | undefined) => void;
  readonly #open = new Map<string, Request>();
  readonly #kept = new LRUCache<string, Request>({
    maxSize: KEPT_BYTES,
    maxEntrySize: KEPT_BYTES / 2,
    sizeCalculation: ({ answer }) => OVERHEAD_BYTES + (answer?.body.length ?? 0),
  });

  constructor(outside: Pick<EgressClient, 'send'>, onRequest: (status: number | undefined) => void) {
    this.#outside = outside;
    this.#onRequest = onRequest;
  }

  /** Any request that was sent after `notBefore` will do, so sharing never makes an answer stale. */
  async ask(ask: EgressRequest, notBefore: number, signal: AbortSignal): Promise<HttpResponse> {
    signal.throwIfAborted();
    const request = this.#requestFor(ask, notBefore);
    request.waiting++;
    let leave = (): void => {};
    const left = new Promise<never>((_resolve, reject) => (leave = () => reject(signal.reason)));
    signal.addEventListener('abort', leave);
    try {
      return await Promise.race([request.outcome, left]);
    } finally {
      signal.removeEventListener('abort', leave);
      if (--request.waiting === 0) request.withdraw();
    }
  }

  #requestFor({ lane, ...ask }: EgressRequest, notBefore: number): Request {
    const key = sha256(JSON.stringify(ask));
    const [open, kept] = [this.#open.get(key), this.#kept.get(key)];
    if (open && open.sentAt >= notBefore) return open;
    if (kept && kept.sentAt >= Math.max(notBefore, performance.now() - SHARED_MS)) return kept;

    const earlier = ask.method === 'HEAD' ? undefined : kept?.answer;
    const conditions = conditionsOf(earlier);
    const wanted = new AbortController();
    const sending = this.#outside.send(
      { ...ask, lane, headers: { ...ask.headers, ...conditions } },
      {
        onSend: () => (request.sentAt = performance.now()),
        signal: wanted.signal,
      },
    );
    let done = false;
    const withdraw = (): void => {
      if (done) return;
      if (this.#open.get(key) === request) this.#open.delete(key);
      wanted.abort();
    };
    const outcome = sending.then(
      (given) => {
        const answer = (given.status === 304 && earlier) || given;
        finish(answer, given.status);
        return answer;
      },
      (error: unknown) => {
        finish();
        throw error;
      },
    );
    const request: Request = { sentAt: Infinity, outcome, waiting: 0, withdraw };
    const finish = (answer?: HttpResponse, status?: number): void => {
      done = true;
      if (request.sentAt !== Infinity) this.#onRequest(status);
      if (this.#open.get(key) !== request) return;
      this.#open.delete(key);
      if (request.sentAt !== Infinity) this.#kept.set(key, { ...request, answer });
    };
    this.#open.set(key, request);
    return request;
  }
}
