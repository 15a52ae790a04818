import { createServer, type Server } from 'node:http';

/** Gives the reason why something is not ready, or undefined when it is. */
export type ReadinessCheck = () => string | undefined;

export function healthServer(checks: readonly ReadinessCheck[]): Server {
  return createServer((request, response) => {
    const reply = (status: number, text: string): void => {
      response.writeHead(status, { 'content-type': 'text/plain; charset=utf-8' }).end(`${text}\n`);
    };
    const [path] = (request.url ?? '').split('?');
    if (path === '/healthz') return reply(200, 'ok');
    if (path !== '/readyz') return reply(404, 'not found; try /healthz or /readyz');
    const reasons = checks.flatMap((check) => check() ?? []);
    return reasons.length === 0 ? reply(200, 'ok') : reply(503, reasons.join('\n'));
  });
}
