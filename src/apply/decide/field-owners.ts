// Reads managedFields: who has set which fields of an object.
import { FIELD_MANAGER } from '../../api/names.ts';
import type { FieldOwner, KubeObject } from '../../api/object.ts';
import { isRecord, sameJson } from '../../base/json.ts';

/** Tools that install a whole object once, as opposed to controllers and edits, which set some fields. */
const INSTALLERS = new Set<string | undefined>([
  'kubectl',
  'kubectl-client-side-apply',
  'kubectl-create',
  'kubectl-replace',
  'helm',
  'before-first-apply',
]);

function ownersOf({ metadata }: KubeObject): FieldOwner[] {
  return metadata.managedFields ?? [];
}

export function ownFields(object: KubeObject): FieldOwner['fieldsV1'] {
  return ownersOf(object).find(
    ({ manager, operation }) => manager === FIELD_MANAGER.applier && operation === 'Apply',
  )?.fieldsV1;
}

function overlap(a: unknown, b: unknown): boolean {
  if (!isRecord(a) || !isRecord(b)) return false;
  const keys = Object.keys(a);
  // Adding to a list item names that item's key, which claims nothing of ours.
  return keys.length === 0
    ? Object.keys(b).length === 0
    : keys.some((key) => key !== '.' && key !== 'f:name' && overlap(a[key], b[key]));
}

/**
 * The managedFields without an earlier installer's entry, or undefined where there is none. While it shares a field
 * with us, a later release could not drop that field. What it alone had set stays as it is.
 */
export function withoutInstallers(object: KubeObject): FieldOwner[] | undefined {
  const ours = ownFields(object);
  const owners = ownersOf(object);
  const kept = owners.filter(({ manager, fieldsV1 }) => !INSTALLERS.has(manager) || !overlap(fieldsV1, ours));
  return kept.length === owners.length ? undefined : kept;
}

/** The field managers that lose fields to a repair. One that only deleted a field leaves no trace. */
export function managersLosingFields(live: KubeObject, repaired: KubeObject): string[] {
  const keeps = ({ manager, fieldsV1 }: FieldOwner): boolean =>
    ownersOf(repaired).some((owner) => owner.manager === manager && sameJson(owner.fieldsV1, fieldsV1));
  const losers = ownersOf(live).filter((owner) => owner.manager !== FIELD_MANAGER.applier && !keeps(owner));
  return [...new Set(losers.flatMap(({ manager }) => manager ?? []))];
}
