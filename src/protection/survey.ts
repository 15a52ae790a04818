// Reads all that disposal.ts needs to know about a deletion. A read that fails rejects, except that of a container's contents.
import { APPLIED, distinctKinds, isContainer, isCrd, keysOf } from '../api/inventory.ts';
import { headerOf } from '../api/metadata.ts';
import {
  fieldAt,
  kindKey,
  kindOf,
  type KubeObject,
  listAt,
  objectKey,
  type ObjectRef,
  refOf,
  sameKind,
} from '../api/object.ts';
import type { ObjectReader } from '../api/reader.ts';
import { CLAIMS, CONFIG_MAPS, SECRETS, STATEFUL_SETS, VOLUMES } from '../api/resources.ts';
import { groupBy, uniqueBy } from '../base/collections.ts';
import { mapParallel } from '../base/map-parallel.ts';
import { attempt, type Known } from '../problems/errors.ts';
import { type ContainerContents, contentsOf, isMadeByPlatform } from './contents.ts';
import { type Ownership, sortByOrigin } from './ownership.ts';
import { canBeReferredTo, type Reference, referencesTo } from './references.ts';
import { hasKeys, type Occasion, whyKept } from './retention.ts';

/** What a deletion can reach. */
export interface Survey {
  /** The objects that are about to go. */
  going: KubeObject[];
  /** Objects that may be data, and their owners at any distance. */
  nearby: KubeObject[];
  /** Other objects that have owners. They are named where they would be collected, and change no decision. */
  bystanders: KubeObject[];
  /** The UIDs of owners that no longer exist. */
  gone: ReadonlySet<string>;
  /** For the UID of a claim, the StatefulSet that deletes its claims. Its controller adds the owner, sooner or later. */
  statefulSets: ReadonlyMap<Uid, KubeObject>;
  /** From objects that are not the operator's own to those that are going. */
  references: Reference[];
  /** By the key of each CRD and Namespace that is going. */
  contents: ReadonlyMap<string, Known<ContainerContents>>;
}

export type Uid = string | undefined;

/** For objects of a file, around which nothing is known. */
export function surveyOfFile(going: KubeObject[]): Survey {
  const empty: Known<ContainerContents> = { known: true, value: { users: [], own: [] } };
  const contents = new Map(going.map((object) => [objectKey(object), empty]));
  return {
    going,
    nearby: [],
    bystanders: [],
    gone: new Set(),
    statefulSets: new Map(),
    references: [],
    contents,
  };
}

function hasOwners({ metadata }: KubeObject): boolean {
  return (metadata.ownerReferences ?? []).length > 0;
}

// Beyond this many owners of one kind, one list is cheaper than a request for each.
const WORTH_A_LIST = 10;

async function readOwners(
  refs: readonly [ObjectRef, ...ObjectRef[]],
  reader: ObjectReader,
): Promise<KubeObject[]> {
  const names = new Set(refs.map(({ name }) => name));
  if (refs.length > WORTH_A_LIST) return reader.list(refs[0], {}, ({ metadata }) => names.has(metadata.name));
  return (await mapParallel(refs, (ref) => reader.get(ref))).filter((owner) => owner !== undefined);
}

/** Adds these objects and their owners, one generation at a time. */
async function withOwners(
  survey: Survey,
  objects: readonly KubeObject[],
  reader: ObjectReader,
): Promise<Survey> {
  const known = new Map([...survey.nearby, ...objects].map((object) => [object.metadata.uid, object]));
  const [gone, asked] = [new Set(survey.gone), new Set<Uid>([...known.keys(), ...survey.gone])];
  for (let generation = objects; generation.length > 0;) {
    const owners = generation.flatMap(({ metadata: { namespace = '', ownerReferences = [] } }) =>
      ownerReferences.map((owner) => ({ ...kindOf(owner), namespace, name: owner.name, uid: owner.uid })),
    );
    const wanted = uniqueBy(owners, ({ uid }) => uid).filter(({ uid }) => !asked.has(uid));
    const found = await mapParallel([...groupBy(wanted, kindKey).values()], async (refs) => {
      const live = new Map((await readOwners(refs, reader)).map((owner) => [owner.metadata.uid, owner]));
      const missing = refs.filter(({ uid }) => !live.has(uid));
      // Kubernetes cannot look up an owner whose kind is gone, and so never collects what it owned.
      if (missing.length > 0 && (await reader.serves(refs[0]))) for (const { uid } of missing) gone.add(uid);
      return refs.flatMap(({ uid }) => live.get(uid) ?? []);
    });
    generation = found.flat();
    for (const { uid } of wanted) asked.add(uid);
    for (const owner of generation) known.set(owner.metadata.uid, owner);
  }
  return { ...survey, nearby: [...known.values()], gone };
}

export function deletesItsClaims(object: KubeObject): boolean {
  return fieldAt(object, ['spec', 'persistentVolumeClaimRetentionPolicy', 'whenDeleted']) === 'Delete';
}

export function deletesClaimsWhenScaled(object: KubeObject): boolean {
  return fieldAt(object, ['spec', 'persistentVolumeClaimRetentionPolicy', 'whenScaled']) === 'Delete';
}

/** The names of a StatefulSet's claims, without their ordinals. */
export function claimStemsOf(set: KubeObject): string[] {
  const templates = listAt(set, ['spec', 'volumeClaimTemplates']);
  return templates.map(
    (template) => `${String(fieldAt(template, ['metadata', 'name']))}-${set.metadata.name}`,
  );
}

const ORDINAL = /-\d+$/;

async function statefulSetsOf(
  claims: readonly KubeObject[],
  reader: ObjectReader,
): Promise<Map<Uid, KubeObject>> {
  const numbered = claims.filter(({ metadata }) => ORDINAL.test(metadata.name));
  if (numbered.length === 0) return new Map();
  const sets = await reader.listWhole(
    STATEFUL_SETS,
    (set) => {
      const stems = deletesItsClaims(set) ? claimStemsOf(set) : [];
      return { ...headerOf(set), stems: stems.map((stem) => `${set.metadata.namespace}/${stem}`) };
    },
    deletesItsClaims,
  );
  const byStem = new Map(sets.flatMap(({ stems, ...set }) => stems.map((stem) => [stem, set])));
  return new Map(
    numbered.flatMap(({ metadata: { namespace, name, uid } }) => {
      const set = byStem.get(`${namespace}/${name.replace(ORDINAL, '')}`);
      return set ? [[uid, set]] : [];
    }),
  );
}

/** Reads a shipped Secret or ConfigMap whole, since only its keys tell whether it is data. */
async function withKeys(
  objects: readonly KubeObject[],
  ownership: Ownership,
  reader: ObjectReader,
): Promise<KubeObject[]> {
  const read = await mapParallel(objects, async (object) => {
    if (!hasKeys(object) || !ownership.objects.has(objectKey(object))) return [object];
    const whole = await reader.read(refOf(object));
    return whole && whole.metadata.uid === object.metadata.uid ? [whole] : [];
  });
  return read.flat();
}

async function usersReferences(
  going: readonly KubeObject[],
  ownership: Ownership,
  reader: ObjectReader,
): Promise<Reference[]> {
  const all = await referencesTo(going, reader);
  const { operator } = await sortByOrigin(
    all.map(({ from }) => from),
    ownership,
    reader,
  );
  const own = new Set(operator);
  return all.filter(({ from }) => !own.has(from));
}

/** `unread` are going too. Only those of them are read on which a blocker could depend. */
export async function surveyDeletion(
  objects: readonly KubeObject[],
  ownership: Ownership,
  reader: ObjectReader,
  unread: readonly ObjectRef[] = [],
): Promise<Survey> {
  const [claims = [], volumes = []] = await mapParallel([CLAIMS, VOLUMES], (kind) => reader.list(kind));
  const statefulSets = await statefulSetsOf(claims, reader);
  const owned = [...claims, ...volumes].filter((o) => hasOwners(o) || statefulSets.has(o.metadata.uid));
  const { nearby, gone } = await withOwners(surveyOfFile([]), [...owned, ...statefulSets.values()], reader);

  const keys = keysOf(unread);
  const referable = await mapParallel(unread.filter(canBeReferredTo), (ref) => reader.get(ref));
  const relevant = [
    ...nearby.filter((o) => keys.has(objectKey(o))),
    ...referable.filter((o) => o !== undefined),
  ];
  const going = await withKeys(uniqueBy([...relevant, ...objects], objectKey), ownership, reader);
  const contents = await mapParallel(
    going.filter((object) => isContainer(kindOf(object))),
    async (container) =>
      [objectKey(container), await attempt(() => contentsOf(container, ownership, reader))] as const,
  );
  const references = await usersReferences(going, ownership, reader);
  return { going, nearby, bystanders: [], gone, statefulSets, references, contents: new Map(contents) };
}

/**
 * Adds what must be taken from its owner to stay: an object that is annotated to be kept, or a shipped one that is data.
 * That blocks nothing, so it is looked for only where something is really to be deleted.
 */
export async function withKeptDependents(
  survey: Survey,
  { ownership, occasion }: { ownership: Ownership; occasion: Occasion },
  reader: ObjectReader,
): Promise<Survey> {
  const inventory = ownership.inventory ?? [];
  const defined = await mapParallel(inventory.filter(isCrd), ({ name }) => reader.definedBy(name));
  const everywhere = distinctKinds([SECRETS, CONFIG_MAPS, ...defined.filter((kind) => kind !== undefined)]);
  const shipped = distinctKinds(inventory).filter(
    (kind) => !everywhere.some((other) => sameKind(kind, other)),
  );
  const searches = [
    ...everywhere.map((kind) => ({ kind, scope: undefined })),
    ...shipped.map((kind) => ({ kind, scope: APPLIED })),
  ];
  const mayStay = (o: KubeObject): boolean =>
    hasOwners(o) && (ownership.objects.has(objectKey(o)) || whyKept(o, occasion) !== undefined);
  const found = await mapParallel(searches, async ({ kind, scope }) =>
    (await reader.list(kind, scope, mayStay)).filter(mayStay),
  );
  return withOwners(survey, await withKeys(found.flat(), ownership, reader), reader);
}

/** Adds every other object that has an owner, for a report of all that is collected. */
export function withBystanders(survey: Survey, objects: readonly KubeObject[]): Survey {
  return {
    ...survey,
    bystanders: objects.filter((object) => hasOwners(object) && !isMadeByPlatform(object)),
  };
}
