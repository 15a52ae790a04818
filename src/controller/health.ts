import { createServer, type Server } from 'node:http';
import type { Registry } from 'prom-client';
import { messageOf } from '../problems/errors.ts';

/** Each gives the reason why not, or undefined. */
export interface Readiness {
  /** For `/readyz`: everything works, end to end. */
  problem(): string | undefined;
  /** For `/readyz?serving`, the pod's probe: it can take requests. */
  notServing(): string | undefined;
}

export function healthServer(readiness: Readiness, metrics: Registry): Server {
  return createServer((request, response) => {
    const reply = (status: number, text: string, type: string = 'text/plain; charset=utf-8'): void => {
      response.writeHead(status, { 'content-type': type }).end(`${text.trimEnd()}\n`);
    };
    const [path, query] = (request.url ?? '').split('?');
    if (path === '/healthz') return reply(200, 'ok');
    if (path === '/metrics') {
      return void metrics.metrics().then(
        (text) => reply(200, text, metrics.contentType),
        (error: unknown) => reply(500, messageOf(error)),
      );
    }
    if (path !== '/readyz') return reply(404, 'not found; try /metrics, /healthz or /readyz');
    const reason = new URLSearchParams(query).has('serving') ? readiness.notServing() : readiness.problem();
    return reason === undefined ? reply(200, 'ok') : reply(503, reason);
  });
}
