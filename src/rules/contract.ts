import type { Kyma, Manifest, ModuleReleaseMeta, ModuleTemplate } from '../api/kinds.ts';
import type { ComponentName } from '../api/names.ts';
import type { FieldPath, GroupKind, KubeObject, ObjectRef } from '../api/object.ts';
import type { ObjectReader, WholeReader } from '../api/reader.ts';
import type { Explanation } from '../problems/problem.ts';
import type { Footprint } from '../protection/footprint.ts';
import type { OperatorMap } from '../protection/operators/discover.ts';
import type { OperatorReader } from '../protection/operators/use.ts';
import type { Resource } from '../api/resources.ts';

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
  dryRun?: boolean;
  /** Whether the asker may list a kind in a namespace, or with '' in all. Missing where anything may be named. */
  mayList?: (kind: GroupKind, namespace: string) => Promise<boolean>;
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

/** All that an add-on's contracts read. */
export interface AddOnView extends Settings {
  readonly whole: WholeReader;
}

/** All that the deletion guards read: which operators there are, and the metadata of objects. */
export interface ProtectionView extends Settings, ObjectReader {
  footprints(): Promise<Footprint[]>;
}

/** All that the contracts for other installers' operators read. */
export interface OperatorsView extends Settings, Pick<ObjectReader, 'get'> {
  /** Only `serve protect` and `check` look for those operators. */
  readonly operators?: OperatorReader;
}

/** The cluster, read-only: the live one, or files that stand for it. */
export interface ClusterView extends AddOnView, ProtectionView, OperatorsView, LifecycleView {
  /** In a control plane: the cluster of this Kyma. Undefined where it has no Secret. */
  runtimeOf?(kyma: string): ObjectReader | undefined;
}

export interface JsonPatchOperation {
  op: 'add';
  path: string;
  value: unknown;
}

/** A problem with a change. Its reason is the id of the contract that finds it. */
export interface Finding extends Explanation {
  remedy: string;
  /** The message with no other object named, for where others read it too. Missing where it names none anyway. */
  unnamed?: string;
  /** The offending field of the changed object. */
  path?: FieldPath;
  /** Where this case is more or less severe than the contract's default. */
  severity?: Severity;
  /** Puts it right, where the severity is `mutate`. */
  patch?: JsonPatchOperation[];
}

/** Writes to one kind. Of the kinds in Modwarden's namespace, only the objects there count. */
export interface KindTrigger {
  on: GroupKind;
  operations: readonly Operation[];
  /** A CEL expression that spares the webhook some requests. `check` does not evaluate it. */
  when?: string | ((footprints: readonly Footprint[], settings: Settings) => string);
  /** The objects outside Modwarden's namespace count, instead of those inside. */
  elsewhere?: boolean;
}

/** Writes to kinds that depend on what is installed. A string is the name of the CRD that defines the kind. */
export interface OperatorTrigger {
  onEach(footprint: Footprint): { on: GroupKind | string; when?: string }[];
  operations: readonly Operation[];
}

/** A webhook apart from the component's main one, for writes that are selected, or fail, in another way. */
export interface OwnWebhook {
  name: string;
  /** Its writes fail while the component is down. */
  failClosed?: boolean;
  /** Only objects with these labels are sent. */
  labels?: Record<string, string>;
}

/** Writes to objects that operator discovery has found. */
export interface DiscoveryTrigger {
  onDiscovered(map: OperatorMap): { on: Resource; when?: string }[];
  /** Whether `onDiscovered` could ever name this kind. */
  covers(kind: GroupKind): boolean;
  operations: readonly Operation[];
  webhook?: OwnWebhook;
}

export type Trigger = KindTrigger | OperatorTrigger | DiscoveryTrigger;

/** One named rule. It writes nothing and reads only through its view, so it gives one verdict wherever it runs. */
export interface Contract<View = ClusterView> {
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
  /** The writes that it judges. The webhook rules are built from these, and it is shown no others. */
  triggers: readonly Trigger[];
  /**
   * By default it judges from watch caches, and again from the API server before it reports anything. `live` never
   * uses the caches, because a stale pass would lose data. `cached` does not ask again for a mere warning.
   */
  reads?: 'live' | 'cached';
  /** It needs to know only which versions are installed, which the earlier files tell well enough. */
  needsOnlyVersions?: boolean;
  judge(change: Change, view: View): Promise<Finding[]>;
}
