// Spares the sources: monitors that poll one URL at the same time share a request, and a later one is conditional.
import { LRUCache } from 'lru-cache';
import { sha256 } from '../base/hash.ts';
import type { EgressClient, EgressRequest } from '../http/egress.ts';
import type { HttpResponse } from '../http/exchange.ts';

const KEPT_BYTES = 16 * 2 ** 20;
// What an entry takes besides its body.
const OVERHEAD_BYTES = 4096;
// A response may be a registry's token, and those last 60 s.
const SHARED_MS = 20_000;

interface SharedRequest {
  /** Infinite while it waits for its turn. */
  sentAt: number;
  result: Promise<HttpResponse>;
  response?: HttpResponse;
  /** How many still wait for it. The last to leave cancels it. */
  waiting: number;
  cancel(): void;
}

function conditionsOf(response: HttpResponse | undefined): Record<string, string> {
  if (response?.status !== 200) return {};
  const { etag, 'last-modified': modified, date } = response.headers;
  // Servers count in seconds, in their ETags too, so a second change within the same one would go unseen.
  if (Date.parse(String(date)) - Date.parse(String(modified)) < 2000) return {};
  if (typeof etag === 'string') return { 'if-none-match': etag };
  return typeof modified === 'string' ? { 'if-modified-since': modified } : {};
}

export class ResponseCache {
  readonly #egress: Pick<EgressClient, 'send'>;
  readonly #onRequest: (status: number | undefined) => void;
  readonly #open = new Map<string, SharedRequest>();
  readonly #kept = new LRUCache<string, SharedRequest>({
    maxSize: KEPT_BYTES,
    maxEntrySize: KEPT_BYTES / 2,
    sizeCalculation: ({ response }) => OVERHEAD_BYTES + (response?.body.length ?? 0),
  });

  constructor(egress: Pick<EgressClient, 'send'>, onRequest: (status: number | undefined) => void) {
    this.#egress = egress;
    this.#onRequest = onRequest;
  }

  /** Any request that was sent after `notBefore` will do, so sharing never makes a response stale. */
  async send(request: EgressRequest, notBefore: number, signal: AbortSignal): Promise<HttpResponse> {
    signal.throwIfAborted();
    const shared = this.#requestFor(request, notBefore);
    shared.waiting++;
    let leave = (): void => {};
    const left = new Promise<never>((_resolve, reject) => (leave = () => reject(signal.reason)));
    signal.addEventListener('abort', leave);
    try {
      return await Promise.race([shared.result, left]);
    } finally {
      signal.removeEventListener('abort', leave);
      if (--shared.waiting === 0) shared.cancel();
    }
  }

  #requestFor({ lane, ...request }: EgressRequest, notBefore: number): SharedRequest {
    const key = sha256(JSON.stringify(request));
    const [open, kept] = [this.#open.get(key), this.#kept.get(key)];
    if (open && open.sentAt >= notBefore) return open;
    if (kept && kept.sentAt >= Math.max(notBefore, performance.now() - SHARED_MS)) return kept;

    const earlier = request.method === 'HEAD' ? undefined : kept?.response;
    const headers = { ...request.headers, ...conditionsOf(earlier) };
    const wanted = new AbortController();
    const onSend = (): number => (shared.sentAt = performance.now());
    const sending = this.#egress.send({ ...request, lane, headers }, { onSend, signal: wanted.signal });
    let done = false;
    const cancel = (): void => {
      if (done) return;
      if (this.#open.get(key) === shared) this.#open.delete(key);
      wanted.abort();
    };
    const result = sending.then(
      (given) => {
        const response = (given.status === 304 && earlier) || given;
        finish(response, given.status);
        return response;
      },
      (error: unknown) => {
        finish();
        throw error;
      },
    );
    const shared: SharedRequest = { sentAt: Infinity, result, waiting: 0, cancel };
    const finish = (response?: HttpResponse, status?: number): void => {
      done = true;
      if (shared.sentAt !== Infinity) this.#onRequest(status);
      if (this.#open.get(key) !== shared) return;
      this.#open.delete(key);
      if (shared.sentAt !== Infinity) this.#kept.set(key, { ...shared, response });
    };
    this.#open.set(key, shared);
    return shared;
  }
}
