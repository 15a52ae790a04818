// Has the API server judge an object by the CEL rules and formats of a CRD that it does not have yet. It validates the
// defaults of a schema, so the object goes in as the default value of a CRD that is only ever created as a dry run.
import {
  apiVersionOf,
  fieldAt,
  type FieldPath,
  type KubeObject,
  listAt,
  splitApiVersion,
  type Unstructured,
} from '../../api/object.ts';
import { type Crd, CRDS, schemaOf } from '../../api/resources.ts';
import { isRecord, sameJson, toJson } from '../../base/json.ts';
import { schemaOfField, withDefaults } from './defaults.ts';

const RULES = 'x-kubernetes-validations';
const GROUP = 'preflight.modwarden.dev';

/** Where the API server reports what is wrong with the object. Any other error is in the probe. */
export const PROBED_FIELD = /^spec\.validation\.openAPIV3Schema\.properties\[(\w+)\]\.default(?:\.(.*))?/;

function isTransition(rule: unknown): boolean {
  return /\boldSelf\b/.test(String(fieldAt(rule, ['rule'])));
}

/** Without what is large, and without the rules that compare with an earlier value. */
function reduced(schema: unknown): unknown {
  if (!isRecord(schema)) return schema;
  const { description: _text, properties, items, additionalProperties, ...rest } = schema;
  const rules = listAt(schema, [RULES]).filter((rule) => !isTransition(rule));
  return {
    ...rest,
    [RULES]: rules.length === 0 ? undefined : rules,
    properties: isRecord(properties)
      ? Object.fromEntries(Object.entries(properties).map(([key, field]) => [key, reduced(field)]))
      : undefined,
    items: reduced(items),
    additionalProperties: reduced(additionalProperties),
  };
}

interface Transition {
  path: FieldPath;
  schema: unknown;
}

/** For each changed field that has such rules: a list of its old and its new value, with the rules restated for that. */
function transitions(schema: unknown, old: unknown, now: unknown, path: FieldPath): Transition[] {
  if (old === undefined || now === undefined || sameJson(old, now)) return [];
  const restated = listAt(schema, [RULES])
    .filter((rule) => isTransition(rule) && fieldAt(rule, ['optionalOldSelf']) !== true)
    .map((rule) => ({
      rule: String(fieldAt(rule, ['rule'])).replaceAll(/(?<![\w.])(self|oldSelf)\b/g, (name) =>
        name === 'self' ? 'self[1]' : 'self[0]',
      ),
      message: fieldAt(rule, ['message']),
    }));
  const pair = {
    type: 'array',
    maxItems: 2,
    items: typesOnly(schema),
    default: [old, now],
    [RULES]: restated,
  };
  const keys = listAt(schema, ['x-kubernetes-list-map-keys']).map(String);
  const earlier = (step: string | number, value: unknown): unknown =>
    typeof step === 'string'
      ? fieldAt(old, [step])
      : listAt(old, []).find(
          (item) =>
            keys.length > 0 && keys.every((key) => sameJson(fieldAt(item, [key]), fieldAt(value, [key]))),
        );
  const fields = Array.isArray(now) ? [...now.entries()] : Object.entries(isRecord(now) ? now : {});
  return [
    ...(restated.length === 0 || path.length === 0 ? [] : [{ path, schema: pair }]),
    ...fields.flatMap(([step, value]) =>
      transitions(schemaOfField(schema, step), earlier(step, value), value, [...path, step]),
    ),
  ];
}

// The old value need not fit the new schema's other rules.
function typesOnly(schema: unknown): unknown {
  if (!isRecord(schema)) return schema;
  const kept = Object.entries(schema).filter(([key]) =>
    /^(type|format|max(Items|Length|Properties)|x-kubernetes-(int-or|preserve|embedded).*)$/.test(key),
  );
  const { properties, items, additionalProperties } = schema;
  return {
    ...Object.fromEntries(kept),
    properties: isRecord(properties)
      ? Object.fromEntries(Object.entries(properties).map(([key, field]) => [key, typesOnly(field)]))
      : undefined,
    items: typesOnly(items),
    additionalProperties: typesOnly(additionalProperties),
  };
}

export interface Probe {
  crd: Unstructured;
  /** The field of the object that each property of the probe stands for. */
  paths: Map<string, FieldPath>;
}

/** Undefined where the schema has nothing that only the API server can judge. */
export function probeFor(crd: Crd, object: Unstructured, live: KubeObject | undefined): Probe | undefined {
  const schema = schemaOf(crd, splitApiVersion(object.apiVersion).version);
  if (!isRecord(schema) || !/"(x-kubernetes-validations|format)":[["]/.test(toJson(schema))) return undefined;
  const { status: _status, metadata, ...fields } = object;
  const value = withDefaults({ ...fields, metadata: { name: metadata.name } }, schema);
  const root = {
    ...(reduced(schema) as object),
    required: listAt(schema, ['required']).filter((field) => field !== 'status'),
  };
  const parts = [
    { path: [], schema: { ...root, 'x-kubernetes-embedded-resource': true, default: value } },
    ...transitions(schema, live && withDefaults(live, schema), value, []),
  ];
  const properties = Object.fromEntries(parts.map((part, at) => [`part${at}`, part.schema]));
  const version = {
    name: 'v1',
    served: false,
    storage: true,
    schema: { openAPIV3Schema: { type: 'object', properties } },
  };
  const spec = {
    group: GROUP,
    scope: 'Cluster',
    names: { kind: 'Probe', plural: 'probes' },
    versions: [version],
  };
  return {
    crd: { apiVersion: apiVersionOf(CRDS), kind: CRDS.kind, metadata: { name: `probes.${GROUP}` }, spec },
    paths: new Map(parts.map(({ path }, at) => [`part${at}`, path])),
  };
}
