// Walks the sets of fields in managedFields, side by side with an object.
import { fieldAt, type FieldPath } from '../../api/object.ts';
import { isRecord, parseJson, sameJson } from '../../base/json.ts';

/** A node of `fieldsV1`. One with no children stands for a whole value: a scalar, or an atomic list or map. */
export type FieldSet = Record<string, unknown>;

export function isWholeValue(set: FieldSet | undefined): boolean {
  return set !== undefined && Object.keys(set).length === 0;
}

/** The fields that tell the items of a list apart, if any of these sets shows them. */
export function listKeysOf(sets: readonly FieldSet[]): string[] | undefined {
  const key = sets.flatMap((set) => Object.keys(set)).find((name) => name.startsWith('k:'));
  return key === undefined ? undefined : Object.keys(parseJson(key.slice(2)) as object);
}

/** A manifest may leave out a key that has a default, such as a port's protocol. */
export function isSameItem(a: unknown, b: unknown, keys: readonly string[]): boolean {
  const valueOf = (item: unknown, key: string): unknown =>
    fieldAt(item, [key]) ?? (key === 'protocol' ? 'TCP' : undefined);
  return keys.every((key) => {
    const [one, other] = [valueOf(a, key), valueOf(b, key)];
    return one === undefined || other === undefined || sameJson(one, other);
  });
}

/** The part of a set that is about one field of a map, or one item of a list. */
export function childSet(
  set: FieldSet | undefined,
  step: string | number,
  value: unknown,
): FieldSet | undefined {
  const isFor = (name: string): boolean => {
    const id = name === '.' ? undefined : parseJson(name.slice(2));
    return name.startsWith('k:')
      ? isSameItem(id, value, Object.keys(id as object))
      : name.startsWith('v:') && sameJson(id, value);
  };
  const name =
    typeof step === 'string'
      ? `f:${step}`
      : Object.keys(set ?? {})
          .filter((key) => !key.startsWith('f:'))
          .find(isFor);
  const child = name === undefined ? undefined : set?.[name];
  return isRecord(child) ? child : undefined;
}

export function setAt(set: FieldSet | undefined, object: unknown, path: FieldPath): FieldSet | undefined {
  return path.reduce((found, step, at) => childSet(found, step, fieldAt(object, path.slice(0, at + 1))), set);
}

/** Where a field of `from` is in `to`. List items are found by name, since others may have added some. */
export function samePathIn(to: unknown, from: unknown, path: FieldPath): FieldPath | undefined {
  const found: (string | number)[] = [];
  for (const [at, step] of path.entries()) {
    const [list, name] = [fieldAt(to, found), fieldAt(from, [...path.slice(0, at + 1), 'name'])];
    if (typeof step === 'string') found.push(step);
    else if (!Array.isArray(list)) return undefined;
    else
      found.push(
        typeof name === 'string' ? list.findIndex((item) => fieldAt(item, ['name']) === name) : step,
      );
    if (typeof step === 'number' && fieldAt(to, found) === undefined) return undefined;
  }
  return found;
}

/** A copy without these fields and list items. */
export function withoutFields<T>(value: T, paths: readonly FieldPath[]): T {
  if (paths.length === 0 || typeof value !== 'object' || value === null) return value;
  const kept = Object.entries(value).flatMap(([key, field]) => {
    const inner = paths.filter(([step]) => String(step) === key).map((path) => path.slice(1));
    return inner.some((path) => path.length === 0)
      ? []
      : [[key, withoutFields(field as unknown, inner)] as const];
  });
  return (Array.isArray(value) ? kept.map(([, item]) => item) : Object.fromEntries(kept)) as T;
}
