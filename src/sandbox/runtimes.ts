// Bare clusters for a sandbox's control plane to manage.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Kyma } from '../api/kinds.ts';
import { API_VERSION, LABEL, MODULE_NAMESPACE } from '../api/names.ts';
import type { Unstructured } from '../api/object.ts';
import { KYMAS, SECRETS } from '../api/resources.ts';
import { FILES, kubeconfigOf } from './arguments.ts';
import type { ControlPlane } from './control-plane.ts';
import { type Sandbox, waitUntil } from './sandbox.ts';

function contextOf(name: string, plane: ControlPlane, namespace: string): Parameters<typeof kubeconfigOf>[0] {
  const caBundle = readFileSync(join(plane.directory, FILES.caBundle), 'base64');
  return {
    name,
    namespace,
    token: plane.token,
    cluster: { server: plane.server, 'certificate-authority-data': caBundle },
  };
}

/** A kubeconfig that names no file, which is what a runtime's Secret must hold. */
export function inlineKubeconfig(plane: ControlPlane): string {
  return kubeconfigOf(contextOf('runtime', plane, MODULE_NAMESPACE));
}

export function runtimeSecret(namespace: string, kyma: string, kubeconfig: string): Unstructured {
  return {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { namespace, name: `${kyma}-kubeconfig`, labels: { [LABEL.kymaName]: kyma } },
    data: { config: Buffer.from(kubeconfig).toString('base64') },
  };
}

/** Registers each runtime with the control plane. Returns the path of a kubeconfig with a context for every cluster. */
export async function addRuntimes(
  { plane, client }: Sandbox,
  namespace: string,
  runtimes: ReadonlyMap<string, Sandbox>,
  signal: AbortSignal,
): Promise<string> {
  const asUser = { fieldManager: 'sandbox' };
  for (const [name, runtime] of runtimes) {
    await client.apply(SECRETS, runtimeSecret(namespace, name, inlineKubeconfig(runtime.plane)), asUser);
    await client.apply(
      KYMAS,
      { apiVersion: API_VERSION, kind: 'Kyma', metadata: { namespace, name }, spec: { channel: 'regular' } },
      asUser,
    );
  }
  for (const name of runtimes.keys()) {
    await waitUntil(async () => {
      const { status } = (await client.get<Kyma>(KYMAS, { namespace, name })) ?? {};
      return status?.state === 'Ready' ? undefined : `${name}: ${status?.lastOperation?.operation}`;
    }, signal);
  }
  const path = join(plane.directory, 'fleet.kubeconfig');
  const others = [...runtimes].map(([name, runtime]) => contextOf(name, runtime.plane, MODULE_NAMESPACE));
  writeFileSync(path, kubeconfigOf(contextOf('modwarden-sandbox', plane, namespace), ...others), {
    mode: 0o600,
  });
  return path;
}
