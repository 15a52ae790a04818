// How an object changes, field by field, for a person to review. A Secret's values are never in the result.
import { diffArrays } from 'diff';
import { describePath } from '../../api/describe.ts';
import { isCrd, isRbac } from '../../api/inventory.ts';
import { ANNOTATION, LABEL } from '../../api/names.ts';
import { fieldAt, type GroupKind, kindOf, type KubeObject, listAt, sameKind } from '../../api/object.ts';
import { SECRETS } from '../../api/resources.ts';
import { isRecord, sameJson } from '../../base/json.ts';
import { hasKeys } from '../../protection/retention.ts';
import { containersOf } from './pod-specs.ts';

export interface FieldChange {
  /** Such as `spec.template.spec.containers[name=manager].image`. */
  path: string;
  action: 'add' | 'change' | 'remove';
  /** Both are left out where the value is secret, or is only documentation. */
  before?: unknown;
  after?: unknown;
}

function changeOf(path: string, before: unknown, after: unknown): FieldChange {
  return {
    path,
    action: before === undefined ? 'add' : after === undefined ? 'remove' : 'change',
    before,
    after,
  };
}

function byName(items: readonly unknown[]): Map<unknown, unknown> | undefined {
  const named = new Map(items.map((item) => [fieldAt(item, ['name']), item]));
  return named.size === items.length && [...named.keys()].every((name) => typeof name === 'string')
    ? named
    : undefined;
}

interface Hunk<T> {
  /** Where it is in the later list. */
  at: number;
  removed: T[];
  added: T[];
}

// Comparing takes time that grows with the square of the differences. Beyond this many, the lists count as wholly different.
const MOST_EDITS = 1000;

function hunksOf<T>(before: T[], after: T[]): Hunk<T>[] {
  const parts = diffArrays(before, after, { comparator: sameJson, maxEditLength: MOST_EDITS });
  if (!parts) return [{ at: 0, removed: before, added: after }];
  const hunks: Hunk<T>[] = [];
  let at = 0;
  for (const [index, { added, removed, value }] of parts.entries()) {
    const last = parts[index - 1]?.removed ? hunks.at(-1) : undefined;
    if (added && last) last.added = value;
    else if (added || removed) hunks.push({ at, removed: removed ? value : [], added: added ? value : [] });
    if (!removed) at += value.length;
  }
  return hunks;
}

function compareLists(path: string, before: unknown[], after: unknown[]): FieldChange[] {
  const [old, now] = [byName(before), byName(after)];
  // An RBAC rule or subject means something only as a whole.
  const isWhole = path === 'rules' || path === 'subjects';
  if (old && now && !isWhole) {
    const names = [...new Set([...now.keys(), ...old.keys()])];
    const changes = names.flatMap((name) =>
      compare(`${path}[name=${String(name)}]`, old.get(name), now.get(name)),
    );
    return changes.length > 0 ? changes : [changeOf(`${path} (order)`, [...old.keys()], [...now.keys()])];
  }
  return hunksOf(before, after).flatMap(({ at, removed, added }) =>
    removed.length === added.length && !isWhole
      ? added.flatMap((item, index) => compare(`${path}[${at + index}]`, removed[index], item))
      : [
          ...removed.map((item) => changeOf(`${path}[]`, item, undefined)),
          ...added.map((item) => changeOf(`${path}[]`, undefined, item)),
        ],
  );
}

function compareTexts(path: string, before: string, after: string): FieldChange[] {
  const text = (lines: string[]): string | undefined => (lines.length === 0 ? undefined : lines.join('\n'));
  return hunksOf(before.split('\n'), after.split('\n')).map(({ at, removed, added }) =>
    changeOf(`${path} (line ${at + 1})`, text(removed), text(added)),
  );
}

function compare(path: string, before: unknown, after: unknown): FieldChange[] {
  if (sameJson(before ?? undefined, after ?? undefined)) return [];
  if (Array.isArray(before) && Array.isArray(after)) return compareLists(path, before, after);
  if (typeof before === 'string' && typeof after === 'string' && (before + after).includes('\n'))
    return compareTexts(path, before, after);
  if (!isRecord(before) || !isRecord(after)) return [changeOf(path, before ?? undefined, after ?? undefined)];
  return [...new Set([...Object.keys(after), ...Object.keys(before)])].flatMap((key) =>
    compare(path === '' ? key : `${path}.${key}`, fieldAt(before, [key]), fieldAt(after, [key])),
  );
}

function withoutDescriptions(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutDescriptions);
  if (!isRecord(value)) return value;
  const kept = Object.entries(value).filter(
    ([key, field]) => key !== 'description' || typeof field !== 'string',
  );
  return Object.fromEntries(kept.map(([key, field]) => [key, withoutDescriptions(field)]));
}

// The first repeats the whole object, a Secret's values included. The others are bookkeeping.
const UNSHOWN = new Set([
  'kubectl.kubernetes.io/last-applied-configuration',
  LABEL.managedBy,
  ANNOTATION.retainedFrom,
]);

function contentOf(object: KubeObject): Record<string, unknown> {
  const shown = (map: object | undefined): object =>
    Object.fromEntries(Object.entries(map ?? {}).filter(([key]) => !UNSHOWN.has(key)));
  const { labels, annotations, finalizers, ownerReferences } = object.metadata;
  const metadata = { labels: shown(labels), annotations: shown(annotations), finalizers, ownerReferences };
  return { ...(hasKeys(object) && { data: {} }), ...object, status: undefined, metadata };
}

function secretChanges(before: KubeObject, after: KubeObject): FieldChange[] {
  const [old, now] = [contentOf(before), contentOf(after)];
  // Some tools copy the values into an annotation.
  const isOpen = (path: string): boolean => /^(type|immutable|metadata\.labels\..*)$/.test(path);
  return compare('', old, now).map((change) =>
    isOpen(change.path) ? change : { path: change.path, action: change.action },
  );
}

function isImage({ path }: FieldChange): boolean {
  return path.endsWith('.image');
}

/** Images come first. */
export function fieldChanges(before: KubeObject, after: KubeObject): FieldChange[] {
  if (sameKind(kindOf(after), SECRETS)) return secretChanges(before, after);
  const [old, now] = [contentOf(before), contentOf(after)];
  if (!isCrd(kindOf(after)))
    return compare('', old, now).toSorted((a, b) => Number(isImage(b)) - Number(isImage(a)));
  const changes = compare('', withoutDescriptions(old), withoutDescriptions(now));
  return changes.length > 0 || sameJson(old, now)
    ? changes
    : [{ path: 'spec.versions (descriptions)', action: 'change' }];
}

/** What a reviewer must see of a new object: the images that it runs, and the rights that it gives. */
export function highlightsOf(object: KubeObject): FieldChange[] {
  if (isRbac(kindOf(object))) {
    const lists = ['rules', 'subjects'].flatMap((field) => compare(field, [], listAt(object, [field])));
    return [...compare('roleRef', undefined, fieldAt(object, ['roleRef'])), ...lists];
  }
  return containersOf(object).flatMap((at) =>
    compare(
      `${describePath(at.slice(0, -1))}[name=${String(fieldAt(object, [...at, 'name']))}].image`,
      undefined,
      fieldAt(object, [...at, 'image']),
    ),
  );
}

/** The order of review: images, RBAC, CRDs, and then the rest. */
export function inReviewOrder<T extends GroupKind & { fields?: FieldChange[] }>(changes: readonly T[]): T[] {
  const rank = (change: T): number =>
    [change.fields?.some(isImage), isRbac(change), isCrd(change), true].indexOf(true);
  return changes.toSorted((a, b) => rank(a) - rank(b));
}
