// Finds out why a removal is blocked, from the cluster itself: it must work while Modwarden is down.
import { attempt, messageOf } from '../api/errors.ts';
import type { Manifest } from '../api/kinds.ts';
import {
  hasFinalizer,
  isTerminating,
  kindKey,
  kindOf,
  type KubeObject,
  objectKey,
  refOf,
  uniqueBy,
} from '../api/object.ts';
import { describeObject, describeRef, oneLine, sentence, shellWord } from '../api/wording.ts';
import { isWebhookDown } from '../apply/failure.ts';
import { isNamespace, without } from '../apply/inventory.ts';
import { findApplied } from '../apply/retire.ts';
import type { Cluster } from '../kube/cluster.ts';
import { type Census, takeCensus, userMade } from '../modules/census.ts';
import { inventoryOf, sharedKeys } from '../modules/installation.ts';
import { dependantsOf } from '../modules/requirements.ts';
import { readWorkloads } from '../modules/workloads.ts';
import type { Blockage, Holder } from './picture.ts';
import { stepsToKeep, stepsToRemove } from './remedies.ts';

function holder(object: KubeObject): Holder {
  return {
    ...refOf(object),
    terminating: isTerminating(object),
    finalizers: object.metadata.finalizers ?? [],
  };
}

async function deadManagers(cluster: Cluster, manifest: Manifest): Promise<string[]> {
  if (manifest.status?.teardown === 'Manager') return [];
  const managers = await attempt(() => readWorkloads(cluster, manifest, 'managers'));
  if (!managers.known) return [`the manager cannot be read: ${sentence(managers.reason)}`];
  return managers.value
    .filter(({ available }) => !available)
    .map(({ ref, detail }) => {
      const look = ['kubectl', 'describe', ref.kind.toLowerCase(), '-n', ref.namespace, ref.name]
        .map(shellWord)
        .join(' ');
      return `the manager is down: ${describeRef(ref)} ${detail}, so no finalizer is released. See: ${look}`;
    });
}

/** Rehearses the two writes that an object needs to go, its deletion and the update that releases it, as dry runs. */
async function deadWebhook(cluster: Cluster, object: KubeObject): Promise<string[]> {
  const { client, discovery } = cluster;
  const resource = await discovery.locate(kindOf(object));
  if (!resource) return [];
  const rehearsals = await Promise.allSettled([
    client.delete(resource, object.metadata, {}, { dryRun: true }),
    client.patch(resource, object.metadata, {}, { dryRun: true }),
  ]);
  const failure = rehearsals.find((result) => result.status === 'rejected' && isWebhookDown(result.reason));
  if (failure?.status !== 'rejected') return [];
  return [
    `a webhook is down, and keeps ${describeObject(object)} from going: ${oneLine(messageOf(failure.reason), 400)}`,
  ];
}

async function awaitedDeletions(
  cluster: Cluster,
  manifest: Manifest,
  census: Census,
  shared: ReadonlySet<string>,
): Promise<KubeObject[]> {
  const { teardown } = manifest.status ?? {};
  if (!teardown) return [];
  const refs =
    teardown === 'Manager' ? without(inventoryOf(manifest), shared).filter((ref) => !isNamespace(ref)) : [];
  const objects = [...census.leftovers, ...census.lingering, ...(await findApplied(refs, cluster.fresh))];
  return uniqueBy(objects.filter(isTerminating), objectKey);
}

/** Undefined where nothing holds the removal up. */
export async function diagnose(
  cluster: Cluster,
  manifest: Manifest,
  all: readonly Manifest[],
): Promise<Blockage | undefined> {
  // Its message says so, and whatever else blocks it may well go with them.
  if (dependantsOf(manifest, all).length > 0) return undefined;
  const shared = sharedKeys(manifest, all);
  const counted = await attempt(() => takeCensus(manifest, shared, cluster.fresh));
  if (!counted.known) return { blockers: [], causes: [sentence(counted.reason)], toRemove: [], toKeep: [] };

  const census = counted.value;
  const { defaultCr } = census;
  const blockers = [...userMade(census), ...(await awaitedDeletions(cluster, manifest, census, shared))];
  const leaving = defaultCr && isTerminating(defaultCr) ? [defaultCr] : [];
  if (blockers.length + leaving.length === 0) return undefined;

  const samples = uniqueBy([...leaving, ...blockers], (object) => kindKey(kindOf(object)));
  const causes = await Promise.all([
    deadManagers(cluster, manifest),
    ...samples.map((object) => deadWebhook(cluster, object)),
  ]);
  const declared = manifest.status?.installed?.managerFinalizer;
  const stuck = (blockers.length === 0 ? leaving : blockers).filter(isTerminating);
  return {
    defaultCr: defaultCr && holder(defaultCr),
    finalizer:
      declared !== undefined && leaving.some((cr) => hasFinalizer(cr, declared)) ? declared : undefined,
    blockers: blockers.toSorted((a, b) => objectKey(a).localeCompare(objectKey(b), 'en')).map(holder),
    causes: causes.flat(),
    toRemove: stepsToRemove(census, stuck),
    toKeep: userMade(census).length === 0 ? [] : stepsToKeep(manifest, census),
  };
}
