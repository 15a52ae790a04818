// Carries out the steps of a removal.
import { attempt } from '../api/errors.ts';
import type { Manifest } from '../api/kinds.ts';
import type { KubeObject } from '../api/object.ts';
import type { ObjectReader } from '../api/reader.ts';
import { sentence, summarise } from '../api/wording.ts';
import { each } from '../apply/each.ts';
import { remedyFor } from '../apply/failure.ts';
import { isHook, isNamespace, isPermanentNamespace, without } from '../apply/inventory.ts';
import { findApplied, type Kept, retire } from '../apply/retire.ts';
import { takeCensus } from './census.ts';
import { inventoryOf, kymaOf, makerOf, moduleOf, sharedKeys } from './installation.ts';
import { governs, intentFor, isPaused } from './intent.ts';
import { nextRemovalStep, type RemovalObservation, type RemovalStep, type Wait } from './lifecycle.ts';
import type { Outcome, Pass } from './pass.ts';
import { explainKept } from './prune.ts';
import { dependantsOf } from './requirements.ts';
import { finalizersOf, reportWait } from './waits.ts';
import { readWorkloads } from './workloads.ts';

async function observe(
  { home, record }: Pass,
  all: readonly Manifest[],
  reader: ObjectReader,
): Promise<RemovalObservation> {
  const { manifest } = record;
  const shared = sharedKeys(manifest, all);
  const going = without(manifest.status?.teardown === 'Manager' ? inventoryOf(manifest) : [], shared).filter(
    (ref) => !(isNamespace(ref) && isPermanentNamespace(ref.name, home.namespace)),
  );
  const remaining = await findApplied(going, reader);
  // Last, so that as little time as possible passes between this list and the delete that rests on it.
  return {
    remaining,
    dependants: dependantsOf(manifest, all),
    census: await takeCensus(manifest, shared, reader),
  };
}

/** Watches may say "keep waiting", which spares a full list for each of 10,000 blockers. They say nothing else. */
async function chooseStep(pass: Pass): Promise<RemovalStep> {
  const { home, cluster, record } = pass;
  if (!record.manifest.status?.teardown) {
    const step = nextRemovalStep(
      record.manifest,
      await attempt(() => observe(pass, home.allManifests(), cluster.cached)),
    );
    if (step.do === 'wait') return step;
  }
  const observed = await attempt(async () => observe(pass, await home.fresh.manifests(), cluster.fresh));
  return nextRemovalStep(record.manifest, observed);
}

/** The Manifest's spec trails the Kyma. Whatever cannot be undone asks the Kyma itself first. */
async function isStillWanted({ home, record: { manifest } }: Pass): Promise<boolean> {
  const kyma = await home.fresh.kyma(kymaOf(manifest));
  if (
    !kyma ||
    isPaused(kyma) ||
    !governs(kyma, manifest) ||
    intentFor(kyma, moduleOf(manifest)) !== 'removed'
  )
    return false;
  return (await home.leaving('server')) === undefined;
}

function held(reason: string): Outcome {
  const remedy = remedyFor(new Error(reason), 'the manifest');
  return { report: { reason: 'RemovalHeld', message: `removal is held: ${sentence(reason)} ${remedy}` } };
}

async function explain({ cluster, record: { manifest } }: Pass, wait: Wait): Promise<Outcome> {
  const dismantling = manifest.status?.teardown === 'Manager';
  const workloads = await attempt(async () => (dismantling ? [] : readWorkloads(cluster, manifest, 'all')));
  const hasHooks = inventoryOf(manifest).some(isHook);
  return { report: reportWait(wait, workloads.known ? workloads.value : [], hasHooks, new Date()) };
}

function deleting(objects: readonly KubeObject[]): Outcome {
  return { moved: true, report: { reason: 'Removing', message: `deleting ${summarise(objects)}` } };
}

async function retireOwn({ home, cluster, record }: Pass, objects: readonly KubeObject[]): Promise<Kept[]> {
  const keep = sharedKeys(record.manifest, await home.fresh.manifests());
  return retire(cluster, objects, { maker: makerOf(record.manifest), keep });
}

async function finish(pass: Pass, namespaces: readonly KubeObject[]): Promise<Outcome> {
  const { record, announce } = pass;
  const kept = await retireOwn(pass, namespaces);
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

export async function advanceRemoval(pass: Pass): Promise<Outcome> {
  const { cluster, record } = pass;
  const step = await chooseStep(pass);
  if (step.do === 'hold') return held(step.reason);
  if (step.do === 'wait') return explain(pass, step.wait);
  if (step.do === 'record') {
    await record.write(step.progress);
    return { moved: true };
  }
  if (!(await isStillWanted(pass)))
    return { report: { reason: 'Removing', message: 'the Kyma has changed' } };
  if (step.do === 'finish') return finish(pass, step.namespaces);
  if (step.do === 'delete') {
    await each(step.objects, (object) => cluster.delete(object, { unchanged: true }));
    return deleting(step.objects);
  }
  const kept = await retireOwn(pass, step.objects);
  const doubtful = kept.find((crd) => 'doubt' in crd);
  return doubtful ? held(explainKept(doubtful)) : deleting(step.objects);
}
