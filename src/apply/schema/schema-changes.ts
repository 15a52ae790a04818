// Where a CRD's new schema refuses, drops or fills in something else than the old one did.
import type { Schema } from '../../api/validation/crd-schema.ts';
import { type Crd, schemaOf } from '../../api/resources.ts';
import { type FieldPath, fieldAt } from '../../api/object.ts';
import { type NewRule, changedDefault, narrowedType, newRules } from './new-rules.ts';
import { isRecord } from '../../base/json.ts';

export interface Tightening extends NewRule {
  version: string;
  /** As in an object, such as `spec.ports[].name`. */
  property: string;
  /** In the new CRD. */
  path: FieldPath;
}

const PRESERVE = 'x-kubernetes-preserve-unknown-fields';
const EMBEDDED = 'x-kubernetes-embedded-resource';

const ANYTHING: Schema = { [PRESERVE]: true };
const TEXT = { type: 'string' };
// Every Kubernetes object has these, and a schema can only add rules to them.
const HEADER: Schema = {
  apiVersion: TEXT,
  kind: TEXT,
  metadata: { type: 'object', properties: { name: TEXT, generateName: TEXT } },
};

function fieldsOf(schema: Schema): string[] {
  return Object.keys(isRecord(schema.properties) ? schema.properties : {});
}

/** The schema of the fields that it does not declare. Undefined where those are dropped. */
function othersOf(schema: Schema): Schema | undefined {
  if (isRecord(schema.additionalProperties)) return schema.additionalProperties;
  if (schema[PRESERVE]) return ANYTHING;
  // The API server keeps their names, and drops whatever is inside them.
  return schema.additionalProperties === true ? {} : undefined;
}

type FieldTightening = Omit<Tightening, 'version'>;

interface Place {
  property: string;
  path: FieldPath;
  /** Inside an object's metadata, of which the API server drops nothing that it knows. */
  isMetadata?: boolean;
}

function compareField(name: string, before: Schema, after: Schema, place: Place): FieldTightening[] {
  const { property, path, isMetadata } = place;
  const at = ['properties', name];
  const isHeader = Object.hasOwn(HEADER, name) && (property === '' || Boolean(before[EMBEDDED]));
  const inner = {
    property: property === '' ? name : `${property}.${name}`,
    path,
    isMetadata: isMetadata || isHeader,
  };
  const declared = fieldAt(after, at);
  if (isHeader && name === 'metadata' && isRecord(declared)) {
    const old = {
      ...(fieldAt(HEADER, [name, 'properties']) as Schema),
      ...(fieldAt(before, [...at, 'properties']) as Schema | undefined),
    };
    return compare(
      { ...(fieldAt(before, at) as Schema | undefined), type: 'object', properties: old },
      declared,
      { ...inner, path: [...path, ...at] },
    );
  }
  const old = fieldAt(before, at) ?? (isHeader ? HEADER[name] : othersOf(before));
  if (declared !== undefined) return compare(old, declared, { ...inner, path: [...path, ...at] });
  if (inner.isMetadata) return [];
  const others = othersOf(after);
  // What is not validated may be null too.
  if (others)
    return compare(
      old,
      others === ANYTHING ? { ...others, nullable: fieldAt(old, ['nullable']) } : others,
      inner,
    );
  return [
    { property: inner.property, path, rule: 'is gone, and what objects hold there is lost', effect: 'drops' },
  ];
}

function compare(before: unknown, after: unknown, place: Place): FieldTightening[] {
  if (!isRecord(before) || !isRecord(after) || before === after) return [];
  const { property, path } = place;
  const here = (rule: NewRule): FieldTightening => ({ ...rule, property: property || 'the object', path });
  const narrowed = narrowedType(before, after);
  if (narrowed) return [here(narrowed)];

  const [oldOthers, others] = [othersOf(before), othersOf(after)];
  const fresh = oldOthers ? [] : fieldsOf(after).filter((name) => !fieldsOf(before).includes(name));
  const losesHeader = property !== '' && before[EMBEDDED] && !after[EMBEDDED];
  const drops =
    !others &&
    (oldOthers || losesHeader) &&
    !['string', 'integer', 'number', 'boolean'].includes(String(before.type));
  const dropped: NewRule[] = drops
    ? [{ rule: 'now drops the fields that it does not declare', effect: 'drops' }]
    : [];
  const within = (suffix: string, key: string): Place => ({
    property: property + suffix,
    path: after[key] ? [...path, key] : path,
  });
  return [
    ...[...newRules(before, after, fresh), ...dropped, ...changedDefault(before, after)].map(here),
    ...[...new Set([...fieldsOf(before), ...fieldsOf(after)])].flatMap((name) =>
      compareField(name, before, after, place),
    ),
    ...compare(before.items, after.items, within('[]', 'items')),
    ...(others === ANYTHING ? [] : compare(oldOthers, others, within('.*', 'additionalProperties'))),
  ];
}

/** Compares the versions that both have. A status subresource is the operator's to rewrite, and counts only if asked for. */
export function tighteningsOf(before: Crd, after: Crd, status?: 'with status'): Tightening[] {
  return (after.spec.versions ?? []).flatMap((now, index) => {
    const skipsStatus = !status && fieldAt(now, ['subresources', 'status']) !== undefined;
    const path = ['spec', 'versions', index, 'schema', 'openAPIV3Schema'];
    return compare(schemaOf(before, now.name), now.schema?.openAPIV3Schema, { property: '', path })
      .filter(({ property }) => !skipsStatus || !/^status($|[.[])/.test(property))
      .map((tightening) => ({ ...tightening, version: now.name }));
  });
}
