// Where a CRD's new schema refuses or drops what the old one took.
import { fieldAt, type FieldPath, listAt } from '../../api/object.ts';
import type { Crd } from '../../api/resources.ts';
import type { Schema } from '../../api/validation/crd-schema.ts';
import { isRecord, sameJson, toJson } from '../../base/json.ts';
import { firstFew, oneLine } from '../../text/wording.ts';

export interface Tightening {
  version: string;
  /** As in an object, such as `spec.ports[].name`. */
  property: string;
  rule: string;
  /** In the new CRD. */
  path: FieldPath;
}

function show(value: unknown): string {
  return oneLine(typeof value === 'string' ? value : toJson(value ?? null), 80);
}

function newBounds(before: Schema, after: Schema): string[] {
  const moved = (keys: string[], tighter: (old: number, now: number) => boolean): string[] =>
    keys
      .filter((key) => after[key] !== undefined)
      .filter((key) => before[key] === undefined || tighter(Number(before[key]), Number(after[key])))
      .map((key) => `now has ${key} ${show(after[key])}`);
  const floors = ['minLength', 'minItems', 'minProperties'].filter((key) => after[key] !== 0);
  return [
    ...moved(['minimum', ...floors], (old, now) => now > old),
    ...moved(['maximum', 'maxLength', 'maxItems', 'maxProperties'], (old, now) => now < old),
  ];
}

function added(before: readonly unknown[], after: readonly unknown[]): unknown[] {
  return after.filter((item) => !before.some((other) => sameJson(other, item)));
}

function celRulesOf(schema: Schema): unknown[] {
  return listAt(schema, ['x-kubernetes-validations']).map((validation) => fieldAt(validation, ['rule']));
}

function newRules(before: Schema, after: Schema): string[] {
  const widened = before.type === 'integer' && after.type === 'number';
  if (after.type && after.type !== before.type && !widened)
    return [`changes its type from ${show(before.type ?? 'any')} to ${show(after.type)}`];
  const required = added(listAt(before, ['required']), listAt(after, ['required'])).filter(
    (name) => fieldAt(after, ['properties', show(name), 'default']) === undefined,
  );
  const withdrawn = added(listAt(after, ['enum']), listAt(before, ['enum']));
  const values = before.enum
    ? withdrawn.length > 0 && `no longer allows ${firstFew(withdrawn.map(show))}`
    : `now allows only ${firstFew(listAt(after, ['enum']).map(show))}`;
  const rules = required.length > 0 ? [`now requires ${firstFew(required.map(show))}`] : [];
  if (after.enum && values) rules.push(values);
  rules.push(...newBounds(before, after));
  if (after.pattern && after.pattern !== before.pattern)
    rules.push(`now has the pattern ${show(after.pattern)}`);
  const celRules = added(celRulesOf(before), celRulesOf(after));
  return [...rules, ...celRules.map((rule) => `has the new rule ${show(rule)}`)];
}

function keepsUnknown(schema: Schema): boolean {
  return Boolean(schema['x-kubernetes-preserve-unknown-fields'] || schema.additionalProperties);
}

type FieldTightening = Omit<Tightening, 'version'>;

function compare(before: unknown, after: unknown, property: string, path: FieldPath): FieldTightening[] {
  if (!isRecord(before) || !isRecord(after)) return [];
  const rules = newRules(before, after);
  if (keepsUnknown(before) && !keepsUnknown(after))
    rules.push('now drops the fields that it does not declare');
  const own = rules.map((rule) => ({ property: property || 'the object', rule, path }));
  if (before.type !== after.type) return own;

  // The status is the operator's to rewrite.
  const names = Object.keys(isRecord(before.properties) ? before.properties : {}).filter(
    (name) => property !== '' || name !== 'status',
  );
  const fields = names.flatMap((name) => {
    const [at, inner] = [['properties', name], property === '' ? name : `${property}.${name}`];
    if (fieldAt(after, at) !== undefined)
      return compare(fieldAt(before, at), fieldAt(after, at), inner, [...path, ...at]);
    return keepsUnknown(after) || ['apiVersion', 'kind', 'metadata'].includes(inner)
      ? []
      : [{ property: inner, rule: 'is gone, and what objects hold there is lost', path }];
  });
  const within = (key: string, suffix: string): FieldTightening[] =>
    compare(before[key], after[key], property + suffix, [...path, key]);
  return [...own, ...fields, ...within('items', '[]'), ...within('additionalProperties', '.*')];
}

/** Compares the versions that both have. */
export function tighteningsOf(before: Crd, after: Crd): Tightening[] {
  return (after.spec.versions ?? []).flatMap(({ name: version, schema }, index) => {
    const old = before.spec.versions?.find(({ name }) => name === version);
    const path = ['spec', 'versions', index, 'schema', 'openAPIV3Schema'];
    const found = compare(old?.schema?.openAPIV3Schema, schema?.openAPIV3Schema, '', path);
    return found.map((tightening) => ({ ...tightening, version }));
  });
}
