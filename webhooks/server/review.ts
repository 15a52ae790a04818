// Judges one review, and records what came of it.
import type { Log } from '../../src/controller/log.ts';
import { listingRights } from '../../src/kube/access.ts';
import type { Cluster } from '../../src/kube/cluster.ts';
import { messageOf } from '../../src/problems/errors.ts';
import type { Change, Contract } from '../../src/rules/contract.ts';
import { judge, type Verdict, type Views } from '../../src/rules/judge.ts';
import { type Review, writeReply } from '../../src/rules/review.ts';
import { type Phase, phaseOf, TIMEOUT_SECONDS } from '../registration/phases.ts';
import type { AdmissionMetrics } from './metrics.ts';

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

export interface ReviewOptions {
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

export async function answerReview(
  { uid, user, change: sent }: Review,
  phase: Phase,
  { views, cluster, adapt, about, contracts: all }: ReviewContext,
  { log, metrics, warnsOfDenials, onDenial, deadlineMs = (TIMEOUT_SECONDS - 2) * 1000 }: ReviewOptions,
): Promise<object> {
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
  return writeReply(uid, verdicts, warnsOfDenials);
}
