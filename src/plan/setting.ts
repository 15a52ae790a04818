// What a plan is made from: one Kyma with its Manifests, the catalogue, and the cluster that its modules run in.
import { describeObject } from '../api/describe.ts';
import { decodeKyma, type Kyma, type Manifest } from '../api/kinds.ts';
import { activeKyma, isPaused, withEffectiveSpec } from '../api/kyma.ts';
import { moduleOf } from '../api/manifest.ts';
import { LABEL } from '../api/names.ts';
import { specOf } from '../fleet/decide/runtime-kyma.ts';
import { findTarget, mustChooseRuntime, readManifests, runtimeChoice } from '../fleet/kyma-target.ts';
import { readRuntimeKyma } from '../fleet/sync/kyma.ts';
import { withRuntime } from '../fleet/with-runtime.ts';
import { KubeClient } from '../kube/client.ts';
import { Cluster } from '../kube/cluster.ts';
import type { Kubeconfig } from '../kube/config/credentials.ts';
import { lacksInventory } from '../modules/manifest/decide/backup.ts';
import type { CommandSession } from '../modules/reader.ts';
import { commandText, type WriteCommand } from '../problems/command.ts';
import { firstFew } from '../text/wording.ts';

export interface Setting {
  /** Missing where the cluster has none yet. */
  kyma?: Kyma;
  manifests: Manifest[];
  namespace: string;
  /** For Modwarden's namespace. */
  home: KubeClient;
  cluster: Cluster;
  /** For kubectl commands. */
  write: WriteCommand;
}

/** Gives undefined where the Manifests cannot be read from here. */
export async function withSetting<T>(
  session: CommandSession,
  kubeconfigs: readonly Kubeconfig[],
  work: (setting: Setting) => Promise<T>,
): Promise<T | undefined> {
  const { cluster, lifecycle, namespace, choice } = session;
  const target = await findTarget(session);
  if (target.is === 'fleet') throw mustChooseRuntime(target.kymas);
  const manifests = await readManifests(session, target);
  if (!manifests) return undefined;
  if (target.is === 'here') {
    const found = activeKyma(await lifecycle.kymas());
    const write: WriteCommand = (command) => commandText(command, choice);
    return work({
      kyma: found && decodeKyma(found),
      manifests,
      namespace,
      home: cluster.client,
      cluster,
      write,
    });
  }
  return withRuntime(cluster.client, target.kyma, async (runtime) => {
    const live = await readRuntimeKyma(runtime.client);
    const kyma = withEffectiveSpec(target.kyma, live && specOf(live));
    const flags = runtimeChoice(choice, kubeconfigs, await runtime.client.server());
    return work({
      kyma,
      manifests,
      namespace,
      home: cluster.client,
      cluster: runtime,
      write: (command) => commandText(command, flags),
    });
  });
}

export function manifestOf({ manifests }: Setting, module: string): Manifest | undefined {
  return manifests.find((manifest) => moduleOf(manifest) === module);
}

/** Why nothing would be done to the module just now, whatever is asked. */
export function standstills({ kyma, manifests }: Setting, current: Manifest | undefined): string[] {
  const paused = [kyma, current].filter((object) => object !== undefined).filter(isPaused);
  const restoring = manifests.filter(lacksInventory).map((manifest) => `"${moduleOf(manifest)}"`);
  return [
    ...paused.map(
      (object) => `${describeObject(object)} is paused. Take its label ${LABEL.skipReconciliation} off.`,
    ),
    ...(restoring.length === 0
      ? []
      : [`the record of module ${firstFew(restoring)} is still being restored.`]),
  ];
}
