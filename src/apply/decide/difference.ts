import type { FieldPath, KubeObject } from '../../api/object.ts';
import { isRecord, sameJson } from '../../base/json.ts';

function differences(a: unknown, b: unknown, path: FieldPath): FieldPath[] {
  if (sameJson(a, b)) return [];
  if (Array.isArray(a) && Array.isArray(b) && a.length === b.length) {
    return a.flatMap((item, index) => differences(item, b[index], [...path, index]));
  }
  if (!isRecord(a) || !isRecord(b)) return [path];
  return [...new Set([...Object.keys(a), ...Object.keys(b)])].flatMap((key) =>
    differences(a[key], b[key], [...path, key]),
  );
}

function contentOf(object: KubeObject): unknown {
  const { labels, annotations, finalizers, ownerReferences } = object.metadata;
  const metadata = { labels: labels ?? {}, annotations: annotations ?? {}, finalizers, ownerReferences };
  return { ...object, status: undefined, metadata };
}

/** The fields in which two objects differ, apart from their status and what the API server keeps for itself. */
export function differingFields(a: KubeObject, b: KubeObject): FieldPath[] {
  return differences(contentOf(a), contentOf(b), []);
}
