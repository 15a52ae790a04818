// Whether the CRDs that were applied can take objects yet.
import { setTimeout as sleep } from 'node:timers/promises';
import type { KubeObject } from '../api/object.ts';
import { type Crd, CRDS, isEstablished, servedBy } from '../api/resources.ts';
import type { Cluster } from '../kube/cluster.ts';
import { attempt } from '../problems/errors.ts';

// It mostly takes a moment, and giving the module back to the queue would cost more than that.
const PAUSE_MS = 20;
const LOOKS = 50;

export type NotEstablished = { state: 'waiting' | 'failed'; message: string };

/** Discovery lists only established CRDs. Its answer is small, where a CRD may have a megabyte. */
async function isDiscovered({ discovery }: Cluster, crd: Crd): Promise<boolean> {
  const [stored] = servedBy(crd);
  if (!stored) return false;
  for (let look = 0; look < LOOKS; look++) {
    if (look > 0) await sleep(PAUSE_MS);
    const listed = await attempt(() => discovery.resourcesOf(crd.spec.group, stored.version));
    if (!listed.known) return false;
    if (listed.value.some(({ plural }) => plural === stored.plural)) return true;
  }
  return false;
}

/** Undefined where it is established. Only for one that was `justSent` is it worth waiting a moment. */
export async function whyNotEstablished(
  cluster: Cluster,
  sent: KubeObject,
  justSent: boolean,
): Promise<NotEstablished | undefined> {
  if (justSent && (await isDiscovered(cluster, sent as Crd))) return undefined;
  const { name } = sent.metadata;
  const crd = await cluster.client.get<Crd>(CRDS, { name });
  if (crd && isEstablished(crd)) return undefined;
  const clash = crd?.status?.conditions?.find((c) => c.type === 'NamesAccepted' && c.status === 'False');
  if (!clash) return { state: 'waiting', message: `waiting for CRD ${name} to be established` };
  const message = `CRD ${name} cannot be served: ${clash.message}. Fix its names, or remove the other CRD.`;
  return { state: 'failed', message };
}
