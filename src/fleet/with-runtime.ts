// How a command that is pointed at a control plane gets into its runtimes.
import type { Kyma } from '../api/kinds.ts';
import { CONDITION, LABEL } from '../api/names.ts';
import { SECRETS } from '../api/resources.ts';
import { kymaOfSecret } from '../api/secret.ts';
import { groupBy } from '../base/collections.ts';
import { mapParallel } from '../base/map-parallel.ts';
import { KubeClient } from '../kube/client.ts';
import { Cluster } from '../kube/cluster.ts';
import { lifecycleReader } from '../modules/reader.ts';
import { attempt, InputError } from '../problems/errors.ts';
import { sentence } from '../text/wording.ts';
import { accessOf, readAccess, type RuntimeAccess } from './access.ts';
import { whyNotOurs } from './decide/runtime-kyma.ts';
import { REMOVE_WEBHOOKS, removeWebhooks } from './runtime-cleanup.ts';
import { readRuntimeKyma } from './sync/kyma.ts';

/** Whether a control plane has dealt with this Kyma. */
export function hasRuntime({ status }: Kyma): boolean {
  return Boolean(status?.runtime ?? status?.conditions?.some(({ type }) => type === CONDITION.runtime));
}

async function withAccess<T>(access: RuntimeAccess, work: (cluster: Cluster) => Promise<T>): Promise<T> {
  if (access.secret !== 'usable') throw new InputError(access.problem);
  const cluster = new Cluster(new KubeClient(async () => access.credentials));
  try {
    return await work(cluster);
  } finally {
    await cluster.close();
  }
}

/** Refuses a cluster that is another Kyma's, as the reconciler does. */
export async function withRuntime<T>(
  client: KubeClient,
  kyma: Kyma,
  work: (cluster: Cluster) => Promise<T>,
): Promise<T> {
  const { name, namespace = '' } = kyma.metadata;
  return withAccess(await readAccess(client, namespace, name), async (cluster) => {
    const live = await attempt(() => readRuntimeKyma(cluster.client));
    if (!live.known)
      throw new Error(`cannot reach the runtime of ${name} by its Secret: ${sentence(live.reason)}`);
    const rival = live.value && whyNotOurs(live.value, kyma);
    if (rival !== undefined) throw new Error(rival);
    return work(cluster);
  });
}

/** Gives a line for each runtime that may still have them. */
export async function removeRuntimeWebhooks(
  client: KubeClient,
  namespace: string,
  tell: (done: string) => void,
): Promise<string[]> {
  const kymas = (await lifecycleReader(client, namespace).kymas()).filter(({ status }) => status?.runtime);
  if (kymas.length === 0) return [];
  const { items } = await client.list(SECRETS, { namespace, labelSelector: LABEL.kymaName });
  const secrets = groupBy(items, kymaOfSecret);
  const failures = await mapParallel(kymas, async ({ metadata: { name } }) => {
    const done = await attempt(() =>
      withAccess(accessOf(name, secrets.get(name) ?? []), (runtime) => removeWebhooks(runtime.client)),
    );
    if (done.known) tell(`runtime ${name} has no webhooks of ours`);
    const remedy = `Run this again, or run there: ${REMOVE_WEBHOOKS}`;
    return done.known
      ? []
      : [`runtime ${name} may still have the webhooks: ${sentence(done.reason)} ${remedy}`];
  });
  return failures.flat();
}
