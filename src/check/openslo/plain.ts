// OpenSLO's own files are not Kubernetes objects, so they become the objects that say the same.
import { OPENSLO_GROUP, SERIES_LABEL_PREFIX } from '../../api/names.ts';
import type { FieldPath } from '../../api/object.ts';
import { type SchemaError, schemaError } from '../../api/validation/validate.ts';
import { isRecord } from '../../base/json.ts';
import { type Conversion, fromV1alpha } from './v1alpha.ts';

export interface PlainObject extends Conversion {
  /** What the file says, and the object cannot. */
  dropped: SchemaError[];
}

const LABEL_VALUE = /^([a-z0-9]([\w.-]{0,61}[a-z0-9])?)?$/i;

/** A label may be a list there. Those for the series are kept as they are, for the schema to judge. */
function readLabels(labels: Record<string, unknown>): { kept: object; dropped: SchemaError[] } {
  const [kept, dropped]: [[string, unknown][], SchemaError[]] = [[], []];
  for (const [key, value] of Object.entries(labels)) {
    const [only, second]: unknown[] = [value].flat();
    const isOne =
      typeof only === 'string' && second === undefined && (only === value || LABEL_VALUE.test(only));
    if (isOne || key.startsWith(SERIES_LABEL_PREFIX)) kept.push([key, isOne ? only : value]);
    else if (value !== null) {
      const problem = 'is left out, since it is not one value that a Kubernetes label can have.';
      const remedy = 'Give one word, or make it an annotation, which the alerts carry.';
      dropped.push(schemaError(['metadata', 'labels', key], problem, remedy));
    }
  }
  return { kept: Object.fromEntries(kept), dropped };
}

function toObject({ value: written, ...conversion }: Conversion): PlainObject {
  const { kind, metadata, spec } = written;
  const value: Record<string, unknown> = { ...written, apiVersion: `${OPENSLO_GROUP}/v1` };
  const { displayName: _shown, ...kept } = isRecord(metadata) ? metadata : {};
  const labels = isRecord(kept.labels) ? readLabels(kept.labels) : undefined;
  if (isRecord(metadata)) value.metadata = { ...kept, ...(labels && { labels: labels.kept }) };
  if (kind === 'DataSource') {
    // They have any form there, and no request is made for a file.
    const { connectionDetails: _any, ...read } = isRecord(spec) ? spec : {};
    Object.assign(value, { kind: 'Datasource' }, isRecord(spec) && { spec: read });
  }
  // The labels of the other kinds go nowhere in any case.
  return { ...conversion, value, dropped: kind === 'SLO' ? (labels?.dropped ?? []) : [] };
}

/** Undefined for any other document. */
export function fromPlainOpenSlo(document: Record<string, unknown>): PlainObject[] | undefined {
  const unchanged = { value: document, sourcePath: (path: FieldPath) => path, errors: [] };
  if (document.apiVersion === 'openslo/v1') return [toObject(unchanged)];
  if (document.apiVersion !== 'openslo/v1alpha') return undefined;
  return (document.kind === 'SLO' ? fromV1alpha(document) : [unchanged]).map(toObject);
}
