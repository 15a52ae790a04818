// What all monitors have in common.
import type { XStatic as Static } from 'typebox/schema';
import type { KubeObject } from '../../api/object.ts';
import type { monitorStackSchema } from '../../api/schemas/monitors.ts';

type AnyKind = Static<typeof monitorStackSchema>;
type Polling = Pick<AnyKind['spec'], 'interval' | 'timeout' | 'suspend' | 'secretRef'>;

export type MonitorStatus = NonNullable<AnyKind['status']>;

export interface Monitor<Spec = unknown> extends KubeObject {
  spec: Polling & Spec;
  status?: MonitorStatus;
}

/** The reasons of a Ready condition that is false. */
export type Trouble =
  | 'InvalidSpec'
  | 'FieldTaken'
  | 'TargetMissing'
  | 'TargetUnfit'
  | 'SecretUnusable'
  | 'SourceFailed'
  | 'SourceBehind'
  | 'ClusterFailed';

/** A poll that leaves its target alone. The message names the cause and the remedy. */
export class Halt extends Error {
  readonly reason: Trouble;

  constructor(reason: Trouble, message: string, options?: ErrorOptions) {
    super(message, options);
    this.reason = reason;
  }
}
