// The reasons for which a release is held although the API server would take it: someone's data would be lost or stranded.
import { describeObject, describePath, summarise } from '../../../api/describe.ts';
import { isCrd, isNamespace, isPermanentNamespace, isWorkload, keysOf } from '../../../api/inventory.ts';
import type { Manifest, Release } from '../../../api/kinds.ts';
import { defaultCrOf, inventoryOf, moduleOf, ownsDefaultCr, sharedKeys } from '../../../api/manifest.ts';
import { ANNOTATION, MODULE_NAMESPACE } from '../../../api/names.ts';
import {
  foreignFinalizers,
  headerOf,
  isTerminating,
  kindKey,
  kindOf,
  type KubeObject,
  listAt,
  objectKey,
  type ObjectRef,
  refKey,
  refOf,
} from '../../../api/object.ts';
import type { ObjectReader } from '../../../api/reader.ts';
import { type Crd, CRDS, schemasOf } from '../../../api/resources.ts';
import {
  accountsInUse,
  lastWorkloads,
  lostConverter,
  stopsConverting,
  type Transition,
} from '../../../apply/decide/dependencies.ts';
import { crdsAmong, placeOf, type Target } from '../../../apply/decide/plan.ts';
import { isAppliedByUs } from '../../../apply/delete.ts';
import { lostField } from '../../../apply/schema/lost-fields.ts';
import { sameJson } from '../../../base/json.ts';
import { mapParallel } from '../../../base/map-parallel.ts';
import { Cluster } from '../../../kube/cluster.ts';
import { isMadeByPlatform } from '../../../protection/contents.ts';
import { sortByOrigin } from '../../../protection/ownership.ts';
import { isCreateOnce, whyRetained } from '../../../protection/retention.ts';
import { blockersIn } from '../../../protection/usage.ts';
import { firstFew, them } from '../../../text/wording.ts';
import { goingInPrune } from '../decide/drops.ts';
import { footprintOf, usageAmong } from '../decide/footprint.ts';

export interface DataHold {
  /** For programs and tests. */
  id: 'manager-dropped' | 'users-object' | 'crd-drops-fields' | 'conversion-dropped';
  /** Continues "the version is held:". */
  fact: string;
  remedy: string;
  /** The objects whose change may end the hold. */
  awaits: ObjectRef[];
}

/** A release that is about to be applied. */
export interface Proposal {
  manifest: Manifest;
  /** All Manifests of the cluster. */
  all: readonly Manifest[];
  release: Release;
  targets: readonly Target[];
}

function isAnnotated({ metadata }: KubeObject, key: string): boolean {
  return metadata.annotations?.[key] === 'true';
}

function toAdopt(objects: readonly KubeObject[]): string {
  return `annotate ${them(objects)} ${ANNOTATION.adopt}=true`;
}

async function readTransition(
  { manifest, all, targets }: Proposal,
  reader: ObjectReader,
): Promise<Transition> {
  const { refs } = goingInPrune(
    manifest,
    targets.map(({ ref }) => ref),
    all,
  );
  const serving = refs.filter(
    (ref) => isWorkload(ref) || ['Service', 'ServiceAccount'].includes(kindKey(ref)),
  );
  const dropped = (await mapParallel(serving, (ref) => reader.read(ref))).filter(
    (object) => object !== undefined,
  );
  return { dropped, next: targets.map(({ object }) => object) };
}

/** What the release lacks, and a dropped object that may be let go of by an annotation. */
async function findMissingManager(
  { manifest, release: { manager } }: Proposal,
  transition: Transition,
  reader: ObjectReader,
): Promise<{ lack: string; optional?: KubeObject } | undefined> {
  const { dropped, next } = transition;
  const old = manifest.status?.installed?.manager;
  const among = (objects: readonly KubeObject[], wanted: Release['manager']): KubeObject | undefined =>
    objects.find(({ kind, metadata }) => kind === wanted?.kind && metadata.name === wanted.name);
  if (manager && !among(next, manager)) {
    // An operator may make that workload itself.
    const at = { ...manager, namespace: manager.namespace || MODULE_NAMESPACE };
    const isMadeElsewhere = !among(dropped, manager) && (sameJson(manager, old) || (await reader.get(at)));
    if (!isMadeElsewhere)
      return { lack: `it has no ${manager.kind} ${manager.name}, which spec.manager names` };
  }
  const last = lastWorkloads(transition);
  if (last.length > 0) return { lack: `it has no workload, and would delete ${summarise(last)}` };

  const known = keysOf(inventoryOf(manifest));
  const hasSuccessor = next.some((object) => isWorkload(kindOf(object)) && !known.has(objectKey(object)));
  const optional = [hasSuccessor ? undefined : among(dropped, old), ...accountsInUse(transition)].find(
    (object) => object && !isAnnotated(object, ANNOTATION.allowDeletion),
  );
  if (!optional) return undefined;
  const role = isWorkload(kindOf(optional))
    ? 'the manager, and adds no other workload'
    : 'as which its workloads run';
  return { lack: `it drops ${describeObject(optional)}, ${role}`, optional };
}

async function managerHolds(
  proposal: Proposal,
  transition: Transition,
  reader: ObjectReader,
): Promise<DataHold[]> {
  const missing = await findMissingManager(proposal, transition, reader);
  if (!missing) return [];
  const usage = await usageAmong(proposal.all, proposal.manifest, reader);
  const { defaultCr } = usage;
  const needing = [
    ...(defaultCr && foreignFinalizers(defaultCr).length > 0 ? [defaultCr] : []),
    ...blockersIn(usage),
  ];
  if (needing.length === 0) return [];
  const { lack, optional } = missing;
  const otherwise = optional ? ` If that is intended, annotate it ${ANNOTATION.allowDeletion}=true.` : '';
  return [
    {
      id: 'manager-dropped',
      fact: `${lack}, while the manager is needed by ${summarise(needing)}`,
      remedy: `The manifest may be cut short: correct it.${otherwise}`,
      awaits: [...(optional ? [optional] : []), ...needing].map(refOf),
    },
  ];
}

/** The default CR counts where the installed version has none, since a removal would delete it. */
async function newObjects(
  { manifest, all, release, targets }: Proposal,
  cluster: Cluster,
): Promise<ObjectRef[]> {
  const { metadata, status } = manifest;
  const known = new Set([...keysOf(inventoryOf(manifest)), ...sharedKeys(manifest, all)]);
  // These are neither changed nor deleted.
  const isSafe = ({ ref, object }: Target): boolean =>
    isNamespace(ref)
      ? isPermanentNamespace(ref.name, metadata.namespace ?? '')
      : kindKey(ref) === 'Secret' && isCreateOnce(object) && whyRetained(object, 'prune') !== undefined;
  const added = targets
    .filter((target) => !known.has(refKey(target.ref)) && !isSafe(target))
    .map(({ ref }) => ref);
  const isFirst = ownsDefaultCr(manifest) && !status?.defaultResource && !defaultCrOf(status?.installed);
  const defaultCr = isFirst ? defaultCrOf(release) : undefined;
  const resource = defaultCr && (await cluster.discovery.served(defaultCr));
  return defaultCr && resource ? [...added, placeOf(defaultCr, resource)] : added;
}

async function takeoverHolds(proposal: Proposal, cluster: Cluster): Promise<DataHold[]> {
  const { manifest } = proposal;
  const live = await mapParallel(await newObjects(proposal, cluster), (ref) => cluster.live.get(ref));
  const wasOurs = (object: KubeObject): boolean => {
    const from = object.metadata.annotations?.[ANNOTATION.retainedFrom];
    return from === undefined ? isAppliedByUs(object) : from === moduleOf(manifest);
  };
  const present = live
    .filter((object) => object !== undefined)
    .filter(
      (o) => !isTerminating(o) && !isAnnotated(o, ANNOTATION.adopt) && !isMadeByPlatform(o) && !wasOurs(o),
    );
  const { user } = await sortByOrigin(present, footprintOf(manifest), cluster.live);
  if (user.length === 0) return [];
  const loss = `which overwrites the fields that it sets, and may delete ${them(user)} in a rollback or a removal`;
  return [
    {
      id: 'users-object',
      fact: `it starts to ship ${summarise(user)}, which someone else made`,
      remedy: `Patch the module to use another name. Or, to hand ${them(user)} over to the module, ${loss}, ${toAdopt(user)}.`,
      awaits: user.map(refOf),
    },
  ];
}

/** Only for CRDs that are new to the module. Its own are its author's to change, and objects that no longer fit are reported as misfits. */
async function fieldHolds({ manifest, targets }: Proposal, reader: ObjectReader): Promise<DataHold[]> {
  const [shipped, own] = [keysOf(targets.map(({ ref }) => ref)), keysOf(inventoryOf(manifest))];
  const holds = await mapParallel(
    crdsAmong(targets.map(({ object }) => object)).filter((crd) => !own.has(objectKey(crd))),
    async (crd): Promise<DataHold[]> => {
      const live = (await reader.read(refOf(crd))) as Crd | undefined;
      if (!live || isAnnotated(live, ANNOTATION.adopt) || sameJson(schemasOf(live), schemasOf(crd)))
        return [];
      const kind = await reader.definedBy(crd.metadata.name);
      const all = kind
        ? await reader.listWhole(kind, (o) => ({ ...headerOf(o), lost: lostField(o, crd) }))
        : [];
      const losing = all.filter((object) => object.lost && !shipped.has(objectKey(object)));
      if (losing.length === 0) return [];
      const fields = firstFew([...new Set(losing.map(({ lost = [] }) => describePath(lost)))].toSorted());
      return [
        {
          id: 'crd-drops-fields',
          fact: `its ${describeObject(crd)} lacks ${fields}, which the cluster's has, and which would be lost from ${summarise(losing)}`,
          remedy: `Leave the CRD out with a patch ($patch: delete). Or, to accept the loss, ${toAdopt([live])}.`,
          awaits: [live, ...losing].map(refOf),
        },
      ];
    },
  );
  return holds.flat();
}

async function conversionHolds(
  { targets }: Proposal,
  transition: Transition,
  reader: ObjectReader,
): Promise<DataHold[]> {
  const shipped = new Map(crdsAmong(transition.next).map((crd) => [crd.metadata.name, crd]));
  const trim = (crd: KubeObject): Crd => ({
    ...(crd as Crd),
    ...headerOf(crd),
    spec: { ...(crd as Crd).spec, versions: undefined },
  });
  // Anybody's CRD may be converted by the module, but all of them are worth reading only where something is dropped.
  const live =
    transition.dropped.length > 0
      ? await reader.listWhole(CRDS, trim)
      : await mapParallel(
          targets.filter(({ ref, object }) => isCrd(ref) && listAt(object, ['spec', 'versions']).length > 1),
          async ({ ref }) => (await reader.read(ref)) as Crd | undefined,
        );
  const holds = await mapParallel(
    live.filter((crd) => crd !== undefined),
    async (crd): Promise<DataHold[]> => {
      const next = shipped.get(crd.metadata.name);
      const lost = lostConverter(next ?? crd, transition);
      if (!lost && !(next && stopsConverting(crd, next))) return [];
      const kind = await reader.definedBy(crd.metadata.name);
      const objects = kind ? await reader.list(kind) : [];
      if (objects.length === 0) return [];
      const what = lost ? describeObject(lost) : 'spec.conversion';
      return [
        {
          id: 'conversion-dropped',
          fact: `it drops ${what}, without which ${describeObject(crd)} has no conversion webhook for ${summarise(objects)}`,
          remedy: `Keep shipping ${what} for as long as that CRD has objects.`,
          awaits: objects.map(refOf),
        },
      ];
    },
  );
  return holds.flat();
}

/** Rejects where anything cannot be read. */
export async function findDataHolds(proposal: Proposal, cluster: Cluster): Promise<DataHold[]> {
  const { live } = cluster;
  const transition = await readTransition(proposal, live);
  const isUpgrade = proposal.manifest.status?.installed !== undefined;
  return [
    ...(isUpgrade ? await managerHolds(proposal, transition, live) : []),
    ...(isUpgrade ? await takeoverHolds(proposal, cluster) : []),
    ...(await fieldHolds(proposal, live)),
    ...(await conversionHolds(proposal, transition, live)),
  ];
}
