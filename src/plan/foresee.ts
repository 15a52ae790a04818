import { describeObject, summarise } from '../api/describe.ts';
import { headerOf } from '../api/metadata.ts';
import { type KubeObject, objectKey } from '../api/object.ts';
import { mapParallel } from '../base/map-parallel.ts';
import { Cluster } from '../kube/cluster.ts';
import { attempt, messageOf } from '../problems/errors.ts';
import { Collection } from '../protection/collection.ts';
import { isLasting } from '../protection/contents.ts';
import { type Disposal, type DisposalRules, dispose } from '../protection/disposal.ts';
import { findStrayHooks, servicesGoing } from '../protection/hooks.ts';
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
 * takes a list of every kind. The `blockers` are taken to be deleted first, by their users.
 */
export async function foresee(
  cluster: Cluster,
  objects: readonly KubeObject[],
  rules: DisposalRules,
  { everyKind = true, blockers = [] }: { everyKind?: boolean; blockers?: readonly KubeObject[] } = {},
): Promise<{ disposal: Disposal; cleared: ReadonlySet<string>; notes: string[] }> {
  if (objects.length === 0)
    return { disposal: dispose(surveyOfFile([]), rules), cleared: new Set(), notes: [] };
  const strays = await findStrayHooks(servicesGoing(objects, rules), rules, cluster.live);
  const going = [...objects, ...strays.flatMap(({ hook, only }) => (only ? [] : [hook]))];
  const trimmed = strays
    .filter(({ only }) => only)
    .map(({ hook }) => `${describeObject(hook)} loses the webhooks that call a deleted Service.`);
  const survey = await withKeptDependents(
    await surveyDeletion(going, rules.ownership, cluster.live),
    rules,
    cluster.live,
  );
  const { objects: owned, notes } = everyKind ? await listOwned(cluster) : { objects: [], notes: [] };
  const whole = withBystanders(survey, owned);
  const along = new Collection(whole).delete(blockers).collected.map(({ object }) => object);
  const cleared = new Set([...blockers, ...along].map(objectKey));
  const cost =
    along.length === 0 ? [] : [`deleting the blockers also deletes ${summarise(along, Infinity)}.`];
  return { disposal: dispose(whole, { ...rules, cleared }), cleared, notes: [...cost, ...trimmed, ...notes] };
}
