import { STATUS_CODES } from 'node:http';
import { Agent, type Dispatcher, request } from 'undici';
import { checkWebLink } from './link.ts';

/** Six times the largest operator manifest that we know of, kube-prometheus's. */
export const MAX_MANIFEST_BYTES = 32 * 1024 * 1024;
const MAX_REDIRECTS = 10;

export interface DownloadOptions {
  allowHttp: boolean;
  signal?: AbortSignal;
  /** How long the server may stay silent. The whole download may take eight times that. */
  idleMs?: number;
}

function headersFor({ username, password }: URL): Record<string, string> {
  const login = Buffer.from(decodeURIComponent(`${username}:${password}`)).toString('base64');
  return { 'user-agent': 'modwarden', ...(username !== '' && { authorization: `Basic ${login}` }) };
}

async function readBody({ headers, body }: Dispatcher.ResponseData): Promise<Buffer> {
  const tooLarge = new Error(`it is larger than the limit of ${MAX_MANIFEST_BYTES / 2 ** 20} MiB`);
  if (Number(headers['content-length']) > MAX_MANIFEST_BYTES) throw tooLarge;
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > MAX_MANIFEST_BYTES) throw tooLarge;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

async function follow(start: URL, allowHttp: boolean, dispatcher: Dispatcher): Promise<Buffer> {
  let url = start;
  for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
    // Checked at each hop, or a redirect could lead from https to plain HTTP.
    checkWebLink(url, allowHttp);
    const response = await request(url, { dispatcher, headers: headersFor(url) });
    const { statusCode, headers, body } = response;
    // A body that is left unread reports the end of its connection as an error.
    body.on('error', () => {});
    if (statusCode === 200) return readBody(response);
    if (![301, 302, 303, 307, 308].includes(statusCode) || typeof headers.location !== 'string') {
      throw new Error(`the server answered ${statusCode} ${STATUS_CODES[statusCode] ?? ''}`.trim());
    }
    url = new URL(headers.location, url);
  }
  throw new Error(`it redirects more than ${MAX_REDIRECTS} times`);
}

export async function download(
  url: URL,
  { allowHttp, signal, idleMs = 15_000 }: DownloadOptions,
): Promise<Buffer> {
  const agent = new Agent({ connectTimeout: idleMs, headersTimeout: idleMs, bodyTimeout: idleMs });
  const cut = (why: string): void => agent.destroy(new Error(why), () => {});
  const onAbort = (): void => cut('the download was cancelled');
  const deadline = setTimeout(() => cut(`it did not arrive within ${(8 * idleMs) / 1000} s`), 8 * idleMs);
  signal?.addEventListener('abort', onAbort);
  try {
    return await follow(url, allowHttp, agent);
  } catch (error) {
    const silent = error instanceof Error && error.name.endsWith('TimeoutError');
    throw silent ? new Error(`the server was silent for ${idleMs / 1000} s`, { cause: error }) : error;
  } finally {
    clearTimeout(deadline);
    signal?.removeEventListener('abort', onAbort);
    cut('the download has ended');
  }
}
