import type { Manifest } from '../src/api/kinds.ts';
import type { GroupKind, KubeObject, ObjectRef } from '../src/api/object.ts';
import type { ObjectReader } from '../src/api/reader.ts';

export type Operation = 'CREATE' | 'UPDATE' | 'DELETE';
export type Severity = 'deny' | 'warn' | 'mutate';

/** One write to one object. */
export interface Change {
  operation: Operation;
  /** The name is empty where the API server is to generate it. */
  ref: ObjectRef;
  object?: KubeObject;
  oldObject?: KubeObject;
}

/** The cluster, read-only. */
export interface ClusterView extends ObjectReader {
  /** The one namespace where Modwarden's kinds count. */
  readonly namespace: string;
  manifests(): Promise<Manifest[]>;
}

export interface JsonPatchOperation {
  op: 'add';
  path: string;
  value: unknown;
}

export interface Finding {
  /** Names the objects and says what is wrong. */
  message: string;
  /** What to do about it. */
  remedy: string;
  /** Puts it right, where the contract's severity is `mutate`. */
  patch?: JsonPatchOperation[];
}

/** Requests that a contract must see. The API server sends us no others. */
export interface Trigger {
  kind: GroupKind;
  operations: Operation[];
  /** Only objects of this name. */
  name?: string;
}

/** One named rule. It is a pure function of a change and a view, so it gives one verdict wherever it runs. */
export interface Contract {
  id: string;
  severity: Severity;
  triggers(manifests: readonly Manifest[]): Trigger[];
  judge(change: Change, view: ClusterView): Promise<Finding[]>;
}
