// How ajv is set up, and how its errors are put into words.
import { Ajv, type ErrorObject, type Options, type ValidateFunction } from 'ajv';
import { toJson } from '../../base/json.ts';
import { didYouMean } from '../../text/nearest.ts';
import { describePath } from '../describe.ts';
import type { FieldPath } from '../object.ts';

// Schemas are shared with the CRDs, so they hold `x-kubernetes-*` keywords and formats that only the API server knows.
// They are our own, so the time to check them against the meta-schema is saved at each start.
export const AJV_OPTIONS: Options = {
  strict: false,
  validateFormats: false,
  meta: false,
  validateSchema: false,
  code: { optimize: false },
};
const ajv = new Ajv(AJV_OPTIONS);

export interface SchemaError {
  path: FieldPath;
  /** Begins with the field, as in `spec.channel is missing`. */
  message: string;
  remedy: string;
  unknownField?: boolean;
}

export function schemaError(path: FieldPath, problem: string, remedy = 'Correct it.'): SchemaError {
  return { path, message: `${describePath(path) || 'it'} ${problem}`, remedy };
}

export function missingField(path: FieldPath): SchemaError {
  return schemaError(path, 'is missing', 'Add it.');
}

/** The steps of a JSON pointer, such as `/spec/ports/0`. */
export function pointerPath(pointer: string): string[] {
  return pointer
    .split('/')
    .slice(1)
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
}

/** It names the value only where ajv was run with `verbose`. Elsewhere the value may be a tenant's secret. */
export function explain(error: ErrorObject): SchemaError {
  const { instancePath, keyword, params, message, parentSchema, data } = error;
  const path = pointerPath(instancePath);
  if (keyword === 'required') return missingField([...path, String(params.missingProperty)]);
  if (keyword === 'additionalProperties') {
    const field = String(params.additionalProperty);
    const guess = didYouMean(field, Object.keys(parentSchema?.properties ?? {}));
    const problem = guess === '' ? 'is an unknown field' : `is an unknown field.${guess}`;
    const remedy = 'Correct its name or its indentation, or delete it.';
    return { ...schemaError([...path, field], problem, remedy), unknownField: true };
  }
  const allowed = (params.allowedValues as unknown[] | undefined)?.filter(
    (value) => value !== '' && value !== null,
  );
  const rule = allowed ? `must be one of ${allowed.join(', ')}` : (message ?? 'is invalid');
  if (data === undefined || typeof data === 'object') return schemaError(path, rule);
  const value = typeof data === 'string' ? toJson(data) : `the ${typeof data} ${toJson(data)}`;
  const remedy = params.type === 'string' ? 'Put it in quotes.' : undefined;
  return schemaError(path, `is ${value}, but ${rule}`, remedy);
}

/** Makes a function that gives the message of a value's first error, or undefined. It compiles on first use. */
export function checker(schema: object): (value: unknown) => string | undefined {
  let validate: ValidateFunction | undefined;
  return (value) => {
    validate ??= ajv.compile(schema);
    const [error] = validate(value) ? [] : (validate.errors ?? []);
    return error && explain(error).message;
  };
}

/** Makes a function that gives all errors of a value, each with its field. It compiles on first use. */
export function errorFinder(schema: object): (value: unknown) => SchemaError[] {
  let validate: ValidateFunction | undefined;
  return (value) => {
    validate ??= new Ajv({ ...AJV_OPTIONS, allErrors: true, verbose: true }).compile(schema);
    return validate(value) ? [] : (validate.errors ?? []).map(explain);
  };
}
