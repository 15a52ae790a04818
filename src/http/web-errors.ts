// Puts the network's errors into words that say where to look.
import { fieldAt } from '../api/object.ts';
import { messageOf } from '../problems/errors.ts';

export const NO_TLS = 'the server does not speak TLS on that port';

export function explainWebError(
  error: unknown,
  idleMs: number,
  proxyUrls: readonly string[],
  trust: string = 'set NODE_EXTRA_CA_CERTS',
): string | undefined {
  const [message, code] = [messageOf(error), String(fieldAt(error, ['code']))];
  if (error instanceof Error && error.name.endsWith('TimeoutError'))
    return `the server was silent for ${idleMs / 1000} s`;
  const [, status] = /^Proxy response \((\d+)\)/.exec(message) ?? [];
  if (status !== undefined) return `the proxy answered ${status}; see HTTPS_PROXY and NO_PROXY`;
  const proxies = proxyUrls.flatMap((url) => URL.parse(url) ?? []);
  const isProxy = proxies.some(
    ({ hostname, port }) => message.endsWith(` ${hostname}`) || (port !== '' && message.endsWith(`:${port}`)),
  );
  if (isProxy) return `the proxy cannot be reached (${message}); see HTTPS_PROXY and NO_PROXY`;
  if (/SELF_SIGNED|UNABLE_TO_(GET|VERIFY)/.test(code)) return `${message}; to trust a private CA, ${trust}`;
  return /^ERR_SSL_(WRONG_VERSION|PACKET_LENGTH)/.test(code) ? NO_TLS : undefined;
}
