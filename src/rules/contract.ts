import type { Kyma, Manifest, ModuleReleaseMeta, ModuleTemplate } from '../api/kinds.ts';
import type { ComponentName } from '../api/names.ts';
import type { FieldPath, GroupKind, KubeObject, ObjectRef } from '../api/object.ts';
import type { ObjectReader, WholeReader } from '../api/reader.ts';

export type Operation = 'CREATE' | 'UPDATE' | 'DELETE';
export type Severity = 'deny' | 'warn' | 'mutate';

/** One write to one object. */
export interface Change {
  operation: Operation;
  /** The name is empty where the API server is to generate it. */
  ref: ObjectRef;
  object?: KubeObject;
  oldObject?: KubeObject;
  fieldManager?: string;
}

/** Which cluster is being written to: one that manages itself, a control plane, or a control plane's runtime. */
export type Mode = 'single-cluster' | 'control-plane' | 'runtime';

/** How Modwarden is run. */
export interface Settings {
  readonly mode: Mode;
  /** The one namespace where Modwarden's kinds count. */
  readonly namespace: string;
  readonly allowHttp: boolean;
  /** The hosts that add-ons may ask. Left out, any. */
  readonly allowedHosts?: readonly string[];
  /** Its user name, where it runs as a ServiceAccount. The API server then keeps its requests from the webhooks. */
  readonly serviceAccount?: string;
}

/** Modwarden's own objects. */
export interface LifecycleView {
  kymas(): Promise<Kyma[]>;
  manifests(): Promise<Manifest[]>;
  releaseMetas(): Promise<ModuleReleaseMeta[]>;
  releaseMeta(name: string): Promise<ModuleReleaseMeta | undefined>;
  template(name: string): Promise<ModuleTemplate | undefined>;
}

/** The cluster, read-only: the live one, or files that stand for it. */
export interface ClusterView extends Settings, LifecycleView, ObjectReader {
  readonly whole: WholeReader;
  /** In a control plane: the cluster of this Kyma. Undefined where it has no Secret. */
  runtimeOf?(kyma: string): ObjectReader | undefined;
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
  /** The offending field of the changed object. */
  path?: FieldPath;
  /** Where this case is graver or milder than the contract's default. */
  severity?: Severity;
  /** Puts it right, where the severity is `mutate`. */
  patch?: JsonPatchOperation[];
}

/** Requests that a contract must see. The API server sends us no others. */
export interface Trigger {
  /** A kind, or the name of the CRD that defines it. */
  on: GroupKind | string;
  operations: readonly Operation[];
  /** A CEL expression that narrows it further. */
  when?: string;
  /** For Modwarden's own kinds: those outside its namespace, instead of those inside. */
  elsewhere?: boolean;
}

/** One named rule. It is a pure function of a change and a view, so it gives one verdict wherever it runs. */
export interface Contract {
  id: string;
  /** One line: when it fires. */
  summary: string;
  severity: Severity;
  /** From `--contract`. It holds for every finding, whatever severity that would have had. */
  override?: Severity;
  /** The add-on whose webhooks run it. Left out, it is the core's. */
  addOn?: Exclude<ComponentName, 'modules'>;
  /** Where it applies; by default, everywhere. */
  modes?: readonly Mode[];
  /** It sees only these. */
  operations: readonly Operation[];
  /**
   * By default it judges from watch caches, and again uncached before it reports anything. `live` never
   * uses them, where a stale pass would lose data; `cached` never asks twice, for a mere word of warning.
   */
  reads?: 'live' | 'cached';
  /** It needs to know only which versions are installed, which the earlier files tell well enough. */
  needsOnlyVersions?: boolean;
  triggers(manifests: readonly Manifest[], settings: Settings): Trigger[];
  judge(change: Change, view: ClusterView): Promise<Finding[]>;
}
