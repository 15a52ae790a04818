import { text as textOf } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { Dispatcher } from 'undici';
import { fieldAt } from '../api/object.ts';
import { isRecord, parseJson, toJson } from '../base/json.ts';
import { ApiError } from './api-error.ts';
import type { CredentialSource } from './config/credentials.ts';
import type { Credentials } from './config/kubeconfig.ts';
import type { ApiResponse } from './multiplex.ts';
import { dial, type Transport } from './transport.ts';

// Above the 30 s that one admission webhook may take, so that its failure is what gets reported.
const REQUEST_TIMEOUT_MS = 35_000;
const CREDENTIALS_MAX_AGE_MS = 30_000;
const THROTTLED_RETRIES = 3;
// Shorter values give nothing away, and redacting them would make the message unreadable.
const MIN_REDACTED_LENGTH = 4;

export interface ApiRequest {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  path: string;
  query?: Record<string, string | undefined>;
  accept?: string;
  contentType?: string;
  body?: unknown;
  /** How long the response may stay silent. */
  idleMs?: number;
  signal?: AbortSignal;
  onWarning?: (warning: string) => void;
  /** It stores nothing, whatever its method. */
  dryRun?: boolean;
  /** For a watch: what to send instead, where it can share an HTTP/2 connection that pings check. */
  multiplexed?: Pick<ApiRequest, 'query' | 'idleMs'>;
}

interface Authenticated extends Transport {
  credentials: Credentials;
  freshUntil: number;
}

function pathOf(server: URL, { path, query = {} }: ApiRequest): string {
  const given = Object.entries(query).filter((entry): entry is [string, string] => entry[1] !== undefined);
  const search = given.length === 0 ? '' : `?${new URLSearchParams(given).toString()}`;
  // A server behind a gateway, such as Rancher's, has a path of its own.
  return server.pathname.replace(/\/$/, '') + path + search;
}

function warningsOf({ headers }: ApiResponse): string[] {
  // Header bytes arrive as Latin-1, and the API server sends UTF-8.
  const header = Buffer.from([headers.warning ?? []].flat().join(), 'latin1').toString();
  return Array.from(header.matchAll(/299 - "((?:[^"\\]|\\.)*)"/g), ([, text = '']) =>
    text.replaceAll(/\\(.)/g, '$1'),
  );
}

export function bodyText({ body }: ApiResponse): Promise<string> {
  // undici's own way is the quicker.
  return 'text' in body ? (body as Dispatcher.ResponseData['body']).text() : textOf(body);
}

function leavesOf(value: unknown): string[] {
  if (Array.isArray(value) || isRecord(value)) return Object.values(value).flatMap(leavesOf);
  return value === undefined ? [] : [typeof value === 'string' ? value : toJson(value)];
}

/** The API server quotes what it refuses, and its messages end up in logs, status and Events. */
function withoutSecretData(message: string, sent: unknown): string {
  if (fieldAt(sent, ['kind']) !== 'Secret') return message;
  const values = leavesOf([fieldAt(sent, ['data']), fieldAt(sent, ['stringData'])]);
  const escaped = (text: string): string => JSON.stringify(text).slice(1, -1);
  return values
    .flatMap((value) => [
      escaped(escaped(value)),
      escaped(value),
      value,
      Buffer.from(value).toString('base64'),
    ])
    .filter((form) => form.length >= MIN_REDACTED_LENGTH)
    .toSorted((a, b) => b.length - a.length)
    .reduce((text, form) => text.replaceAll(form, '[redacted]'), message);
}

async function errorOf(response: ApiResponse, sent: unknown): Promise<ApiError> {
  const text = await bodyText(response);
  let body: unknown = text;
  try {
    body = JSON.parse(text);
  } catch {
    // A proxy's response, which is shown as it is.
  }
  const status = isRecord(body) ? body : { message: text };
  const message = typeof status.message === 'string' ? withoutSecretData(status.message, sent) : undefined;
  return new ApiError(response.statusCode, { ...status, message });
}

/** Pooled, authenticated HTTP to one API server. Bodies pass through untouched: no model drops a field. */
export class Connection {
  readonly #source: CredentialSource;
  readonly #multiplexes: boolean;
  #current: Authenticated | undefined;
  #renewal: Promise<Authenticated> | undefined;
  #closed = false;
  /** Called before each write. It throws to forbid one, and its signal cuts one short. */
  permit: (() => AbortSignal) | undefined;

  /** `multiplex` is for a server whose address and certificates stay the same while this lasts. */
  constructor(source: CredentialSource, { multiplex = false }: { multiplex?: boolean } = {}) {
    this.#source = source;
    this.#multiplexes = multiplex;
  }

  async json<T>(request: ApiRequest): Promise<T> {
    const response = await this.open(request);
    return parseJson(await bodyText(response)) as T;
  }

  /** Resolves with a successful response whose body is still to be read. */
  async open(request: ApiRequest): Promise<ApiResponse> {
    let current = await this.#fresh();
    for (let tries = 0; ; tries++) {
      const response = await this.#send(current, request);
      if (request.onWarning) for (const warning of warningsOf(response)) request.onWarning(warning);
      if (response.statusCode < 300) return response;

      // Both statuses mean that the request was not carried out, so even a write can be repeated.
      const error = await errorOf(response, request.body);
      if (error.status === 401 && tries === 0) {
        current = await this.#replace(current);
      } else if (error.status === 429 && tries < THROTTLED_RETRIES) {
        const seconds = Math.min(Number(response.headers['retry-after']) || 1, 10);
        await sleep(seconds * 1000, undefined, { signal: request.signal });
        current = await this.#fresh();
      } else {
        throw error;
      }
    }
  }

  async server(): Promise<string> {
    return (await this.#fresh()).credentials.server;
  }

  /** Fails every request under way, and all later ones. */
  async close(): Promise<void> {
    this.#closed = true;
    this.#current?.multiplex?.destroy();
    await this.#current?.dispatcher.destroy();
  }

  async #send(
    { credentials, dispatcher, multiplex }: Authenticated,
    request: ApiRequest,
  ): Promise<ApiResponse> {
    const server = new URL(credentials.server);
    const body = request.body === undefined ? undefined : toJson(request.body);
    const headers = {
      ...credentials.headers,
      'user-agent': 'modwarden',
      accept: request.accept ?? 'application/json',
      ...(body !== undefined && { 'content-type': request.contentType ?? 'application/json' }),
    };
    if (multiplex && request.multiplexed) {
      const { idleMs = REQUEST_TIMEOUT_MS, ...shared } = { ...request, ...request.multiplexed };
      const response = await multiplex.request({
        path: pathOf(server, shared),
        headers,
        idleMs,
        signal: request.signal,
      });
      if (response) return response;
    }
    return dispatcher.request({
      origin: server.origin,
      path: pathOf(server, request),
      method: request.method,
      headers,
      body,
      headersTimeout: request.idleMs ?? REQUEST_TIMEOUT_MS,
      bodyTimeout: request.idleMs ?? REQUEST_TIMEOUT_MS,
      signal:
        request.method === 'GET' || request.dryRun ? request.signal : (this.permit?.() ?? request.signal),
    });
  }

  async #fresh(): Promise<Authenticated> {
    const current = this.#current;
    return current && Date.now() < current.freshUntil ? current : this.#renew(false);
  }

  /** Requests that were under way together are rejected one after another, and only the first may cause a new login. */
  #replace(rejected: Authenticated): Promise<Authenticated> {
    return isDeepStrictEqual(rejected.credentials, this.#current?.credentials)
      ? this.#renew(true)
      : this.#fresh();
  }

  #renew(rejected: boolean): Promise<Authenticated> {
    this.#renewal ??= this.#source(rejected)
      .then((credentials) => this.#use(credentials))
      .finally(() => (this.#renewal = undefined));
    return this.#renewal;
  }

  #use(credentials: Credentials): Authenticated {
    if (this.#closed) throw new Error('the connection to the API server is closed');
    const old = this.#current;
    const route = ({ server, proxy, tls }: Credentials): unknown => [server, proxy, tls];
    const reusable = old && isDeepStrictEqual(route(old.credentials), route(credentials));
    // Closing lets its requests and watches run to their end.
    if (old && !reusable) old.dispatcher.close(() => {});
    if (!reusable) old?.multiplex?.destroy();
    this.#current = {
      ...(reusable ? old : dial(credentials, this.#multiplexes)),
      credentials,
      freshUntil: Math.min(Date.now() + CREDENTIALS_MAX_AGE_MS, credentials.expiresAt ?? Infinity),
    };
    return this.#current;
  }
}
