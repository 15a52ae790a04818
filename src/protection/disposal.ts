// The one decision on what a deletion takes, what it leaves, and what stops it. Every delete of a module's object goes
// through `dispose`, and so does every message that foretells one.
import { summarise } from '../api/describe.ts';
import { deletionRank, isContainer } from '../api/inventory.ts';
import { ANNOTATION } from '../api/names.ts';
import { isTerminating, kindOf, type KubeObject, objectKey } from '../api/object.ts';
import { groupBy, uniqueBy } from '../base/collections.ts';
import type { Known } from '../problems/errors.ts';
import { type Collected, Collection, type Detachment } from './collection.ts';
import type { ContainerContents } from './contents.ts';
import type { Ownership } from './ownership.ts';
import { isVolume, type Occasion, whyKept, whyRetained } from './retention.ts';
import type { Survey } from './survey.ts';

export interface DisposalRules {
  occasion: Occasion;
  ownership: Ownership;
  /** The keys of objects that must outlast this deletion, such as other modules'. They keep their CRD and Namespace. */
  staying?: ReadonlySet<string>;
  /** Blockers are still named, and hold nothing back: the removal is forced, or this is what follows once they are gone. */
  pastBlockers?: boolean;
  /** The keys of objects that users will have deleted by then. */
  cleared?: ReadonlySet<string>;
}

export interface Retained {
  object: KubeObject;
  /** Continues "it is retained, because". */
  why: string;
  /** Set for a CRD or Namespace that stays only for these objects in it. */
  holds?: KubeObject[];
  /** Set for one whose contents could not be listed. */
  doubt?: { cause: unknown };
}

export interface DeletionBlocker {
  object: KubeObject;
  /** It is a claim or volume that would be collected, or it refers to something that is going. */
  reason: 'collected' | 'refers';
  /** The objects that it keeps from being deleted. */
  holds: KubeObject[];
}

export interface Disposal {
  /** To be deleted, or terminating already. */
  deleted: KubeObject[];
  /** What Kubernetes deletes after those. */
  collected: Collected[];
  retained: Retained[];
  /** To be done first. */
  detachments: Detachment[];
  blockers: DeletionBlocker[];
}

function whyData(
  object: KubeObject,
  { occasion, ownership }: DisposalRules,
  isGoing: boolean,
): string | undefined {
  const key = objectKey(object);
  const wasShipped =
    ownership.objects.has(key) || ANNOTATION.retainedFrom in (object.metadata.annotations ?? {});
  const judge = wasShipped || (isGoing && isVolume(object)) ? whyRetained : whyKept;
  return judge(object, occasion, ownership.marks?.get(key));
}

/** Why a CRD or Namespace stays, now that all else has been decided. */
function judgeContainer(
  container: KubeObject,
  contents: Known<ContainerContents> | undefined,
  stays: (object: KubeObject, whose: keyof ContainerContents) => boolean,
): Retained | undefined {
  if (!contents?.known)
    return {
      object: container,
      why: `its contents are unknown: ${contents?.reason}`,
      doubt: { cause: contents?.cause },
    };
  const holds = (['users', 'own'] as const).flatMap((whose) =>
    contents.value[whose].filter((o) => stays(o, whose)),
  );
  return holds.length === 0 ? undefined : { object: container, why: `it holds ${summarise(holds)}`, holds };
}

/** With `held` left in place, and no regard for blockers. */
function disposeOfRest(survey: Survey, rules: DisposalRules, held: ReadonlySet<KubeObject>): Disposal {
  const going = survey.going.filter((object) => !held.has(object));
  const retained: Retained[] = going.flatMap((object) => {
    const why = whyData(object, rules, true);
    return why === undefined ? [] : [{ object, why }];
  });
  const staying = new Set([
    ...(rules.staying ?? []),
    ...[...held, ...retained.map(({ object }) => object)].map(objectKey),
  ]);
  const candidates = going.filter((object) => !staying.has(objectKey(object)));
  const deleted = candidates.filter((object) => !isContainer(kindOf(object)));
  const collection = new Collection(survey, (object) => whyData(object, rules, false)).delete(deleted);

  const stays = (object: KubeObject, whose: keyof ContainerContents): boolean => {
    const key = objectKey(object);
    if (collection.takes(object) || rules.cleared?.has(key)) return false;
    if (whose === 'users' || staying.has(key)) return true;
    // That the operator made a claim does not make what is on it the operator's.
    return !isTerminating(object) && (isVolume(object) || whyData(object, rules, false) !== undefined);
  };
  const rank = (object: KubeObject): number => deletionRank(kindOf(object));
  for (const container of candidates
    .filter((o) => isContainer(kindOf(o)))
    .toSorted((a, b) => rank(a) - rank(b))) {
    const contents = survey.contents.get(objectKey(container));
    const kept = isTerminating(container) ? undefined : judgeContainer(container, contents, stays);
    if (kept) {
      retained.push(kept);
      continue;
    }
    deleted.push(container);
    collection.deleteWith(container, contents?.known ? contents.value.own : []);
  }
  return {
    deleted,
    retained,
    collected: collection.collected,
    detachments: collection.detachments,
    blockers: [],
  };
}

function blockersOf(
  { deleted, collected }: Disposal,
  { references }: Survey,
  occasion: Occasion,
): DeletionBlocker[] {
  const going = new Set(deleted);
  // A removal takes the controller away, so it does not help that the class which it serves is retained.
  const broken = references.filter(({ to }) => occasion === 'removal' || going.has(to));
  return [
    ...collected
      .filter(({ object }) => isVolume(object) && !isTerminating(object))
      .map(({ object, after }): DeletionBlocker => ({ object, reason: 'collected', holds: after })),
    ...broken.map(({ from, to }): DeletionBlocker => ({ object: from, reason: 'refers', holds: [to] })),
  ];
}

/** What is deleted, what is retained and what blocks, when the objects of this survey are to go. */
export function dispose(survey: Survey, rules: DisposalRules): Disposal {
  const held = new Set<KubeObject>();
  const blockers: DeletionBlocker[] = [];
  for (;;) {
    const disposal = disposeOfRest(survey, rules, held);
    const found = blockersOf(disposal, survey, rules.occasion);
    const more = found.flatMap(({ holds }) => holds).filter((object) => !held.has(object));
    blockers.push(...found);
    if (rules.pastBlockers || more.length === 0)
      return {
        ...disposal,
        blockers: uniqueBy(blockers, ({ object, reason }) => `${reason} ${objectKey(object)}`),
      };
    for (const object of more) held.add(object);
  }
}

/** Continues "it stays, because". */
export function explainBlockers(blockers: readonly DeletionBlocker[]): string {
  const of = (wanted: DeletionBlocker['reason']): KubeObject[] =>
    blockers.filter(({ reason }) => reason === wanted).map(({ object }) => object);
  const [collected, referring] = [of('collected'), of('refers')];
  return [
    ...(collected.length === 0 ? [] : [`${summarise(collected)} would be deleted with it`]),
    ...(referring.length === 0 ? [] : [`it is used by ${summarise(referring)}`]),
  ].join(', and ');
}

/** The objects that blockers keep from being deleted, each with its blockers. */
export function heldBy(
  blockers: readonly DeletionBlocker[],
): { object: KubeObject; blockers: DeletionBlocker[] }[] {
  const pairs = blockers.flatMap((blocker) => blocker.holds.map((object) => ({ object, blocker })));
  return [...groupBy(pairs, ({ object }) => objectKey(object)).values()].map((group) => ({
    object: group[0].object,
    blockers: group.map(({ blocker }) => blocker),
  }));
}

/** For the disposal of one object. Undefined where it is deleted. */
export function whyNotDeleted({ retained, blockers }: Disposal): string | undefined {
  return blockers.length > 0 ? explainBlockers(blockers) : retained[0]?.why;
}
