// Carries out the steps of a removal, which ../decide/lifecycle.ts decides.
import { summarise } from '../../../api/describe.ts';
import { isHook, isNamespace, isPermanentNamespace, without } from '../../../api/inventory.ts';
import type { Manifest } from '../../../api/kinds.ts';
import { governs, intentFor, isPaused } from '../../../api/kyma.ts';
import { inventoryOf, kymaOf, moduleOf, sharedKeys } from '../../../api/manifest.ts';
import type { KubeObject } from '../../../api/object.ts';
import type { ObjectReader } from '../../../api/reader.ts';
import { deleteInOrder, findApplied, type KeptObject } from '../../../apply/delete.ts';
import { remedyFor } from '../../../apply/failure.ts';
import { mapParallel } from '../../../base/map-parallel.ts';
import { dependantsOf } from '../../../catalogue/requirements.ts';
import { attempt } from '../../../problems/errors.ts';
import type { Outcome, ReconcileContext } from '../context.ts';
import { footprintOf, usageAmong } from '../decide/footprint.ts';
import {
  nextRemovalStep,
  type RemovalObservation,
  type RemovalStep,
  type Wait,
} from '../decide/lifecycle.ts';
import { finalizersOf, reportWait } from '../decide/waits.ts';
import { explainKept } from '../install/prune.ts';
import { readWorkloads } from '../workloads.ts';

async function observe(
  { lifecycle, record }: ReconcileContext,
  all: readonly Manifest[],
  reader: ObjectReader,
): Promise<RemovalObservation> {
  const { manifest } = record;
  const shared = sharedKeys(manifest, all);
  const going = without(manifest.status?.teardown === 'Manager' ? inventoryOf(manifest) : [], shared).filter(
    (ref) => !(isNamespace(ref) && isPermanentNamespace(ref.name, lifecycle.namespace)),
  );
  const remaining = await findApplied(going, reader);
  const dependants = dependantsOf(manifest, all);
  // Last, so that as little time as possible passes between this list and the delete that rests on it.
  return { remaining, dependants, usage: await usageAmong(all, manifest, reader) };
}

/** The caches may only say to keep waiting, which spares a full list each time that one of many blockers goes. */
async function chooseStep(context: ReconcileContext): Promise<RemovalStep> {
  const { lifecycle, cluster, record } = context;
  if (!record.manifest.status?.teardown) {
    const cached = await attempt(() => observe(context, lifecycle.allManifests(), cluster.cached));
    const step = nextRemovalStep(record.manifest, cached);
    if (step.do === 'wait') return step;
  }
  const observed = await attempt(async () =>
    observe(context, await lifecycle.live.manifests(), cluster.live),
  );
  return nextRemovalStep(record.manifest, observed);
}

/** The Manifest's spec may lag behind the Kyma, so the Kyma itself is read before any step that cannot be undone. */
async function isRemovalStillWanted({ lifecycle, record: { manifest } }: ReconcileContext): Promise<boolean> {
  const kyma = await lifecycle.live.kyma(kymaOf(manifest));
  if (!kyma || isPaused(kyma) || !governs(kyma, manifest)) return false;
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

async function deleteShipped(
  { lifecycle, cluster, record }: ReconcileContext,
  objects: readonly KubeObject[],
): Promise<KeptObject[]> {
  const keep = sharedKeys(record.manifest, await lifecycle.live.manifests());
  return deleteInOrder(cluster, objects, { ownership: footprintOf(record.manifest), keep });
}

async function finish(context: ReconcileContext, namespaces: readonly KubeObject[]): Promise<Outcome> {
  const { record, emit } = context;
  const kept = await deleteShipped(context, namespaces);
  const doubtful = kept.find((namespace) => 'doubt' in namespace);
  if (doubtful) return held(explainKept(doubtful), doubtful.cause);
  if (record.discarded) {
    const message = `the module is gone, and its Manifest is waiting as other finalizers are present.`;
    const remedy = `Have the owner of ${finalizersOf([record.manifest])} release it.`;
    return { report: { reason: 'RemovalBlocked', message, remedy } };
  }
  await mapParallel(kept, (namespace) =>
    emit({ type: 'Warning', reason: 'NamespaceKept', message: explainKept(namespace) }),
  );

  await record.discard();
  await emit({ type: 'Normal', reason: 'ModuleRemoved', message: 'removed' });
  return { moved: true };
}

export async function advanceRemoval(context: ReconcileContext): Promise<Outcome> {
  const { cluster, record } = context;
  const step = await chooseStep(context);
  if (step.do === 'hold') return held(step.reason, step.cause);
  if (step.do === 'wait') return explain(context, step.wait);
  if (step.do === 'record') {
    await record.write(step.progress);
    return { moved: true };
  }
  if (!(await isRemovalStillWanted(context)))
    return { report: { reason: 'Removing', message: 'the Kyma has changed' } };
  if (step.do === 'finish') return finish(context, step.namespaces);
  if (step.do === 'delete-unchanged') {
    await mapParallel(step.objects, (object) => cluster.delete(object, { unchanged: true }));
    return deleting(step.objects);
  }
  const kept = await deleteShipped(context, step.objects);
  const doubtful = kept.find((crd) => 'doubt' in crd);
  return doubtful ? held(explainKept(doubtful), doubtful.cause) : deleting(step.objects);
}
