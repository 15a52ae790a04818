// Reads managedFields: who has set which fields of an object.
import { FIELD_MANAGER } from '../../api/names.ts';
import type { FieldOwner, KubeObject } from '../../api/object.ts';
import { isRecord, sameJson } from '../../base/json.ts';
import { ownsKey } from '../../protection/retention.ts';

/** Tools that install a whole object once, as opposed to controllers and edits, which set some fields. */
const INSTALLERS = new Set<string | undefined>([
  'kubectl',
  'kubectl-client-side-apply',
  'kubectl-create',
  'kubectl-replace',
  'helm',
  'helm-controller',
  'kustomize-controller',
  'argocd-controller',
  'argocd-application-controller',
  'before-first-apply',
]);

function ownersOf({ metadata }: KubeObject): FieldOwner[] {
  return metadata.managedFields ?? [];
}

export function hasOtherInstaller(object: KubeObject): boolean {
  return ownersOf(object).some(({ manager }) => INSTALLERS.has(manager));
}

export function ownFields(object: KubeObject): FieldOwner['fieldsV1'] {
  return ownersOf(object).find(
    ({ manager, operation }) => manager === FIELD_MANAGER.applier && operation === 'Apply',
  )?.fieldsV1;
}

/** The fields of controllers and of edits: neither ours nor an installer's. */
export function othersFields(object: KubeObject): FieldOwner['fieldsV1'][] {
  const ours = new Set<string | undefined>([FIELD_MANAGER.applier, FIELD_MANAGER.repair]);
  return ownersOf(object)
    .filter(({ manager }) => !ours.has(manager) && !INSTALLERS.has(manager))
    .map(({ fieldsV1 }) => fieldsV1);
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
 * The managedFields that an applied object should have, or undefined where it has them. An earlier installer's entry
 * goes: while it shares a field with us, a later release could not drop that field. What it alone had set stays as it
 * is. The `filled` keys must have another owner than us, so that no release drops them.
 */
export function settledOwners(object: KubeObject, filled: readonly string[] = []): FieldOwner[] | undefined {
  const ours = ownFields(object);
  const owners = ownersOf(object);
  const kept = owners.filter(
    ({ manager, fieldsV1 }) =>
      manager !== FIELD_MANAGER.repair && (!INSTALLERS.has(manager) || !overlap(fieldsV1, ours)),
  );
  const others = kept.filter(({ manager }) => manager !== FIELD_MANAGER.applier);
  if (filled.every((key) => others.some((owner) => ownsKey(owner, key))))
    return kept.length === owners.length ? undefined : kept;

  const old = kept.find(({ manager }) => manager === FIELD_MANAGER.filled);
  const before = old?.fieldsV1?.['f:data'];
  const keys = {
    ...(isRecord(before) && before),
    ...Object.fromEntries(filled.map((key) => [`f:${key}`, {}])),
  };
  const header = {
    manager: FIELD_MANAGER.filled,
    operation: 'Update',
    apiVersion: 'v1',
    fieldsType: 'FieldsV1',
  };
  return [...kept.filter((owner) => owner !== old), { ...header, fieldsV1: { 'f:data': keys } }];
}

/** The field managers that lose fields to a repair. One that only deleted a field leaves no trace. */
export function managersLosingFields(
  live: KubeObject,
  repaired: KubeObject,
  repairer: string = FIELD_MANAGER.applier,
): string[] {
  const keeps = ({ manager, fieldsV1 }: FieldOwner): boolean =>
    ownersOf(repaired).some((owner) => owner.manager === manager && sameJson(owner.fieldsV1, fieldsV1));
  const losers = ownersOf(live).filter((owner) => owner.manager !== repairer && !keeps(owner));
  return [...new Set(losers.flatMap(({ manager }) => manager ?? []))];
}
