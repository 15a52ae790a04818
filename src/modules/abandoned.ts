// Kymas and Manifests that are abandoned: their finalizers go and their modules keep running, because nobody asked for a removal.
import { faultOf } from '../api/invalid.ts';
import type { Kyma, Manifest } from '../api/kinds.ts';
import { governs } from '../api/kyma.ts';
import { kymaOf } from '../api/manifest.ts';
import { FINALIZER } from '../api/names.ts';
import { hasFinalizer, isTerminating } from '../api/object.ts';
import { MANIFESTS } from '../api/resources.ts';
import type { LifecycleScope } from './cache.ts';
import { ignoredStatus } from './kyma/decide/status.ts';
import { setKymaFinalizer, writeKymaStatus } from './kyma/writes.ts';
import { ManifestRecord } from './manifest/record.ts';

/** Gives the reason where the Kyma is being deleted along with its CRD or Namespace. */
export async function whyAbandoned(lifecycle: LifecycleScope, kyma: Kyma): Promise<string | undefined> {
  // Neither abandoning nor removing can be undone, so neither is decided from a cache.
  const suspect = isTerminating(kyma) || (await lifecycle.whatIsBeingDeleted('cached')) !== undefined;
  const leaving = suspect ? await lifecycle.whatIsBeingDeleted('live') : undefined;
  return leaving && `${leaving} is being deleted, so the modules are left running unmanaged.`;
}

export async function ignoreKyma(lifecycle: LifecycleScope, found: Kyma, why: string): Promise<void> {
  const kyma = await setKymaFinalizer(lifecycle, found, false);
  if (!isTerminating(kyma) && !faultOf(kyma))
    await writeKymaStatus(lifecycle, kyma, ignoredStatus(kyma, why, new Date()));
}

/** Releases a Manifest whose Kyma is gone, or that is going with its CRD or Namespace, and gives whether it is one. */
export async function releaseIfAbandoned(lifecycle: LifecycleScope, manifest: Manifest): Promise<boolean> {
  const name = kymaOf(manifest);
  if (name === '') return true;
  const cached = lifecycle.kyma(name);
  if (cached && governs(cached, manifest) && (await lifecycle.whatIsBeingDeleted('cached')) === undefined)
    return false;
  // The Kyma is read last, because that fails where it is invalid.
  const isLeaving = (await lifecycle.whatIsBeingDeleted('live')) !== undefined;
  const kyma = isLeaving ? undefined : await lifecycle.live.kyma(name);
  if (kyma && governs(kyma, manifest)) return false;
  const record = new ManifestRecord(lifecycle, manifest);
  const message = 'the module keeps running, unmanaged until a Kyma lists it again';
  if (!faultOf(manifest)) await record.report([{ reason: 'Released', message }]);
  if (hasFinalizer(manifest, FINALIZER.manifest)) {
    await lifecycle.client.setFinalizer(MANIFESTS, record.manifest, FINALIZER.manifest, false);
  }
  return true;
}
