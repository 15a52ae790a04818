// Releases the control plane's Manifests and ModuleConfigs of a Kyma that is being deleted, or is gone.
import type { Kyma } from '../api/kinds.ts';
import { FINALIZER } from '../api/names.ts';
import { hasFinalizer, objectKey } from '../api/object.ts';
import { MANIFESTS } from '../api/resources.ts';
import { uniqueBy } from '../base/collections.ts';
import { mapParallel } from '../base/map-parallel.ts';
import { unless } from '../kube/api-error.ts';
import { releaseIfAbandoned } from '../modules/abandoned.ts';
import type { LifecycleScope } from '../modules/cache.ts';
import { setKymaFinalizer } from '../modules/kyma/writes.ts';
import type { Fleet } from './context.ts';
import { REMOVE_WEBHOOKS } from './runtime-cleanup.ts';
import { listManifests } from './scope.ts';

/** The cluster is presumed gone, so no finalizer on its Manifests has anything left to wait for. */
export async function releaseWithoutRuntime(
  { client, configs, leader }: Fleet,
  scope: LifecycleScope,
  kyma: Kyma,
): Promise<void> {
  const { name } = kyma.metadata;
  const manifests = [...(await listManifests(client, scope.namespace, name)), ...scope.allManifests()];
  await mapParallel(uniqueBy(manifests, objectKey), async ({ metadata }) => {
    await client.delete(MANIFESTS, metadata, { uid: metadata.uid });
    await unless([404], client.patch(MANIFESTS, metadata, { metadata: { finalizers: null } }));
  });
  await configs.dropAll(name);
  await setKymaFinalizer(scope, kyma, false);
  if (!kyma.status?.runtime) return;
  const message = `it has no Secret, so its runtime is presumed gone and nothing was removed there. If that cluster still exists, run there: ${REMOVE_WEBHOOKS}`;
  await leader.recordEvent(kyma, { type: 'Warning', reason: 'RuntimeAbandoned', message });
}

/** For a Kyma that is gone, or goes with its CRD or Namespace. Its modules keep running, and nothing copies their CRs. */
export async function releaseRecords({ lifecycle, configs }: Fleet, kyma: string): Promise<void> {
  const held = lifecycle.manifestsOf(kyma).filter((manifest) => hasFinalizer(manifest, FINALIZER.manifest));
  await mapParallel(held, (manifest) => releaseIfAbandoned(lifecycle, manifest));
  if (configs.of(kyma).length === 0) return;
  const stays =
    (await lifecycle.live.kyma(kyma)) && (await lifecycle.whatIsBeingDeleted('live')) === undefined;
  if (!stays) await configs.dropAll(kyma);
}
