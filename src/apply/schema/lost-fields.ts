// The fields that the API server would prune from an object under a CRD's schema.
import { fieldAt, type FieldPath, type KubeObject, splitApiVersion } from '../../api/object.ts';
import { type Crd, schemaOf } from '../../api/resources.ts';
import { isRecord } from '../../base/json.ts';
import { schemaOfField } from './defaults.ts';

const HEADER = new Set(['apiVersion', 'kind', 'metadata']);

function firstLost(
  value: unknown,
  schema: unknown,
  path: FieldPath,
  keepsUnknown: boolean,
): FieldPath | undefined {
  const keeps = keepsUnknown || fieldAt(schema, ['x-kubernetes-preserve-unknown-fields']) === true;
  const isObject = path.length === 0 || fieldAt(schema, ['x-kubernetes-embedded-resource']) === true;
  const entries = Array.isArray(value) ? [...value.entries()] : Object.entries(isRecord(value) ? value : {});
  for (const [step, field] of entries) {
    if (field === null || (isObject && HEADER.has(String(step)))) continue;
    const isItem = typeof step === 'number';
    const inner = schemaOfField(schema, step);
    if (!inner && !isItem) {
      if (keeps) continue;
      return [...path, step];
    }
    // A list passes the wish to keep unknown fields on to its items, and a declared field does not inherit it.
    const lost = firstLost(field, inner, [...path, step], isItem && keeps);
    if (lost) return lost;
  }
  return undefined;
}

/** The first field that a stored object would lose under this CRD, when it is read or written again. */
export function lostField(object: KubeObject, crd: Crd): FieldPath | undefined {
  const storage = crd.spec.versions?.find((version) => version.storage)?.name;
  // With no webhook to convert it, an object is stored as it is under the other version's name.
  const unconverted = crd.spec.conversion?.strategy === 'Webhook' ? undefined : storage;
  return [splitApiVersion(object.apiVersion).version, unconverted]
    .map((version) => (version === undefined ? undefined : schemaOf(crd, version)))
    .map((schema) => (schema ? firstLost(object, schema, [], false) : undefined))
    .find((path) => path !== undefined);
}
