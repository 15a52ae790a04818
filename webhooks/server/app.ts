import express, { type ErrorRequestHandler, type Express, type RequestHandler } from 'express';
import { isRecord } from '../../src/base/json.ts';
import type { Log } from '../../src/controller/log.ts';
import { REMOVE_WEBHOOKS } from '../../src/fleet/runtime-cleanup.ts';
import { listingRights } from '../../src/kube/access.ts';
import type { Cluster } from '../../src/kube/cluster.ts';
import { InputError, messageOf } from '../../src/problems/errors.ts';
import type { Change, Contract } from '../../src/rules/contract.ts';
import { judge, type Verdict, type Views } from '../../src/rules/judge.ts';
import { envelope, readReview, writeReply } from '../../src/rules/review.ts';
import { oneLine } from '../../src/text/wording.ts';
import { type Phase, phaseOf, PHASES, probeReply, TIMEOUT_SECONDS } from '../registration/phases.ts';
import type { AdmissionMetrics } from './metrics.ts';

// An update carries the object twice, the API server takes 3 MiB for each, and the envelope is small.
const BODY_LIMIT_MIB = 7;

/** What one caller's reviews are judged by. */
export interface ReviewContext {
  contracts: readonly Contract[];
  views: Views;
  /** The cluster that sends them, which knows what each user may list. */
  cluster: Pick<Cluster, 'client' | 'discovery'>;
  adapt?: (change: Change) => Change;
  /** For the log. */
  about?: object;
}

/** Gives nothing for a wrong token. With no runtime named, the token must be the control plane's. */
export type Authenticator = (runtime: string | undefined, token: string) => ReviewContext | undefined;

export interface AppOptions extends ReviewContext {
  /** With one, there are no routes but those with a token. */
  authenticator?: Authenticator;
  log: Log;
  metrics?: AdmissionMetrics;
  /** Short of the API server's timeout, so that the user hears why from us. */
  deadlineMs?: number;
  warnsOfDenials?: boolean;
  onDenial?: (change: Change, denial: Verdict) => void;
}

function outcomeOf(verdicts: readonly Verdict[]): 'allowed' | 'denied' | 'error' {
  if (verdicts.some((verdict) => 'cause' in verdict)) return 'error';
  return verdicts.some(({ severity }) => severity === 'deny') ? 'denied' : 'allowed';
}

function reviewer(
  phase: Phase,
  { log, metrics, warnsOfDenials, onDenial, deadlineMs = (TIMEOUT_SECONDS - 2) * 1000 }: AppOptions,
): RequestHandler {
  return async (request, response) => {
    const { uid, user, change: sent } = readReview(request.body);
    const { views, cluster, adapt, about, contracts: all } = response.locals.context as ReviewContext;
    const contracts = all.filter((contract) => phaseOf(contract) === phase);
    const mayList = listingRights(cluster, user, (error) =>
      log.warn(
        { ...about, uid, error: messageOf(error) },
        'cannot ask what the user may list, so objects are only counted',
      ),
    );
    const change = sent && { ...(adapt?.(sent) ?? sent), mayList };
    const begun = performance.now();
    let timer: NodeJS.Timeout | undefined;
    const deadline = new Promise<never>((_, reject) => {
      timer = setTimeout(() => reject(new Error(`no answer within ${deadlineMs / 1000} s`)), deadlineMs);
    });
    const verdicts = change ? await judge(contracts, change, views, deadline, metrics?.contract) : [];
    clearTimeout(timer);
    metrics?.review(phase, outcomeOf(verdicts), (performance.now() - begun) / 1000);

    for (const { id, severity, message, cause } of verdicts) {
      if (cause === undefined) log.info({ ...about, uid, contract: id, severity }, message);
      else log.error({ ...about, uid, contract: id, err: cause }, message);
    }
    const denial = verdicts.find(({ severity }) => severity === 'deny');
    if (change && denial && !change.dryRun) onDenial?.(change, denial);
    response.json(writeReply(uid, verdicts, warnsOfDenials));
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

// Before the body is read. A runtime that does not exist gets the same answer as a wrong token.
const UNKNOWN_CALLER = `the control plane does not know this URL. If it has let this runtime go, run: ${REMOVE_WEBHOOKS}`;

function authenticate(options: AppOptions): RequestHandler {
  return (request, response, next) => {
    const { runtime, token = '' } = request.params as Record<string, string | undefined>;
    response.locals.context = options.authenticator ? options.authenticator(runtime, token) : options;
    if (response.locals.context) next();
    // As plain text, which is all that an API server passes on to its user.
    else response.status(403).type('text').send(UNKNOWN_CALLER);
  };
}

export function admissionApp(options: AppOptions): Express {
  const app = express().disable('x-powered-by').disable('etag');
  const body = [authenticate(options), requireJson, express.json({ limit: BODY_LIMIT_MIB * 2 ** 20 })];
  const routes = options.authenticator ? ['/control-plane/:token', '/runtimes/:runtime/:token'] : [''];
  for (const phase of PHASES) {
    const paths = (end: string): string[] => routes.map((route) => `${route}/${phase}${end}`);
    app.all(paths(''), body, reviewer(phase, options));
    app.all(paths('/probe'), ...body, (request, response) => {
      response.json(envelope(readReview(request.body).uid, { allowed: true, warnings: [probeReply(phase)] }));
    });
  }
  app.use((_request, response) => {
    response.status(404).json({
      message: `reviews go to ${options.authenticator ? 'the URL that was registered' : '/validate or /mutate'}`,
    });
  });
  const onError: ErrorRequestHandler = (error, _request, response, _next) => {
    const { status, message } = explainFailure(error);
    options.log.warn({ status }, oneLine(message, 500));
    response.status(status).json({ message });
  };
  return app.use(onError);
}
