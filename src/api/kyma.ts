// What a Kyma asks for.
import { toJson } from '../base/json.ts';
import { memoizeByObject } from '../base/memoize.ts';
import type { Kyma, Manifest, ModuleEntry, RuntimeSpec } from './kinds.ts';
import { MAX_MODULES } from './limits.ts';
import { isMandatory, isRemoving, moduleOf } from './manifest.ts';
import { ANNOTATION, FINALIZER, LABEL } from './names.ts';
import { hasFinalizer, isLabelTrue, isTerminating, type KubeObject } from './object.ts';

export type Intent = 'enabled' | 'removed' | 'unmanaged';

// Reversed, so that of two entries with one name the first counts.
const byName = memoizeByObject(
  (entries: ModuleEntry[]) => new Map(entries.toReversed().map((entry) => [entry.name, entry])),
);

export function entryOf(kyma: Kyma, module: string): ModuleEntry | undefined {
  return kyma.spec?.modules && byName(kyma.spec.modules).get(module);
}

export function entriesBytes(kyma: Kyma | undefined): number {
  return Buffer.byteLength(toJson(kyma?.spec?.modules ?? []));
}

/** In a control plane, the spec of the runtime's own Kyma is the one in effect, once it has been seen. */
export function withEffectiveSpec(
  kyma: Kyma,
  spec: RuntimeSpec | undefined = kyma.status?.runtime?.spec,
): Kyma {
  return spec ? { ...kyma, spec: { ...kyma.spec, channel: spec.channel, modules: spec.modules } } : kyma;
}

/** What the Kyma alone asks for. */
export function intentFor(kyma: Kyma, module: string): Intent {
  const entry = entryOf(kyma, module);
  if (entry?.managed === false) return 'unmanaged';
  return entry && !isTerminating(kyma) ? 'enabled' : 'removed';
}

/** Someone has asked for this to be left alone. Deleting a Kyma overrules that. */
export function isPaused(object: KubeObject): boolean {
  return isLabelTrue(object, LABEL.skipReconciliation) && !(object.kind === 'Kyma' && isTerminating(object));
}

export function owns(kyma: Kyma, { metadata }: Manifest): boolean {
  return metadata.ownerReferences?.some(({ uid }) => uid === kyma.metadata.uid) ?? false;
}

/**
 * Whether this Kyma decides for this Manifest. One left by an earlier Kyma of the same name is adopted
 * where the module is listed or mandatory, or was being removed when a backup was taken. Any other is left alone:
 * nobody disabled it.
 */
export function governs(kyma: Kyma, manifest: Manifest): boolean {
  const wasRemoving =
    isRemoving(manifest) && manifest.metadata.annotations?.[ANNOTATION.record] !== undefined;
  const wanted = entryOf(kyma, moduleOf(manifest)) !== undefined || isMandatory(manifest);
  return owns(kyma, manifest) || ((wanted || wasRemoving) && !isTerminating(kyma));
}

/** A cluster follows one Kyma: the one that it already follows, else the oldest. */
export function activeKyma(kymas: readonly KubeObject[]): KubeObject | undefined {
  const rank = (kyma: KubeObject): string =>
    `${hasFinalizer(kyma, FINALIZER.kyma) ? 0 : 1} ${kyma.metadata.creationTimestamp} ${kyma.metadata.name}`;
  return kymas.toSorted((a, b) => (rank(a) < rank(b) ? -1 : 1))[0];
}

/** The entries that are acted on, and those past the limit. One that is installed already counts wherever it is listed. */
export function splitEntries(
  kyma: Kyma,
  installed: ReadonlySet<string>,
): { within: string[]; past: string[] } {
  const names = (kyma.spec?.modules ?? []).map(({ name }) => name);
  const isWithin = (name: string, at: number): boolean => at < MAX_MODULES || installed.has(name);
  return { within: names.filter(isWithin), past: names.filter((name, at) => !isWithin(name, at)) };
}
