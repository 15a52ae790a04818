import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { messageOf } from '../problems/errors.ts';

export interface Address {
  host: string;
  port: number;
}

/** Resolves with the port in use, which the system picks where the address gives 0. */
export async function listen(server: Server, { host, port }: Address): Promise<number> {
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    const message = `cannot listen on ${host}:${port}: ${messageOf(error)}.`;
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
