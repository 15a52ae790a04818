// Holds a release for what it drops: a manager, a conversion webhook or replicas that someone's data depends on.
import { describeObject, describeRef, summarise } from '../../../api/describe.ts';
import { isCrd, isWorkload, keysOf, without } from '../../../api/inventory.ts';
import type { Release } from '../../../api/kinds.ts';
import { inventoryOf, shippedBy, targetNamespaceOf } from '../../../api/manifest.ts';
import { headerOf } from '../../../api/metadata.ts';
import { ANNOTATION } from '../../../api/names.ts';
import {
  fieldAt,
  foreignFinalizers,
  isAnnotated,
  isTerminating,
  kindKey,
  kindOf,
  type KubeObject,
  listAt,
  objectKey,
  refOf,
  sameKind,
} from '../../../api/object.ts';
import type { ObjectReader } from '../../../api/reader.ts';
import { CLAIMS, type Crd, CRDS, STATEFUL_SETS } from '../../../api/resources.ts';
import {
  accountsInUse,
  lastWorkloads,
  lostConverter,
  stopsConverting,
  type Transition,
} from '../../../apply/decide/dependencies.ts';
import { crdsAmong } from '../../../apply/decide/plan.ts';
import { wouldScale, yielding } from '../../../apply/decide/yielding.ts';
import { sameJson } from '../../../base/json.ts';
import { mapParallel } from '../../../base/map-parallel.ts';
import { declaredKinds } from '../../../protection/footprint.ts';
import { whyKept } from '../../../protection/retention.ts';
import { readPossibleManagers } from '../../../protection/serving.ts';
import { claimStemsOf, deletesClaimsWhenScaled } from '../../../protection/survey.ts';
import { blockersIn } from '../../../protection/usage.ts';
import { them } from '../../../text/wording.ts';
import { goingInPrune } from '../decide/drops.ts';
import { footprintOf, usageAmong } from '../decide/footprint.ts';
import type { Proposal, ReleaseHold } from './holds.ts';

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

function among(objects: readonly KubeObject[], wanted: Release['manager']): KubeObject | undefined {
  return objects.find(({ kind, metadata }) => kind === wanted?.kind && metadata.name === wanted.name);
}

/** The one that the installed template names. Where it names none, those that may serve the module's kinds. */
async function droppedManagers(
  { manifest }: Proposal,
  { dropped, next }: Transition,
  reader: ObjectReader,
): Promise<KubeObject[]> {
  const named = manifest.status?.installed?.manager;
  if (named) return dropped.filter((object) => among([object], named));
  const unexcused = dropped.filter(
    (object) => isWorkload(kindOf(object)) && !isAnnotated(object, ANNOTATION.allowDeletion),
  );
  // What is still to be pruned after an earlier release was judged with that release.
  const dropsNoMore = without(shippedBy(manifest).filter(isWorkload), keysOf(next.map(refOf))).length === 0;
  if (unexcused.length === 0 || dropsNoMore) return [];
  const footprint = footprintOf(manifest);
  const served = { crds: footprint.crds, kinds: declaredKinds(footprint) };
  const managers = keysOf(
    await readPossibleManagers(served, inventoryOf(manifest).filter(isWorkload), reader),
  );
  return unexcused.filter((object) => managers.has(objectKey(object)));
}

/** What the release lacks, and a dropped object that may be let go of by an annotation. */
async function findMissingManager(
  proposal: Proposal,
  transition: Transition,
  reader: ObjectReader,
): Promise<{ lack: string; optional?: KubeObject } | undefined> {
  const { manifest, release } = proposal;
  const { dropped, next } = transition;
  const [old, manager] = [manifest.status?.installed?.manager, release.manager];
  if (manager && !among(next, manager)) {
    // An operator may make that workload itself.
    const at = { ...manager, namespace: manager.namespace || targetNamespaceOf(release) };
    const isMadeElsewhere = !among(dropped, manager) && (sameJson(manager, old) || (await reader.get(at)));
    if (!isMadeElsewhere)
      return { lack: `it has no ${manager.kind} ${manager.name}, which spec.manager names` };
  }
  const last = lastWorkloads(transition);
  if (last.length > 0) return { lack: `it has no workload, and would delete ${summarise(last)}` };

  const known = keysOf(shippedBy(manifest));
  const hasSuccessor = next.some((object) => isWorkload(kindOf(object)) && !known.has(objectKey(object)));
  const managers = hasSuccessor ? [] : await droppedManagers(proposal, transition, reader);
  const optional = [...managers, ...accountsInUse(transition)].find(
    (object) => !isAnnotated(object, ANNOTATION.allowDeletion),
  );
  if (!optional) return undefined;
  const role = isWorkload(kindOf(optional))
    ? `${old ? 'the manager' : 'which may be the manager'}, and adds no other workload`
    : 'as which its workloads run';
  return { lack: `it drops ${describeObject(optional)}, ${role}`, optional };
}

async function managerHolds(
  proposal: Proposal,
  transition: Transition,
  reader: ObjectReader,
): Promise<ReleaseHold[]> {
  const missing =
    inventoryOf(proposal.manifest).length === 0
      ? undefined
      : await findMissingManager(proposal, transition, reader);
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
      fact: `${lack}, while the manager is needed by ${summarise(needing)}`,
      remedy: `The manifest may be cut short: correct it.${otherwise}`,
      awaits: [...(optional ? [optional] : []), ...needing].map(refOf),
    },
  ];
}

async function conversionHolds(
  { manifest, all, targets }: Proposal,
  transition: Transition,
  reader: ObjectReader,
): Promise<ReleaseHold[]> {
  const pruned = keysOf(
    goingInPrune(
      manifest,
      targets.map(({ ref }) => ref),
      all,
    ).refs,
  );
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
    async (crd): Promise<ReleaseHold[]> => {
      const next = shipped.get(crd.metadata.name);
      const lost = lostConverter(next ?? crd, transition);
      if (!lost && !(next && stopsConverting(crd, next))) return [];
      const kind = await reader.definedBy(crd.metadata.name);
      const isPruned = (o: KubeObject): boolean =>
        pruned.has(objectKey(o)) && whyKept(o, 'prune') === undefined;
      const objects = kind ? (await reader.list(kind)).filter((object) => !isPruned(object)) : [];
      if (objects.length === 0) return [];
      const what = lost ? describeObject(lost) : 'spec.conversion';
      return [
        {
          fact: `it drops ${what}, without which ${describeObject(crd)} has no conversion webhook for ${summarise(objects)}`,
          remedy: `Keep shipping ${what} for as long as that CRD has objects.`,
          awaits: objects.map(refOf),
        },
      ];
    },
  );
  return holds.flat();
}

/** A StatefulSet with `whenScaled: Delete` deletes the claims of the replicas that it loses. */
async function scaleHolds({ changed }: Proposal, reader: ObjectReader): Promise<ReleaseHold[]> {
  const sets = changed.filter(
    ({ ref, object }) => sameKind(ref, STATEFUL_SETS) && deletesClaimsWhenScaled(object),
  );
  const holds = await mapParallel(sets, async (target): Promise<ReleaseHold[]> => {
    const { ref, autoscalers = [] } = target;
    const live = await reader.read(ref);
    const replicasOf = (set: KubeObject): number => Number(fieldAt(set, ['spec', 'replicas']) ?? 1);
    const sent = live && yielding(target, live, autoscalers);
    const isLeftAlone = sent && fieldAt(sent, ['spec', 'replicas']) === undefined && !wouldScale(sent, live);
    if (!sent || isLeftAlone || replicasOf(sent) >= replicasOf(live)) return [];
    const start = Number(fieldAt(live, ['spec', 'ordinals', 'start']) ?? 0);
    const claims = (await reader.list(CLAIMS, { namespace: ref.namespace })).filter((claim) => {
      const [, stem = '', ordinal] = /^(.*)-(\d+)$/.exec(claim.metadata.name) ?? [];
      return (
        !isTerminating(claim) &&
        claimStemsOf(live).includes(stem) &&
        Number(ordinal) >= start + replicasOf(sent)
      );
    });
    if (claims.length === 0) return [];
    const fact = `it scales ${describeRef(ref)} down, which would delete ${summarise(claims)}`;
    return [
      {
        fact,
        remedy: `Set its whenScaled to Retain, or delete ${them(claims)} first.`,
        awaits: claims.map(refOf),
      },
    ];
  });
  return holds.flat();
}

/** Rejects where anything cannot be read. */
export async function dropHolds(proposal: Proposal, reader: ObjectReader): Promise<ReleaseHold[]> {
  const transition = await readTransition(proposal, reader);
  return [
    ...(await managerHolds(proposal, transition, reader)),
    ...(await conversionHolds(proposal, transition, reader)),
    ...(await scaleHolds(proposal, reader)),
  ];
}
