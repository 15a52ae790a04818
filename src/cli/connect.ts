// How the commands that people run find their cluster: as kubectl does.
import { API_VERSION } from '../api/names.ts';
import { KubeClient } from '../kube/client.ts';
import { Cluster } from '../kube/cluster.ts';
import { type CommandSession, lifecycleReader } from '../modules/reader.ts';
import { InputError } from '../problems/errors.ts';
import { userKubeconfigs } from './environment.ts';
import { clusterChoice, type ClusterFlags } from './options.ts';

export async function withCluster<T>(
  flags: ClusterFlags,
  work: (session: CommandSession) => Promise<T>,
  crds: 'needed' | 'optional' = 'needed',
): Promise<T> {
  const kubeconfigs = userKubeconfigs(flags);
  if (!kubeconfigs) throw new InputError('no cluster is configured. Pass --kubeconfig, or set KUBECONFIG.');
  const cluster = new Cluster(await KubeClient.connect(kubeconfigs, flags.context));
  try {
    if (crds === 'needed' && !(await cluster.discovery.served({ apiVersion: API_VERSION, kind: 'Kyma' }))) {
      throw new Error("this cluster lacks Modwarden's CRDs. Check the context, or install Modwarden first.");
    }
    return await work({
      cluster,
      lifecycle: lifecycleReader(cluster.client, flags.namespace),
      namespace: flags.namespace,
      choice: clusterChoice(flags),
    });
  } finally {
    await cluster.close();
  }
}
