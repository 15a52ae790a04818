import { setTimeout as sleep } from 'node:timers/promises';
import { lifecycleCrds } from '../api/crds.ts';
import { type Crd, CRDS, isEstablished, NAMESPACES } from '../api/resources.ts';
import { KubeClient } from '../kube/client.ts';
import { ControlPlane, type ControlPlaneOptions } from './control-plane.ts';
import { simulateWorkloads } from './workloads.ts';

export interface Sandbox {
  plane: ControlPlane;
  client: KubeClient;
  stop(): Promise<void>;
}

/** Polls until `problem` returns nothing. After a minute, it rejects with the last problem. */
export async function waitUntil(
  problem: () => Promise<string | undefined> | string | undefined,
  signal?: AbortSignal,
): Promise<void> {
  const deadline = Date.now() + 60_000;
  for (let found = await problem(); found !== undefined; found = await problem()) {
    if (Date.now() > deadline) throw new Error(`not ready after a minute: ${found}`);
    await sleep(50, undefined, { signal });
  }
}

export async function prepareForModwarden(client: KubeClient, namespace: string): Promise<void> {
  await client.apply(NAMESPACES, { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } });
  for (const crd of lifecycleCrds()) await client.apply(CRDS, crd);
  for (const { metadata } of lifecycleCrds()) {
    await waitUntil(async () => {
      const crd = await client.get<Crd>(CRDS, metadata);
      return crd && isEstablished(crd) ? undefined : `the CRD ${metadata.name} is not established`;
    });
  }
}

/** A cluster whose workloads report as ready. Unless it is `bare`, it has Modwarden's CRDs and namespace. */
export async function startSandbox(options: ControlPlaneOptions & { bare?: boolean }): Promise<Sandbox> {
  const plane = await ControlPlane.start(options);
  try {
    const client = await KubeClient.connect([plane.kubeconfig]);
    if (!options.bare) await prepareForModwarden(client, options.namespace);
    const stopSimulation = simulateWorkloads(client);
    const stop = async (): Promise<void> => {
      await Promise.all([stopSimulation(), client.close()]);
      await plane.stop();
    };
    return { plane, client, stop };
  } catch (error) {
    await plane.stop();
    throw error;
  }
}
