import type { EventSpec } from '../../api/conditions.ts';
import { remedyFor } from '../../apply/failure.ts';
import { PatchMismatch } from '../../apply/patches/apply.ts';
import { isConflict } from '../../kube/api-error.ts';
import type { Cluster } from '../../kube/cluster.ts';
import { InputError, messageOf } from '../../problems/errors.ts';
import { sentence } from '../../text/wording.ts';
import type { LifecycleScope } from '../cache.ts';
import type { Report } from './decide/report.ts';
import type { ManifestRecord } from './record.ts';

/** What the parts of one pass over one module work with. */
export interface ReconcileContext {
  readonly lifecycle: LifecycleScope;
  /** Where the module runs. */
  readonly cluster: Cluster;
  readonly record: ManifestRecord;
  /** Records an Event on the Kyma, which outlives the Manifest. */
  readonly announce: (notice: EventSpec) => Promise<void>;
}

export interface Outcome {
  /** A step was taken, so the next one is due at once. */
  moved?: boolean;
  report?: Report;
}

/** A conflict is passed on: the remedy is to read again, and there is nothing to report. */
export function reportFailure(error: unknown): Report {
  if (isConflict(error)) throw error;
  if (error instanceof PatchMismatch) return { reason: 'PatchFailed', message: error.message };
  if (error instanceof InputError) return { reason: 'ApplyFailed', message: error.message };
  return {
    reason: 'RequestFailed',
    message: `${sentence(messageOf(error))} ${remedyFor(error, 'the manifest')}`,
  };
}
