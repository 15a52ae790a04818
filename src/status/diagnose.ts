// Finds out why a removal is blocked, from the cluster itself: it must work while Modwarden is down.
import { describeObject, describeRef } from '../api/describe.ts';
import { isNamespace } from '../api/inventory.ts';
import type { Manifest } from '../api/kinds.ts';
import {
  hasFinalizer,
  isTerminating,
  kindKey,
  kindOf,
  type KubeObject,
  objectKey,
  refOf,
} from '../api/object.ts';
import { isWebhookDown } from '../apply/failure.ts';
import { obstacleBehind } from '../apply/own-hooks.ts';
import { uniqueBy } from '../base/collections.ts';
import { dependantsOf } from '../catalogue/requirements.ts';
import type { Cluster } from '../kube/cluster.ts';
import { footprintOf } from '../modules/manifest/decide/footprint.ts';
import { keepsItsHooks, type RemovalObservation } from '../modules/manifest/decide/lifecycle.ts';
import { isOverdue } from '../modules/manifest/decide/waits.ts';
import { observeRemoval } from '../modules/manifest/remove/observe.ts';
import { readWorkloads } from '../modules/manifest/workloads.ts';
import type { WriteCommand } from '../problems/command.ts';
import { attempt, messageOf } from '../problems/errors.ts';
import { blockersIn } from '../protection/usage.ts';
import { oneLine, sentence } from '../text/wording.ts';
import { type Remedy, stepsToForce, stepsToKeep, stepsToKeepVolumes, stepsToRemove } from './remedies.ts';
import type { BlockedRemoval, Blocker, RemedyStep } from './report.ts';

function blockerOf(object: KubeObject): Blocker {
  const finalizers = object.metadata.finalizers ?? [];
  return { ...refOf(object), terminating: isTerminating(object), finalizers };
}

async function deadManagers(cluster: Cluster, manifest: Manifest, write: WriteCommand): Promise<string[]> {
  if (manifest.status?.teardown === 'Manager') return [];
  const managers = await attempt(() => readWorkloads(cluster, manifest, 'managers'));
  if (!managers.known) return [`the manager cannot be read: ${sentence(managers.reason)}`];
  return managers.value
    .filter(({ available }) => !available)
    .map(({ ref, detail }) => {
      const look = write(['kubectl', 'describe', ref.kind.toLowerCase(), '-n', ref.namespace, ref.name]);
      return `the manager is down: ${describeRef(ref)} ${detail}, so no finalizer is released. See: ${look}`;
    });
}

/** Dry-runs the two writes that an object needs to go: its deletion, and the update that removes its finalizer. */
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
  const why = oneLine(messageOf(failure.reason), 400);
  return [`a webhook is down, and keeps ${describeObject(object)} from going: ${why}`];
}

/** What the module's own webhook says against the deletion of the default CR. */
async function refusalOf(
  cluster: Cluster,
  manifest: Manifest,
  defaultCr: KubeObject,
): Promise<string | undefined> {
  const resource = await cluster.discovery.locate(kindOf(defaultCr));
  const tried = await attempt(
    async () => resource && cluster.client.delete(resource, defaultCr.metadata, {}, { dryRun: true }),
  );
  if (tried.known) return undefined;
  const obstacle = await obstacleBehind(tried.cause, footprintOf(manifest).objects, cluster.live).catch(
    () => undefined,
  );
  return obstacle?.own.length && !obstacle.isDown
    ? `its own webhook refuses, and may say what to do first: ${oneLine(tried.reason, 1000)}`
    : undefined;
}

/** The module's own objects that have been terminating for too long. Until then, their deletion is just under way. */
function overdueDeletions(
  { status }: Manifest,
  { usage, remaining }: RemovalObservation,
  now: Date,
): KubeObject[] {
  const objects = status?.teardown ? [...usage.operatorOwned, ...usage.lingering, ...remaining] : [];
  return uniqueBy(objects, objectKey).filter(
    (object) => !isNamespace(kindOf(object)) && isOverdue(object, now),
  );
}

/** Undefined where nothing holds the removal up. */
export async function diagnose(
  cluster: Cluster,
  manifest: Manifest,
  all: readonly Manifest[],
  write: WriteCommand,
): Promise<BlockedRemoval | undefined> {
  // Its message says so, and whatever else blocks it may well go with them.
  if (dependantsOf(manifest, all).length > 0) return undefined;
  const counted = await attempt(() => observeRemoval(manifest, all, cluster.live));
  if (!counted.known)
    return { blockers: [], causes: [sentence(counted.reason)], toRemove: [], toKeepVolumes: [], toKeep: [] };

  const { usage } = counted.value;
  const { defaultCr } = usage;
  const blockers = [...blockersIn(usage), ...overdueDeletions(manifest, counted.value, new Date())];
  const leaving = defaultCr && isTerminating(defaultCr) ? [defaultCr] : [];
  const step = ({ command, loses }: Remedy): RemedyStep => ({ command: write(command), loses });
  if (blockers.length + leaving.length === 0) {
    const refusal =
      defaultCr && keepsItsHooks(manifest) ? await refusalOf(cluster, manifest, defaultCr) : undefined;
    if (!defaultCr || refusal === undefined) return undefined;
    const [toRemove, toKeep] = [stepsToForce(manifest, defaultCr), stepsToKeep(manifest, usage)].map(
      (steps) => steps.map(step),
    );
    return {
      blockers: [blockerOf(defaultCr)],
      causes: [refusal],
      toRemove: toRemove ?? [],
      toKeepVolumes: [],
      toKeep: toKeep ?? [],
    };
  }

  const samples = uniqueBy([...leaving, ...blockers], (object) => kindKey(kindOf(object)));
  const causes = await Promise.all([
    deadManagers(cluster, manifest, write),
    ...samples.map((object) => deadWebhook(cluster, object)),
  ]);
  const declared = manifest.status?.installed?.managerFinalizer;
  const stuck = (blockers.length === 0 ? leaving : blockers).filter(isTerminating);
  return {
    defaultCr: defaultCr && blockerOf(defaultCr),
    finalizer:
      declared !== undefined && leaving.some((cr) => hasFinalizer(cr, declared)) ? declared : undefined,
    blockers: blockers.toSorted((a, b) => objectKey(a).localeCompare(objectKey(b), 'en')).map(blockerOf),
    causes: causes.flat(),
    toRemove: stepsToRemove(usage, stuck).map(step),
    toKeepVolumes: stepsToKeepVolumes(usage).map(step),
    toKeep: blockersIn(usage).length === 0 ? [] : stepsToKeep(manifest, usage).map(step),
  };
}
