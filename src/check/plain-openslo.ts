// OpenSLO's own files, which are not Kubernetes objects, as the objects that say the same.
import { OPENSLO_GROUP } from '../api/names.ts';
import { fieldAt } from '../api/object.ts';
import { isRecord } from '../base/json.ts';

export const PLAIN_OPENSLO = 'openslo/v1';

// They are free-form there, and any other key is for a system that is refused by its type.
const CONNECTION = new Set(['address', 'targetTenant', 'sourceTenants', 'secretRef']);

function keeping(value: unknown, wanted: (key: string, field: unknown) => boolean): unknown {
  return isRecord(value)
    ? Object.fromEntries(Object.entries(value).filter(([key, field]) => wanted(key, field)))
    : value;
}

/** Any other document comes back as it is. Every field keeps its path, so that an error can be located. */
export function fromPlainOpenSlo(document: Record<string, unknown>): Record<string, unknown> {
  if (document.apiVersion !== PLAIN_OPENSLO) return document;
  const { kind, metadata, spec } = document;
  const converted: Record<string, unknown> = { ...document, apiVersion: `${OPENSLO_GROUP}/v1` };
  if (isRecord(metadata)) {
    const { displayName: _shown, labels, ...rest } = metadata;
    // A label may be a list there. Those that become labels of series are kept, for the schema to judge.
    const kept = keeping(
      labels,
      (key, value) => typeof value === 'string' || key.startsWith('label.osko.dev/'),
    );
    converted.metadata = { ...rest, ...(kept !== undefined && { labels: kept }) };
  }
  if (kind !== 'DataSource') return converted;
  const connectionDetails = keeping(fieldAt(spec, ['connectionDetails']), (key) => CONNECTION.has(key));
  return {
    ...converted,
    kind: 'Datasource',
    ...(isRecord(spec) && connectionDetails !== undefined && { spec: { ...spec, connectionDetails } }),
  };
}
