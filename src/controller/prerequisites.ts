import { CRD_LABEL, crdFolder, crdsOf } from '../api/crds.ts';
import type { ComponentName } from '../api/names.ts';
import { fieldAt } from '../api/object.ts';
import { CRDS, NAMESPACES } from '../api/resources.ts';
import { isRecord } from '../base/json.ts';
import type { KubeClient } from '../kube/client.ts';
import { ProblemError } from '../problems/errors.ts';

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

/** Rejects, with the remedy, where a CRD of this component is missing or would drop what it records. */
export async function checkCrds(client: KubeClient, component: ComponentName): Promise<void> {
  const printed =
    component === 'modules'
      ? ''
      : `They are in what modwarden manifests ${component} prints, and in a checkout. `;
  const folder = `manifests/${crdFolder(component)}`;
  const command = ['kubectl', 'apply', '--server-side', '--force-conflicts', '-R', '-f', folder] as const;
  const unusable = (message: string): Error =>
    new ProblemError('UnusableCrd', message, `${printed}Run`, { command });
  for (const own of crdsOf(component)) {
    const { name } = own.metadata;
    const crd = await client.get(CRDS, { name });
    if (!crd) throw unusable(`the CRD ${name} is not installed.`);
    const lacking = missingField(fieldAt(own, SCHEMA), fieldAt(crd, SCHEMA));
    // An add-on that is installed as a module has a module's labels.
    if (
      crd.metadata.labels?.[CRD_LABEL.key] !== CRD_LABEL.value &&
      (component === 'modules' || lacking !== undefined)
    )
      throw unusable(`the CRD ${name} is not Modwarden's, and would drop fields that it needs.`);
    if (lacking !== undefined)
      throw unusable(`the CRD ${name} is from an older Modwarden, and would drop ${lacking}.`);
  }
}

export async function checkPrerequisites(client: KubeClient, namespace: string): Promise<void> {
  await checkCrds(client, 'modules');
  await checkNamespace(client, namespace);
}

export async function checkNamespace(client: KubeClient, namespace: string): Promise<void> {
  if (!(await client.get(NAMESPACES, { name: namespace }, { metadataOnly: true }))) {
    const command = ['kubectl', 'create', 'namespace', namespace] as const;
    throw new ProblemError('NoNamespace', `the namespace ${namespace} does not exist.`, 'Run', { command });
  }
}
