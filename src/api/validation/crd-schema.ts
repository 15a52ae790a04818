// Turns a CRD's OpenAPI schema into the JSON Schema by which ajv refuses what the API server refuses.
import { isRecord } from '../../base/json.ts';

export type Schema = Record<string, unknown>;

interface Rules {
  /** Whether a field that the API server would drop is an error. */
  strict: boolean;
  /** What is asked of the apiVersion, kind and metadata of an embedded object, which no CRD declares. */
  header: { properties: Schema; required?: string[] };
}

// ajv passes over the last two, unless they have been added to it as keywords.
const COPIED_KEYWORDS = [
  ...'enum required default pattern multipleOf'.split(' '),
  ...'minLength maxLength minItems maxItems minProperties maxProperties'.split(' '),
  'x-kubernetes-list-map-keys',
  'x-kubernetes-validations',
];

// OpenAPI flags a bound as exclusive, where JSON Schema gives it another name.
function boundsOf({ minimum, maximum, exclusiveMinimum, exclusiveMaximum }: Schema): Schema {
  return {
    ...(minimum !== undefined && { [exclusiveMinimum ? 'exclusiveMinimum' : 'minimum']: minimum }),
    ...(maximum !== undefined && { [exclusiveMaximum ? 'exclusiveMaximum' : 'maximum']: maximum }),
  };
}

function fieldsOf(schema: Schema, rules: Rules): Schema {
  const { type, properties, additionalProperties: others } = schema;
  if (type && type !== 'object') return {};
  const declared = Object.entries(properties ?? {}).map(([key, field]) => [key, toJsonSchema(field, rules)]);
  const header = schema['x-kubernetes-embedded-resource'] ? rules.header : undefined;
  const closed =
    rules.strict && type === 'object' && others !== true && !schema['x-kubernetes-preserve-unknown-fields'];
  return {
    ...header,
    properties: { ...Object.fromEntries(declared), ...header?.properties },
    additionalProperties: isRecord(others) ? toJsonSchema(others, rules) : !closed,
  };
}

function orNull(schema: Schema): Schema {
  const { type, enum: values } = schema;
  return {
    ...schema,
    ...(type !== undefined && { nullable: true }),
    ...(Array.isArray(values) && { enum: [...values, null] }),
  };
}

export function toJsonSchema(schema: unknown, rules: Rules): Schema {
  if (!isRecord(schema)) return {};
  const type = schema['x-kubernetes-int-or-string'] ? ['integer', 'string'] : schema.type;
  const result: Schema = { ...boundsOf(schema), ...fieldsOf(schema, rules), ...(Boolean(type) && { type }) };
  for (const key of COPIED_KEYWORDS)
    if (schema[key] !== undefined && schema[key] !== null) result[key] = schema[key];
  const lenient = { ...rules, strict: false };
  const itemRules = schema['x-kubernetes-preserve-unknown-fields'] ? lenient : rules;
  if (schema.items) result.items = toJsonSchema(schema.items, itemRules);
  if (schema['x-kubernetes-list-type'] === 'set') result.uniqueItems = true;
  // These only add rules for fields that are declared outside them.
  if (schema.not) result.not = toJsonSchema(schema.not, lenient);
  for (const key of ['allOf', 'anyOf', 'oneOf']) {
    const options = schema[key];
    if (Array.isArray(options) && options.length > 0)
      result[key] = options.map((option) => toJsonSchema(option, lenient));
  }
  // A null gives way to the default, where there is one.
  return schema.nullable || schema.default !== undefined ? orNull(result) : result;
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
