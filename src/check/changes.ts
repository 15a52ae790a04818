// The writes that applying the files would make.
import { describeObject } from '../api/describe.ts';
import { type GroupKind, kindOf, type KubeObject, objectKey, refOf, sameKind } from '../api/object.ts';
import { ownKind } from '../api/own-kinds.ts';
import { MANIFESTS, MODULE_CONFIGS } from '../api/resources.ts';
import { sameJson } from '../base/json.ts';
import type { Change, Operation } from '../rules/contract.ts';
import type { CapturedReview, Document, DocumentOrigin } from './documents.ts';
import { appliedOver } from './file-view.ts';
import type { LiveObjects } from './live-objects.ts';

/** A write that could not be put to the contracts. Those that would have seen it have not passed. */
export interface SkippedWrite {
  /** Any kind, where it is missing. */
  kind?: GroupKind;
  operations: readonly Operation[];
  reason: string;
}

export interface Write extends DocumentOrigin {
  change: Change;
}

export interface Difference {
  /** New or edited, each with what the base had. */
  written: { document: Document; before?: Document }[];
  deleted: Document[];
}

// Without --cluster, an object with a UID is an export that stands for the cluster's state, and is not a write.
// Those that people edit and apply again still count.
function isExport({ object }: Document): boolean {
  const kind = kindOf(object);
  const edited = ownKind(kind) && ![MANIFESTS, MODULE_CONFIGS].some((generated) => sameKind(generated, kind));
  return object.metadata.uid !== undefined && !edited;
}

function contentOf({ object, dropped, schemaErrors }: Document): unknown {
  return [object, dropped, schemaErrors];
}

/** Without a base, everything is new. An object that stands in several files is paired with its own file's first. */
export function difference(
  head: readonly Document[],
  base: readonly Document[] | undefined,
  hasCluster: boolean,
): Difference {
  if (!base) {
    const applied = head.filter((document) => hasCluster || !isExport(document));
    return { written: applied.map((document) => ({ document })), deleted: [] };
  }
  const inFile = ({ file, object }: Document): string => `${objectKey(object)} ${file}`;
  const earlier = new Map(base.flatMap((d) => [[objectKey(d.object), d] as const, [inFile(d), d] as const]));
  const remaining = new Set(head.map(({ object }) => objectKey(object)));
  const paired = head.map((document) => ({
    document,
    before: earlier.get(inFile(document)) ?? earlier.get(objectKey(document.object)),
  }));
  return {
    written: paired.filter(
      ({ document, before }) => !sameJson(contentOf(document), before && contentOf(before)),
    ),
    deleted: base.filter(({ object }) => !remaining.has(objectKey(object))),
  };
}

/** Whether a cluster could have taken it. One that does not refuse unknown fields just drops them. */
export function couldBeLive({ schemaErrors }: Document): boolean {
  return schemaErrors.every(({ unknownField }) => unknownField);
}

// A file may leave the namespace to whoever applies it. For an object known to exist, a single object of that name must be the one.
async function findLive(
  live: LiveObjects | undefined,
  object: KubeObject,
  existed: boolean,
): Promise<KubeObject | 'ambiguous' | undefined> {
  const candidates = (await live?.withName(refOf(object))) ?? [];
  const exact = candidates.find((other) => objectKey(other) === objectKey(object));
  if (exact || !existed || object.metadata.namespace !== undefined) return exact;
  return candidates.length > 1 ? 'ambiguous' : candidates[0];
}

function skippedWrite({ object }: Document, operations: Operation[], why: string): SkippedWrite {
  return { kind: kindOf(object), operations, reason: `${describeObject(object)} ${why}` };
}

const AMBIGUOUS = 'names no namespace, and the cluster has it in several';

async function writeOf(
  document: Document,
  before: Document | undefined,
  objects?: LiveObjects,
): Promise<(Write | SkippedWrite)[]> {
  // The API server refuses it for its schema before any contract is asked.
  if (document.schemaErrors.length > 0)
    return [skippedWrite(document, ['CREATE', 'UPDATE'], 'does not fit its schema')];
  const live = await findLive(objects, document.object, before !== undefined);
  if (live === 'ambiguous') return [skippedWrite(document, ['UPDATE'], AMBIGUOUS)];
  const oldObject = live ?? (before && couldBeLive(before) ? before.object : undefined);
  const object = appliedOver(document.object, live);
  const operation = oldObject ? 'UPDATE' : 'CREATE';
  const change: Change = { operation, ref: refOf(object), object, oldObject };
  const lost =
    before && !oldObject ? [skippedWrite(document, ['UPDATE'], 'did not fit its schema in the base')] : [];
  return [{ ...document, change }, ...lost];
}

async function deletionOf(document: Document, objects?: LiveObjects): Promise<Write | SkippedWrite> {
  const live = await findLive(objects, document.object, true);
  if (live === 'ambiguous') return skippedWrite(document, ['DELETE'], AMBIGUOUS);
  if (!live && !couldBeLive(document))
    return skippedWrite(document, ['DELETE'], 'did not fit its schema in the base');
  // The cluster gives only the metadata of other kinds than ours, and a CRD is judged by its spec.
  const oldObject = document.ours && live ? live : appliedOver(document.object, live);
  return { ...document, change: { operation: 'DELETE', ref: refOf(oldObject), oldObject } };
}

export async function writesOf(
  { written, deleted }: Difference,
  live?: LiveObjects,
): Promise<(Write | SkippedWrite)[]> {
  const writes: (Write | SkippedWrite)[] = [];
  for (const { document, before } of written) writes.push(...(await writeOf(document, before, live)));
  for (const document of deleted) writes.push(await deletionOf(document, live));
  return writes;
}

export function writeOfReview({ file, change, ...review }: CapturedReview): Write {
  const holder = change.object ? 'object' : 'oldObject';
  return { file, change, locate: (path = []) => review.locate(['request', holder, ...path]) };
}
