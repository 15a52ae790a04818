import { NAMESPACES } from '../api/resources.ts';
import { unless } from '../kube/api-error.ts';
import type { KubeClient } from '../kube/client.ts';

/** Creates a target namespace where it is missing. It belongs to no module, and is never deleted. */
export async function ensureModuleNamespace(client: KubeClient, name: string): Promise<void> {
  const metadata = { name };
  if (await client.get(NAMESPACES, metadata, { metadataOnly: true })) return;
  const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata };
  await unless([409], client.create(NAMESPACES, namespace));
}
