// Carries out the steps of a removal, which ../decide/lifecycle.ts decides.
import { summarise } from '../../../api/describe.ts';
import { isAdmissionHook, isHook, keysOf, without } from '../../../api/inventory.ts';
import { intentFor, isPaused, owns } from '../../../api/kyma.ts';
import { inventoryOf, isForced, kymaOf, moduleOf } from '../../../api/manifest.ts';
import { kindKey, type KubeObject, objectKey, refOf } from '../../../api/object.ts';
import { type DeleteOptions, deleteSafely, findApplied } from '../../../apply/delete.ts';
import { remedyFor } from '../../../apply/failure.ts';
import { uniqueBy } from '../../../base/collections.ts';
import { attempt } from '../../../problems/errors.ts';
import { costOfForce } from '../../../protection/cost.ts';
import { explainBlockers, heldBy, type Retained } from '../../../protection/disposal.ts';
import { servicesGoing } from '../../../protection/hooks.ts';
import type { Usage } from '../../../protection/usage.ts';
import type { Outcome, ReconcileContext } from '../context.ts';
import { goingInRemoval } from '../decide/drops.ts';
import { keepsItsHooks, nextRemovalStep, type RemovalStep, type Wait } from '../decide/lifecycle.ts';
import { finalizersOf, isOverdue, reportWait } from '../decide/waits.ts';
import { deleteStrayHooks } from '../hooks.ts';
import { explainKept, retain, retainDetached } from '../retain.ts';
import { readWorkloads } from '../workloads.ts';
import { clearedByForce, observeRemoval } from './observe.ts';
import {
  deadWebhookOver,
  deleteOwnHooks,
  deletePastOwnHooks,
  type RemovalAttempts,
  reportDeadWebhook,
} from './own-hooks.ts';

// A second round may be for what the first one's finalizers made. After that, the operator is making them again.
const MOST_ROUNDS = 2;

/** The caches may only say to keep waiting, which spares a full list each time that one of many blockers goes. */
async function chooseStep(
  { lifecycle, cluster, record: { manifest } }: ReconcileContext,
  { rounds }: RemovalAttempts,
): Promise<{ step: RemovalStep; usage?: Usage }> {
  if (!manifest.status?.teardown) {
    const cached = await attempt(() => observeRemoval(manifest, lifecycle.allManifests(), cluster.cached));
    const step = nextRemovalStep(manifest, cached);
    if (step.do === 'wait') return { step };
  }
  const observed = await attempt(async () =>
    observeRemoval(manifest, await lifecycle.live.manifests(), cluster.live, rounds >= MOST_ROUNDS),
  );
  return {
    step: nextRemovalStep(manifest, observed),
    usage: observed.known ? observed.value.usage : undefined,
  };
}

/** The Manifest's spec may lag behind the Kyma, so the Kyma itself is read before any step that cannot be undone. */
async function isRemovalStillWanted({ lifecycle, record: { manifest } }: ReconcileContext): Promise<boolean> {
  const kyma = await lifecycle.live.kyma(kymaOf(manifest));
  if (!kyma || isPaused(kyma) || !owns(kyma, manifest)) return false;
  if (intentFor(kyma, moduleOf(manifest)) !== 'removed') return false;
  return (await lifecycle.whatIsBeingDeleted('live')) === undefined;
}

function held(reason: string, cause: unknown): Outcome {
  // Wrapped, because a failed read is no error in the manifest, whatever its status.
  const remedy = remedyFor(new Error(reason, { cause }), 'the manifest');
  return { report: { reason: 'RemovalHeld', message: `removal is held: ${reason}`, remedy, cause } };
}

async function explain({ cluster, record: { manifest } }: ReconcileContext, wait: Wait): Promise<Outcome> {
  const managerIsGoing = manifest.status?.teardown === 'Manager';
  const workloads = await attempt(async () =>
    managerIsGoing ? [] : readWorkloads(cluster, manifest, 'all'),
  );
  const hasHooks = inventoryOf(manifest).some(isHook);
  return { report: reportWait(wait, workloads.known ? workloads.value : [], hasHooks, new Date()) };
}

function deleting(objects: readonly KubeObject[]): Outcome {
  return { moved: true, report: { reason: 'Removing', message: `deleting ${summarise(objects)}` } };
}

async function deleteObjects(
  context: ReconcileContext,
  objects: readonly KubeObject[],
  more: Pick<DeleteOptions, 'unchanged' | 'cleared'> & { retained?: readonly Retained[] } = {},
): Promise<Retained[]> {
  if (objects.length === 0) return [];
  const { lifecycle, cluster, record } = context;
  const { rules } = goingInRemoval(record.manifest, await lifecycle.live.manifests());
  const staying = new Set([
    ...rules.staying,
    ...(more.retained ?? []).map(({ object }) => objectKey(object)),
  ]);
  await deleteStrayHooks(context, servicesGoing(objects, rules), rules);
  const { retained, blockers, detachments } = await deleteSafely(cluster, objects, {
    ...rules,
    ...more,
    staying,
  });
  await retainDetached(context, detachments);
  const blocked = rules.pastBlockers ? [] : heldBy(blockers);
  return [
    ...retained,
    ...blocked.map(({ object, blockers: own }) => ({ object, why: explainBlockers(own) })),
  ];
}

async function announceForce({ record, emit }: ReconcileContext, usage: Usage | undefined): Promise<void> {
  const cost = usage && isForced(record.manifest) ? costOfForce(usage) : undefined;
  if (cost !== undefined)
    await emit({ type: 'Warning', reason: 'RemovalForced', message: `its forced removal ${cost}` });
}

async function finish(
  context: ReconcileContext,
  { namespaces, retained }: Extract<RemovalStep, { do: 'finish' }>,
): Promise<Outcome> {
  const { lifecycle, record, emit } = context;
  // The operator may have registered its webhook once more before it stopped.
  const { refs, rules } = goingInRemoval(record.manifest, await lifecycle.live.manifests());
  const services = without(refs, keysOf(retained.map(({ object }) => refOf(object)))).filter(
    (ref) => kindKey(ref) === 'Service',
  );
  await deleteStrayHooks(context, services, rules);
  const kept = [...retained, ...(await deleteObjects(context, namespaces, { retained }))];
  const doubtful = kept.find(({ doubt }) => doubt);
  if (doubtful) return held(explainKept(doubtful), doubtful.doubt?.cause);
  if (record.discarded) {
    const message = `the module is gone, and its Manifest is waiting as other finalizers are present.`;
    const remedy = `Have the owner of ${finalizersOf([record.manifest])} release it.`;
    return { report: { reason: 'RemovalBlocked', message, remedy } };
  }
  await retain(context, kept);
  await record.discard();
  await emit({ type: 'Normal', reason: 'ModuleRemoved', message: 'removed' });
  return { moved: true };
}

/** A webhook that is down also keeps finalizers from being released, and no request of ours shows that. */
async function awaitOrUnblock(context: ReconcileContext, wait: Wait): Promise<Outcome> {
  const {
    cluster,
    record: { manifest },
  } = context;
  const awaited = wait.for === 'deletions' ? wait.objects : wait.for === 'default-cr' ? [wait.defaultCr] : [];
  const overdue = awaited.filter((object) => isOverdue(object, new Date()));
  const isStuck = !keepsItsHooks(manifest) && overdue.length > 0;
  const hooks = isStuck ? await findApplied(inventoryOf(manifest).filter(isAdmissionHook), cluster.live) : [];
  const isForUsers = wait.for === 'default-cr' && wait.blockers.length > 0;
  const dead = overdue[0] && !isForUsers ? await deadWebhookOver(context, overdue[0]) : undefined;
  if (dead && !isStuck) return { report: reportDeadWebhook(dead, manifest) };
  const going = uniqueBy([...hooks, ...(dead?.own ?? [])], objectKey);
  if (going.length > 0 && (await isRemovalStillWanted(context))) await deleteOwnHooks(context, going);
  return explain(context, wait);
}

export async function advanceRemoval(context: ReconcileContext, attempts: RemovalAttempts): Promise<Outcome> {
  const { record } = context;
  const { step, usage } = await chooseStep(context, attempts);
  if (step.do === 'hold') return held(step.reason, step.cause);
  if (step.do === 'wait') return awaitOrUnblock(context, step.wait);
  if (step.do === 'record') {
    await record.write(step.progress);
    return { moved: true };
  }
  if (!(await isRemovalStillWanted(context)))
    return { report: { reason: 'Removing', message: 'the Kyma has changed' } };
  if (step.do === 'finish') return finish(context, step);
  await announceForce(context, usage);
  const options = {
    unchanged: step.do === 'delete-unchanged' || undefined,
    cleared: clearedByForce(record.manifest, usage),
  };
  return deletePastOwnHooks(context, attempts, async () => {
    const doubtful = (await deleteObjects(context, step.objects, options)).find(({ doubt }) => doubt);
    if (options.unchanged && record.manifest.status?.teardown) attempts.rounds++;
    return doubtful ? held(explainKept(doubtful), doubtful.doubt?.cause) : deleting(step.objects);
  });
}
