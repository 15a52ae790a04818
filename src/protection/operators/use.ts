// Whether objects of an operator's kinds exist. It lists no further than it takes to name a few.
import { ALL_NAMES, type Namer } from '../../api/describe.ts';
import {
  foreignFinalizers,
  kindOf,
  type KubeObject,
  type OwnerReference,
  objectKey,
} from '../../api/object.ts';
import type { ObjectReader, ListPage } from '../../api/reader.ts';
import type { Crd } from '../../api/resources.ts';
import { uniqueBy } from '../../base/collections.ts';
import { memoize } from '../../base/memoize.ts';
import { attempt } from '../../problems/errors.ts';
import { installersOf, type OperatorMap, type Served } from './discover.ts';
import type { CrdFact, Fact } from './facts.ts';
import { type Installer, installerOf, sameInstaller } from './installer.ts';

export interface AllowedDeletions {
  has(object: KubeObject): boolean;
  add(object: KubeObject): void;
  delete(object: KubeObject): void;
}

/** What the contracts for operators read, from a cluster or from files. */
export interface OperatorReader extends Pick<ObjectReader, 'get'> {
  map(): Promise<OperatorMap>;
  /** A CRD's objects: their metadata, unless `whole`. Rejects where they cannot all be listed in time. */
  pages(crd: Crd, options?: { namespace?: string; whole?: boolean }): AsyncIterable<ListPage>;
  isUpgrading(workload: Fact): Promise<boolean>;
  /** Resolves once the writes that were allowed just before show in the map. */
  settle(): Promise<void>;
  /** Those that may not show in the map yet. Only the webhook has any: `check` and `scan` let no write pass. */
  readonly allowedDeletions?: AllowedDeletions;
  /** The names of the CRDs that `helm uninstall` would delete with the release that this Secret holds. */
  crdsDeletedWith(release: KubeObject): string[];
  /** Why each of these stored objects does not fit the CRD, if it does not. */
  misfits(crd: Crd, objects: readonly KubeObject[]): Promise<(string | undefined)[]>;
}

export interface Use {
  objects: readonly KubeObject[];
  /** Whether there may be others. */
  isPartial: boolean;
  /** Whether the evidence for their kinds is sure. */
  isSure: boolean;
}

export type Counts = (object: KubeObject) => Promise<boolean>;

const KINDS_AT_ONCE = 16;
const OWNERS_FOLLOWED = 8;

const EVERY_OBJECT: Counts = async () => true;

/** Counts what neither came in one of these Helm releases, nor was made for something that did. */
export function outside(installers: readonly Installer[], reader: Pick<ObjectReader, 'get'>): Counts {
  const releases = installers.filter(({ tool }) => tool === 'helm');
  if (releases.length === 0) return EVERY_OBJECT;
  const ownerOf = memoize(async (owner: OwnerReference, namespace: string) => {
    const found = await attempt(() => reader.get({ ...kindOf(owner), namespace, name: owner.name }));
    return found.known && found.value?.metadata.uid === owner.uid ? found.value : undefined;
  });
  const isInside = async (object: KubeObject | undefined, depth: number): Promise<boolean> => {
    if (!object || depth > OWNERS_FOLLOWED) return false;
    const { ownerReferences = [], namespace = '' } = object.metadata;
    if (ownerReferences.length === 0)
      return releases.some((release) => sameInstaller(release, installerOf(object)));
    for (const owner of ownerReferences)
      if (!(await isInside(await ownerOf(owner, namespace), depth + 1))) return false;
    return true;
  };
  return async (object) => !(await isInside(object, 0));
}

/** An object of the operator's own release needs it only if it has a finalizer. */
export function usersOf(installers: readonly Installer[], reader: Pick<ObjectReader, 'get'>): Counts {
  const isOutside = outside(installers, reader);
  return async (object) => foreignFinalizers(object).length > 0 || isOutside(object);
}

export async function firstObjects(
  pages: AsyncIterable<ListPage>,
  counts: Counts,
): Promise<Omit<Use, 'isSure'>> {
  for await (const { objects, isLast } of pages) {
    const verdicts = await Promise.all(objects.map(counts));
    if (verdicts.includes(true))
      return { objects: objects.filter((_, at) => verdicts[at]), isPartial: !isLast };
  }
  return { objects: [], isPartial: false };
}

async function search(
  serves: readonly Omit<Served, 'evidence'>[],
  reader: OperatorReader,
  counts: Counts,
): Promise<Omit<Use, 'isSure'> | undefined> {
  const lists = uniqueBy(
    serves.flatMap(({ crd, namespaces = [''] }) => namespaces.map((namespace) => ({ crd, namespace }))),
    ({ crd, namespace }) => `${crd.metadata.name} ${namespace}`,
  );
  const failures: unknown[] = [];
  for (let from = 0; from < lists.length; from += KINDS_AT_ONCE) {
    const results = await Promise.all(
      lists
        .slice(from, from + KINDS_AT_ONCE)
        .map(({ crd, namespace }) =>
          attempt(() => firstObjects(reader.pages(crd, { namespace: namespace || undefined }), counts)),
        ),
    );
    failures.push(...results.flatMap((result) => (result.known ? [] : [result.cause])));
    const found = results.flatMap((result) => (result.known ? [result.value] : []));
    const objects = uniqueBy(
      found.flatMap((one) => one.objects),
      objectKey,
    );
    const isPartial =
      failures.length > 0 || from + KINDS_AT_ONCE < lists.length || found.some((one) => one.isPartial);
    if (objects.length > 0) return { objects, isPartial };
  }
  if (failures.length > 0) throw failures[0];
  return undefined;
}

/** Undefined where there is none. Rejects where none was found and something could not be listed. */
export async function findUse(
  serves: readonly Served[],
  reader: OperatorReader,
  counts: Counts,
): Promise<Use | undefined> {
  const likely = serves.filter(({ evidence }) => evidence === 'rights');
  const sure = await search(
    serves.filter(({ evidence }) => evidence !== 'rights'),
    reader,
    counts,
  );
  if (sure) return { ...sure, isPartial: sure.isPartial || likely.length > 0, isSure: true };
  const found = await search(likely, reader, counts);
  return found && { ...found, isSure: false };
}

export function describeUse(
  { objects, isPartial }: Omit<Use, 'isSure'>,
  { summarise }: Namer = ALL_NAMES,
): string {
  return `${isPartial ? 'at least ' : ''}${summarise(objects, 3)}`;
}

/** The objects that would be deleted with these CRDs, bar those that came with their operators. */
export function findUseOfCrds(
  crds: readonly CrdFact[],
  map: OperatorMap,
  reader: OperatorReader,
): Promise<Omit<Use, 'isSure'> | undefined> {
  const installers = crds.flatMap((crd) => installersOf(crd, map));
  return search(
    crds.map((crd) => ({ crd })),
    reader,
    usersOf(installers, reader),
  );
}
