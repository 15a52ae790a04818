// One HTTP request, through its redirects, with a limit on what is read.
import { STATUS_CODES } from 'node:http';
import { unescape } from 'node:querystring';
import { type Dispatcher, request } from 'undici';

const MAX_REDIRECTS = 10;
// Up to here, reading a body that nobody wants is cheaper than a new connection.
const DISCARDED_BYTES = 64 * 1024;
// Far more than is ever shown, so that a credential which it quotes is seen whole, and masked.
const REASON_BYTES = 16 * 1024;

export const FORM = 'application/x-www-form-urlencoded';

export interface HttpResponse {
  /** After redirects. */
  url: URL;
  status: number;
  headers: Dispatcher.ResponseData['headers'];
  /** Empty unless the status is 200. */
  body: Buffer;
  /** The start of an error response's body, where `wantsReason` was set. */
  reason?: string;
}

export type HttpGet = (
  url: URL,
  headers?: Record<string, string>,
  method?: 'GET' | 'HEAD' | 'POST',
  body?: string,
) => Promise<HttpResponse>;

export interface HttpRequest {
  url: URL;
  method?: 'GET' | 'HEAD' | 'POST' | 'DELETE';
  headers: Record<string, string>;
  body?: string;
  wantsReason?: boolean;
  /** The most bytes to read. With 0, the body is not wanted. */
  limit: number;
}

export interface Transport {
  /** Called for each hop. It throws to forbid one. */
  route(url: URL): Dispatcher | Promise<Dispatcher>;
  signal?: AbortSignal;
  /** Called with the number of body bytes read so far. It throws to stop the reading. */
  onRead?(bytes: number): void;
}

export function basicAuthorization(login: string): string {
  return `Basic ${Buffer.from(login).toString('base64')}`;
}

export function tooLarge(limit: number): Error {
  return new Error(`it is larger than the limit of ${limit / 2 ** 20} MiB`);
}

async function readBody(
  { headers, body }: Dispatcher.ResponseData,
  limit: number,
  transport: Transport,
): Promise<Buffer> {
  if (Number(headers['content-length']) > limit) {
    body.destroy();
    throw tooLarge(limit);
  }
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > limit) throw tooLarge(limit);
    transport.onRead?.(size);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

async function startOf(body: AsyncIterable<Buffer>): Promise<string> {
  let read = Buffer.alloc(0);
  for await (const chunk of body) {
    read = Buffer.concat([read, chunk]);
    if (read.length >= REASON_BYTES) break;
  }
  return read.toString('utf8', 0, REASON_BYTES);
}

function headersFor(url: URL, start: URL, given: Record<string, string>): Record<string, string> {
  const { authorization: own, ...others } = given;
  const inLink =
    url.username === '' ? undefined : basicAuthorization(unescape(`${url.username}:${url.password}`));
  // A registry sends its blobs off to storage that has no business with the registry's credentials.
  const authorization = (url.origin === start.origin ? own : undefined) ?? inLink;
  return { 'user-agent': 'modwarden', ...others, ...(authorization !== undefined && { authorization }) };
}

export async function exchange(
  { url: start, method = 'GET', limit, ...given }: HttpRequest,
  transport: Transport,
): Promise<HttpResponse> {
  let url = start;
  for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
    const response = await request(url, {
      dispatcher: await transport.route(url),
      method,
      headers: headersFor(url, start, given.headers),
      body: given.body,
      signal: transport.signal,
    });
    const { statusCode: status, headers, body } = response;
    // A body that is left unread reports the end of its connection as an error.
    body.on('error', () => {});
    if (status === 200 && method !== 'HEAD' && limit > 0)
      return { url, status, headers, body: await readBody(response, limit, transport) };
    if (status >= 400 && given.wantsReason)
      return { url, status, headers, body: Buffer.alloc(0), reason: await startOf(body) };
    await body.dump({ limit: DISCARDED_BYTES }).catch(() => {});
    if (![301, 302, 303, 307, 308].includes(status) || typeof headers.location !== 'string')
      return { url, status, headers, body: Buffer.alloc(0) };
    url = new URL(headers.location, url);
    // The only forms that are sent are logins.
    if (given.headers['content-type'] === FORM && url.origin !== start.origin)
      throw new Error('it redirects the credentials to another host');
  }
  throw new Error(`it redirects more than ${MAX_REDIRECTS} times`);
}

export function bodyOf({ status, body }: HttpResponse): Buffer {
  if (status === 200) return body;
  throw new Error(`the server answered ${status} ${STATUS_CODES[status] ?? ''}`.trim());
}
