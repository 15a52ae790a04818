// How the commands that people run find their cluster: as kubectl does.
import type { Command } from 'commander';
import { API_VERSION } from '../api/names.ts';
import type { CommandSession } from '../modules/reader.ts';
import { InputError } from '../problems/errors.ts';
import { userKubeconfigs } from './environment.ts';
import { namespaceOption } from './options.ts';

export interface ClusterFlags {
  kubeconfig?: string;
  context?: string;
  namespace: string;
}

export function addClusterOptions(command: Command): Command {
  return command
    .addOption(namespaceOption())
    .option('--kubeconfig <file>', 'the cluster (default: KUBECONFIG, else ~/.kube/config)')
    .option('--context <name>', "the kubeconfig's context to use");
}

export async function withCluster<T>(
  flags: ClusterFlags,
  work: (session: CommandSession) => Promise<T>,
  crds: 'needed' | 'optional' = 'needed',
): Promise<T> {
  const kubeconfigs = userKubeconfigs(flags);
  if (!kubeconfigs) throw new InputError('no cluster is configured. Pass --kubeconfig, or set KUBECONFIG.');
  const [{ KubeClient }, { Cluster }, { lifecycleReader }] = await Promise.all([
    import('../kube/client.ts'),
    import('../kube/cluster.ts'),
    import('../modules/reader.ts'),
  ]);
  const cluster = new Cluster(await KubeClient.connect(kubeconfigs, flags.context));
  try {
    if (crds === 'needed' && !(await cluster.discovery.served({ apiVersion: API_VERSION, kind: 'Kyma' }))) {
      throw new Error("this cluster lacks Modwarden's CRDs. Check the context, or install Modwarden first.");
    }
    return await work({
      cluster,
      lifecycle: lifecycleReader(cluster.client, flags.namespace),
      namespace: flags.namespace,
    });
  } finally {
    await cluster.close();
  }
}
