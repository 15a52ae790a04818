// The writes that applying the files would make.
import { sameJson } from '../api/json.ts';
import {
  type GroupKind,
  kindKey,
  kindOf,
  type KubeObject,
  objectKey,
  refOf,
  sameKind,
} from '../api/object.ts';
import { KYMAS, MANIFESTS, MODULE_RELEASE_METAS, MODULE_TEMPLATES } from '../api/resources.ts';
import type { Change, ClusterView, Contract } from '../rules/contract.ts';
import type { CapturedReview, Document, Source } from './documents.ts';
import { appliedOver } from './file-view.ts';

export interface Write extends Source {
  change: Change;
}

export interface Difference {
  /** New or edited, each with what the base had. */
  written: { document: Document; before?: Document }[];
  deleted: Document[];
}

// An object with a UID was exported to show the cluster's state. Those that people edit and apply again still count.
function isExport({ object }: Document): boolean {
  const edited = [KYMAS, MODULE_TEMPLATES, MODULE_RELEASE_METAS].some((kind) =>
    sameKind(kind, kindOf(object)),
  );
  return object.metadata.uid !== undefined && !edited;
}

/** Without a base, everything is new. An object that stands in several files is paired with its own file's first. */
export function difference(head: readonly Document[], base: readonly Document[] | undefined): Difference {
  if (!base)
    return { written: head.filter((d) => !isExport(d)).map((document) => ({ document })), deleted: [] };
  const inFile = ({ file, object }: Document): string => `${objectKey(object)} ${file}`;
  const earlier = new Map(base.flatMap((d) => [[objectKey(d.object), d] as const, [inFile(d), d] as const]));
  const remaining = new Set(head.map(({ object }) => objectKey(object)));
  return {
    written: head
      .map((document) => ({
        document,
        before: earlier.get(inFile(document)) ?? earlier.get(objectKey(document.object)),
      }))
      .filter(({ document, before }) => !sameJson(document.object, before?.object)),
    deleted: base.filter(({ object }) => !remaining.has(objectKey(object))),
  };
}

type FindLive = (object: KubeObject) => Promise<KubeObject | undefined>;

/** Looks an object up in the cluster, unless it is of a kind that no contract would be shown. */
export async function liveFinder(live: ClusterView, contracts: readonly Contract[]): Promise<FindLive> {
  const manifests = await live.manifests();
  const subjects = contracts.flatMap((contract) => contract.triggers(manifests, live)).map(({ on }) => on);
  const kinds = await Promise.all(
    subjects.map(async (on) => (typeof on === 'string' ? live.definedBy(on) : on)),
  );
  const judged = new Set(kinds.filter((kind): kind is GroupKind => kind !== undefined).map(kindKey));
  const indexes = new Map<string, Map<string, KubeObject>>();

  return async (object) => {
    const ref = refOf(object);
    const atHome = ref.namespace === live.namespace;
    if (atHome && sameKind(ref, MODULE_TEMPLATES)) return live.template(ref.name);
    if (atHome && sameKind(ref, MODULE_RELEASE_METAS)) return live.releaseMeta(ref.name);
    if (atHome && sameKind(ref, KYMAS)) return (await live.kymas()).find((o) => o.metadata.name === ref.name);
    if (atHome && sameKind(ref, MANIFESTS)) return manifests.find((o) => o.metadata.name === ref.name);
    if (!judged.has(kindKey(ref))) return undefined;
    const index = indexes.get(kindKey(ref)) ?? new Map((await live.list(ref)).map((o) => [objectKey(o), o]));
    indexes.set(kindKey(ref), index);
    return index.get(objectKey(object));
  };
}

function valid(document: Document | undefined): KubeObject | undefined {
  return document?.faults.length === 0 ? document.object : undefined;
}

/** What the API server would have refused for its schema never gets as far as the contracts. */
export async function writesOf({ written, deleted }: Difference, findLive?: FindLive): Promise<Write[]> {
  const writes: Write[] = [];
  for (const { document, before } of written.filter((write) => valid(write.document))) {
    const live = await findLive?.(document.object);
    const oldObject = live ?? valid(before);
    const operation = oldObject ? 'UPDATE' : 'CREATE';
    const object = appliedOver(document.object, live);
    writes.push({ ...document, change: { operation, ref: refOf(object), object, oldObject } });
  }
  for (const document of deleted.filter(valid)) {
    const live = await findLive?.(document.object);
    // The cluster gives only the metadata of other kinds than ours, and a CRD is judged by its spec.
    const oldObject = document.ours && live ? live : appliedOver(document.object, live);
    writes.push({ ...document, change: { operation: 'DELETE', ref: refOf(oldObject), oldObject } });
  }
  return writes;
}

export function writeOfReview({ file, change, ...review }: CapturedReview): Write {
  const holder = change.object ? 'object' : 'oldObject';
  return { file, change, locate: (path = []) => review.locate(['request', holder, ...path]) };
}
