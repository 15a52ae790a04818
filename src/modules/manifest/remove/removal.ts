// Carries out the steps of a removal.
import { summarise } from '../../../api/describe.ts';
import { isHook, isNamespace, isPermanentNamespace, without } from '../../../api/inventory.ts';
import type { Manifest } from '../../../api/kinds.ts';
import { governs, intentFor, isPaused } from '../../../api/kyma.ts';
import { inventoryOf, kymaOf, moduleOf, sharedKeys } from '../../../api/manifest.ts';
import type { KubeObject } from '../../../api/object.ts';
import type { ObjectReader } from '../../../api/reader.ts';
import { findApplied, type Kept, retire } from '../../../apply/delete.ts';
import { remedyFor } from '../../../apply/failure.ts';
import { each } from '../../../base/each.ts';
import { dependantsOf } from '../../../catalogue/requirements.ts';
import { attempt } from '../../../problems/errors.ts';
import { sentence } from '../../../text/wording.ts';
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
  // Last, so that as little time as possible passes between this list and the delete that rests on it.
  return {
    remaining,
    dependants: dependantsOf(manifest, all),
    usage: await usageAmong(all, manifest, reader),
  };
}

/** Watches may say "keep waiting", which spares a full list for each of 10,000 blockers. They say nothing else. */
async function chooseStep(context: ReconcileContext): Promise<RemovalStep> {
  const { lifecycle, cluster, record } = context;
  if (!record.manifest.status?.teardown) {
    const step = nextRemovalStep(
      record.manifest,
      await attempt(() => observe(context, lifecycle.allManifests(), cluster.cached)),
    );
    if (step.do === 'wait') return step;
  }
  const observed = await attempt(async () =>
    observe(context, await lifecycle.live.manifests(), cluster.live),
  );
  return nextRemovalStep(record.manifest, observed);
}

/** The Manifest's spec trails the Kyma. Whatever cannot be undone asks the Kyma itself first. */
async function isStillWanted({ lifecycle, record: { manifest } }: ReconcileContext): Promise<boolean> {
  const kyma = await lifecycle.live.kyma(kymaOf(manifest));
  if (
    !kyma ||
    isPaused(kyma) ||
    !governs(kyma, manifest) ||
    intentFor(kyma, moduleOf(manifest)) !== 'removed'
  )
    return false;
  return (await lifecycle.leaving('server')) === undefined;
}

function held(reason: string): Outcome {
  const remedy = remedyFor(new Error(reason), 'the manifest');
  return { report: { reason: 'RemovalHeld', message: `removal is held: ${sentence(reason)} ${remedy}` } };
}

async function explain({ cluster, record: { manifest } }: ReconcileContext, wait: Wait): Promise<Outcome> {
  const dismantling = manifest.status?.teardown === 'Manager';
  const workloads = await attempt(async () => (dismantling ? [] : readWorkloads(cluster, manifest, 'all')));
  const hasHooks = inventoryOf(manifest).some(isHook);
  return { report: reportWait(wait, workloads.known ? workloads.value : [], hasHooks, new Date()) };
}

function deleting(objects: readonly KubeObject[]): Outcome {
  return { moved: true, report: { reason: 'Removing', message: `deleting ${summarise(objects)}` } };
}

async function retireOwn(
  { lifecycle, cluster, record }: ReconcileContext,
  objects: readonly KubeObject[],
): Promise<Kept[]> {
  const keep = sharedKeys(record.manifest, await lifecycle.live.manifests());
  return retire(cluster, objects, { ownership: footprintOf(record.manifest), keep });
}

async function finish(context: ReconcileContext, namespaces: readonly KubeObject[]): Promise<Outcome> {
  const { record, announce } = context;
  const kept = await retireOwn(context, namespaces);
  const doubtful = kept.find((namespace) => 'doubt' in namespace);
  if (doubtful) return held(explainKept(doubtful));
  if (record.discarded) {
    const message = `the module is gone, and its Manifest is waiting as other finalizers are present. Have the owner of ${finalizersOf([record.manifest])} release it.`;
    return { report: { reason: 'RemovalBlocked', message } };
  }
  await each(kept, (namespace) =>
    announce({ type: 'Warning', reason: 'NamespaceKept', message: explainKept(namespace) }),
  );

  await record.discard();
  await announce({ type: 'Normal', reason: 'ModuleRemoved', message: 'removed' });
  return { moved: true };
}

export async function advanceRemoval(context: ReconcileContext): Promise<Outcome> {
  const { cluster, record } = context;
  const step = await chooseStep(context);
  if (step.do === 'hold') return held(step.reason);
  if (step.do === 'wait') return explain(context, step.wait);
  if (step.do === 'record') {
    await record.write(step.progress);
    return { moved: true };
  }
  if (!(await isStillWanted(context)))
    return { report: { reason: 'Removing', message: 'the Kyma has changed' } };
  if (step.do === 'finish') return finish(context, step.namespaces);
  if (step.do === 'delete') {
    await each(step.objects, (object) => cluster.delete(object, { unchanged: true }));
    return deleting(step.objects);
  }
  const kept = await retireOwn(context, step.objects);
  const doubtful = kept.find((crd) => 'doubt' in crd);
  return doubtful ? held(explainKept(doubtful)) : deleting(step.objects);
}
