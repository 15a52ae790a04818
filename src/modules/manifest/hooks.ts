// Gets webhooks out of the way of a module's upgrade and removal.
import { describeObject, summarise } from '../../api/describe.ts';
import { isAdmissionHook, isWebhookConfiguration } from '../../api/inventory.ts';
import { type KubeObject, objectKey, type ObjectRef } from '../../api/object.ts';
import { ownFields } from '../../apply/decide/field-owners.ts';
import { setAt } from '../../apply/decide/field-sets.ts';
import type { Target } from '../../apply/decide/plan.ts';
import { deleteSafely, findApplied } from '../../apply/delete.ts';
import {
  obstacleBehind,
  pastObstacles,
  removeWebhooksAt,
  resumeWebhooks,
  suspendWebhook,
} from '../../apply/own-hooks.ts';
import { mapParallel } from '../../base/map-parallel.ts';
import type { DisposalRules } from '../../protection/disposal.ts';
import { findStrayHooks, webhookNamesOf } from '../../protection/hooks.ts';
import { firstFew } from '../../text/wording.ts';
import type { ReconcileContext } from './context.ts';
import { assertInventoriesKnown } from './decide/backup.ts';
import { goingInPrune } from './decide/drops.ts';
import { footprintOf } from './decide/footprint.ts';

/** Deletes what nobody shipped and calls one of these Services, before they go. */
export async function deleteStrayHooks(
  { cluster, emit }: ReconcileContext,
  services: readonly ObjectRef[],
  rules: DisposalRules,
): Promise<void> {
  for (const { hook, only } of await findStrayHooks(services, rules, cluster.live)) {
    await (only ? removeWebhooksAt(cluster.client, hook, only) : deleteSafely(cluster, [hook], rules));
    const what = only
      ? `the webhook ${firstFew(only.map((at) => String(webhookNamesOf(hook)[at])))} of `
      : '';
    const message = `deleted ${what}${describeObject(hook)}, which no module ships, because the Service that it calls goes`;
    await emit({ type: 'Warning', reason: 'StrayHookDeleted', message });
  }
}

/** The webhooks that a release drops go before its objects are applied, which they might refuse. */
export async function retireWebhooks(
  { lifecycle, cluster, record: { manifest }, emit }: ReconcileContext,
  targets: readonly Target[],
): Promise<void> {
  await mapParallel(
    targets.filter(({ ref }) => isWebhookConfiguration(ref)),
    async ({ ref, object }) => {
      const live = await cluster.read(ref);
      const dropped = webhookNamesOf(live ?? object).flatMap((name, at) =>
        live && !webhookNamesOf(object).includes(name) && setAt(ownFields(live), live, ['webhooks', at])
          ? [at]
          : [],
      );
      if (live && dropped.length > 0) await removeWebhooksAt(cluster.client, live, dropped);
    },
  );
  if (!manifest.status?.dropped?.some(isAdmissionHook)) return;
  const all = await lifecycle.live.manifests();
  assertInventoriesKnown(all);
  const { refs, rules } = goingInPrune(
    manifest,
    targets.map(({ ref }) => ref),
    all,
  );
  const live = (await findApplied(refs.filter(isAdmissionHook), cluster.live)).filter(
    (hook) => !rules.staying.has(objectKey(hook)),
  );
  const { deleted } = await deleteSafely(cluster, live, rules);
  if (deleted.length > 0)
    await emit({ type: 'Normal', reason: 'Pruned', message: `pruned ${summarise(deleted)}` });
}

/** Runs a write past the module's own webhooks where they are down. Each is in force again afterwards. */
export async function pastDeadWebhooks<T>(
  { cluster, record, emit }: ReconcileContext,
  work: () => Promise<T>,
): Promise<T> {
  const suspended = new Map<string, KubeObject>();
  try {
    return await pastObstacles(work, async (error) => {
      const obstacle = await obstacleBehind(error, footprintOf(record.manifest).objects, cluster.live);
      if (!obstacle || obstacle.hooks.length === 0) return obstacle !== undefined;
      if (!obstacle.isDown || obstacle.own.length === 0) return false;
      for (const hook of obstacle.own) {
        suspended.set(objectKey(hook), hook);
        await suspendWebhook(cluster.client, hook, obstacle.name);
      }
      return true;
    });
  } finally {
    await mapParallel([...suspended.values()], (hook) => resumeWebhooks(cluster.client, hook));
    const message = `its own ${summarise([...suspended.values()])} is down, and was passed over to apply its objects`;
    if (suspended.size > 0) await emit({ type: 'Warning', reason: 'WebhookBypassed', message });
  }
}
