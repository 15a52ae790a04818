// Keeps a runtime's own Kyma in place, and records its spec in the control plane's.
import type { Kyma, RuntimeSpec } from '../api/kinds.ts';
import { CONDITION } from '../api/names.ts';
import { isTerminating, type KubeObject } from '../api/object.ts';
import { remedyFor } from '../apply/failure.ts';
import { sameJson } from '../base/json.ts';
import { hasStatus, isConflict } from '../kube/api-error.ts';
import type { LifecycleScope } from '../modules/cache.ts';
import type { SyncCondition } from '../modules/kyma/decide/status.ts';
import { writeKymaStatus } from '../modules/kyma/writes.ts';
import { InputError, messageOf } from '../problems/errors.ts';
import { sentence } from '../text/wording.ts';
import type { Fleet } from './context.ts';
import { RUNTIME_KYMA_NAME, specOf } from './decide/runtime-kyma.ts';
import { RuntimeSession } from './session.ts';

interface FollowContext {
  fleet: Fleet;
  scope: LifecycleScope;
  session: RuntimeSession;
}

function explainUnsynced(error: unknown): string {
  const remedy = error instanceof InputError ? '' : ` ${remedyFor(error, 'the runtime')}`;
  return `cannot follow the runtime's ${RUNTIME_KYMA_NAME}: ${sentence(messageOf(error))}${remedy}`;
}

async function create({ fleet, scope, session }: FollowContext, kyma: Kyma): Promise<KubeObject> {
  const live = await session.kyma.create(kyma, scope.allManifests());
  const message = `the runtime's ${RUNTIME_KYMA_NAME} was missing, and is restored from the last spec that was seen`;
  if (kyma.status?.runtime)
    await fleet.leader.recordEvent(kyma, { type: 'Warning', reason: 'KymaRestored', message });
  return live;
}

/** It is recorded before it is acted on, so that whatever is installed is in the spec that a restore would use. */
async function recordSpec(
  { fleet, scope, session }: FollowContext,
  name: string,
  spec: RuntimeSpec,
): Promise<void> {
  const [kyma, runtime] = [fleet.lifecycle.kyma(name), { spec, shard: fleet.kymaSelector }];
  if (!kyma || sameJson(runtime, kyma.status?.runtime)) return;
  await writeKymaStatus(scope, kyma, { ...kyma.status, runtime });
  session.resync();
}

/** `kyma` is the control plane's, and `found` the runtime's. Gives the runtime's as it is afterwards. */
export async function followRuntimeKyma(
  context: FollowContext,
  kyma: Kyma,
  found: KubeObject | undefined,
): Promise<{ live?: KubeObject; synced: SyncCondition; crds: SyncCondition[] }> {
  const [{ session }, type] = [context, CONDITION.runtime];
  const crds = isTerminating(kyma) ? [] : [await session.crds.ensure()];
  const served = crds.every(({ state }) => state !== 'Processing');
  let live = found;
  try {
    if (!isTerminating(kyma) && found) live = await session.kyma.mark(found, kyma);
    else if (!isTerminating(kyma) && served) live = await create(context, kyma);
    if (live) await recordSpec(context, kyma.metadata.name, specOf(live));
    return { live, crds, synced: { type, state: 'Ready', message: 'the runtime answers' } };
  } catch (error) {
    if (isConflict(error)) throw error;
    const message =
      (!live && crds.find(({ state }) => state === 'Warning')?.message) || explainUnsynced(error);
    return { live, crds, synced: { type, state: 'Warning', message } };
  }
}

export function explainUnreachable(error: unknown): string {
  const remedy = hasStatus(error, 401, 403)
    ? 'Put credentials with cluster-admin rights into its Secret.'
    : 'Check the cluster, and the kubeconfig in its Secret.';
  return `cannot reach the runtime: ${sentence(messageOf(error))} ${remedy}`;
}
