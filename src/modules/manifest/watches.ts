// The watches that wake one module: for drift, for readiness, and for whatever it is waiting on.
import { APPLIED, distinctKinds, keysOf, without } from '../../api/inventory.ts';
import type { Manifest } from '../../api/kinds.ts';
import { inventoryOf, isRemoving, shippedBy } from '../../api/manifest.ts';
import { type GroupKind, kindKey, objectKey, refKey } from '../../api/object.ts';
import type { ObjectFilter } from '../../api/reader.ts';
import { uniqueBy } from '../../base/collections.ts';
import { mapParallel } from '../../base/map-parallel.ts';
import type { ListOptions } from '../../kube/client.ts';
import { ALL_CRDS, type Cluster } from '../../kube/cluster.ts';
import { groupOfCrd } from '../../kube/discovery.ts';
import type { WatchListener } from '../../kube/watch-cache.ts';
import type { Subscription } from '../../kube/watches.ts';
import { attempt } from '../../problems/errors.ts';
import { declaredKinds } from '../../protection/footprint.ts';
import { kindsDefinedBy } from '../../protection/usage.ts';
import { footprintOf } from './decide/footprint.ts';
import { isDefaultCrDue } from './decide/lifecycle.ts';
import { type Report, stateOf } from './decide/report.ts';

// A wait ends only when all its objects have changed, so watching a few is enough: the next pass picks others.
const AWAITED = 5;

interface WantedWatch {
  kind: GroupKind;
  scope?: ListOptions;
  listener: WatchListener;
  wantsMore?: boolean;
}

export interface WatchContext {
  cluster: Cluster;
  /** Whether any module of the cluster has it in its inventory. Anyone can copy our label. */
  isApplied: ObjectFilter;
  /** The inventory has grown since the last subscriptions. */
  grew: boolean;
  wake: () => void;
}

async function awaitedKinds(cluster: Cluster, manifest: Manifest): Promise<GroupKind[]> {
  const [removing, misfits] = [isRemoving(manifest), manifest.status?.misfits ?? []];
  // While the module stays, only the CRDs that it has dropped are on their way out.
  const staying = removing ? new Set<string>() : keysOf(shippedBy(manifest));
  const departing = await attempt(() =>
    kindsDefinedBy(without(footprintOf(manifest).crds, staying), cluster.live),
  );
  const declared = removing || isDefaultCrDue(manifest) ? declaredKinds(footprintOf(manifest)) : [];
  return distinctKinds([...declared, ...(departing.known ? departing.value : []), ...misfits]);
}

/** Were each module under way woken by every CRD, enabling many at once would cost the square of their number. */
function onCrd(manifest: Manifest, reports: readonly Report[], wake: () => void): WatchListener {
  const isStuck = reports.some(
    ({ awaitsKind, reason }) => awaitsKind || ['Error', 'Warning'].includes(stateOf(reason)),
  );
  const footprint = footprintOf(manifest);
  const groups = new Set([
    ...[...inventoryOf(manifest), ...declaredKinds(footprint), ...footprint.managers].map(
      ({ group }) => group,
    ),
    ...footprint.crds.map(({ name }) => groupOfCrd(name)),
  ]);
  return (crd) => {
    if (!crd || isStuck || groups.has(groupOfCrd(crd.metadata.name))) wake();
  };
}

/** A kind that cannot be found now is left out: a change of CRDs, or the next periodic pass, brings it in. */
export async function subscriptionsOf(
  manifest: Manifest,
  reports: readonly Report[],
  { cluster, isApplied, grew, wake }: WatchContext,
): Promise<Subscription[]> {
  const inventory = inventoryOf(manifest);
  const own = keysOf(inventory);
  const onOwn: WatchListener = (object) => {
    if (!object || own.has(objectKey(object))) wake();
  };
  const awaited = reports.flatMap(({ awaits = [] }) => awaits.slice(0, AWAITED));
  const wants: WantedWatch[] = [
    ...uniqueBy(inventory, kindKey).map((kind) => ({
      kind,
      scope: { ...APPLIED, keeps: isApplied },
      listener: onOwn,
      wantsMore: grew,
    })),
    ...[...footprintOf(manifest).managers.filter((ref) => !own.has(refKey(ref))), ...awaited].map((ref) => ({
      kind: ref,
      scope: { namespace: ref.namespace, fieldSelector: `metadata.name=${ref.name}` },
      listener: wake,
    })),
    ...(await awaitedKinds(cluster, manifest)).map((kind) => ({ kind, listener: wake })),
  ];
  const subscriptions = await mapParallel(
    wants,
    async ({ kind, scope, ...rest }): Promise<Subscription[]> => {
      const resource = await cluster.discovery.locate(kind).catch(() => undefined);
      return resource ? [{ spec: { ...scope, resource, metadataOnly: true }, ...rest }] : [];
    },
  );
  const settled = manifest.status?.state === 'Ready';
  return [
    ...subscriptions.flat(),
    ...(settled ? [] : [{ spec: ALL_CRDS, listener: onCrd(manifest, reports, wake) }]),
  ];
}
