// The sockets to one API server: its TLS settings, and its proxy.
import { isIP } from 'node:net';
import { unescape } from 'node:querystring';
import { checkServerIdentity, type ConnectionOptions, createSecureContext } from 'node:tls';
import { type Dispatcher, Pool, ProxyAgent } from 'undici';
import { InputError } from '../problems/errors.ts';
import type { Credentials } from './config/kubeconfig.ts';
import { Multiplex } from './multiplex.ts';

const KEEP_ALIVE_MS = 30_000;

export interface Transport {
  dispatcher: Dispatcher;
  multiplex?: Multiplex;
}

type TlsOptions = Pick<
  ConnectionOptions,
  'secureContext' | 'rejectUnauthorized' | 'servername' | 'checkServerIdentity'
>;

function tlsOptions({ ca, cert, key, servername, rejectUnauthorized }: Credentials['tls']): TlsOptions {
  // Go trusts each certificate of a bundle. Without this flag OpenSSL trusts only one that signed itself.
  const allowPartialTrustChain = ca !== undefined;
  return {
    // Made once: each socket would otherwise parse the certificates anew, and keep its own copy of them.
    secureContext: createSecureContext({ ca, cert, key, allowPartialTrustChain }),
    rejectUnauthorized: rejectUnauthorized ?? true,
    // TLS may not send an address as the server's name, so that is only checked.
    ...(servername !== undefined && isIP(servername)
      ? { checkServerIdentity: (_host, peer) => checkServerIdentity(servername, peer) }
      : { servername }),
  };
}

function proxyAgent(proxy: string, requestTls: TlsOptions): Dispatcher {
  const url = new URL(proxy);
  // undici drops a name that has no password, and does not decode either for SOCKS.
  const [username, password] = [unescape(url.username), unescape(url.password)];
  const token = username ? `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}` : undefined;
  const options = {
    // The proxy resolves the name with either scheme.
    uri: `${url.protocol.replace('socks5h', 'socks5')}//${url.host}`,
    username,
    password,
    token,
    requestTls,
    // Plain HTTP is forwarded, as Go has it. Most proxies open tunnels only to port 443.
    proxyTunnel: false,
    keepAliveTimeout: KEEP_ALIVE_MS,
  };
  return new ProxyAgent(options);
}

export function dial({ server, proxy, tls }: Credentials, multiplexes: boolean): Transport {
  const connect = tlsOptions(tls);
  const url = new URL(server);
  // undici would send the address to the proxy as a name, in its brackets.
  if (proxy && /^socks/i.test(proxy) && url.hostname.startsWith('['))
    throw new InputError('an IPv6 address cannot be reached through a SOCKS5 proxy.', {
      remedy: "Give the server's name, or use an HTTP proxy.",
    });
  if (proxy) return { dispatcher: proxyAgent(proxy, connect) };
  return {
    dispatcher: new Pool(url.origin, { connect, keepAliveTimeout: KEEP_ALIVE_MS }),
    multiplex: multiplexes && url.protocol === 'https:' ? new Multiplex(url, connect) : undefined,
  };
}
