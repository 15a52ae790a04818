// The HTTP side of a review: its route, its body, and the errors that come before any contract.
import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import readBody from 'raw-body';
import { isRecord } from '../../src/base/json.ts';
import { REMOVE_WEBHOOKS } from '../../src/fleet/runtime-cleanup.ts';
import { InputError, messageOf } from '../../src/problems/errors.ts';
import { envelope, readReview } from '../../src/rules/review.ts';
import { oneLine } from '../../src/text/wording.ts';
import { type Phase, probeReply } from '../registration/phases.ts';
import { answerReview, type ReviewContext, type ReviewOptions } from './review.ts';

// An update carries the object twice, the API server takes 3 MiB for each, and the envelope is small.
const BODY_LIMIT_MIB = 7;
const ROUTE =
  /^(?<caller>\/(?:control-plane|runtimes\/(?<runtime>[^/?]+))\/(?<token>[^/?]+))?\/(?<phase>mutate|validate)(?<probe>\/probe)?\/?(?:\?|$)/;
// A runtime that does not exist gets the same answer as a wrong token.
const UNKNOWN_CALLER = `the control plane does not know this URL. If it has let this runtime go, run: ${REMOVE_WEBHOOKS}`;

/** Gives nothing for a wrong token. With no runtime named, the token must be the control plane's. */
export type Authenticator = (runtime: string | undefined, token: string) => ReviewContext | undefined;

export interface AppOptions extends ReviewContext, ReviewOptions {
  /** With one, there are no routes but those with a token. */
  authenticator?: Authenticator;
}

function send(response: ServerResponse, status: number, body: object | string): void {
  response.statusCode = status;
  response.setHeader(
    'content-type',
    `${typeof body === 'string' ? 'text/plain' : 'application/json'}; charset=utf-8`,
  );
  response.end(typeof body === 'string' ? body : JSON.stringify(body));
}

async function readJson(request: IncomingMessage): Promise<unknown> {
  const body = await readBody(request, {
    length: request.headers['content-length'],
    limit: BODY_LIMIT_MIB * 2 ** 20,
  });
  try {
    return JSON.parse(body.toString());
  } catch {
    // The parser's own message quotes the body.
    throw new InputError('the body is not valid JSON');
  }
}

function explainFailure(error: unknown): { status: number; message: string } {
  if (error instanceof InputError) return { status: 400, message: error.message };
  const status = isRecord(error) ? error.status : undefined;
  if (status === 413) return { status, message: `a review may be at most ${BODY_LIMIT_MIB} MiB` };
  return { status: typeof status === 'number' ? status : 500, message: messageOf(error) };
}

async function serve(options: AppOptions, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const { authenticator } = options;
  const { caller, runtime, token = '', phase, probe } = ROUTE.exec(request.url ?? '')?.groups ?? {};
  if (phase === undefined || Boolean(caller) !== Boolean(authenticator)) {
    const where = authenticator ? 'the URL that was registered' : '/validate or /mutate';
    return send(response, 404, { message: `reviews go to ${where}` });
  }
  const context = authenticator ? authenticator(runtime, token) : options;
  // Before the body is read, and as plain text, which is all that an API server passes on to its user.
  if (!context) return send(response, 403, UNKNOWN_CALLER);
  if (request.method !== 'POST')
    return send(response.setHeader('allow', 'POST'), 405, { message: 'POST a review here' });
  if (!/^application\/json\s*(;|$)/i.test(request.headers['content-type'] ?? ''))
    return send(response, 415, { message: 'send an AdmissionReview as application/json' });
  const review = readReview(await readJson(request));
  const reply = probe
    ? envelope(review.uid, { allowed: true, warnings: [probeReply(phase as Phase)] })
    : await answerReview(review, phase as Phase, context, options);
  return send(response, 200, reply);
}

export function admissionApp(options: AppOptions): RequestListener {
  return (request, response) =>
    void serve(options, request, response).catch((error: unknown) => {
      const { status, message } = explainFailure(error);
      options.log.warn({ status }, oneLine(message, 500));
      // The rest of a body that is too large must be read, or the client may miss the answer.
      request.resume();
      send(response, status, { message });
    });
}
