import type { EventSpec } from '../../api/conditions.ts';
import { remedyFor } from '../../apply/failure.ts';
import { PatchMismatch } from '../../apply/patches/apply.ts';
import { isConflict } from '../../kube/api-error.ts';
import type { Cluster } from '../../kube/cluster.ts';
import { InputError, messageOf } from '../../problems/errors.ts';
import type { LifecycleScope } from '../cache.ts';
import type { Report } from './decide/report.ts';
import type { ManifestRecord } from './record.ts';

/** What the steps of one reconciliation of one module work with. */
export interface ReconcileContext {
  /** Modwarden's own objects, to read. A step may write only its record, and the inventory of an unmanaged module. */
  readonly lifecycle: Pick<
    LifecycleScope,
    'namespace' | 'client' | 'live' | 'allManifests' | 'whatIsBeingDeleted'
  >;
  /** Where the module runs. */
  readonly cluster: Cluster;
  readonly record: Pick<ManifestRecord, 'manifest' | 'write' | 'discard' | 'discarded'>;
  /** Records an Event on the Kyma, which outlives the Manifest. */
  readonly emit: (event: EventSpec) => Promise<void>;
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
  return { reason: 'RequestFailed', message: messageOf(error), remedy: remedyFor(error, 'the manifest') };
}
