// Downloads from addresses that an admin chose, bounded in size and time.
import { rootCertificates } from 'node:tls';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import type { Dispatcher } from 'undici';
import { messageOf } from '../problems/errors.ts';
import { checkWebLink, isLoopback } from './addresses/web-address.ts';
import { createAgents, type Proxies, withDeadline } from './client.ts';
import { bodyOf, exchange, type HttpGet, type HttpResponse, tooLarge } from './exchange.ts';

/** Six times the largest operator manifest that we know of, kube-prometheus's. */
export const MAX_MANIFEST_BYTES = 32 * 1024 * 1024;

const NO_PROXIES: Proxies = { httpProxy: '', httpsProxy: '', noProxy: '' };

export interface DownloadOptions {
  allowHttp: boolean;
  proxies?: Proxies;
  signal?: AbortSignal;
  /** A private CA, in PEM. */
  ca?: string;
  /** How long a server may stay silent. All the requests together may take eight times that. */
  idleMs?: number;
}

/** Runs some requests under one deadline, and leaves no connection open. */
export async function withDownloads<T>(
  { allowHttp, proxies = NO_PROXIES, signal, ca, idleMs = 15_000 }: DownloadOptions,
  work: (get: HttpGet) => Promise<T>,
): Promise<T> {
  const tls = ca === undefined ? undefined : { ca: [...rootCertificates, ca] };
  const agents = createAgents(proxies, {
    connect: tls,
    requestTls: tls,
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
  const get: HttpGet = (url, headers = {}, method, body) =>
    exchange({ url, method, headers, body, limit: MAX_MANIFEST_BYTES }, { route });
  const deadline = { timeoutMs: 8 * idleMs, signal, idleMs, proxies, caRemedy: 'set NODE_EXTRA_CA_CERTS' };
  try {
    return await withDeadline(deadline, () => work(get));
  } finally {
    for (const agent of Object.values(agents)) agent.destroy(new Error('the download has ended'), () => {});
  }
}

/** Object storage sends what was uploaded gzipped with that encoding, whether it was asked for or not. */
async function decoded(response: HttpResponse): Promise<Buffer> {
  const body = bodyOf(response);
  if (!/^(x-)?gzip$/i.test(String(response.headers['content-encoding']))) return body;
  return promisify(gunzip)(body, { maxOutputLength: MAX_MANIFEST_BYTES }).catch((error: unknown) => {
    throw error instanceof RangeError
      ? tooLarge(MAX_MANIFEST_BYTES)
      : new Error(`its gzip encoding is damaged: ${messageOf(error)}`);
  });
}

export function download(url: URL, options: DownloadOptions, authorization?: string): Promise<Buffer> {
  return withDownloads(options, async (get) =>
    decoded(await get(url, authorization === undefined ? {} : { authorization })),
  );
}
