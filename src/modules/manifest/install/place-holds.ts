// Holds a release that would start its operator beside a running copy, or move it unasked.

import { summarise } from '../../../api/describe.ts';
import { keysOf } from '../../../api/inventory.ts';
import { adoptionCommand, inventoryOf, shippedBy } from '../../../api/manifest.ts';
import { ANNOTATION, MODULE_NAMESPACE } from '../../../api/names.ts';
import {
  fieldAt,
  type GroupKind,
  isAnnotated,
  isTerminating,
  kindOf,
  type KubeObject,
  objectKey,
  refKey,
  refOf,
  withField,
} from '../../../api/object.ts';
import type { ObjectReader } from '../../../api/reader.ts';
import { RBAC_KINDS, SERVICES, WORKLOADS } from '../../../api/resources.ts';
import { sameJson } from '../../../base/json.ts';
import { mapParallel } from '../../../base/map-parallel.ts';
import { discoverOperators } from '../../../protection/operators/discover.ts';
import {
  containersIn,
  crdDefining,
  type Fact,
  factOf,
  type Facts,
  factsAmong,
  isFactKind,
} from '../../../protection/operators/facts.ts';
import { them } from '../../../text/wording.ts';
import type { Proposal, ReleaseHold } from './holds.ts';

function imageNames(workload: KubeObject): string[] {
  return containersIn(workload).map((container) =>
    String(fieldAt(container, ['image'])).replace(/^.*\/|[:@][^/]*$/g, ''),
  );
}

/** The CRDs of which each workload is the sure server, by the workload's key. */
function servedAmong(facts: Facts): Map<string, string[]> {
  return new Map(
    discoverOperators(facts).operators.flatMap(({ managers }) =>
      managers.map(({ workload, serves }): [string, string[]] => [
        objectKey(workload),
        serves.filter(({ evidence }) => evidence !== 'rights').map(({ crd }) => crd.metadata.name),
      ]),
    ),
  );
}

async function secondCopyHolds(
  { manifest, targets, all }: Proposal,
  reader: ObjectReader,
): Promise<ReleaseHold[]> {
  const own = factsAmong(
    targets
      .map(({ object }) => object)
      .filter(isFactKind)
      .map(factOf),
  );
  const list = async (kinds: readonly GroupKind[]): Promise<Fact[]> =>
    (await mapParallel(kinds, (kind) => reader.listWhole(kind, factOf))).flat();
  const running = own.workloads.length === 0 ? [] : await list(WORKLOADS);
  const known = new Set(running.map(objectKey));
  const starting = own.workloads.filter((workload) => !known.has(objectKey(workload)));
  const ours = new Set([...own.workloads.map(objectKey), ...keysOf(all.flatMap(shippedBy))]);
  // What an operator makes for its users often shares its rights.
  const others = running.filter(
    (workload) =>
      !ours.has(objectKey(workload)) &&
      !isAnnotated(workload, ANNOTATION.allowSecondCopy) &&
      fieldAt(workload, ['spec', 'replicas']) !== 0 &&
      !isTerminating(workload) &&
      !workload.metadata.ownerReferences?.some((owner) => crdDefining(kindOf(owner), own)),
  );
  if (starting.length === 0 || others.length === 0) return [];

  // Its bindings may look for it in another namespace than it lands in. It is the same operator all the same.
  const unplaced = starting.map((workload) => withField(workload, ['metadata', 'namespace'], undefined));
  const toServe = new Set(
    [
      ...servedAmong({ ...own, workloads: unplaced }).values(),
      ...servedAmong({ ...own, workloads: starting }).values(),
    ].flat(),
  );
  const cluster = factsAmong(toServe.size === 0 ? [] : await list([...RBAC_KINDS, SERVICES]));
  const served = servedAmong({ ...cluster, crds: own.crds, workloads: others });
  const copies = others.filter(
    (other) =>
      served.get(objectKey(other))?.some((crd) => toServe.has(crd)) ||
      starting.some(
        (workload) =>
          workload.metadata.name === other.metadata.name && sameJson(imageNames(workload), imageNames(other)),
      ),
  );
  const [first] = copies;
  if (!first) return [];
  const { installer, metadata } = first;
  const fact = `it would start a second copy of the operator that runs as ${summarise(copies)}`;
  const both = `To run both, annotate ${them(copies)} ${ANNOTATION.allowSecondCopy}=true.`;
  const awaits = copies.map(refOf);
  if (installer.tool !== 'helm')
    return [
      {
        fact,
        awaits,
        remedy: `To take that over, publish it again with --target-namespace ${metadata.namespace} --replace. ${both}`,
      },
    ];
  const command = adoptionCommand(`${installer.namespace}/${installer.name}`, manifest);
  return [{ fact, awaits, remedy: `${both} To take the running one over instead, run`, command }];
}

/** A template that someone wrote by hand may have forgotten the annotation, and the operator would leave its data behind. */
function lostNamespaceHolds({ manifest, release, targets }: Proposal): ReleaseHold[] {
  const was = manifest.status?.installed?.targetNamespace;
  if (was === undefined || release.targetNamespace !== undefined) return [];
  const before = keysOf(inventoryOf(manifest));
  const moving = targets.some(
    ({ ref }) =>
      ref.namespace === MODULE_NAMESPACE &&
      !before.has(refKey(ref)) &&
      before.has(refKey({ ...ref, namespace: was })),
  );
  const fact = `its template has no ${ANNOTATION.targetNamespace}, so its objects would move from ${was} to ${MODULE_NAMESPACE}`;
  return moving
    ? [{ fact, remedy: `Set that annotation to ${was}, or to ${MODULE_NAMESPACE} to move them.`, awaits: [] }]
    : [];
}

export async function placeHolds(proposal: Proposal, reader: ObjectReader): Promise<ReleaseHold[]> {
  const { manifest } = proposal;
  const isFirst = manifest.status?.installed === undefined && inventoryOf(manifest).length === 0;
  return isFirst ? secondCopyHolds(proposal, reader) : lostNamespaceHolds(proposal);
}
