import { createServer, type Server } from 'node:http';
import type { Registry } from 'prom-client';
import { messageOf } from '../api/errors.ts';

/** Gives the reason why something is not ready, or undefined when it is. */
export type ReadinessCheck = () => string | undefined;

export function healthServer(checks: readonly ReadinessCheck[], metrics?: Registry): Server {
  return createServer((request, response) => {
    const reply = (status: number, text: string): void => {
      response.writeHead(status, { 'content-type': 'text/plain; charset=utf-8' }).end(`${text}\n`);
    };
    const [path] = (request.url ?? '').split('?');
    if (path === '/healthz') return reply(200, 'ok');
    if (path === '/metrics' && metrics) {
      const send = (text: string): unknown =>
        response.writeHead(200, { 'content-type': metrics.contentType }).end(text);
      return void metrics.metrics().then(send, (error: unknown) => reply(500, messageOf(error)));
    }
    if (path !== '/readyz') return reply(404, 'not found; try /metrics, /healthz or /readyz');
    const reasons = checks.flatMap((check) => check() ?? []);
    return reasons.length === 0 ? reply(200, 'ok') : reply(503, reasons.join('\n'));
  });
}
