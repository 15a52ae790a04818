import { headerOf, type KubeObject } from '../api/object.ts';
import { mapParallel } from '../base/map-parallel.ts';
import { Cluster } from '../kube/cluster.ts';
import { attempt, messageOf } from '../problems/errors.ts';
import { isLasting } from '../protection/contents.ts';
import { type Disposal, type DisposalRules, dispose } from '../protection/disposal.ts';
import { surveyDeletion, surveyOfFile, withBystanders, withKeptDependents } from '../protection/survey.ts';
import { firstFew, oneLine } from '../text/wording.ts';

/** Every object that has an owner, and a note for what could not be listed. */
async function listOwned({ discovery, live }: Cluster): Promise<{ objects: KubeObject[]; notes: string[] }> {
  const { kinds, failures } = await discovery.deletableKinds();
  const lists = await mapParallel(kinds.filter(isLasting), (kind) =>
    attempt(async () =>
      (await live.list(kind)).filter(({ metadata }) => metadata.ownerReferences).map(headerOf),
    ),
  );
  const reasons = [
    ...failures.map(messageOf),
    ...lists.flatMap((list) => (list.known ? [] : [oneLine(list.reason, 200)])),
  ];
  return {
    objects: lists.flatMap((list) => (list.known ? list.value : [])),
    notes: reasons.length === 0 ? [] : [`more may be collected than is shown: ${firstFew(reasons, 1)}`],
  };
}

/**
 * What `deleteSafely` would decide. With `everyKind`, it also has what is collected and is no data, such as pods, which
 * takes a list of every kind.
 */
export async function foresee(
  cluster: Cluster,
  objects: readonly KubeObject[],
  rules: DisposalRules,
  everyKind: boolean = true,
): Promise<{ disposal: Disposal; notes: string[] }> {
  if (objects.length === 0) return { disposal: dispose(surveyOfFile([]), rules), notes: [] };
  const survey = await withKeptDependents(
    await surveyDeletion(objects, rules.ownership, cluster.live),
    rules,
    cluster.live,
  );
  const { objects: owned, notes } = everyKind ? await listOwned(cluster) : { objects: [], notes: [] };
  return { disposal: dispose(withBystanders(survey, owned), rules), notes };
}
