// Holds a release for what it would take from users: their objects, their keys, or fields of their custom resources.
import { describeObject, describePath, describeRef, summarise } from '../../../api/describe.ts';
import { isNamespace, isPermanentNamespace, keysOf } from '../../../api/inventory.ts';
import {
  defaultCrOf,
  inventoryOf,
  isMandatory,
  moduleOf,
  ownsDefaultCr,
  sharedKeys,
} from '../../../api/manifest.ts';
import { headerOf } from '../../../api/metadata.ts';
import { ANNOTATION } from '../../../api/names.ts';
import {
  fieldAt,
  isAnnotated,
  isTerminating,
  kindKey,
  type KubeObject,
  objectKey,
  type ObjectRef,
  refKey,
  refOf,
} from '../../../api/object.ts';
import type { ObjectReader } from '../../../api/reader.ts';
import { type Crd, schemasOf } from '../../../api/resources.ts';
import { crdsAmong, placeOf, type Target } from '../../../apply/decide/plan.ts';
import { yielding } from '../../../apply/decide/yielding.ts';
import { isAppliedByUs } from '../../../apply/delete.ts';
import { pointerTo } from '../../../apply/patches/ignore.ts';
import { lostField } from '../../../apply/schema/lost-fields.ts';
import { sameJson } from '../../../base/json.ts';
import { mapParallel } from '../../../base/map-parallel.ts';
import { Cluster } from '../../../kube/cluster.ts';
import { isMadeByPlatform } from '../../../protection/contents.ts';
import { sortByOrigin } from '../../../protection/ownership.ts';
import { filledKeys, hasKeys, isCreateOnce, whyRetained } from '../../../protection/retention.ts';
import { firstFew, them } from '../../../text/wording.ts';
import { footprintOf } from '../decide/footprint.ts';
import { ignoreCommand, type Proposal, type ReleaseHold } from './holds.ts';

function toAdopt(objects: readonly KubeObject[]): string {
  return `annotate ${them(objects)} ${ANNOTATION.adopt}=true`;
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

async function objectHolds(proposal: Proposal, cluster: Cluster): Promise<ReleaseHold[]> {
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
      fact: `it starts to ship ${summarise(user)}, which someone else made`,
      remedy: `Patch the module to use another name. Or, to hand ${them(user)} over to the module, ${loss}, ${toAdopt(user)}.`,
      awaits: user.map(refOf),
    },
  ];
}

/** Only for CRDs that are new to the module. Its own are its author's to change, and objects that no longer fit are reported as misfits. */
async function fieldHolds({ manifest, targets }: Proposal, reader: ObjectReader): Promise<ReleaseHold[]> {
  const [shipped, own] = [keysOf(targets.map(({ ref }) => ref)), keysOf(inventoryOf(manifest))];
  const holds = await mapParallel(
    crdsAmong(targets.map(({ object }) => object)).filter((crd) => !own.has(objectKey(crd))),
    async (crd): Promise<ReleaseHold[]> => {
      const live = (await reader.read(refOf(crd))) as Crd | undefined;
      if (!live || isAnnotated(live, ANNOTATION.adopt) || sameJson(schemasOf(live), schemasOf(crd)))
        return [];
      const kind = await reader.definedBy(crd.metadata.name);
      const all = kind
        ? await reader.listWhole(
            kind,
            (o) => ({ ...headerOf(o), lost: lostField(o, crd) }),
            (o) => lostField(o, crd) !== undefined,
          )
        : [];
      const losing = all.filter((object) => object.lost && !shipped.has(objectKey(object)));
      if (losing.length === 0) return [];
      const fields = firstFew([...new Set(losing.map(({ lost = [] }) => describePath(lost)))].toSorted());
      return [
        {
          fact: `its ${describeObject(crd)} lacks ${fields}, which the cluster's has, and which would be lost from ${summarise(losing)}`,
          remedy: `Leave the CRD out with a patch ($patch: delete). Or, to accept the loss, ${toAdopt([live])}.`,
          awaits: [live, ...losing].map(refOf),
        },
      ];
    },
  );
  return holds.flat();
}

/** A release may give a value to a key that someone had to fill, or had added. */
async function keyHolds({ manifest, changed }: Proposal, reader: ObjectReader): Promise<ReleaseHold[]> {
  const { objects, marks } = footprintOf(manifest);
  const shipped = changed.filter(
    ({ ref, object }) => hasKeys(object) && !isCreateOnce(object) && objects.has(refKey(ref)),
  );
  const holds = await mapParallel(shipped, async (target): Promise<ReleaseHold[]> => {
    const { ref } = target;
    const live = await reader.read(ref);
    if (!live || isAnnotated(live, ANNOTATION.adopt)) return [];
    const sent = yielding(target, live, []);
    const paths = filledKeys(live, { ...marks?.get(refKey(ref)), unknown: false })
      .map((key) => ['data', key])
      .filter((path) => ![undefined, fieldAt(live, path)].includes(fieldAt(sent, path)));
    if (paths.length === 0) return [];
    const fact = `it would overwrite ${firstFew(paths.map(describePath))} of ${describeRef(ref)}, which someone has set`;
    const remedy = `To take the release's values, ${toAdopt([live])}.`;
    const toKeep = {
      remedy: `${remedy} To keep yours, run`,
      command: ignoreCommand(manifest, ref, paths.map(pointerTo)),
    };
    return [{ fact, awaits: [ref], ...(isMandatory(manifest) ? { remedy } : toKeep) }];
  });
  return holds.flat();
}

/** Rejects where anything cannot be read. A first install adopts the objects that it finds. */
export async function takeoverHolds(proposal: Proposal, cluster: Cluster): Promise<ReleaseHold[]> {
  const isUpgrade = proposal.manifest.status?.installed !== undefined;
  return [
    ...(isUpgrade
      ? [...(await objectHolds(proposal, cluster)), ...(await keyHolds(proposal, cluster.live))]
      : []),
    ...(await fieldHolds(proposal, cluster.live)),
  ];
}
