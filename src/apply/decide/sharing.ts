// Objects that several modules ship.
import { isNamespace } from '../../api/inventory.ts';
import { fieldAt, type FieldPath, refKey } from '../../api/object.ts';
import { isCreateOnce } from '../../protection/retention.ts';
import { differingFields } from './difference.ts';
import type { Target } from './plan.ts';

/** Says that another module ships the same object. */
export interface Claim {
  module: string;
  /** The object as that module has it installed; missing while its manifest has not been fetched. */
  installed?: Target;
  /** The object as in that module's next release, where only objects that it shares hold that back. */
  proposed?: Target;
}

export type Claims = ReadonlyMap<string, readonly Claim[]>;

export interface Conflict {
  target: Target;
  module: string;
  path: FieldPath;
}

function disagreement(a: Target, b: Target): FieldPath | undefined {
  // Whichever module comes first creates it, and neither changes it.
  if (isCreateOnce(a.object) && isCreateOnce(b.object)) return undefined;
  // Modules label a common Namespace each in its own way. They conflict only where one key has two values.
  const canHaveBoth = (path: FieldPath): boolean =>
    isNamespace(a.ref) && [a, b].some(({ object }) => (fieldAt(object, path) ?? undefined) === undefined);
  return differingFields(a.object, b.object).find((path) => !canHaveBoth(path));
}

/**
 * What a release would overwrite of other modules. Where they wait to make the same change it is no conflict, or
 * modules that are released together could never move on.
 */
export function conflictsOf(
  targets: readonly Target[],
  installed: readonly Target[],
  claims: Claims,
): Conflict[] {
  const had = new Map(installed.map((target) => [refKey(target.ref), target]));
  return targets.flatMap((target) => {
    const before = had.get(refKey(target.ref));
    return (claims.get(refKey(target.ref)) ?? []).flatMap(({ module, installed: theirs, proposed }) => {
      const path = theirs && disagreement(target, theirs);
      const agreed = proposed !== undefined && !disagreement(target, proposed);
      const unchanged = before !== undefined && differingFields(target.object, before.object).length === 0;
      return path && !agreed && !unchanged ? [{ target, module, path }] : [];
    });
  });
}

/** The keys of objects on which their modules do not agree just now. Repairing an edit there would start a fight. */
export function contestedKeys(targets: readonly Target[], claims: Claims): Set<string> {
  const isContested = (target: Target): boolean =>
    claims.get(refKey(target.ref))?.some(({ installed }) => !installed || disagreement(target, installed)) ??
    false;
  return new Set(targets.filter(isContested).map(({ ref }) => refKey(ref)));
}

/** Gives a shared Namespace the labels and annotations of all its modules, so that each of them applies the same. */
export function withSharedMetadata(target: Target, claims: Claims): Target {
  const others = isNamespace(target.ref) ? (claims.get(refKey(target.ref)) ?? []) : [];
  if (others.length === 0) return target;
  const all = [...others.flatMap(({ installed }) => installed ?? []), target];
  const merged = (field: 'labels' | 'annotations'): Record<string, string> | undefined => {
    const entries = all.flatMap((shipped) => Object.entries(shipped.object.metadata[field] ?? {}));
    return entries.length === 0 ? undefined : Object.fromEntries(entries);
  };
  const { object } = target;
  const metadata = { ...object.metadata, labels: merged('labels'), annotations: merged('annotations') };
  return { ...target, object: { ...object, metadata } };
}
