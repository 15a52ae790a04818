// What downloads and the add-ons' requests share: proxies, a deadline, cancelling, and errors that say where to look.
import { Agent, type Dispatcher, EnvHttpProxyAgent } from 'undici';
import { fieldAt } from '../api/object.ts';
import { messageOf } from '../problems/errors.ts';

export const CANCELLED = 'the request was cancelled';

/** What HTTP_PROXY, HTTPS_PROXY and NO_PROXY say. */
export interface Proxies {
  httpProxy: string;
  httpsProxy: string;
  noProxy: string;
}

export type Agents = Record<'direct' | 'proxied', Dispatcher>;

export interface DeadlineOptions {
  /** For all of the work. */
  timeoutMs: number;
  signal?: AbortSignal;
  /** The rest is for error messages: how long the agents wait for a silent server, and their proxies. */
  idleMs: number;
  proxies: Proxies;
  /** Goes on from "to trust a private CA,". */
  caRemedy: string;
}

export class NoTlsError extends Error {}

export function createAgents(proxies: Proxies, options: EnvHttpProxyAgent.Options & Agent.Options): Agents {
  return { direct: new Agent(options), proxied: new EnvHttpProxyAgent({ ...options, ...proxies }) };
}

function explained(error: unknown, { idleMs, proxies, caRemedy }: DeadlineOptions): unknown {
  const [message, code] = [messageOf(error), String(fieldAt(error, ['code']))];
  const reworded = (text: string): Error => new Error(text, { cause: error });
  if (error instanceof Error && error.name.endsWith('TimeoutError'))
    return reworded(`the server was silent for ${idleMs / 1000} s`);
  const [, status] = /^Proxy response \((\d+)\)/.exec(message) ?? [];
  if (status !== undefined) return reworded(`the proxy answered ${status}; see HTTPS_PROXY and NO_PROXY`);
  const isProxy = [proxies.httpsProxy, proxies.httpProxy]
    .flatMap((url) => URL.parse(url) ?? [])
    .some(
      ({ hostname, port }) =>
        message.endsWith(` ${hostname}`) || (port !== '' && message.endsWith(`:${port}`)),
    );
  if (isProxy) return reworded(`the proxy cannot be reached (${message}); see HTTPS_PROXY and NO_PROXY`);
  if (/SELF_SIGNED|UNABLE_TO_(GET|VERIFY)/.test(code))
    return reworded(`${message}; to trust a private CA, ${caRemedy}`);
  return /^ERR_SSL_(WRONG_VERSION|PACKET_LENGTH)/.test(code)
    ? new NoTlsError('the server does not speak TLS on that port', { cause: error })
    : error;
}

/** Runs some requests. Once the controller is aborted, by the deadline, the signal or `work`, this rejects at once. */
export async function withDeadline<T>(
  options: DeadlineOptions,
  work: (controller: AbortController) => Promise<T>,
): Promise<T> {
  const { timeoutMs, signal } = options;
  if (signal?.aborted) throw new Error(CANCELLED);
  const controller = new AbortController();
  const abort = (why: string) => () => controller.abort(new Error(why));
  const timer = setTimeout(abort(`the answer did not arrive within ${timeoutMs / 1000} s`), timeoutMs);
  const cancel = abort(CANCELLED);
  signal?.addEventListener('abort', cancel);
  // undici looks at a signal only once it is connected.
  const aborted = new Promise<never>((_resolve, reject) =>
    controller.signal.addEventListener('abort', () => reject(controller.signal.reason)),
  );
  try {
    return await Promise.race([work(controller), aborted]);
  } catch (error) {
    throw explained(error, options);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', cancel);
  }
}
