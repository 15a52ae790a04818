// The only code that deletes a module's objects. It deletes what `dispose` allows, from reads made just before.
import { deletionRank, isContainer } from '../api/inventory.ts';
import { ANNOTATION, FIELD_MANAGER, LABEL } from '../api/names.ts';
import { isTerminating, kindOf, type KubeObject, objectKey, type ObjectRef, refOf } from '../api/object.ts';
import type { ObjectReader } from '../api/reader.ts';
import { groupBy } from '../base/collections.ts';
import { mapParallel } from '../base/map-parallel.ts';
import { Cluster } from '../kube/cluster.ts';
import { attempt } from '../problems/errors.ts';
import type { Detachment } from '../protection/collection.ts';
import { contentsOf } from '../protection/contents.ts';
import { type Disposal, type DisposalRules, dispose, type Retained } from '../protection/disposal.ts';
import { hasKeys } from '../protection/retention.ts';
import { surveyDeletion, surveyOfFile, withKeptDependents } from '../protection/survey.ts';

export function isAppliedByUs({ metadata }: KubeObject): boolean {
  return metadata.managedFields?.some(({ manager }) => manager === FIELD_MANAGER.applier) ?? false;
}

/** The live objects behind these inventory entries. One that we recorded and then failed to apply may be a user's by now. */
export async function findApplied(refs: readonly ObjectRef[], reader: ObjectReader): Promise<KubeObject[]> {
  const live = (await mapParallel(refs, (ref) => reader.get(ref))).filter((object) => object !== undefined);
  return live.filter(
    (object) => isAppliedByUs(object) || object.metadata.labels?.[LABEL.managedBy] !== undefined,
  );
}

function detach(cluster: Cluster, { object, owners }: Detachment): Promise<void> {
  const kept = (object.metadata.ownerReferences ?? []).filter(({ uid }) => !owners.includes(uid));
  return cluster.patchMetadata(object, { ownerReferences: kept.length === 0 ? null : kept });
}

async function decide(
  objects: readonly KubeObject[],
  rules: DisposalRules,
  reader: ObjectReader,
): Promise<Disposal> {
  const survey = await surveyDeletion(objects, rules.ownership, reader);
  const first = dispose(survey, rules);
  return first.deleted.every(isTerminating)
    ? first
    : dispose(await withKeptDependents(survey, rules, reader), rules);
}

export interface DeleteOptions extends DisposalRules {
  /** They go for what they were seen to be, such as the operator's own, and so only while they are unchanged. */
  unchanged?: boolean;
}

/** Hooks first, and Namespaces last. Gives what was decided. */
export async function deleteSafely(
  cluster: Cluster,
  objects: readonly KubeObject[],
  options: DeleteOptions,
): Promise<Disposal> {
  const disposal = await decide(objects, options, cluster.live);
  await mapParallel(disposal.detachments, (detachment) => detach(cluster, detachment));
  const rank = (object: KubeObject): number => deletionRank(kindOf(object));
  const due = disposal.deleted
    .filter((object) => !isTerminating(object))
    .toSorted((a, b) => rank(a) - rank(b));
  const plain = due.filter((object) => !isContainer(kindOf(object)));
  for (const batch of groupBy(plain, (object) => String(rank(object))).values()) {
    // A key that someone sets at the last moment makes the delete fail.
    await mapParallel(batch, (object) =>
      cluster.delete(object, { unchanged: options.unchanged ?? hasKeys(object) }),
    );
  }

  // Kubernetes cannot make a list and a delete one operation, so each is listed once more, right before it goes.
  const late: Retained[] = [];
  for (const container of due.filter((object) => !plain.includes(object))) {
    const listed = await attempt(() => contentsOf(container, options.ownership, cluster.live));
    const gone = new Set(
      [...disposal.deleted, ...disposal.collected.map(({ object }) => object)].map(objectKey),
    );
    const survey = { ...surveyOfFile([container]), contents: new Map([[objectKey(container), listed]]) };
    const { retained } = dispose(survey, { ...options, cleared: gone });
    late.push(...retained);
    if (retained.length === 0) await cluster.delete(container, { unchanged: false });
  }
  const deleted = disposal.deleted.filter((object) => !late.some((kept) => kept.object === object));
  return { ...disposal, deleted, retained: [...disposal.retained, ...late] };
}

/** Takes our label off. Any other value of it is the manifest's own. */
export function withoutOurLabel({ metadata }: KubeObject): Record<string, null> | undefined {
  return metadata.labels?.[LABEL.managedBy] === 'kyma' ? { [LABEL.managedBy]: null } : undefined;
}

/** Hands a retained object over to its users. The annotation lets the same module take it back. */
export async function handOver(cluster: Cluster, object: KubeObject, module: string): Promise<void> {
  const live = await cluster.live.get(refOf(object));
  const annotations = { [ANNOTATION.retainedFrom]: module };
  if (live) await cluster.patchMetadata(live, { labels: withoutOurLabel(live), annotations });
}
