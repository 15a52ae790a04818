// Loopback ports that nobody else takes before a server has bound them, or while it restarts.
// They are below the range from which the system picks, and each test process has a block of its own.
import { once } from 'node:events';
import { createServer } from 'node:net';

const [FIRST, END, BLOCK] = [12_000, 32_000, 500];

async function take(port) {
  const server = createServer().unref();
  try {
    await once(server.listen(port, '127.0.0.1'), 'listening');
    return server;
  } catch (error) {
    if (error.code === 'EADDRINUSE') return undefined;
    throw error;
  }
}

/** The first port of a block is its lock, which the system gives back however this process ends. */
async function claimBlock() {
  for (let first = FIRST; first < END; first += BLOCK) if (await take(first)) return first;
  throw new Error(`Every block of ports from ${FIRST} to ${END} is taken. Run fewer tests at once.`);
}

let block;
let given = 0;

async function nextPort() {
  const first = await (block ??= claimBlock());
  for (let tries = 0; tries < BLOCK; tries++) {
    const port = first + 1 + (given++ % (BLOCK - 1));
    const server = await take(port);
    if (!server) continue;
    await once(server.close(), 'close');
    return port;
  }
  throw new Error(`Every port of the block at ${first} is in use.`);
}

export function reservePorts(count) {
  return Promise.all(Array.from({ length: count }, nextPort));
}
