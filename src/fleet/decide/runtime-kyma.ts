// The Kyma in a runtime: what it starts as, what is taken from it, and what is copied to it.
import {
  decodeKyma,
  type Kyma,
  type KymaStatus,
  type Manifest,
  type ModuleEntry,
  type RuntimeSpec,
} from '../../api/kinds.ts';
import { isMandatory, isRemoving, isUnmanaging, moduleOf } from '../../api/manifest.ts';
import { ANNOTATION, API_VERSION, FINALIZER, LABEL, RUNTIME_KYMA } from '../../api/names.ts';
import { hasFinalizer, type KubeObject } from '../../api/object.ts';
import { recordedEntry } from '../../modules/kyma/decide/plan.ts';
import { InputError } from '../../problems/errors.ts';

export const RUNTIME_KYMA_NAME = `Kyma ${RUNTIME_KYMA.namespace}/${RUNTIME_KYMA.name}`;

const COPIED_LABELS = [LABEL.runtimeId, LABEL.globalAccount, LABEL.subaccount];

function ownerName({ metadata }: Kyma): string {
  return `${metadata.namespace}/${metadata.name}`;
}

/** The labels and annotations that it is kept having. */
export function metadataFor(kyma: Kyma): Record<'labels' | 'annotations', Record<string, string>> {
  const copied = Object.entries(kyma.metadata.labels ?? {}).filter(([key]) =>
    COPIED_LABELS.some((known) => known === key),
  );
  return {
    labels: { ...Object.fromEntries(copied), [LABEL.watchedBy]: 'kyma', [LABEL.managedBy]: 'kyma' },
    annotations: { [ANNOTATION.ownedBy]: ownerName(kyma) },
  };
}

export function isOwnedBy(live: KubeObject, kyma: Kyma): boolean {
  return live.metadata.annotations?.[ANNOTATION.ownedBy] === ownerName(kyma);
}

/** Why this cluster is not this Kyma's to manage: two managers would remove each other's modules. */
export function whyNotOurs(live: KubeObject, kyma: Kyma): string | undefined {
  if (hasFinalizer(live, FINALIZER.kyma))
    return `the runtime's ${RUNTIME_KYMA_NAME} is managed from inside that cluster. Correct the Secret, or uninstall Modwarden there.`;
  const owner = live.metadata.annotations?.[ANNOTATION.ownedBy];
  if (owner === undefined || isOwnedBy(live, kyma)) return undefined;
  const remedy = `Correct the Secret; or, to take the cluster over, take the annotation ${ANNOTATION.ownedBy} off its ${RUNTIME_KYMA_NAME}.`;
  return `the runtime belongs to the Kyma ${JSON.stringify(owner.slice(0, 320))}. ${remedy}`;
}

/** Throws where it has none that can be followed. The runtime's admin can alter its CRD, so it may hold anything. */
export function specOf({ apiVersion, kind, metadata, spec }: KubeObject & { spec?: unknown }): RuntimeSpec {
  const bare = { apiVersion, kind, metadata, spec };
  const checked = decodeKyma(bare).spec;
  if (checked) return { channel: checked.channel, modules: checked.modules };
  throw new InputError(`${RUNTIME_KYMA_NAME} has no spec. Give it one, or delete it to have it restored.`);
}

function entryFor(kyma: Kyma, manifest: Manifest): ModuleEntry {
  return { ...recordedEntry(kyma, manifest), managed: isUnmanaging(manifest) ? false : undefined };
}

/** With no record of the runtime's spec, what is installed there is kept besides what the control plane's asks for. */
function firstSpec(kyma: Kyma, manifests: readonly Manifest[]): RuntimeSpec {
  if (!kyma.spec) throw new InputError('this Kyma has no spec to start the runtime with. Set spec.channel.');
  const installed = manifests.filter((m) => !isMandatory(m) && !isRemoving(m)).map((m) => entryFor(kyma, m));
  const asked = (kyma.spec.modules ?? []).filter(({ name }) => !manifests.some((m) => moduleOf(m) === name));
  const modules = [...asked, ...installed];
  return { channel: kyma.spec.channel, modules: modules.length === 0 ? undefined : modules };
}

/** What to create where the runtime has no Kyma. */
export function initialKyma(
  kyma: Kyma,
  lastSeen: RuntimeSpec | undefined,
  manifests: readonly Manifest[],
): Kyma {
  const spec = lastSeen ?? kyma.status?.runtime?.spec ?? firstSpec(kyma, manifests);
  return { apiVersion: API_VERSION, kind: 'Kyma', metadata: { ...RUNTIME_KYMA, ...metadataFor(kyma) }, spec };
}

/** The control plane's status, without what points into the control plane. */
export function statusFor(
  { runtime: _runtime, rollouts: _rollouts, ...status }: KymaStatus,
  observedGeneration: number | undefined,
): KymaStatus {
  return {
    ...status,
    observedGeneration,
    conditions: status.conditions?.map((condition) => ({ ...condition, observedGeneration })),
    modules: status.modules?.map(({ manifest: _manifest, template, ...module }) => ({
      ...module,
      template: template && {
        ...template,
        metadata: { name: template.metadata?.name, namespace: RUNTIME_KYMA.namespace },
      },
    })),
  };
}
