// Downloads from addresses that an admin chose, bounded in size and time.
import type { Dispatcher } from 'undici';
import { checkWebLink, isLoopback } from './addresses/web-address.ts';
import { createAgents, type Proxies, withDeadline } from './client.ts';
import { bodyOf, exchange, type HttpGet } from './exchange.ts';

/** Six times the largest operator manifest that we know of, kube-prometheus's. */
export const MAX_MANIFEST_BYTES = 32 * 1024 * 1024;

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
  work: (get: HttpGet) => Promise<T>,
): Promise<T> {
  const agents = createAgents(proxies, {
    connectTimeout: idleMs,
    headersTimeout: idleMs,
    bodyTimeout: idleMs,
  });
  const route = (url: URL): Dispatcher => {
    // Checked at each hop, or a redirect could lead from https to plain HTTP.
    checkWebLink(url, allowHttp);
    // Plain HTTP on loopback is trusted only because it never leaves the machine.
    return url.protocol === 'http:' && isLoopback(url) ? agents.direct : agents.proxied;
  };
  const get: HttpGet = (url, headers = {}, method) =>
    exchange({ url, method, headers, limit: MAX_MANIFEST_BYTES }, { route });
  const deadline = { timeoutMs: 8 * idleMs, signal, idleMs, proxies, caRemedy: 'set NODE_EXTRA_CA_CERTS' };
  try {
    return await withDeadline(deadline, () => work(get));
  } finally {
    for (const agent of Object.values(agents)) agent.destroy(new Error('the download has ended'), () => {});
  }
}

export function download(url: URL, options: DownloadOptions): Promise<Buffer> {
  return withDownloads(options, async (get) => bodyOf(await get(url)));
}
