// Carries out the steps of a removal, which ../decide/lifecycle.ts decides.
import { summarise } from '../../../api/describe.ts';
import { isHook } from '../../../api/inventory.ts';
import { intentFor, isPaused, owns } from '../../../api/kyma.ts';
import { inventoryOf, isForced, kymaOf, moduleOf } from '../../../api/manifest.ts';
import { type KubeObject, objectKey } from '../../../api/object.ts';
import { deleteSafely } from '../../../apply/delete.ts';
import { remedyFor } from '../../../apply/failure.ts';
import { attempt } from '../../../problems/errors.ts';
import { costOfForce } from '../../../protection/cost.ts';
import { explainBlockers, heldBy, type Retained } from '../../../protection/disposal.ts';
import type { Usage } from '../../../protection/usage.ts';
import type { Outcome, ReconcileContext } from '../context.ts';
import { goingInRemoval } from '../decide/drops.ts';
import { nextRemovalStep, type RemovalStep, type Wait } from '../decide/lifecycle.ts';
import { finalizersOf, reportWait } from '../decide/waits.ts';
import { explainKept, retain } from '../retain.ts';
import { readWorkloads } from '../workloads.ts';
import { observeRemoval } from './observe.ts';

/** The caches may only say to keep waiting, which spares a full list each time that one of many blockers goes. */
async function chooseStep({
  lifecycle,
  cluster,
  record: { manifest },
}: ReconcileContext): Promise<{ step: RemovalStep; usage?: Usage }> {
  if (!manifest.status?.teardown) {
    const cached = await attempt(() => observeRemoval(manifest, lifecycle.allManifests(), cluster.cached));
    const step = nextRemovalStep(manifest, cached);
    if (step.do === 'wait') return { step };
  }
  const observed = await attempt(async () =>
    observeRemoval(manifest, await lifecycle.live.manifests(), cluster.live),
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
  { lifecycle, cluster, record }: ReconcileContext,
  objects: readonly KubeObject[],
  more: { unchanged?: boolean; retained?: readonly Retained[] } = {},
): Promise<Retained[]> {
  if (objects.length === 0) return [];
  const { rules } = goingInRemoval(record.manifest, await lifecycle.live.manifests());
  const staying = new Set([
    ...rules.staying,
    ...(more.retained ?? []).map(({ object }) => objectKey(object)),
  ]);
  const { retained, blockers } = await deleteSafely(cluster, objects, {
    ...rules,
    staying,
    unchanged: more.unchanged,
  });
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
  const { record, emit } = context;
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

export async function advanceRemoval(context: ReconcileContext): Promise<Outcome> {
  const { record } = context;
  const { step, usage } = await chooseStep(context);
  if (step.do === 'hold') return held(step.reason, step.cause);
  if (step.do === 'wait') return explain(context, step.wait);
  if (step.do === 'record') {
    await record.write(step.progress);
    return { moved: true };
  }
  if (!(await isRemovalStillWanted(context)))
    return { report: { reason: 'Removing', message: 'the Kyma has changed' } };
  if (step.do === 'finish') return finish(context, step);
  await announceForce(context, usage);
  const kept = await deleteObjects(context, step.objects, {
    unchanged: step.do === 'delete-unchanged' || undefined,
  });
  const doubtful = kept.find(({ doubt }) => doubt);
  return doubtful ? held(explainKept(doubtful), doubtful.doubt?.cause) : deleting(step.objects);
}
