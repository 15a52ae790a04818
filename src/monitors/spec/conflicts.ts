// Two monitors that write the same field would undo each other's writes for ever.
import { ALL_NAMES, describeRef, type Namer } from '../../api/describe.ts';
import { FieldError } from '../../api/field-error.ts';
import { type KubeObject, objectKey, type ObjectRef, refKey } from '../../api/object.ts';
import type { TargetField } from '../sources/source.ts';
import { parseMonitor } from './parse.ts';

/** A field that a monitor writes. */
export interface FieldClaim {
  target: ObjectRef;
  field: TargetField;
}

/** A monitor whose spec cannot be read writes nothing. */
export function claimsOf(monitor: KubeObject): FieldClaim[] {
  const parsed = parseMonitor(monitor);
  if (parsed instanceof FieldError) return [];
  const { resource, name } = parsed.target;
  const { namespace = '' } = monitor.metadata;
  const target = { group: resource.group, kind: resource.kind, namespace, name };
  return parsed.fields.map((field) => ({ target, field }));
}

/** Monitors are indexed by this, so that those with the same target are found quickly. */
export function targetKey(monitor: KubeObject): string {
  const [claim] = claimsOf(monitor);
  return claim ? refKey(claim.target) : '';
}

export function includesClaim(claims: readonly FieldClaim[], { target, field }: FieldClaim): boolean {
  return claims.some((other) => other.field.id === field.id && refKey(other.target) === refKey(target));
}

/** Says which of `others` already writes one of these fields, if any does. */
export function describeConflict(
  monitor: KubeObject,
  claims: readonly FieldClaim[],
  others: readonly KubeObject[],
  { describe }: Namer = ALL_NAMES,
): string | undefined {
  for (const other of others) {
    if (objectKey(other) === objectKey(monitor)) continue;
    const shared = claimsOf(other).find((claim) => includesClaim(claims, claim));
    if (shared)
      return `${describe(other)} already writes ${shared.field.description} of ${describeRef(shared.target)}.`;
  }
  return undefined;
}

/** The name breaks a tie, so that exactly one of two monitors is the older. */
export function isOlder(monitor: KubeObject, than: KubeObject): boolean {
  const rank = (object: KubeObject): string => `${object.metadata.creationTimestamp} ${objectKey(object)}`;
  return rank(monitor) < rank(than);
}
