import { once } from 'node:events';
import type { Server } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { messageOf } from '../problems/errors.ts';

export interface Address {
  host: string;
  port: number;
}

// Each means every address of both families, as it does to Kubernetes' own components.
const UNSPECIFIED = new Set(['0.0.0.0', '::']);

/** Resolves with the port in use, which the system picks where the address gives 0. */
export async function listen(server: Server, { host, port }: Address): Promise<number> {
  try {
    // With no host, Node takes IPv6 and IPv4, or IPv4 alone where the kernel has no IPv6.
    await once(server.listen(port, UNSPECIFIED.has(host) ? undefined : host), 'listening');
  } catch (error) {
    const message = `cannot listen on ${isIPv6(host) ? `[${host}]` : host}:${port}: ${messageOf(error)}.`;
    throw new Error(`${message} Choose another address or port.`, { cause: error });
  }
  return (server.address() as AddressInfo).port;
}

/** Gives requests in flight a moment to finish, then cuts what is left. */
export async function close(server: Server, graceMs: number = 2000): Promise<void> {
  const cut = setTimeout(() => server.closeAllConnections(), graceMs);
  await new Promise((resolve) => server.close(resolve));
  clearTimeout(cut);
}
