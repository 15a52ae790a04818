// Kymas and Manifests that are let go of with their modules still running, since nobody asked for a removal.
import type { Kyma, Manifest } from '../api/kinds.ts';
import { FINALIZER } from '../api/names.ts';
import { hasFinalizer, isTerminating } from '../api/object.ts';
import { MANIFESTS } from '../api/resources.ts';
import type { HomeScope } from './home.ts';
import { kymaOf } from './installation.ts';
import { governs } from './intent.ts';
import { holdKyma, writeKymaStatus } from './kyma-record.ts';
import { ignoredStatus } from './kyma-status.ts';
import { ManifestRecord } from './manifest-record.ts';

/** Says so where the Kyma goes with its CRD or Namespace. */
export async function whyLeaving(home: HomeScope, kyma: Kyma): Promise<string | undefined> {
  // Letting go is for good, and so is starting a removal, so neither rests on a cache.
  const suspect = isTerminating(kyma) || (await home.leaving('cache')) !== undefined;
  const leaving = suspect ? await home.leaving('server') : undefined;
  return leaving && `${leaving} is being deleted, so the modules are left running unmanaged.`;
}

export async function ignoreKyma(home: HomeScope, found: Kyma, why: string): Promise<void> {
  const kyma = await holdKyma(home, found, false);
  if (!isTerminating(kyma)) await writeKymaStatus(home, kyma, ignoredStatus(kyma, why, new Date()));
}

/** Releases a Manifest whose Kyma is gone, or that is going with its CRD or Namespace, and gives whether it is one. */
export async function releaseIfAbandoned(home: HomeScope, manifest: Manifest): Promise<boolean> {
  const name = kymaOf(manifest);
  if (name === '') return true;
  const cached = home.kyma(name);
  if (cached && governs(cached, manifest) && (await home.leaving('cache')) === undefined) return false;
  const kyma = await home.fresh.kyma(name);
  if (kyma && governs(kyma, manifest) && (await home.leaving('server')) === undefined) return false;
  const record = new ManifestRecord(home, manifest);
  const message = 'the module keeps running, unmanaged until a Kyma lists it again';
  await record.report({ reason: 'Released', message }, new Date());
  if (hasFinalizer(manifest, FINALIZER.manifest)) {
    await home.client.setFinalizer(MANIFESTS, record.manifest, FINALIZER.manifest, false);
  }
  return true;
}
