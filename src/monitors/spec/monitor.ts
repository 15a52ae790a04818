// What all monitors have in common.
import type { XStatic as Static } from 'typebox/schema';
import type { KubeObject } from '../../api/object.ts';
import type { monitorStackSchema } from '../../api/schemas/monitors.ts';
import { ProblemError } from '../../problems/errors.ts';

// These fields are the same in every monitor's schema, so any one of them will do.
type AnyKind = Static<typeof monitorStackSchema>;
type Polling = Pick<AnyKind['spec'], 'interval' | 'timeout' | 'suspend' | 'secretRef'>;

export type MonitorStatus = NonNullable<AnyKind['status']>;

export interface Monitor<Spec = unknown> extends KubeObject {
  spec: Polling & Spec;
  status?: MonitorStatus;
}

/** The reasons of a Ready condition that is false. */
export type PollFailure =
  | 'InvalidSpec'
  | 'FieldTaken'
  | 'TargetMissing'
  | 'TargetUnfit'
  | 'SecretUnusable'
  | 'SourceFailed'
  | 'SourceBehind'
  | 'ClusterFailed';

/** Why a poll left its target alone. */
export class PollError extends ProblemError<PollFailure> {}
