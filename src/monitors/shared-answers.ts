// Spares the sources: one request for all who ask the same at the same time, and no body where nothing has changed.
import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Answer } from '../sources/exchange.ts';
import type { Ask, Outside } from '../sources/outside.ts';

const KEPT_BYTES = 32 * 2 ** 20;
// What an entry takes besides its body.
const OVERHEAD_BYTES = 4096;
// An answer may be a registry's token, and those last 60 s.
const SHARED_MS = 20_000;

interface Request {
  /** Infinite while it waits for its turn. */
  sentAt: number;
  outcome: Promise<Answer>;
  answer?: Answer;
}

function conditionsOf(answer: Answer | undefined): Record<string, string> {
  if (answer?.status !== 200) return {};
  const { etag, 'last-modified': modified, date } = answer.headers;
  // Servers count in seconds, in their ETags too, so a second change within the same one would go unseen.
  if (Date.parse(String(date)) - Date.parse(String(modified)) < 2000) return {};
  if (typeof etag === 'string') return { 'if-none-match': etag };
  return typeof modified === 'string' ? { 'if-modified-since': modified } : {};
}

export class SharedAnswers {
  readonly #outside: Pick<Outside, 'send'>;
  readonly #onRequest: (status: number | undefined) => void;
  readonly #open = new Map<string, Request>();
  readonly #kept = new LRUCache<string, Request>({
    maxSize: KEPT_BYTES,
    maxEntrySize: KEPT_BYTES / 4,
    sizeCalculation: ({ answer }) => OVERHEAD_BYTES + (answer?.body.length ?? 0),
  });

  constructor(outside: Pick<Outside, 'send'>, onRequest: (status: number | undefined) => void) {
    this.#outside = outside;
    this.#onRequest = onRequest;
  }

  /** Any request that was sent after `notBefore` will do, so sharing never makes an answer stale. */
  ask({ lane, ...ask }: Ask, notBefore: number): Promise<Answer> {
    const key = createHash('sha256').update(JSON.stringify(ask)).digest('base64');
    const [open, kept] = [this.#open.get(key), this.#kept.get(key)];
    if (open && open.sentAt >= notBefore) return open.outcome;
    if (kept && kept.sentAt >= Math.max(notBefore, performance.now() - SHARED_MS)) return kept.outcome;

    const earlier = ask.method === 'HEAD' ? undefined : kept?.answer;
    const conditions = conditionsOf(earlier);
    const sending = this.#outside.send({ ...ask, lane, headers: { ...ask.headers, ...conditions } }, () => {
      request.sentAt = performance.now();
    });
    const outcome = sending.then((answer) => (answer.status === 304 && earlier) || answer);
    const request: Request = { sentAt: Infinity, outcome };
    const finish = (answer?: Answer, status?: number): void => {
      if (request.sentAt !== Infinity) this.#onRequest(status);
      if (this.#open.get(key) !== request) return;
      this.#open.delete(key);
      if (request.sentAt !== Infinity) this.#kept.set(key, { ...request, answer });
    };
    Promise.all([outcome, sending]).then(
      ([answer, { status }]) => finish(answer, status),
      () => finish(),
    );
    this.#open.set(key, request);
    return outcome;
  }
}
