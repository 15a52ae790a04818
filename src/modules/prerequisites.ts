import { CRD_LABEL, lifecycleCrds } from '../api/crds.ts';
import { isRecord } from '../api/json.ts';
import { fieldAt } from '../api/object.ts';
import { CRDS, NAMESPACES } from '../api/resources.ts';
import type { KubeClient } from '../kube/client.ts';

const INSTALL_CRDS = 'Run: kubectl apply --server-side --force-conflicts -R -f manifests/crds';

const SCHEMA = ['spec', 'versions', 0, 'schema', 'openAPIV3Schema'];

function missingField(needed: unknown, live: unknown): string | undefined {
  const [wanted, had] = [needed, live].map((schema) =>
    fieldAt(fieldAt(schema, ['items']) ?? schema, ['properties']),
  );
  for (const [name, field] of Object.entries(isRecord(wanted) ? wanted : {})) {
    if (fieldAt(had, [name]) === undefined) return name;
    const inner = missingField(field, fieldAt(had, [name]));
    if (inner !== undefined) return `${name}.${inner}`;
  }
  return undefined;
}

/** Rejects, with the remedy, where the cluster lacks something that Modwarden cannot work without. */
export async function checkPrerequisites(client: KubeClient, namespace: string): Promise<void> {
  for (const own of lifecycleCrds()) {
    const { name } = own.metadata;
    const crd = await client.get(CRDS, { name });
    if (!crd) throw new Error(`the CRD ${name} is not installed. ${INSTALL_CRDS}`);
    if (crd.metadata.labels?.[CRD_LABEL.key] !== CRD_LABEL.value) {
      throw new Error(
        `the CRD ${name} is not Modwarden's, and would drop fields that it needs. ${INSTALL_CRDS}`,
      );
    }
    const lacking = missingField(fieldAt(own, SCHEMA), fieldAt(crd, SCHEMA));
    if (lacking !== undefined)
      throw new Error(
        `the CRD ${name} is from an older Modwarden, and would drop ${lacking}. ${INSTALL_CRDS}`,
      );
  }
  if (!(await client.get(NAMESPACES, { name: namespace }, { metadataOnly: true }))) {
    throw new Error(`the namespace ${namespace} does not exist. Run: kubectl create namespace ${namespace}`);
  }
}
