// Downloads, bounded in size and time, through proxies.
import { Agent, type Dispatcher, EnvHttpProxyAgent } from 'undici';
import { checkWebLink, isLoopback } from './addresses/web-address.ts';
import type { Proxies } from './client.ts';
import { bodyOf, exchange, type Get } from './exchange.ts';
import { explainWebError } from './web-errors.ts';

/** Six times the largest operator manifest that we know of, kube-prometheus's. */
export const MAX_MANIFEST_BYTES = 32 * 1024 * 1024;

const CANCELLED = 'the download was cancelled';
const NO_PROXIES: Proxies = { httpProxy: '', httpsProxy: '', noProxy: '' };

export interface DownloadOptions {
  allowHttp: boolean;
  proxies?: Proxies;
  signal?: AbortSignal;
  /** How long a server may stay silent. All the requests together may take eight times that. */
  idleMs?: number;
}

/** Runs some requests under one deadline, and leaves no connection open. */
export async function withDownloads<T>(
  { allowHttp, proxies = NO_PROXIES, signal, idleMs = 15_000 }: DownloadOptions,
  work: (get: Get) => Promise<T>,
): Promise<T> {
  if (signal?.aborted) throw new Error(CANCELLED);
  const timeouts = { connectTimeout: idleMs, headersTimeout: idleMs, bodyTimeout: idleMs };
  const [direct, proxied] = [new Agent(timeouts), new EnvHttpProxyAgent({ ...timeouts, ...proxies })];
  const route = (url: URL): Dispatcher => {
    // Checked at each hop, or a redirect could lead from https to plain HTTP.
    checkWebLink(url, allowHttp);
    // Plain HTTP on loopback is trusted only because it never leaves the machine.
    return url.protocol === 'http:' && isLoopback(url) ? direct : proxied;
  };
  let deadline: NodeJS.Timeout | undefined;
  let cancel = (): void => {};
  const cut = new Promise<never>((_resolve, reject) => {
    const fail = (why: string) => () => reject(new Error(why));
    deadline = setTimeout(fail(`it did not arrive within ${(8 * idleMs) / 1000} s`), 8 * idleMs);
    cancel = fail(CANCELLED);
    signal?.addEventListener('abort', cancel);
  });
  try {
    return await Promise.race([
      work((url, headers = {}, method) =>
        exchange({ url, method, headers, limit: MAX_MANIFEST_BYTES }, { route }),
      ),
      cut,
    ]);
  } catch (error) {
    const plain = explainWebError(error, idleMs, [proxies.httpsProxy, proxies.httpProxy]);
    throw plain === undefined ? error : new Error(plain, { cause: error });
  } finally {
    clearTimeout(deadline);
    signal?.removeEventListener('abort', cancel);
    for (const agent of [direct, proxied]) agent.destroy(new Error('the download has ended'), () => {});
  }
}

export function download(url: URL, options: DownloadOptions): Promise<Buffer> {
  return withDownloads(options, async (get) => bodyOf(await get(url)));
}
