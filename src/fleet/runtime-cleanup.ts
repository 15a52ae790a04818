// Takes out of a runtime what the control plane put there besides modules.
import { RUNTIME_KYMA, RUNTIME_WEBHOOKS } from '../api/names.ts';
import { KYMAS, MUTATING_WEBHOOKS, VALIDATING_WEBHOOKS } from '../api/resources.ts';
import { unless } from '../kube/api-error.ts';
import type { KubeClient } from '../kube/client.ts';
import type { Cluster } from '../kube/cluster.ts';
import { CatalogueSync } from './sync/catalogue.ts';

export const REMOVE_WEBHOOKS = `kubectl delete validatingwebhookconfiguration,mutatingwebhookconfiguration ${RUNTIME_WEBHOOKS}`;

export async function removeWebhooks(client: KubeClient): Promise<void> {
  for (const resource of [VALIDATING_WEBHOOKS, MUTATING_WEBHOOKS]) {
    const options = { metadataOnly: true, timeoutMs: 10_000 };
    const found = await client.get(resource, { name: RUNTIME_WEBHOOKS }, options);
    if (found) await client.delete(resource, found.metadata);
  }
}

/** The CRDs stay, since they may hold templates that the runtime's users have added. */
export async function cleanUpRuntime(cluster: Cluster): Promise<void> {
  cluster.watches.stop();
  await removeWebhooks(cluster.client);
  await new CatalogueSync(cluster).sync([]);
  await unless([404], cluster.client.delete(KYMAS, RUNTIME_KYMA));
}
