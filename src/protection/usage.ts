// Which objects still need an operator. Removals, their messages, the contracts and the manager's guard all count here.
import { isNamespace, isWorkload, keysOf, without } from '../api/inventory.ts';
import {
  foreignFinalizers,
  type GroupKind,
  isTerminating,
  kindKey,
  kindOf,
  type KubeObject,
  objectKey,
  type ObjectRef,
  refKey,
} from '../api/object.ts';
import type { ObjectReader } from '../api/reader.ts';
import { uniqueBy } from '../base/collections.ts';
import { mapParallel } from '../base/map-parallel.ts';
import { volumesLostWith } from './collection.ts';
import { type Disposal, dispose, type Retained } from './disposal.ts';
import { type AssociatedKind, declaredKinds, type FootprintObjects, isDefaultCr } from './footprint.ts';
import { sortByOrigin } from './ownership.ts';
import { whyKept } from './retention.ts';
import { conversionServiceOf, readServers, type Server } from './serving.ts';
import { type Survey, surveyDeletion, surveyOfFile } from './survey.ts';

export interface Usage {
  /** Missing where it is gone, or is retained. */
  defaultCr?: KubeObject;
  /** Users' objects of the default CR's kind. Each user's object is in the first of these three lists that fits. */
  moduleCrs: KubeObject[];
  associated: KubeObject[];
  /** Users' objects of the operator's other CRDs. */
  instances: KubeObject[];
  /** Those of the three lists that a forced removal deletes. */
  deletedWithCrds: KubeObject[];
  /** Users' objects that name one of the operator's, as an Ingress names its class. */
  referrers: KubeObject[];
  /** The claims and volumes that Kubernetes would collect after the operator's own objects. */
  volumes: KubeObject[];
  /** Blockers that force cannot pass: it may not delete them, and they cannot outlast the operator. */
  unforceable: KubeObject[];
  /** The operator's own objects among all these kinds, which teardown deletes while the manager still runs. */
  operatorOwned: KubeObject[];
  /** Those of its own objects that are associated resources, which a manager's finalizer may wait for. */
  ownAssociated: KubeObject[];
  /** Objects that no user made and that teardown does not delete, but that the manager must outlive too. */
  lingering: KubeObject[];
  /** Those of its own objects, the default CR included, that stay. */
  retained: Retained[];
  /** What is around its objects, for the cost of deleting any of them. */
  survey: Survey;
}

/** What the other operators of a cluster have. */
export interface Neighbours {
  /** The keys of the objects that they ship. */
  objects: ReadonlySet<string>;
  /** The workloads of those that ship a CRD which this operator ships too. */
  workloads: readonly ObjectRef[];
}

const ALONE: Neighbours = { objects: new Set(), workloads: [] };

/** The users' objects that block a removal. */
export function blockersIn({ moduleCrs, associated, instances, referrers, volumes }: Usage): KubeObject[] {
  const others = uniqueBy([...referrers, ...volumes], objectKey);
  const all = [...moduleCrs, ...associated, ...instances];
  return others.length === 0 ? all : uniqueBy([...all, ...others], objectKey);
}

/** A forced removal deletes the users' objects of the operator's CRDs, and waits for none of the others. */
export function asForced(usage: Usage): Usage {
  const operatorOwned = [...usage.deletedWithCrds, ...usage.operatorOwned];
  return {
    ...usage,
    moduleCrs: [],
    associated: [],
    instances: [],
    referrers: [],
    volumes: usage.unforceable,
    operatorOwned,
  };
}

/** The kinds that these CRDs define, where they exist. */
export async function kindsDefinedBy(crds: readonly ObjectRef[], reader: ObjectReader): Promise<GroupKind[]> {
  return (await mapParallel(crds, ({ name }) => reader.definedBy(name))).filter((kind) => kind !== undefined);
}

type KindFilter = (object: { apiVersion: string; kind: string }) => boolean;

function ofKinds(kinds: readonly GroupKind[]): KindFilter {
  const keys = new Set(kinds.map(kindKey));
  return (object) => keys.has(kindKey(kindOf(object)));
}

export function listKey(kind: AssociatedKind): string {
  return kindKey(kind) + JSON.stringify(kind.scope);
}

async function listAll(kinds: readonly AssociatedKind[], reader: ObjectReader): Promise<KubeObject[]> {
  const distinct = uniqueBy(kinds, listKey);
  const all = (await mapParallel(distinct, (kind) => reader.list(kind, kind.scope))).flat();
  // Two scopes of one kind may overlap.
  return kinds.some(({ scope }) => scope) ? uniqueBy(all, objectKey) : all;
}

/** Those of these objects that cannot be read without a conversion webhook which only this operator has. */
async function convertedByIt(
  objects: readonly KubeObject[],
  footprint: FootprintObjects,
  neighbours: Neighbours,
  reader: ObjectReader,
): Promise<KubeObject[]> {
  const converted = await mapParallel(objects.length === 0 ? [] : footprint.crds, async (ref) => {
    const kind = await reader.definedBy(ref.name);
    const ofKind = kind ? objects.filter(ofKinds([kind])) : [];
    const crd = ofKind.length === 0 ? undefined : await reader.read(ref);
    const service = crd && conversionServiceOf(crd);
    return service && footprint.objects.has(refKey(service)) && !neighbours.objects.has(refKey(service))
      ? ofKind
      : [];
  });
  return converted.flat();
}

/**
 * Leaves out the objects of shared CRDs that do not need this operator: those with no finalizer, unless it declares
 * their kind, and those that the evidence gives to another.
 */
async function needingThisOne(
  users: readonly KubeObject[],
  footprint: FootprintObjects,
  neighbours: Neighbours,
  reader: ObjectReader,
): Promise<KubeObject[]> {
  const crds = footprint.crds.filter((crd) => neighbours.objects.has(refKey(crd)));
  const kinds = await mapParallel(crds, ({ name }) => reader.definedBy(name));
  const crdNames = new Map(
    kinds.flatMap((kind, at) => (kind ? [[kindKey(kind), crds[at]?.name ?? '']] : [])),
  );
  const [isDeclared, isModuleCr] = [
    ofKinds(declaredKinds(footprint)),
    ofKinds(footprint.moduleCrKinds ?? []),
  ];
  const sharedCrdOf = (o: KubeObject): string | undefined =>
    isModuleCr(o) ? undefined : crdNames.get(kindKey(kindOf(o)));
  const suspects = users.filter(
    (o) => sharedCrdOf(o) === undefined || isDeclared(o) || foreignFinalizers(o).length > 0,
  );
  if (!suspects.some(sharedCrdOf)) return suspects;

  const own = [...(footprint.inventory ?? []).filter(isWorkload), ...(footprint.managers ?? [])];
  const [servers, ownKeys] = [
    await readServers(crds, [...own, ...neighbours.workloads], reader),
    keysOf(own),
  ];
  return suspects.filter((object) => {
    const found = servers.get(sharedCrdOf(object) ?? '');
    // What a template declares outweighs evidence that is only likely.
    const isOpen = ({ workload, evidence }: Server): boolean =>
      ownKeys.has(refKey(workload)) || (evidence === 'rights' && isDeclared(object));
    return !found || found.some(isOpen);
  });
}

/** Those of these users' objects that nobody wants kept, and whose CRD nobody wants kept. */
async function takenByForce(
  users: readonly KubeObject[],
  crds: readonly ObjectRef[],
  footprint: FootprintObjects,
  reader: ObjectReader,
): Promise<KubeObject[]> {
  const going = await mapParallel(users.length === 0 ? [] : crds, async (ref) => {
    const kind = await reader.definedBy(ref.name);
    const crd = kind && users.some(ofKinds([kind])) ? await reader.get(ref) : undefined;
    return kind && !(crd && whyKept(crd, 'removal', footprint.marks?.get(refKey(ref)))) ? [kind] : [];
  });
  return users.filter(ofKinds(going.flat())).filter((object) => whyKept(object, 'removal') === undefined);
}

/** What would come of deleting these objects of the operator's, and all that it ships. */
async function disposeOfOwn(
  own: readonly KubeObject[],
  footprint: FootprintObjects,
  { objects: staying }: Neighbours,
  reader: ObjectReader,
): Promise<Disposal & { survey: Survey }> {
  // A manager's guard has no inventory, deletes nothing, and has no right to look further than its own kinds.
  const shipped =
    footprint.inventory && without(footprint.inventory, staying).filter((ref) => !isNamespace(ref));
  const survey = shipped ? await surveyDeletion(own, footprint, reader, shipped) : surveyOfFile([]);
  return {
    ...dispose(survey, { occasion: 'removal', ownership: footprint, staying, pastBlockers: true }),
    survey,
  };
}

/** Rejects where anything cannot be listed. */
export async function findUsage(
  footprint: FootprintObjects,
  reader: ObjectReader,
  neighbours: Neighbours = ALONE,
): Promise<Usage> {
  const ownCrds = without(footprint.crds, neighbours.objects);
  const all = await listAll(
    [...declaredKinds(footprint), ...(await kindsDefinedBy(footprint.crds, reader))],
    reader,
  );
  const defaultCr = all.find((object) => isDefaultCr(footprint, object));
  const origins = await sortByOrigin(
    all.filter((object) => object !== defaultCr),
    footprint,
    reader,
  );
  const isModuleCr = ofKinds(footprint.moduleCrKinds ?? []);
  const isAssociated = ofKinds(footprint.associatedKinds);
  const goesWithCrd = ofKinds(await kindsDefinedBy(ownCrds, reader));
  const isShared = (object: KubeObject): boolean => neighbours.objects.has(objectKey(object));

  const uids = new Set(all.map(({ metadata }) => metadata.uid));
  const outlivedItsCrs = ({ metadata: { ownerReferences: owners = [] } }: KubeObject): boolean =>
    owners.length > 0 && owners.every((owner) => isModuleCr(owner) && !uids.has(owner.uid));
  const isTornDown = (o: KubeObject): boolean =>
    goesWithCrd(o) || footprint.objects.has(objectKey(o)) || outlivedItsCrs(o);
  const own = origins.operator.filter((object) => !isShared(object));
  const going = [...(defaultCr ? [defaultCr] : []), ...own.filter(isTornDown)];
  const { survey, blockers, ...disposal } = await disposeOfOwn(going, footprint, neighbours, reader);

  const goingKeys = new Set(going.map(objectKey));
  const kept = disposal.retained.filter(({ object }) => goingKeys.has(objectKey(object)));
  const keptKeys = new Set(kept.map(({ object }) => objectKey(object)));
  const operatorOwned = going.filter((object) => object !== defaultCr && !keptKeys.has(objectKey(object)));
  // The manager must outlive an object that has its finalizer, or that its finalizer on the default CR waits for.
  const needsManager = (o: KubeObject): boolean =>
    foreignFinalizers(o).length > 0 ||
    (footprint.defaultCr?.finalizer !== undefined && isAssociated(o) && !isModuleCr(o));

  // Garbage may have been a user's, with a finalizer that only the manager can release. Teardown begins only when
  // there is none, so from then on it is what teardown itself has orphaned.
  const [garbage, orphaned] = footprint.teardown ? [[], origins.garbage] : [origins.garbage, []];
  // An object that another operator also ships is that operator's use of this one.
  const othersUse = origins.operator.filter((o) => isShared(o) && goesWithCrd(o));
  const made = await needingThisOne(
    [...origins.user, ...garbage, ...othersUse],
    footprint,
    neighbours,
    reader,
  );
  const deletedWithCrds = await takenByForce(
    made.filter((o) => !isShared(o)),
    ownCrds,
    footprint,
    reader,
  );
  const [keptObjects, taken] = [kept.map(({ object }) => object), new Set(deletedWithCrds)];
  const outlasting = [...origins.user, ...origins.operator.filter(isShared), ...keptObjects].filter(
    (object) => !taken.has(object),
  );
  const converted = await convertedByIt(outlasting, footprint, neighbours, reader);
  const users = uniqueBy([...made, ...keptObjects.filter(needsManager), ...converted], objectKey);
  const blocking = (wanted: string): KubeObject[] =>
    blockers.filter(({ reason }) => reason === wanted).map(({ object }) => object);
  const undetachable = [...blocking('collected'), ...volumesLostWith(deletedWithCrds, survey)].filter(
    (volume) => survey.statefulSets.has(volume.metadata.uid) && whyKept(volume, 'removal') !== undefined,
  );
  const isOfInterest = ofKinds(declaredKinds(footprint));
  return {
    defaultCr: defaultCr && !keptKeys.has(objectKey(defaultCr)) ? defaultCr : undefined,
    moduleCrs: users.filter(isModuleCr),
    associated: users.filter((object) => !isModuleCr(object) && isAssociated(object)),
    instances: users.filter((object) => !isModuleCr(object) && !isAssociated(object)),
    deletedWithCrds,
    referrers: blocking('refers'),
    volumes: blocking('collected'),
    unforceable: uniqueBy([...converted, ...undetachable], objectKey),
    operatorOwned,
    ownAssociated: operatorOwned.filter((object) => !isModuleCr(object) && isAssociated(object)),
    lingering: [
      ...orphaned.filter((o) => goesWithCrd(o) || isOfInterest(o)),
      ...own.filter((o) => !isTornDown(o) && (isModuleCr(o) || isTerminating(o))),
    ],
    retained: kept,
    survey,
  };
}
