// Strategic merge, as kustomize does it: it orders lists otherwise than the API server, and knows fewer directives.
import { fieldAt } from '../../api/object.ts';
import { isRecord, toJson } from '../../base/json.ts';
import { InputError } from '../../problems/errors.ts';
import type { MergeKeys } from './merge-keys.ts';

const DIRECTIVE = '$patch';

function shapeOf(value: unknown): string {
  if (Array.isArray(value)) return 'a list';
  return isRecord(value) ? 'a map' : 'a plain value';
}

function identityOf(item: unknown, keys: readonly string[]): string {
  return toJson(
    keys.length === 0 ? item : keys.map((key) => fieldAt(item, [key]) ?? (key === 'protocol' ? 'TCP' : null)),
  );
}

function mergeList(old: unknown[], patch: unknown[], path: string, all: MergeKeys): unknown[] | undefined {
  const keys = all.get(path);
  if (!keys) return [...patch];
  const marker = patch.find((item) => isRecord(item) && DIRECTIVE in item && Object.keys(item).length === 1);
  const directive = fieldAt(marker, [DIRECTIVE]);
  if (directive === 'delete') return undefined;

  const base = directive === 'replace' ? [] : old;
  const changes = new Map<string, unknown>();
  for (const item of patch.filter((candidate) => candidate !== marker)) {
    const key = keys.find((name) => name !== 'protocol' && fieldAt(item, [name]) === undefined);
    if (key !== undefined) throw new InputError(`each item of ${path} needs its ${key}`);
    const identity = identityOf(item, keys);
    const existing = base.find((other) => identityOf(other, keys) === identity);
    changes.set(identity, merge(existing, item, path, all));
  }
  const known = base.map((item) => ({ identity: identityOf(item, keys), item }));
  // What the patch names comes first. Only in a list with two keys do the old items keep their places.
  const inPlace = new Set(keys.length > 1 ? known.map(({ identity }) => identity) : []);
  const first = [...changes].filter(([identity]) => !inPlace.has(identity)).map(([, item]) => item);
  const rest = known.map(({ identity, item }) => {
    if (!changes.has(identity)) return item;
    return inPlace.has(identity) ? changes.get(identity) : undefined;
  });
  return [...first, ...rest].filter((item) => item !== undefined);
}

function mergeMap(
  old: Record<string, unknown>,
  { [DIRECTIVE]: directive, ...patch }: Record<string, unknown>,
  path: string,
  all: MergeKeys,
): unknown {
  if (directive === 'delete') return undefined;
  const base = directive === 'replace' ? {} : old;
  const changes = Object.entries(patch).map(([key, value]) => [
    key,
    merge(fieldAt(base, [key]), value, path === '' ? key : `${path}.${key}`, all),
  ]);
  const merged = Object.fromEntries([...Object.entries(base), ...changes]);
  return Object.fromEntries(Object.entries(merged).filter(([, value]) => value !== undefined));
}

/** Undefined where the patch deletes the value. */
export function merge(old: unknown, patch: unknown, path: string, all: MergeKeys): unknown {
  if (patch === null) return undefined;
  if (old !== undefined && old !== null && shapeOf(old) !== shapeOf(patch)) {
    throw new InputError(`${path} is ${shapeOf(old)}, and the patch has ${shapeOf(patch)} there`);
  }
  if (Array.isArray(patch)) return mergeList(Array.isArray(old) ? old : [], patch, path, all);
  return isRecord(patch) ? mergeMap(isRecord(old) ? old : {}, patch, path, all) : patch;
}

/** The first directive that kustomize would refuse, or pass on to the API server as a field. */
export function unknownDirective(patch: unknown): string | undefined {
  for (const [key, value] of typeof patch === 'object' && patch !== null ? Object.entries(patch) : []) {
    if (key === DIRECTIVE && !['merge', 'replace', 'delete'].includes(value as string))
      return `${key}: ${toJson(value)}`;
    const found = /^\$(retainKeys|setElementOrder|deleteFromPrimitiveList)/.test(key)
      ? key
      : unknownDirective(value);
    if (found !== undefined) return found;
  }
  return undefined;
}
