// A module's own webhooks may hold its removal only by refusing to let the default CR go.
import { summarise } from '../../../api/describe.ts';
import type { Manifest } from '../../../api/kinds.ts';
import { ANNOTATION } from '../../../api/names.ts';
import { isTerminating, kindOf, type KubeObject } from '../../../api/object.ts';
import { deleteSafely } from '../../../apply/delete.ts';
import { type Obstacle, obstacleBehind, pastObstacles } from '../../../apply/own-hooks.ts';
import { attempt, messageOf } from '../../../problems/errors.ts';
import { oneLine } from '../../../text/wording.ts';
import type { Outcome, ReconcileContext } from '../context.ts';
import { goingInRemoval } from '../decide/drops.ts';
import { footprintOf } from '../decide/footprint.ts';
import { keepsItsHooks } from '../decide/lifecycle.ts';
import type { Report } from '../decide/report.ts';
import { SLOW_DELETION_MS } from '../decide/waits.ts';

/** What has been tried in this removal. A restart forgets it, which only delays the way round an obstacle. */
export interface RemovalAttempts {
  /** How often the operator's own objects have been deleted. */
  rounds: number;
  /** Since when its own webhook has been down, and in the way of the default CR. */
  downSince?: number;
}

/** Gives whether there was any to delete. One that another module ships, or that is to be kept, stays. */
export async function deleteOwnHooks(
  context: ReconcileContext,
  hooks: readonly KubeObject[],
): Promise<boolean> {
  const { lifecycle, cluster, record, emit } = context;
  if (hooks.length === 0) return false;
  const { rules } = goingInRemoval(record.manifest, await lifecycle.live.manifests());
  const { deleted } = await deleteSafely(
    cluster,
    hooks.filter((hook) => !isTerminating(hook)),
    rules,
  );
  const message = `deleted its own ${summarise(deleted)} early, so that the removal can go on`;
  if (deleted.length > 0) await emit({ type: 'Warning', reason: 'WebhookBypassed', message });
  return deleted.length > 0;
}

/** The module's own webhook that is down and keeps this object from being updated, as releasing a finalizer must. */
export async function deadWebhookOver(
  { cluster, record }: ReconcileContext,
  object: KubeObject,
): Promise<Obstacle | undefined> {
  const resource = await cluster.discovery.locate(kindOf(object));
  const tried = await attempt(
    async () => resource && cluster.client.patch(resource, object.metadata, {}, { dryRun: true }),
  );
  const obstacle = tried.known
    ? undefined
    : await obstacleBehind(tried.cause, footprintOf(record.manifest).objects, cluster.live);
  return obstacle?.isDown && obstacle.own.length > 0 ? obstacle : undefined;
}

export function reportDeadWebhook({ name }: Obstacle, { metadata }: Manifest): Report {
  return {
    reason: 'RemovalBlocked',
    message: `its own webhook ${name} is down, so the default CR's finalizer cannot be released`,
    remedy: `Bring it back. To go on without it, annotate Manifest ${metadata.name} ${ANNOTATION.forceRemoval}=true.`,
  };
}

/** Only the default CR is the webhook's to refuse, and a webhook that is just restarting may be about to. */
function mayPass({ isDown }: Obstacle, manifest: Manifest, attempts: RemovalAttempts): boolean {
  if (!keepsItsHooks(manifest)) return true;
  attempts.downSince = isDown ? (attempts.downSince ?? Date.now()) : undefined;
  return attempts.downSince !== undefined && Date.now() - attempts.downSince >= SLOW_DELETION_MS;
}

export async function deletePastOwnHooks(
  context: ReconcileContext,
  attempts: RemovalAttempts,
  work: () => Promise<Outcome>,
): Promise<Outcome> {
  const {
    cluster,
    record: { manifest },
  } = context;
  let last: Obstacle | undefined;
  try {
    return await pastObstacles(work, async (error) => {
      last = await obstacleBehind(error, footprintOf(manifest).objects, cluster.live);
      if (!last || last.hooks.length === 0) return last !== undefined;
      return last.own.length > 0 && mayPass(last, manifest, attempts) && deleteOwnHooks(context, last.own);
    });
  } catch (error) {
    if (!last?.own.length || !keepsItsHooks(manifest)) throw error;
    const message = `its own webhook ${last.isDown ? 'is down' : 'refuses'}: ${oneLine(messageOf(error), 1000)}`;
    if (last.isDown)
      return {
        report: { reason: 'Removing', message, remedy: 'If that lasts, the removal goes on without it.' },
      };
    const remedy = `Do as it says. To go on against it, annotate Manifest ${manifest.metadata.name} ${ANNOTATION.forceRemoval}=true.`;
    return { report: { reason: 'RemovalBlocked', message, remedy } };
  }
}
