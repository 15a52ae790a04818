import { Ajv, type ErrorObject, type Options, type ValidateFunction } from 'ajv';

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

function explain({ instancePath, keyword, params, message }: ErrorObject): string {
  const field = instancePath.slice(1).replaceAll('/', '.');
  if (keyword === 'additionalProperties')
    return `${field || 'it'} has the unknown key ${JSON.stringify(params.additionalProperty)}`;
  if (keyword === 'enum')
    return `${field || 'it'} must be one of ${(params.allowedValues as unknown[]).join(', ')}`;
  return `${field === '' ? 'it' : field} ${message ?? 'is invalid'}`;
}

/** Makes a function that gives a value's first fault, or undefined. The schema is compiled on first use. */
export function checker(schema: object): (value: unknown) => string | undefined {
  let validate: ValidateFunction | undefined;
  return (value) => {
    validate ??= ajv.compile(schema);
    const [error] = validate(value) ? [] : (validate.errors ?? []);
    return error && explain(error);
  };
}
