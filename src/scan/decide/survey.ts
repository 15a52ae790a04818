// What `scan` has seen of a cluster. It keeps counts and a few objects of each kind, so any cluster fits in memory.
import { kubectl, summarise } from '../../api/describe.ts';
import {
  fieldAt,
  foreignFinalizers,
  kindKey,
  type KubeObject,
  type ObjectRef,
  splitApiVersion,
  withoutManagedFields,
} from '../../api/object.ts';
import { type Crd, RBAC_KINDS, SERVICES, WORKLOADS } from '../../api/resources.ts';
import type { Command } from '../../problems/command.ts';
import type { OperatorMap } from '../../protection/operators/discover.ts';
import type { CrdFact } from '../../protection/operators/facts.ts';
import type { Installer } from '../../protection/operators/installer.ts';
import type { Use } from '../../protection/operators/use.ts';
import { them } from '../../text/wording.ts';

/** A finding has commands for at most this many objects. */
export const SAMPLE_SIZE = 20;

export interface Sample {
  count: number;
  first: KubeObject[];
}

/** The objects of one kind. */
export interface Tally {
  byNamespace: Map<string, number>;
  /** Those with a finalizer that is not Kubernetes' own. */
  finalized: Sample;
  /** Those that have been terminating for too long. */
  stuck: Sample;
  /** How many objects name each version in their managedFields. */
  writtenAt: Map<string, number>;
}

/** A Helm release or Flux Kustomization that would delete CRDs which are in use. */
export interface Uninstall {
  installer: Installer;
  crds: readonly CrdFact[];
  /** When it is itself deleted, or when it prunes what its files no longer have. */
  when: readonly ('deleted' | 'pruning')[];
  use: Omit<Use, 'isSure'>;
}

export interface ClusterScan {
  map: OperatorMap;
  /** By kind. One that could not be listed is in `unseen` instead, with the reason. */
  tallies: ReadonlyMap<string, Tally>;
  unseen: ReadonlyMap<string, string>;
  uninstalls: readonly Uninstall[];
  /** The keys of the Services that lead to no workload, and to no pod either. */
  withoutPods: ReadonlySet<string>;
  notes: readonly string[];
}

export const SCAN_RULES = [
  {
    id: 'uninstall-deletes-data',
    summary: 'A Helm release or a Flux Kustomization would take a CRD in use with it',
  },
  { id: 'no-controller', summary: 'Objects have finalizers, and their operator is gone or scaled to zero' },
  { id: 'stuck-deletion', summary: 'An object or Namespace has been terminating for a long time' },
  { id: 'dead-webhook', summary: 'A fail-closed webhook, conversion webhook or APIService leads nowhere' },
  {
    id: 'old-stored-version',
    summary: 'Objects are stored or managed at a version that is not the storage version',
  },
] as const;

/** `advice` leads up to the commands. */
export interface Mending {
  advice: string;
  commands: readonly Command[];
}

export interface ScanFinding extends Mending {
  id: (typeof SCAN_RULES)[number]['id'];
  /** `deny` where something is broken now, and `warn` where it could break. */
  severity: 'deny' | 'warn';
  about: ObjectRef;
  message: string;
}

export function emptyTally(): Tally {
  return {
    byNamespace: new Map(),
    finalized: { count: 0, first: [] },
    stuck: { count: 0, first: [] },
    writtenAt: new Map(),
  };
}

function increment(counts: Map<string, number>, key: string): void {
  counts.set(key, (counts.get(key) ?? 0) + 1);
}

function take(sample: Sample, object: KubeObject): void {
  if (sample.count++ < SAMPLE_SIZE) sample.first.push(withoutManagedFields(object));
}

export function addToTally(tally: Tally, object: KubeObject, stuckSince: number): void {
  const { namespace = '', deletionTimestamp = '', managedFields = [] } = object.metadata;
  increment(tally.byNamespace, namespace);
  if (foreignFinalizers(object).length > 0) take(tally.finalized, object);
  if (Date.parse(deletionTimestamp) < stuckSince) take(tally.stuck, object);
  for (const version of new Set(managedFields.map(({ apiVersion = '' }) => apiVersion)))
    increment(tally.writtenAt, splitApiVersion(version).version);
}

export function kindKeyOf({ spec }: Crd): string {
  return kindKey({ group: spec.group, kind: spec.names.kind });
}

/** In these namespaces, or in all. Undefined where the objects could not be listed. */
export function countOf(
  crd: Crd,
  { tallies }: Pick<ClusterScan, 'tallies'>,
  namespaces?: readonly string[],
): number | undefined {
  const tally = tallies.get(kindKeyOf(crd));
  return (
    tally &&
    [...tally.byNamespace].reduce(
      (sum, [name, count]) => sum + ((namespaces?.includes(name) ?? true) ? count : 0),
      0,
    )
  );
}

export function describeSample({ count, first }: Sample): string {
  return count > first.length ? `${summarise(first)} and ${count - first.length} others` : summarise(first);
}

export function isScaledDown(workload: KubeObject): boolean {
  return fieldAt(workload, ['spec', 'replicas']) === 0;
}

export function scaleUp(workloads: readonly KubeObject[]): Mending {
  return {
    advice: `Scale ${them(workloads)} up again`,
    commands: workloads.map((workload) => kubectl('scale', [workload], '--replicas=1')),
  };
}

/** The kinds that say who serves a CRD, of those that could not be listed. */
export function unseenEvidence({ unseen }: ClusterScan): string[] {
  return [...WORKLOADS, ...RBAC_KINDS, SERVICES].map(kindKey).filter((kind) => unseen.has(kind));
}
