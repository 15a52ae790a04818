// Which proxy leads to an API server, by Go's rules. undici's own rules know no ranges, and do not exempt loopback.
import { BlockList, isIP } from 'node:net';
import { InputError } from '../../problems/errors.ts';

export type ProxyVariables = Record<'HTTP_PROXY' | 'HTTPS_PROXY' | 'NO_PROXY', string>;

const LOOPBACK = ['127.0.0.0/8', '::1'];

export function isProxyUrl(text: string): boolean {
  const url = URL.parse(text);
  return url !== null && url.hostname !== '' && /^(https?|socks(5h?)?):$/.test(url.protocol);
}

/** `range` is an address, or one with the length of a prefix. */
function isInRange(address: string, range: string): boolean {
  const [, start = '', length] = /^([^/]+)(?:\/(\d+))?$/.exec(range) ?? [];
  const bits = isIP(start) === 4 ? 32 : 128;
  if (!isIP(start) || Number(length) > bits) return false;
  const family = (ip: string): 'ipv4' | 'ipv6' => (isIP(ip) === 4 ? 'ipv4' : 'ipv6');
  const list = new BlockList();
  list.addSubnet(start, Number(length ?? bits), family(start));
  return list.check(address, family(address));
}

function isExempt(host: string, port: string, entry: string): boolean {
  if (entry === '*') return true;
  const [, name = entry, onlyPort] = /^\[(.+)\]:(\d+)$/.exec(entry) ?? /^([^:]+):(\d+)$/.exec(entry) ?? [];
  if (name === '' || (onlyPort !== undefined && onlyPort !== port)) return false;
  if (isIP(host)) return isInRange(host, name);
  // With a dot in front it means only the subdomains.
  const domain = name.replace(/^\*\./, '.');
  return domain.startsWith('.') ? host.endsWith(domain) : `.${host}`.endsWith(`.${domain}`);
}

/** Undefined where the server is reached directly. */
export function proxyFor(server: URL, variables: ProxyVariables): string | undefined {
  const isSecure = server.protocol === 'https:';
  const name = isSecure ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  const text = variables[name];
  const host = server.hostname.replaceAll(/^\[|\]$/g, '');
  if (text === '' || host === 'localhost') return undefined;
  const port = server.port || (isSecure ? '443' : '80');
  const entries = [...LOOPBACK, ...variables.NO_PROXY.toLowerCase().split(',')];
  if (entries.some((entry) => isExempt(host, port, entry.trim()))) return undefined;
  const proxy = text.includes('://') ? text : `http://${text}`;
  if (isProxyUrl(proxy)) return proxy;
  // The value may hold a password, and is not repeated.
  throw new InputError(`${name} is not an http://, https:// or socks5:// URL.`, {
    remedy: 'Write it like http://proxy.example.com:3128.',
  });
}
