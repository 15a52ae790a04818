// Whether a cluster is a control plane. In single-cluster mode, the runtimes' modules would be installed there.
import type { Kyma } from '../api/kinds.ts';
import { LABEL } from '../api/names.ts';
import type { KubeObject } from '../api/object.ts';
import { SECRETS } from '../api/resources.ts';
import { kymaOfSecret } from '../api/secret.ts';
import type { KubeClient } from '../kube/client.ts';
import { InputError } from '../problems/errors.ts';
import { lifecycleReader } from './reader.ts';

export const KUBECONFIGS = { labelSelector: LABEL.kymaName, metadataOnly: true };

export function evidenceOfFleet(
  kymas: readonly Kyma[],
  secrets: readonly KubeObject[],
): { kyma: Kyma; message: string } | undefined {
  for (const kyma of kymas) {
    const { metadata, status } = kyma;
    const secret = secrets.find((item) => kymaOfSecret(item) === metadata.name);
    if (!secret && !status?.runtime) continue;
    const otherwise = status?.runtime ? '' : '; or, if that Secret leads to this very cluster, delete it';
    const evidence = secret ? `Secret ${secret.metadata.name}` : 'status.runtime';
    return {
      kyma,
      message: `the Kyma ${metadata.name} has a runtime of its own (${evidence}). Pass --mode control-plane${otherwise}.`,
    };
  }
  return undefined;
}

export async function refuseControlPlane(client: KubeClient, namespace: string): Promise<void> {
  const { items } = await client.list(SECRETS, { namespace, ...KUBECONFIGS });
  const evidence = evidenceOfFleet(await lifecycleReader(client, namespace).kymas(), items);
  if (evidence) throw new InputError(evidence.message);
}
