// Whether objects fit a CRD that the API server does not have yet. CEL rules and formats are not evaluated.
import { Ajv, type ErrorObject, type Options, type ValidateFunction } from 'ajv';
import { RE2JS } from 're2js';
import { describePath } from '../../api/describe.ts';
import { type FieldPath, type KubeObject, splitApiVersion } from '../../api/object.ts';
import type { Crd } from '../../api/resources.ts';
import { withoutNulls } from '../../api/validation/strict-schema.ts';
import { AJV_OPTIONS } from '../../api/validation/validate.ts';
import { isRecord, toJson } from '../../base/json.ts';
import { oneLine } from '../../text/wording.ts';

type Schema = Record<string, unknown>;

const ALIKE =
  'enum required default pattern multipleOf minLength maxLength minItems maxItems minProperties maxProperties'.split(
    ' ',
  );

// Patterns are written for Go. Its engine also takes linear time, whatever a tenant puts into an object.
const regExp: NonNullable<NonNullable<Options['code']>['regExp']> = Object.assign(
  (pattern: string) => {
    const compiled = RE2JS.compile(pattern);
    // ajv tells patterns apart by their text.
    return { test: (text: string) => compiled.matcher(text).find(), toString: () => pattern };
  },
  { code: 're2js' },
);

// OpenAPI flags a bound as exclusive, where JSON Schema gives it another name.
function boundsOf({ minimum, maximum, exclusiveMinimum, exclusiveMaximum }: Schema): Schema {
  return {
    ...(minimum !== undefined && { [exclusiveMinimum ? 'exclusiveMinimum' : 'minimum']: minimum }),
    ...(maximum !== undefined && { [exclusiveMaximum ? 'exclusiveMaximum' : 'maximum']: maximum }),
  };
}

function fieldsOf(schema: Schema, prunes: boolean): Schema {
  const { properties, additionalProperties: others } = schema;
  const own = Object.entries(isRecord(properties) ? properties : {}).map(([key, field]) => [
    key,
    translate(field, prunes),
  ]);
  const envelope = schema['x-kubernetes-embedded-resource'] ? { apiVersion: {}, kind: {}, metadata: {} } : {};
  const closed =
    prunes && schema.type === 'object' && others !== true && !schema['x-kubernetes-preserve-unknown-fields'];
  return {
    properties: { ...Object.fromEntries(own), ...envelope },
    additionalProperties: isRecord(others) ? translate(others, prunes) : !closed,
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

/** `prunes` is false inside allOf and its like, which only add rules for fields that are declared outside. */
function translate(schema: unknown, prunes: boolean): Schema {
  if (!isRecord(schema)) return {};
  const type = schema['x-kubernetes-int-or-string'] ? ['integer', 'string'] : schema.type;
  const result: Schema = { ...boundsOf(schema), ...fieldsOf(schema, prunes), ...(Boolean(type) && { type }) };
  for (const key of ALIKE) if (schema[key] !== undefined && schema[key] !== null) result[key] = schema[key];
  if (schema.items)
    result.items = translate(schema.items, prunes && !schema['x-kubernetes-preserve-unknown-fields']);
  if (schema['x-kubernetes-list-type'] === 'set') result.uniqueItems = true;
  if (schema.not) result.not = translate(schema.not, false);
  for (const key of ['allOf', 'anyOf', 'oneOf']) {
    const options = schema[key];
    if (Array.isArray(options) && options.length > 0)
      result[key] = options.map((option) => translate(option, false));
  }
  // A null gives way to the default, where there is one.
  return schema.nullable || schema.default !== undefined ? orNull(result) : result;
}

// The status is the operator's to rewrite, and is not judged.
function rootOf(schema: unknown): Schema {
  const { properties, required, ...rest } = JSON.parse(toJson(schema ?? {})) as {
    properties?: Schema;
    required?: string[];
  };
  return {
    ...rest,
    'x-kubernetes-embedded-resource': true,
    properties: { ...properties, status: {} },
    required: required?.filter((field) => field !== 'status'),
  };
}

export interface Fault {
  path: FieldPath;
  /** Names version, field and rule, and never the value. */
  text: string;
}

function faultOf({ instancePath, keyword, params, message }: ErrorObject, version: string): Fault {
  const steps = instancePath
    .split('/')
    .slice(1)
    .map((step) => (/^\d+$/.test(step) ? Number(step) : step.replaceAll('~1', '/')));
  const unknown = keyword === 'additionalProperties';
  const path = unknown ? [...steps, String(params.additionalProperty)] : steps;
  const rule = unknown ? 'is not in the schema, and is lost' : message;
  return { path, text: oneLine(`in ${version}, ${describePath(path) || 'it'} ${rule}`, 200) };
}

export interface FitQuestion {
  crd: Crd;
  objects: readonly KubeObject[];
  /** The objects are in the cluster already, and will be written at the CRD's storage version. */
  stored: boolean;
  /** They are created without strict validation, so an unknown field or a null is dropped, and is no fault. */
  lenient?: boolean;
}

/** The first fault of each object. */
export function faultsAgainst({ crd, objects, stored, lenient }: FitQuestion): (Fault | undefined)[] {
  const ajv = new Ajv({
    ...AJV_OPTIONS,
    useDefaults: true,
    multipleOfPrecision: 6,
    code: { optimize: false, regExp },
  });
  const validators = new Map<string, ValidateFunction>();
  const schemaOf = (version: string): unknown =>
    crd.spec.versions?.find(({ name }) => name === version)?.schema?.openAPIV3Schema;
  const validatorOf = (version: string): ValidateFunction => {
    const validate = validators.get(version) ?? ajv.compile(translate(rootOf(schemaOf(version)), !lenient));
    validators.set(version, validate);
    return validate;
  };
  // With no webhook to convert it, an object is stored as it is under the other version's name.
  const unconverted = stored && crd.spec.conversion?.strategy !== 'Webhook';
  const storage = unconverted ? crd.spec.versions?.find((version) => version.storage)?.name : undefined;

  return objects.map((object) => {
    const version = storage ?? splitApiVersion(object.apiVersion).version;
    if (!stored && !crd.spec.versions?.some(({ name, served }) => name === version && served)) {
      return { path: ['apiVersion'], text: `it does not serve ${version}` };
    }
    // A copy, since it takes the defaults.
    const copy: unknown = JSON.parse(toJson(lenient ? withoutNulls(object, schemaOf(version)) : object));
    const validate = validatorOf(version);
    const error = validate(copy) ? undefined : validate.errors?.at(-1);
    return error && faultOf(error, version);
  });
}
