import express, { type ErrorRequestHandler, type Express, type RequestHandler } from 'express';
import { InputError, messageOf } from '../src/api/errors.ts';
import { isRecord } from '../src/api/json.ts';
import { oneLine } from '../src/api/wording.ts';
import type { Log } from '../src/controller/log.ts';
import type { Contract } from '../src/rules/contract.ts';
import { judge, type Ruling, type Views } from '../src/rules/judge.ts';
import { envelope, readReview, writeReply } from '../src/rules/review.ts';
import type { AdmissionMetrics } from './metrics.ts';
import { type Phase, phaseOf, PHASES, probeReply, TIMEOUT_SECONDS } from './phases.ts';

// An update carries the object twice, the API server takes 3 MiB for each, and the envelope is small.
const BODY_LIMIT_MIB = 7;

export interface AppOptions {
  contracts: readonly Contract[];
  views: Views;
  log: Log;
  metrics?: AdmissionMetrics;
  /** Short of the API server's timeout, so that the user hears why from us. */
  deadlineMs?: number;
}

function outcomeOf(rulings: readonly Ruling[]): 'allowed' | 'denied' | 'error' {
  if (rulings.some((ruling) => 'error' in ruling)) return 'error';
  return rulings.some(({ severity }) => severity === 'deny') ? 'denied' : 'allowed';
}

function reviewer(
  phase: Phase,
  { contracts, views, log, metrics, deadlineMs = (TIMEOUT_SECONDS - 2) * 1000 }: AppOptions,
): RequestHandler {
  return async (request, response) => {
    const { uid, change } = readReview(request.body);
    const begun = performance.now();
    let timer: NodeJS.Timeout | undefined;
    const deadline = new Promise<never>((_, reject) => {
      timer = setTimeout(() => reject(new Error(`no answer within ${deadlineMs / 1000} s`)), deadlineMs);
    });
    const rulings = change ? await judge(contracts, change, views, deadline, metrics?.contract) : [];
    clearTimeout(timer);
    metrics?.review(phase, outcomeOf(rulings), (performance.now() - begun) / 1000);

    for (const { id, severity, message, error } of rulings) {
      if (error === undefined) log.info({ uid, contract: id, severity }, message);
      else log.error({ uid, contract: id, err: error }, message);
    }
    response.json(writeReply(uid, rulings));
  };
}

function explainFailure(error: unknown): { status: number; message: string } {
  if (error instanceof InputError) return { status: 400, message: error.message };
  const { status, type } = isRecord(error) ? error : { status: undefined, type: undefined };
  if (status === 413) return { status, message: `a review may be at most ${BODY_LIMIT_MIB} MiB` };
  // The parser's own message quotes the body.
  if (type === 'entity.parse.failed') return { status: 400, message: 'the body is not valid JSON' };
  return { status: typeof status === 'number' ? status : 500, message: messageOf(error) };
}

const requireJson: RequestHandler = (request, response, next) => {
  if (request.method !== 'POST')
    response.status(405).set('allow', 'POST').json({ message: 'POST a review here' });
  else if (request.is('application/json')) next();
  else response.status(415).json({ message: 'send an AdmissionReview as application/json' });
};

export function admissionApp(options: AppOptions): Express {
  const app = express().disable('x-powered-by').disable('etag');
  const body = [requireJson, express.json({ limit: BODY_LIMIT_MIB * 2 ** 20 })];
  for (const phase of PHASES) {
    const contracts = options.contracts.filter((contract) => phaseOf(contract) === phase);
    app.all(`/${phase}`, body, reviewer(phase, { ...options, contracts }));
    app.all(`/${phase}/probe`, ...body, (request, response) => {
      response.json(envelope(readReview(request.body).uid, { allowed: true, warnings: [probeReply(phase)] }));
    });
  }
  app.use((_request, response) => {
    response.status(404).json({ message: 'reviews go to /validate or /mutate' });
  });
  const onError: ErrorRequestHandler = (error, _request, response, _next) => {
    const { status, message } = explainFailure(error);
    options.log.warn({ status }, oneLine(message, 500));
    response.status(status).json({ message });
  };
  return app.use(onError);
}
