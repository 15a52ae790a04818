import { Ajv, type ErrorObject, type ValidateFunction } from 'ajv';
import { isRecord, toJson } from '../../base/json.ts';
import { didYouMean, nearest } from '../../text/nearest.ts';
import { describePath } from '../describe.ts';
import { API_VERSION, isNamespaceName, isObjectName } from '../names.ts';
import { apiVersionOf, type FieldPath } from '../object.ts';
import { OWN_KINDS } from '../own-kinds.ts';
import { strictSchema, withoutNulls } from './strict-schema.ts';
import { AJV_OPTIONS } from './validate.ts';

export interface SchemaFault {
  message: string;
  remedy: string;
  path: FieldPath;
  unknownField?: boolean;
}

const KINDS = new Map(OWN_KINDS.map((own) => [own.resource.kind, own]));

const ajv = new Ajv({ ...AJV_OPTIONS, allErrors: true, useDefaults: true, verbose: true });
const compiled = new Map<string, ValidateFunction>();

function secondOf(items: readonly unknown[], key: string): number {
  const seen = new Set<unknown>();
  return items.findIndex(
    (item) => isRecord(item) && item[key] !== undefined && seen.size === seen.add(item[key]).size,
  );
}

ajv.addKeyword({
  keyword: 'x-kubernetes-list-map-keys',
  type: 'array',
  validate: ([key = '']: string[], items: unknown[]) => secondOf(items, key) < 0,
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

function fault(path: FieldPath, problem: string, remedy: string): SchemaFault {
  return { message: `${describePath(path) || 'it'} ${problem}`, remedy, path };
}

function explain({
  instancePath,
  keyword,
  params,
  message,
  schema,
  parentSchema,
  data,
}: ErrorObject): SchemaFault {
  const path = instancePath
    .split('/')
    .slice(1)
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
  const value =
    typeof data === 'object'
      ? ''
      : `is ${typeof data === 'string' ? '' : `the ${typeof data} `}${toJson(data)}, but `;
  switch (keyword) {
    case 'additionalProperties': {
      const field = String(params.additionalProperty);
      const guess = didYouMean(field, Object.keys(parentSchema?.properties ?? {}));
      const remedy = 'Correct its name or its indentation, or delete it.';
      return { ...fault([...path, field], `is an unknown field.${guess}`, remedy), unknownField: true };
    }
    case 'required':
      return fault([...path, String(params.missingProperty)], 'is missing.', 'Add it.');
    case 'enum':
      return fault(
        path,
        `${value}must be one of ${(schema as string[]).filter(Boolean).join(', ')}.`,
        'Correct it.',
      );
    case 'x-kubernetes-list-map-keys': {
      const [key = ''] = schema as string[];
      return fault(
        [...path, secondOf(data as unknown[], key), key],
        'repeats an earlier item.',
        'Merge the two.',
      );
    }
    case 'x-kubernetes-validations':
      return fault(path, `is invalid: ${(schema as { message: string }[])[0]?.message}.`, 'Correct it.');
    default:
      return fault(
        path,
        `${value}${message}.`,
        params.type === 'string' && value ? 'Put it in quotes.' : 'Correct it.',
      );
  }
}

function nameFaults({ apiVersion, metadata }: Record<string, unknown>, served: string): SchemaFault[] {
  const faults: SchemaFault[] = [];
  if (typeof apiVersion === 'string' && apiVersion !== served) {
    faults.push(
      fault(['apiVersion'], `is ${JSON.stringify(apiVersion)}, which is not served.`, `Use ${served}.`),
    );
  }
  if (!isRecord(metadata)) return faults;
  if (!metadata.name && !metadata.generateName)
    faults.push(fault(['metadata', 'name'], 'is missing.', 'Add it.'));
  for (const [field, isValid] of [
    ['name', isObjectName],
    ['namespace', isNamespaceName],
  ] as const) {
    const value = metadata[field];
    if (typeof value !== 'string' || value === '' || isValid(value)) continue;
    faults.push(
      fault(
        ['metadata', field],
        `is ${JSON.stringify(value)}.`,
        'Use lower-case letters, digits and dashes.',
      ),
    );
  }
  return faults;
}

/** The kind of ours that a document is or was meant to be, so that a slip in its header cannot make it pass unread. */
export function intendedKind({ apiVersion, kind }: Record<string, unknown>): string | undefined {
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
  return nearest(
    kind,
    siblings.map(({ resource }) => resource.kind),
  );
}

// Half of a schema is its status, which few files have, and compiling is most of what a short run costs.
function validatorFor(kind: string, source: Record<string, unknown>, withStatus: boolean): ValidateFunction {
  const key = `${kind} ${withStatus}`;
  const { status: _status, ...others } = source.properties as Record<string, unknown>;
  const validate =
    compiled.get(key) ?? ajv.compile(strictSchema(withStatus ? source : { ...source, properties: others }));
  compiled.set(key, validate);
  return validate;
}

/** Checks a document of ours as the API server would, and gives it as that would store it: with defaults, without nulls. */
export function checkSchema(
  document: Record<string, unknown>,
  kind: string,
): { value: Record<string, unknown>; faults: SchemaFault[] } {
  const own = KINDS.get(kind);
  if (!own) return { value: document, faults: [fault(['kind'], 'is missing.', 'Add it.')] };
  if (document.kind !== kind) {
    return {
      value: document,
      faults: [
        fault(['kind'], `is ${JSON.stringify(document.kind)}. Did you mean "${kind}"?`, 'Correct it.'),
      ],
    };
  }
  const validate = validatorFor(kind, own.schema, 'status' in document);
  const value = withoutNulls(document, validate.schema) as Record<string, unknown>;
  // A write leaves out the status of a kind that has one, so generators that print `status: {}` do no harm.
  if (kind === 'Manifest' && isRecord(value.status) && Object.keys(value.status).length === 0)
    delete value.status;
  const errors = validate(value) ? [] : (validate.errors ?? []);
  return { value, faults: [...nameFaults(document, apiVersionOf(own.resource)), ...errors.map(explain)] };
}
