// The writes to a Kyma in Modwarden's namespace. None touches its spec.
import { faultOf } from '../../api/invalid.ts';
import { readKyma, type Kyma, type KymaStatus } from '../../api/kinds.ts';
import { FINALIZER, INHERITED_FINALIZERS, LABEL } from '../../api/names.ts';
import { isTerminating } from '../../api/object.ts';
import { KYMAS } from '../../api/resources.ts';
import { sameJson } from '../../base/json.ts';
import { problemText } from '../../problems/problem.ts';
import type { LifecycleScope } from '../cache.ts';
import { ignoredStatus } from './decide/status.ts';

/** Puts our finalizer on, or takes it off. */
export async function setKymaFinalizer(lifecycle: LifecycleScope, kyma: Kyma, held: boolean): Promise<Kyma> {
  const { finalizers: old = [], labels: oldLabels, resourceVersion } = kyma.metadata;
  const kept = old.filter(
    (name) => !INHERITED_FINALIZERS.includes(name) && (held || name !== FINALIZER.kyma),
  );
  const finalizers = held ? [...new Set([...kept, FINALIZER.kyma])] : kept;
  const labels =
    held && oldLabels?.[LABEL.managedBy] === undefined
      ? { [LABEL.managedBy]: 'lifecycle-manager' }
      : undefined;
  if (!labels && sameJson(finalizers, old)) return kyma;
  const written = await lifecycle.client.patch(KYMAS, kyma.metadata, {
    metadata: { resourceVersion, finalizers, labels },
  });
  if (!isTerminating(written)) lifecycle.kymas.absorb(written);
  return { ...readKyma(written), spec: kyma.spec };
}

export async function writeKymaStatus(
  lifecycle: LifecycleScope,
  kyma: Kyma,
  status: KymaStatus,
): Promise<void> {
  if (sameJson(status, kyma.status)) return;
  lifecycle.kymas.absorb(
    await lifecycle.client.update(KYMAS, { ...kyma, status }, { subresource: 'status' }),
  );
}

/** Gives whether it is invalid. Nothing else is then done for it: an entry that cannot be read is not one that was taken out. */
export async function reportIfInvalid(lifecycle: LifecycleScope, kyma: Kyma): Promise<boolean> {
  const fault = faultOf(kyma);
  if (!fault) return false;
  const { state, conditions, lastOperation, observedGeneration } = ignoredStatus(
    kyma,
    problemText(fault),
    new Date(),
  );
  const status = { state, conditions, lastOperation, observedGeneration };
  if (sameJson({ ...kyma.status, ...status }, kyma.status)) return true;
  // A patch, which leaves the fields that could not be read as they are.
  const change = { metadata: { resourceVersion: kyma.metadata.resourceVersion }, status };
  lifecycle.kymas.absorb(
    await lifecycle.client.patch(KYMAS, kyma.metadata, change, { subresource: 'status' }),
  );
  return true;
}
