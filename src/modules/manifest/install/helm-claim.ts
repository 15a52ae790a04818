// Whether a Helm release still has a module's objects, which `helm uninstall` would then delete.
import { APPLIED, distinctKinds, keysOf } from '../../../api/inventory.ts';
import type { Manifest } from '../../../api/kinds.ts';
import { adoptionCommand, shippedBy } from '../../../api/manifest.ts';
import { type KubeObject, objectKey, refOf } from '../../../api/object.ts';
import { uniqueBy } from '../../../base/collections.ts';
import { toJson } from '../../../base/json.ts';
import { mapParallel } from '../../../base/map-parallel.ts';
import type { Cluster } from '../../../kube/cluster.ts';
import { revisionsOf } from '../../../operators/helm-release.ts';
import { attempt } from '../../../problems/errors.ts';
import { HELM_RELEASE } from '../../../protection/operators/installer.ts';
import type { Report } from '../decide/report.ts';

async function findRelease(cluster: Cluster, manifest: Manifest): Promise<KubeObject | undefined> {
  const own = keysOf(shippedBy(manifest));
  const isOwn = (object: KubeObject): boolean => own.has(objectKey(object));
  const lists = await mapParallel(distinctKinds(shippedBy(manifest)), (kind) =>
    cluster.cached.list(kind, APPLIED, isOwn),
  );
  const releases = lists
    .flat()
    .filter(isOwn)
    .flatMap(({ metadata: { annotations = {} } }) => {
      const [namespace, name] = [annotations[HELM_RELEASE.namespace], annotations[HELM_RELEASE.name]];
      return namespace && name ? [{ namespace, name }] : [];
    });
  for (const { namespace, name } of uniqueBy(releases, toJson)) {
    const [last] = await revisionsOf(cluster.client, namespace, name);
    if (last && last.metadata.labels?.status !== 'uninstalled') return last;
  }
  return undefined;
}

/** It is only a remark, so a read that fails is left to the next pass. */
export async function reportHelmClaim(cluster: Cluster, manifest: Manifest): Promise<Report | undefined> {
  const found = await attempt(() => findRelease(cluster, manifest));
  if (!found.known || !found.value) return undefined;
  const release = `${found.value.metadata.namespace}/${found.value.metadata.labels?.name}`;
  return {
    reason: 'Ready',
    message: `its objects still belong to the Helm release ${release}, and helm uninstall would delete them`,
    remedy: 'To take them from Helm, run',
    command: adoptionCommand(release, manifest),
    awaits: [refOf(found.value)],
  };
}
