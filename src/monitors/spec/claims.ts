// Two monitors that write one field would undo each other's work for ever.
import { describeObject, describeRef } from '../../api/describe.ts';
import { FieldError } from '../../api/field-error.ts';
import { type KubeObject, objectKey, type ObjectRef, refKey } from '../../api/object.ts';
import { watchOf } from './faults.ts';

/** Undefined for a monitor whose spec cannot be read, which writes nothing. */
export function targetOf(monitor: KubeObject): ObjectRef | undefined {
  const watch = watchOf(monitor);
  if (watch instanceof FieldError) return undefined;
  const { resource, name } = watch.target;
  return { group: resource.group, kind: resource.kind, namespace: monitor.metadata.namespace ?? '', name };
}

export function targetKey(monitor: KubeObject): string {
  const target = targetOf(monitor);
  return target ? refKey(target) : '';
}

/** Each goes on from "writes". */
export function claimsOf(monitor: KubeObject | undefined): string[] {
  const [watch, target] = monitor ? [watchOf(monitor), targetOf(monitor)] : [];
  if (!watch || watch instanceof FieldError || !target) return [];
  return watch.fields.map((field) => `${field} of ${describeRef(target)}`);
}

/** Says who among `others` has one of these claims already. */
export function describeRival(
  monitor: KubeObject,
  claims: readonly string[],
  others: readonly KubeObject[],
): string | undefined {
  for (const other of others) {
    const shared =
      objectKey(other) === objectKey(monitor)
        ? undefined
        : claimsOf(other).find((claim) => claims.includes(claim));
    if (shared !== undefined) return `${describeObject(other)} already writes ${shared}.`;
  }
  return undefined;
}

export function isSenior(monitor: KubeObject, than: KubeObject): boolean {
  const rank = (object: KubeObject): string => `${object.metadata.creationTimestamp} ${objectKey(object)}`;
  return rank(monitor) < rank(than);
}
