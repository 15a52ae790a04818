// Whether objects fit a CRD that the API server does not have yet. CEL rules and formats are not evaluated.
import { Ajv, type ErrorObject, type Options, type ValidateFunction } from 'ajv';
import { RE2JS } from 're2js';
import { type KubeObject, splitApiVersion } from '../../api/object.ts';
import { type Crd, schemaOf } from '../../api/resources.ts';
import { type Schema, toJsonSchema, withoutNulls } from '../../api/validation/crd-schema.ts';
import { AJV_OPTIONS, explain, type SchemaError, schemaError } from '../../api/validation/validate.ts';
import { toJson } from '../../base/json.ts';
import { oneLine } from '../../text/wording.ts';

// The API server has rules of its own for these fields.
const header = { properties: { apiVersion: {}, kind: {}, metadata: {} } };

// Patterns are written for Go. Its engine also takes linear time, whatever a tenant puts into an object.
const regExp: NonNullable<NonNullable<Options['code']>['regExp']> = Object.assign(
  (pattern: string) => {
    const compiled = RE2JS.compile(pattern);
    // ajv tells patterns apart by their text.
    return { test: (text: string) => compiled.matcher(text).find(), toString: () => pattern };
  },
  { code: 're2js' },
);

// The status is the operator's to rewrite, and is not validated.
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

/** Names version, field and rule, and never the value. */
function errorInVersion(found: ErrorObject, version: string): SchemaError {
  const error = explain(found);
  const { message } = error.unknownField
    ? schemaError(error.path, 'is not in the schema, and is lost')
    : error;
  return { ...error, message: oneLine(`in ${version}, ${message}`, 200) };
}

export interface CrdValidation {
  crd: Crd;
  objects: readonly KubeObject[];
  /** The objects are in the cluster already, and will be written at the CRD's storage version. */
  stored: boolean;
  /** They are created without strict validation, so an unknown field or a null is dropped, and is no error. */
  lenient?: boolean;
}

/** Gives an object's first error. */
export type CrdValidator = (object: KubeObject) => SchemaError | undefined;

export function crdValidator({ crd, stored, lenient }: Omit<CrdValidation, 'objects'>): CrdValidator {
  const code = { optimize: false, regExp };
  const ajv = new Ajv({ ...AJV_OPTIONS, useDefaults: true, multipleOfPrecision: 6, code });
  const validators = new Map<string, ValidateFunction>();
  const validatorOf = (version: string): ValidateFunction => {
    const validate =
      validators.get(version) ??
      ajv.compile(toJsonSchema(rootOf(schemaOf(crd, version)), { strict: !lenient, header }));
    validators.set(version, validate);
    return validate;
  };
  // With no webhook to convert it, an object is stored as it is under the other version's name.
  const unconverted = stored && crd.spec.conversion?.strategy !== 'Webhook';
  const storage = unconverted ? crd.spec.versions?.find((version) => version.storage)?.name : undefined;

  return (object) => {
    const version = storage ?? splitApiVersion(object.apiVersion).version;
    if (!stored && !crd.spec.versions?.some(({ name, served }) => name === version && served))
      return { ...schemaError([], `does not serve ${version}`), path: ['apiVersion'] };
    // A copy, since it takes the defaults.
    const copy: unknown = JSON.parse(toJson(lenient ? withoutNulls(object, schemaOf(crd, version)) : object));
    const validate = validatorOf(version);
    const error = validate(copy) ? undefined : validate.errors?.at(-1);
    return error && errorInVersion(error, version);
  };
}

/** The first error of each object. */
export function validateAgainstCrd(validation: CrdValidation): (SchemaError | undefined)[] {
  return validation.objects.map(crdValidator(validation));
}
