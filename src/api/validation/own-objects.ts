// Checks a document of one of Modwarden's own kinds as the API server would, and reports every error in it.
import { Ajv, type ErrorObject, type ValidateFunction } from 'ajv';
import { isRecord } from '../../base/json.ts';
import { nearest } from '../../text/nearest.ts';
import { sentence } from '../../text/wording.ts';
import { API_VERSION, isNamespaceName, isObjectName } from '../names.ts';
import { apiVersionOf } from '../object.ts';
import { OWN_KINDS } from '../own-kinds.ts';
import { type Schema, toJsonSchema, withoutNulls } from './crd-schema.ts';
import {
  AJV_OPTIONS,
  explain,
  missingField,
  pointerPath,
  type SchemaError,
  schemaError,
} from './validate.ts';

const text = { type: 'string' };
const name = { type: 'string', minLength: 1 };
const textMap = { type: 'object', additionalProperties: text };
const SERVER_FIELDS =
  'uid resourceVersion generation creationTimestamp deletionTimestamp deletionGracePeriodSeconds selfLink managedFields ownerReferences';

const metadataSchema = {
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

const header = {
  properties: { apiVersion: name, kind: name, metadata: metadataSchema },
  required: ['apiVersion', 'kind'],
};

const KINDS = new Map(OWN_KINDS.map((own) => [own.resource.kind, own]));

const ajv = new Ajv({ ...AJV_OPTIONS, allErrors: true, useDefaults: true, verbose: true });
const compiled = new Map<string, ValidateFunction>();

function indexOfRepeat(items: readonly unknown[], key: string): number {
  const seen = new Set<unknown>();
  return items.findIndex(
    (item) => isRecord(item) && item[key] !== undefined && seen.size === seen.add(item[key]).size,
  );
}

ajv.addKeyword({
  keyword: 'x-kubernetes-list-map-keys',
  type: 'array',
  validate: ([key = '']: string[], items: unknown[]) => indexOfRepeat(items, key) < 0,
});

// Our CEL rules all have one form. Another would throw here, and so fail the tests.
ajv.addKeyword({
  keyword: 'x-kubernetes-validations',
  type: 'object',
  validate: (rules: { rule: string }[], object: Record<string, unknown>) =>
    rules.every(({ rule }) => {
      const [, first, second] = /^has\(self\.(\w+)\) != has\(self\.(\w+)\)$/.exec(rule) ?? [];
      if (first === undefined || second === undefined) throw new Error(`cannot check the rule ${rule}`);
      return first in object !== second in object;
    }),
});

function explainOwn(error: ErrorObject): SchemaError {
  const path = pointerPath(error.instancePath);
  if (error.keyword === 'x-kubernetes-validations')
    return schemaError(path, `is invalid: ${(error.schema as { message: string }[])[0]?.message}`);
  if (error.keyword !== 'x-kubernetes-list-map-keys') return explain(error);
  const [key = ''] = error.schema as string[];
  const index = indexOfRepeat(error.data as unknown[], key);
  return schemaError([...path, index, key], 'repeats an earlier item', 'Merge the two.');
}

function headerErrors({ apiVersion, metadata }: Record<string, unknown>, served: string): SchemaError[] {
  const errors: SchemaError[] = [];
  if (typeof apiVersion === 'string' && apiVersion !== served)
    errors.push(
      schemaError(['apiVersion'], `is ${JSON.stringify(apiVersion)}, which is not served`, `Use ${served}.`),
    );
  if (!isRecord(metadata)) return errors;
  if (!metadata.name && !metadata.generateName) errors.push(missingField(['metadata', 'name']));
  for (const [field, isValid] of Object.entries({ name: isObjectName, namespace: isNamespaceName })) {
    const value = metadata[field];
    if (typeof value !== 'string' || value === '' || isValid(value)) continue;
    const remedy = 'Use lower-case letters, digits and dashes.';
    errors.push(schemaError(['metadata', field], `is ${JSON.stringify(value)}`, remedy));
  }
  return errors;
}

/** The kind of ours that a document is or was meant to be, so that one with a typo in its header is not skipped. */
export function intendedKind({ apiVersion, kind }: Record<string, unknown>): string | undefined {
  const exact = typeof kind === 'string' ? KINDS.get(kind)?.resource : undefined;
  if (exact && apiVersion === apiVersionOf(exact)) return exact.kind;
  // The modules' own kinds share our group, but not our version.
  const siblings = OWN_KINDS.filter(
    ({ component, resource }) =>
      apiVersion === (component === 'modules' ? API_VERSION : apiVersionOf(resource)),
  );
  if (typeof kind !== 'string') return siblings.length > 0 ? 'object' : undefined;
  const group = typeof apiVersion === 'string' ? apiVersion.split('/')[0] : undefined;
  const own = KINDS.get(kind);
  // Service is Kubernetes' word too, and OpenSLO's other versions are for other tools.
  if (own?.component === 'slo' && (group === undefined || group === 'openslo' || group.length < 8))
    return undefined;
  if (own) return group === undefined || nearest(group, [own.resource.group]) ? kind : undefined;
  const siblingKinds = siblings.map(({ resource }) => resource.kind);
  return nearest(kind, siblingKinds);
}

// Half of a schema is its status, which few files have, and compiling is most of what a short run costs.
function validatorFor(kind: string, source: Schema, withStatus: boolean): ValidateFunction {
  const key = `${kind} ${withStatus}`;
  const known = compiled.get(key);
  if (known) return known;
  const { status: _status, ...others } = source.properties as Schema;
  const root = {
    ...source,
    'x-kubernetes-embedded-resource': true,
    properties: withStatus ? source.properties : others,
    required: [...header.required, 'metadata'],
  };
  const validate = ajv.compile(toJsonSchema(root, { strict: true, header }));
  compiled.set(key, validate);
  return validate;
}

/** Also gives the document as the API server would store it: with defaults, and without nulls. */
export function checkSchema(
  document: Record<string, unknown>,
  kind: string,
): { value: Record<string, unknown>; errors: SchemaError[] } {
  const own = KINDS.get(kind);
  if (!own) return { value: document, errors: [asSentence(missingField(['kind']))] };
  if (document.kind !== kind) {
    const problem = `is ${JSON.stringify(document.kind)}. Did you mean "${kind}"?`;
    return { value: document, errors: [schemaError(['kind'], problem)] };
  }
  const validate = validatorFor(kind, own.schema, 'status' in document);
  const value = withoutNulls(document, validate.schema) as Record<string, unknown>;
  // A write leaves out the status of a kind that has one, so generators that print `status: {}` do no harm.
  if (kind === 'Manifest' && isRecord(value.status) && Object.keys(value.status).length === 0)
    delete value.status;
  const found = validate(value) ? [] : (validate.errors ?? []).map(explainOwn);
  return { value, errors: [...headerErrors(document, apiVersionOf(own.resource)), ...found].map(asSentence) };
}

function asSentence(error: SchemaError): SchemaError {
  return { ...error, message: sentence(error.message) };
}
