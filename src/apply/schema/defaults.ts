// The defaults of a CRD's schema, as the API server fills them in.
import { fieldAt } from '../../api/object.ts';
import { isRecord, sameJson } from '../../base/json.ts';

export function schemaOfField(schema: unknown, step: string | number): unknown {
  if (typeof step === 'number') return fieldAt(schema, ['items']);
  return fieldAt(schema, ['properties', step]) ?? fieldAt(schema, ['additionalProperties']);
}

export function withDefaults(value: unknown, schema: unknown): unknown {
  if (Array.isArray(value)) return value.map((item, at) => withDefaults(item, schemaOfField(schema, at)));
  if (!isRecord(value)) return value;
  const defaults = Object.entries(fieldAt(schema, ['properties']) ?? {}).map(([key, field]) => [
    key,
    fieldAt(field, ['default']),
  ]);
  const fields = [...defaults, ...Object.entries(value)].filter(
    ([, field]) => field !== undefined && field !== null,
  );
  return Object.fromEntries(
    fields.map(([key, field]) => [key, withDefaults(field, schemaOfField(schema, String(key)))]),
  );
}

/** Without the fields that have their default value, which say nothing and cannot be taken out. */
export function withoutDefaults(value: unknown, schema: unknown): unknown {
  if (Array.isArray(value)) return value.map((item, at) => withoutDefaults(item, schemaOfField(schema, at)));
  if (!isRecord(value)) return value;
  const fields = Object.entries(value).flatMap(([key, field]) => {
    const inner = schemaOfField(schema, key);
    return sameJson(field, withDefaults(fieldAt(inner, ['default']), inner))
      ? []
      : [[key, withoutDefaults(field, inner)]];
  });
  return Object.fromEntries(fields);
}
