// GET requests, bounded in size and time, through redirects and proxies.
import { STATUS_CODES } from 'node:http';
import { unescape } from 'node:querystring';
import { Agent, type Dispatcher, EnvHttpProxyAgent, request } from 'undici';
import { checkWebLink, isLoopback } from './link.ts';
import { explainWebError } from './web-errors.ts';

/** Six times the largest operator manifest that we know of, kube-prometheus's. */
export const MAX_MANIFEST_BYTES = 32 * 1024 * 1024;
const MAX_REDIRECTS = 10;

/** What HTTP_PROXY, HTTPS_PROXY and NO_PROXY say. */
export interface Proxies {
  httpProxy: string;
  httpsProxy: string;
  noProxy: string;
}

const NO_PROXIES: Proxies = { httpProxy: '', httpsProxy: '', noProxy: '' };

export interface WebOptions {
  allowHttp: boolean;
  proxies?: Proxies;
  signal?: AbortSignal;
  /** How long a server may stay silent. All the requests together may take eight times that. */
  idleMs?: number;
}

export interface Answer {
  /** Who gave it, after redirects. */
  url: URL;
  status: number;
  headers: Dispatcher.ResponseData['headers'];
  /** Empty unless the status is 200. */
  body: Buffer;
}

export type Get = (url: URL, headers?: Record<string, string>) => Promise<Answer>;

export function basicAuthorization(login: string): string {
  return `Basic ${Buffer.from(login).toString('base64')}`;
}

export function tooLarge(): Error {
  return new Error(`it is larger than the limit of ${MAX_MANIFEST_BYTES / 2 ** 20} MiB`);
}

async function readBody({ headers, body }: Dispatcher.ResponseData): Promise<Buffer> {
  if (Number(headers['content-length']) > MAX_MANIFEST_BYTES) throw tooLarge();
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > MAX_MANIFEST_BYTES) throw tooLarge();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function headersFor(url: URL, start: URL, given: Record<string, string>): Record<string, string> {
  const { authorization: asked, ...others } = given;
  const inLink =
    url.username === '' ? undefined : basicAuthorization(unescape(`${url.username}:${url.password}`));
  // A registry sends its blobs off to storage that has no business with the registry's credentials.
  const authorization = (url.origin === start.origin ? asked : undefined) ?? inLink;
  return { 'user-agent': 'modwarden', ...others, ...(authorization !== undefined && { authorization }) };
}

async function follow(
  start: URL,
  given: Record<string, string>,
  route: (url: URL) => Dispatcher,
): Promise<Answer> {
  let url = start;
  for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
    const response = await request(url, { dispatcher: route(url), headers: headersFor(url, start, given) });
    const { statusCode: status, headers, body } = response;
    // A body that is left unread reports the end of its connection as an error.
    body.on('error', () => {});
    if (![301, 302, 303, 307, 308].includes(status) || typeof headers.location !== 'string') {
      return { url, status, headers, body: status === 200 ? await readBody(response) : Buffer.alloc(0) };
    }
    url = new URL(headers.location, url);
  }
  throw new Error(`it redirects more than ${MAX_REDIRECTS} times`);
}

/** Runs some requests under one deadline, and leaves no connection open. */
export async function withWeb<T>(
  { allowHttp, proxies = NO_PROXIES, signal, idleMs = 15_000 }: WebOptions,
  work: (get: Get) => Promise<T>,
): Promise<T> {
  const timeouts = { connectTimeout: idleMs, headersTimeout: idleMs, bodyTimeout: idleMs };
  const [direct, proxied] = [new Agent(timeouts), new EnvHttpProxyAgent({ ...timeouts, ...proxies })];
  const route = (url: URL): Dispatcher => {
    // Checked at each hop, or a redirect could lead from https to plain HTTP.
    checkWebLink(url, allowHttp);
    // Plain HTTP on loopback is trusted only because it never leaves the machine.
    return url.protocol === 'http:' && isLoopback(url) ? direct : proxied;
  };
  let deadline: NodeJS.Timeout | undefined;
  const ending = new AbortController();
  const cut = new Promise<never>((_resolve, reject) => {
    const fail = (why: string) => () => reject(new Error(why));
    deadline = setTimeout(fail(`it did not arrive within ${(8 * idleMs) / 1000} s`), 8 * idleMs);
    const cancel = fail('the download was cancelled');
    signal?.addEventListener('abort', cancel);
    // Not by that call's own `signal` option, which Node 20 may collect while `signal` lives on.
    ending.signal.addEventListener('abort', () => signal?.removeEventListener('abort', cancel));
  });
  try {
    return await Promise.race([work((url, headers = {}) => follow(url, headers, route)), cut]);
  } catch (error) {
    const plain = explainWebError(error, idleMs, [proxies.httpsProxy, proxies.httpProxy]);
    throw plain === undefined ? error : new Error(plain, { cause: error });
  } finally {
    clearTimeout(deadline);
    ending.abort();
    for (const agent of [direct, proxied]) agent.destroy(new Error('the download has ended'), () => {});
  }
}

export function bodyOf({ status, body }: Answer): Buffer {
  if (status === 200) return body;
  throw new Error(`the server answered ${status} ${STATUS_CODES[status] ?? ''}`.trim());
}

export function download(url: URL, options: WebOptions): Promise<Buffer> {
  return withWeb(options, async (get) => bodyOf(await get(url)));
}
