// What else in the cluster would stop a release half-way: quotas, other people's webhooks, and stored versions.
import { describeObject, describeRef, summarise } from '../../../api/describe.ts';
import { isContainer, isWorkload, keysOf } from '../../../api/inventory.ts';
import { inventoryOf, moduleCommand } from '../../../api/manifest.ts';
import { ANNOTATION } from '../../../api/names.ts';
import { kindOf, type KubeObject, objectKey, refKey, refOf } from '../../../api/object.ts';
import type { ObjectReader } from '../../../api/reader.ts';
import { QUOTAS } from '../../../api/resources.ts';
import { objectOver } from '../../../apply/apply-object.ts';
import { droppedStoredVersions, type Migration, migrationFor } from '../../../apply/decide/migration.ts';
import { quantityText, shortfallsOf } from '../../../apply/decide/quota.ts';
import { wouldScale } from '../../../apply/decide/yielding.ts';
import { findApplied } from '../../../apply/delete.ts';
import {
  admissionSourceOf,
  exceededQuotaOf,
  type Failure,
  isConversionDown,
} from '../../../apply/failure.ts';
import { obstacleBehind } from '../../../apply/own-hooks.ts';
import type { Excuse } from '../../../apply/preflight.ts';
import type { SchemaChange } from '../../../apply/schema-checks.ts';
import { groupBy } from '../../../base/collections.ts';
import { toJson } from '../../../base/json.ts';
import { mapParallel } from '../../../base/map-parallel.ts';
import { memoize } from '../../../base/memoize.ts';
import { Cluster } from '../../../kube/cluster.ts';
import { attempt, messageOf } from '../../../problems/errors.ts';
import { dispose } from '../../../protection/disposal.ts';
import { webhookNamesOf } from '../../../protection/hooks.ts';
import { isCreateOnce } from '../../../protection/retention.ts';
import { surveyDeletion } from '../../../protection/survey.ts';
import { firstFew, oneLine } from '../../../text/wording.ts';
import { goingInPrune } from '../decide/drops.ts';
import type { Proposal, ReleaseHold } from './holds.ts';

/** Whether a failed dry run says nothing about the release, because the cause will be out of the way by then. */
export function excuses({ manifest, targets }: Proposal, reader: ObjectReader): Excuse {
  const [old, next] = [
    keysOf(inventoryOf(manifest)),
    new Map(targets.map((target) => [refKey(target.ref), target])),
  ];
  const own = new Set([...old, ...next.keys()]);
  const behind = memoize((error: unknown) => obstacleBehind(error, own, reader), {
    key: (error) => toJson(admissionSourceOf(error) ?? null),
  });
  return async ({ ref, error }, isRedefined = false) => {
    // The upgrade may be the very thing that repairs the module's conversion webhook.
    if (isConversionDown(error)) return next.get(refKey(ref))?.crdName !== undefined;
    const quota = exceededQuotaOf(error);
    // The sum of all writes is judged instead, by the limits that the release brings.
    if (quota !== undefined) return next.has(refKey({ ...QUOTAS, namespace: ref.namespace, name: quota }));
    const obstacle = await behind(error);
    if (!obstacle || obstacle.own.length === 0) return false;
    const isDropped = (hook: KubeObject): boolean => {
      const successor = next.get(objectKey(hook))?.object;
      return successor
        ? obstacle.is === 'webhook' && !webhookNamesOf(successor).includes(obstacle.name)
        : old.has(objectKey(hook));
    };
    // The installed version's webhook cannot know what the next version's schema allows.
    return obstacle.isDown || isRedefined || obstacle.own.every(isDropped);
  };
}

async function webhookHold(error: unknown, action: string, reader: ObjectReader): Promise<ReleaseHold> {
  const { hooks = [], isDown = true } = (await obstacleBehind(error, new Set(), reader)) ?? {};
  const where = hooks.length === 0 ? '' : ` of ${firstFew(hooks.map(describeObject))}`;
  return {
    fact: `${action}, because a ${isDown ? `webhook${where} is down` : `rule${where} refuses that`}: ${oneLine(messageOf(error), 400)}`,
    remedy: isDown
      ? 'Bring that webhook back, or delete its configuration if it is no longer used.'
      : `Have that rule allow it, or annotate the object ${ANNOTATION.keep}=true to leave it in the cluster.`,
    awaits: hooks.map(refOf),
  };
}

/** For the dry runs that failed because someone else's webhook is down. */
export async function outageHolds([first]: readonly Failure[], reader: ObjectReader): Promise<ReleaseHold[]> {
  return first ? [await webhookHold(first.error, `${describeRef(first.ref)} cannot be applied`, reader)] : [];
}

/** Tries the deletions that follow the apply. */
export async function pruneHolds(
  { manifest, all, targets }: Proposal,
  cluster: Cluster,
): Promise<ReleaseHold[]> {
  const { refs, rules } = goingInPrune(
    manifest,
    targets.map(({ ref }) => ref),
    all,
  );
  // A CRD or Namespace that cannot be deleted just stays for longer.
  const live = await findApplied(
    refs.filter((ref) => !isContainer(ref)),
    cluster.live,
  );
  if (live.length === 0) return [];
  const { deleted } = dispose(await surveyDeletion(live, rules.ownership, cluster.live), rules);
  const holds = await mapParallel(deleted, async (object) => {
    const resource = await cluster.discovery.locate(kindOf(object));
    const tried = await attempt(
      async () => resource && cluster.client.delete(resource, object.metadata, {}, { dryRun: true }),
    );
    const obstacle = tried.known
      ? undefined
      : await obstacleBehind(tried.cause, rules.ownership.objects, cluster.live);
    // Our own contracts still go by the installed release.
    if (tried.known || !obstacle || obstacle.own.length > 0 || obstacle.name.endsWith('.modwarden.dev'))
      return [];
    const hold = await webhookHold(tried.cause, `${describeObject(object)} cannot be pruned`, cluster.live);
    return [{ ...hold, awaits: [refOf(object), ...hold.awaits] }];
  });
  return holds.flat();
}

export async function quotaHolds(
  { manifest, all, targets, changed }: Proposal,
  cluster: Cluster,
): Promise<ReleaseHold[]> {
  const { client } = cluster;
  const { refs } = goingInPrune(
    manifest,
    targets.map(({ ref }) => ref),
    all,
  );
  const namespaces = [...groupBy(changed, ({ ref }) => ref.namespace)].filter(
    ([namespace]) => namespace !== '',
  );
  const shortfalls = await mapParallel(namespaces, async ([namespace, here]) => {
    const { items: quotas } = await client.list(QUOTAS, { namespace });
    if (quotas.length === 0) return [];
    const writes = await mapParallel(here, async (target) => ({
      target,
      live: await cluster.read(target.ref),
    }));
    const dropped = await mapParallel(
      refs.filter((ref) => isWorkload(ref) && ref.namespace === namespace),
      (ref) => cluster.read(ref),
    );
    const applied = await mapParallel(writes, async ({ target, live }) => {
      const object =
        live && wouldScale(target.object, live) ? await objectOver(client, target, live) : target.object;
      return live && isCreateOnce(object) ? [] : [{ target: { ...target, object }, live }];
    });
    return shortfallsOf(
      quotas,
      applied.flat(),
      dropped.filter((object) => object !== undefined),
    );
  });
  return shortfalls.flat().map(({ quota, resource, needed, hard }) => ({
    fact: `it needs ${quantityText(needed)} for ${resource}, and ${describeRef(quota)} allows ${String(hard)}`,
    remedy: 'Raise that quota, or make room in it.',
    awaits: [quota],
  }));
}

/** A CRD whose next version drops one at which objects may be stored. */
export interface DueMigration {
  /** Missing where no version can take the objects. */
  migration?: Migration;
  change: Required<SchemaChange>;
  objects: KubeObject[];
}

export function findMigrations(
  changes: readonly SchemaChange[],
  reader: ObjectReader,
): Promise<DueMigration[]> {
  const due = changes.flatMap(({ crd, live }) =>
    live && droppedStoredVersions(live, crd).length > 0 ? [{ crd, live }] : [],
  );
  return mapParallel(due, async (change) => {
    const kind = await reader.definedBy(change.crd.metadata.name);
    const objects = kind ? await reader.list(kind) : [];
    return { change, objects, migration: migrationFor(change.live, change.crd, objects.length > 0) };
  });
}

/** A CRD with no objects holds nothing, and neither does one whose template asks for the migration. */
export function storageHolds(due: readonly DueMigration[], { manifest, release }: Proposal): ReleaseHold[] {
  const command = moduleCommand('migrate', manifest);
  return due
    .filter(({ objects, migration }) => objects.length > 0 && !(migration && release.migrateStorage))
    .map(({ change: { crd, live }, objects, migration }) => ({
      fact: `${describeObject(crd)} drops the stored version ${firstFew(droppedStoredVersions(live, crd))}, and has ${summarise(objects)}`,
      awaits: objects.map(refOf),
      ...(migration
        ? {
            remedy:
              'To rewrite the objects at a version that stays, which is refused if one would lose a field, run',
            command,
          }
        : {
            remedy:
              'Its conversion webhook knows no version that stays, so first upgrade to a release that has both.',
          }),
    }));
}
