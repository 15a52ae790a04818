// Which hosts an add-on may send requests to. Tenants write the addresses, and the requests come from inside the cluster.
import ipaddr from 'ipaddr.js';
import { InputError } from '../../problems/errors.ts';
import { firstFew } from '../../text/wording.ts';
import { matchesHost } from './host-pattern.ts';
import { checkWebLink } from './web-address.ts';

export interface HostPolicy {
  allowHttp: boolean;
  /** Left out, any. */
  allowedHosts?: readonly string[];
}

export interface HostAddress {
  address: string;
  family: number;
}

export type Resolver = (hostname: string) => Promise<HostAddress[]>;

// Link-local, and where AWS, Google and Alibaba serve a node's credentials from outside of that.
const FORBIDDEN = [
  '169.254.0.0/16',
  'fe80::/10',
  'fd00:ec2::/32',
  'fd20:ce::254/128',
  '100.100.100.200/32',
].map((range) => ipaddr.parseCIDR(range));

/** With the IPv4 address that it stands for, where it is mapped, translated or tunnelled. */
function formsOf(address: ipaddr.IPv4 | ipaddr.IPv6): (ipaddr.IPv4 | ipaddr.IPv6)[] {
  const at = { ipv4Mapped: 12, rfc6145: 12, rfc6052: 12, '6to4': 2 }[address.range() as string];
  return at === undefined
    ? [address]
    : [address, ipaddr.fromByteArray(address.toByteArray().slice(at, at + 4))];
}

export function isForbidden(text: string): boolean {
  const bare = text.replaceAll(/^\[|\]$|%.*/g, '');
  if (!ipaddr.isValid(bare)) return false;
  return formsOf(ipaddr.parse(bare)).some((form) =>
    FORBIDDEN.some(([start, bits]) => form.kind() === start.kind() && form.match(start, bits)),
  );
}

function refusal(what: string): InputError {
  return new InputError(`${what} a link-local or cloud metadata address, and no request is ever sent to one`);
}

/** Throws, with the reason, where no request may go to this URL. It holds for each hop, redirects and token services too. */
export function checkAddress(url: URL, { allowHttp, allowedHosts }: HostPolicy): void {
  if (isForbidden(url.hostname)) throw refusal(`${url.hostname} is`);
  if (allowedHosts && !allowedHosts.some((pattern) => matchesHost(pattern, url)))
    throw new InputError(`${url.host} is not among the --allowed-hosts (${firstFew(allowedHosts, 10)}).`, {
      remedy: 'Use one that is, or have an admin add it.',
    });
  checkWebLink(url, allowHttp);
}

/** The addresses of a name, of which none is forbidden. The connection must go to these, or the name could change its answer. */
export async function resolveChecked(hostname: string, resolve: Resolver): Promise<HostAddress[]> {
  const addresses = await resolve(hostname);
  if (addresses.some(({ address }) => isForbidden(address))) throw refusal(`${hostname} resolves to`);
  return addresses;
}
