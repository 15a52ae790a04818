// When a monitor polls next.
import { backoffDelay } from '../controller/clock.ts';
import type { PollFailure } from './spec/monitor.ts';

const FIRST_RETRY_MS = 2000;
// Retrying these costs no request to the source, and they are often fixed within seconds.
const LONGEST_LOCAL_MS = 30_000;
const LOCAL_FAILURES: readonly PollFailure[] = ['FieldTaken', 'TargetMissing', 'SecretUnusable'];

/** `failures` counts the failed polls in a row, and `reason` is that of the last one. */
export function periodOf(intervalMs: number, failures: number, reason?: PollFailure): number {
  // A source that is behind is healthy, and polling it more often would not help.
  if (reason === undefined || reason === 'SourceBehind') return intervalMs;
  const longestMs = LOCAL_FAILURES.includes(reason)
    ? LONGEST_LOCAL_MS
    : Math.max(intervalMs, LONGEST_LOCAL_MS);
  return backoffDelay({ firstMs: FIRST_RETRY_MS, longestMs }, failures);
}

/**
 * The first moment after `after` on a grid of this period. The offset is the jitter. It is drawn once for each address,
 * so that the load is spread, while monitors of the same address poll together and can share a request.
 */
export function nextTick(after: number, periodMs: number, offset: number): number {
  return offset + (Math.floor((after - offset) / periodMs) + 1) * periodMs;
}
