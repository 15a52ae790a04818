// Turns a CRD's schema into one by which ajv refuses what the API server refuses of kubectl.
import { isRecord } from '../../base/json.ts';

type Schema = Record<string, unknown>;

const text = { type: 'string' };
const name = { type: 'string', minLength: 1 };
const textMap = { type: 'object', additionalProperties: text };
const SERVER_FIELDS =
  'uid resourceVersion generation creationTimestamp deletionTimestamp deletionGracePeriodSeconds selfLink managedFields ownerReferences';

const metadata = {
  type: 'object',
  additionalProperties: false,
  properties: {
    name: text,
    generateName: text,
    namespace: text,
    labels: textMap,
    annotations: textMap,
    finalizers: { type: 'array', items: text },
    ...Object.fromEntries(SERVER_FIELDS.split(' ').map((field) => [field, {}])),
  },
};

const envelope = { apiVersion: name, kind: name, metadata };

function strict(schema: Schema): Schema {
  const result = { ...schema };
  if (isRecord(schema.items)) result.items = strict(schema.items);
  if (isRecord(schema.properties)) {
    const entries = Object.entries(schema.properties as Record<string, Schema>);
    result.properties = Object.fromEntries(entries.map(([key, field]) => [key, strict(field)]));
    result.additionalProperties = schema['x-kubernetes-preserve-unknown-fields'] === true;
  }
  return schema['x-kubernetes-embedded-resource']
    ? { ...result, required: ['apiVersion', 'kind'], properties: envelope }
    : result;
}

export function strictSchema(schema: Schema): Schema {
  const result = strict(schema);
  const properties = { ...envelope, ...(result.properties as Schema) };
  return { ...result, required: ['apiVersion', 'kind', 'metadata'], properties };
}

/** A copy without the nulls that the API server drops before it validates, as in `modules:` with nothing after it. */
export function withoutNulls(value: unknown, schema: unknown): unknown {
  if (!isRecord(schema)) return value;
  if (Array.isArray(value)) return value.map((item) => withoutNulls(item, schema.items));
  if (!isRecord(value)) return value;
  const fields = isRecord(schema.properties) ? schema.properties : {};
  const copy = { ...value };
  for (const key of Object.keys(copy)) {
    const known = Object.hasOwn(fields, key) ? fields[key] : schema.additionalProperties;
    if (copy[key] === null && isRecord(known)) Reflect.deleteProperty(copy, key);
    else copy[key] = withoutNulls(copy[key], known);
  }
  return copy;
}
