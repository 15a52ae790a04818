// When a monitor polls next.
import { backoffDelay } from '../controller/clock.ts';
import type { Trouble } from './spec/monitor.ts';

const FIRST_RETRY_MS = 2000;
// What is wrong inside the cluster costs no request outside to look at again, and is often mended within seconds.
const LONGEST_INSIDE_MS = 30_000;
const INSIDE: readonly Trouble[] = ['FieldTaken', 'TargetMissing', 'SecretUnusable'];

export interface Standing {
  intervalMs: number;
  /** In a row, with the last one's reason. */
  failures: number;
  trouble?: Trouble;
}

export function periodOf({ intervalMs, failures, trouble }: Standing): number {
  // A source that is behind answers well, and asking it more often would not help.
  if (trouble === undefined || trouble === 'SourceBehind') return intervalMs;
  const longestMs = INSIDE.includes(trouble) ? LONGEST_INSIDE_MS : Math.max(intervalMs, LONGEST_INSIDE_MS);
  return backoffDelay({ firstMs: FIRST_RETRY_MS, longestMs }, failures);
}

/**
 * The first moment after `after` on a grid of this period. The offset is the jitter. It is drawn once for each address,
 * so that the load is spread, and yet those who ask the same fall due together and can share a request.
 */
export function nextTick(after: number, periodMs: number, offset: number): number {
  return offset + (Math.floor((after - offset) / periodMs) + 1) * periodMs;
}
