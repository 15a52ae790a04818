import { CRD_LABEL } from '../api/crds.ts';
import { crdNameOf, CRDS, LIFECYCLE_KINDS, NAMESPACES } from '../api/resources.ts';
import type { KubeClient } from '../kube/client.ts';

const INSTALL_CRDS = 'Run: kubectl apply --server-side --force-conflicts -R -f manifests/crds';

/** Rejects, with the remedy, where the cluster lacks something that Modwarden cannot work without. */
export async function checkPrerequisites(client: KubeClient, namespace: string): Promise<void> {
  for (const name of LIFECYCLE_KINDS.map(crdNameOf)) {
    const crd = await client.get(CRDS, { name }, { metadataOnly: true });
    if (!crd) throw new Error(`the CRD ${name} is not installed. ${INSTALL_CRDS}`);
    if (crd.metadata.labels?.[CRD_LABEL.key] !== CRD_LABEL.value) {
      throw new Error(
        `the CRD ${name} is not Modwarden's, and would drop fields that it needs. ${INSTALL_CRDS}`,
      );
    }
  }
  if (!(await client.get(NAMESPACES, { name: namespace }, { metadataOnly: true }))) {
    throw new Error(`the namespace ${namespace} does not exist. Run: kubectl create namespace ${namespace}`);
  }
}
