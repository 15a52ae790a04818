import type { Schema } from '../../api/validation/crd-schema.ts';
import { fieldAt, listAt } from '../../api/object.ts';
import { firstFew, oneLine } from '../../text/wording.ts';
import { holdsWithout } from './cel-absence.ts';
import { sameJson, toJson } from '../../base/json.ts';

// The rules of one field's new schema that its old schema did not have.

/** `untried` refuses too, by a CEL rule or a format that only the API server can evaluate. */
export type Effect = 'refuses' | 'untried' | 'drops' | 'default';

export interface NewRule {
  rule: string;
  effect: Effect;
}

const INT_OR_STRING = 'x-kubernetes-int-or-string';
const EMBEDDED = 'x-kubernetes-embedded-resource';
// Every number fits these.
const WIDEST_FORMATS: unknown[] = ['int64', 'double'];

function show(value: unknown): string {
  return oneLine(typeof value === 'string' ? value : toJson(value ?? null), 80);
}

function added(before: readonly unknown[], after: readonly unknown[]): unknown[] {
  return after.filter((item) => !before.some((other) => sameJson(other, item)));
}

/** Undefined where any type will do. */
function typesOf(schema: Schema): unknown[] | undefined {
  if (schema[INT_OR_STRING]) return ['integer', 'string'];
  return schema.type ? [schema.type] : undefined;
}

export function narrowedType(before: Schema, after: Schema): NewRule | undefined {
  const [old, now] = [typesOf(before), typesOf(after)];
  if (!now || old?.every((type) => now.includes(type) || (type === 'integer' && now.includes('number'))))
    return undefined;
  const [from, to] = [old ?? ['any'], now].map((types) => types.map(show).join(' or '));
  return { rule: `changes its type from ${from} to ${to}`, effect: 'refuses' };
}

function newBounds(before: Schema, after: Schema): string[] {
  const moved = (keys: string[], tighter: (old: number, now: number) => boolean): string[] =>
    keys
      .filter((key) => after[key] !== undefined)
      .filter((key) => before[key] === undefined || tighter(Number(before[key]), Number(after[key])))
      .map((key) => `now has ${key} ${show(after[key])}`);
  const floors = ['minLength', 'minItems', 'minProperties'].filter((key) => after[key] !== 0);
  const excluded = Object.entries({ minimum: 'exclusiveMinimum', maximum: 'exclusiveMaximum' })
    .filter(
      ([bound, flag]) =>
        after[flag] && !before[flag] && after[bound] !== undefined && after[bound] === before[bound],
    )
    .map(([bound]) => `now excludes its ${bound} ${show(after[bound])}`);
  return [
    ...moved(['minimum', ...floors], (old, now) => now > old),
    ...moved(['maximum', 'maxLength', 'maxItems', 'maxProperties'], (old, now) => now < old),
    ...moved(['multipleOf'], (old, now) => old % now !== 0),
    ...excluded,
  ];
}

function newValueRules(before: Schema, after: Schema): string[] {
  // A default stands in for a missing field.
  const needed = (schema: Schema): unknown[] =>
    listAt(schema, ['required']).filter(
      (name) => fieldAt(schema, ['properties', String(name), 'default']) === undefined,
    );
  const required = added(needed(before), needed(after));
  const withdrawn = added(listAt(after, ['enum']), listAt(before, ['enum']));
  const allowed = listAt(after, ['enum']);
  return [
    required.length > 0 && `now requires ${firstFew(required.map(show))}`,
    after.enum && !before.enum && `now allows only ${firstFew(allowed.map(show))}`,
    after.enum && withdrawn.length > 0 && `no longer allows ${firstFew(withdrawn.map(show))}`,
    after.pattern && after.pattern !== before.pattern && `now has the pattern ${show(after.pattern)}`,
    before.nullable && !after.nullable && 'is no longer nullable',
    // A null was dropped before, and is now kept and validated.
    !before.nullable &&
      after.nullable &&
      after.enum &&
      !allowed.includes(null) &&
      'is now nullable, and its enum refuses null',
    after[EMBEDDED] && !before[EMBEDDED] && 'must now be a Kubernetes object, with an apiVersion and a kind',
  ].filter((rule) => typeof rule === 'string');
}

function newListRules(before: Schema, after: Schema): string[] {
  const [old, now] = [before, after].map((schema) => schema['x-kubernetes-list-type']);
  const [oldKeys = [], keys = []] = [before, after].map((schema) =>
    listAt(schema, ['x-kubernetes-list-map-keys']),
  );
  if (now === 'set' && old !== 'set' && old !== 'map') return ['now refuses repeated items'];
  if (now !== 'map' || (old === 'map' && added(keys, oldKeys).length === 0)) return [];
  return [`now refuses items with the same ${keys.map(show).join(' and ')}`];
}

function newJunctors(before: Schema, after: Schema): string[] {
  // Generators write this beside x-kubernetes-int-or-string, where it says nothing more.
  const restates = after[INT_OR_STRING] && sameJson(after.anyOf, [{ type: 'integer' }, { type: 'string' }]);
  const isTighter = {
    allOf: added(listAt(before, ['allOf']), listAt(after, ['allOf'])).length > 0,
    anyOf:
      !restates && (!before.anyOf || added(listAt(after, ['anyOf']), listAt(before, ['anyOf'])).length > 0),
    // One more choice can make an object match two.
    oneOf: !sameJson(before.oneOf, after.oneOf),
    not: !sameJson(before.not, after.not),
  };
  return Object.entries(isTighter)
    .filter(([key, tighter]) => tighter && after[key] !== undefined)
    .map(([key]) => `now has ${key} ${show(after[key])}`);
}

function celRulesOf(schema: Schema): { rule: string; onCreate: boolean }[] {
  return listAt(schema, ['x-kubernetes-validations']).map((validation) => ({
    rule: String(fieldAt(validation, ['rule'])),
    onCreate: fieldAt(validation, ['optionalOldSelf']) === true,
  }));
}

/** `fresh` names the fields that no old object can have. */
export function newRules(before: Schema, after: Schema, fresh: readonly string[]): NewRule[] {
  const defaulted = (name: string): boolean => fieldAt(after, ['properties', name, 'default']) !== undefined;
  const absent = new Set(fresh.filter((name) => !defaulted(name)));
  const celRules = celRulesOf(after)
    .filter((rule) => added(celRulesOf(before), [rule]).length > 0 && !holdsWithout(rule.rule, absent))
    .map(({ rule }) => `has the new rule ${show(rule)}`);
  const hasFormat = after.format && after.format !== before.format && !WIDEST_FORMATS.includes(after.format);
  // These count an object's fields, so the default of a new field can break one that has not changed.
  const counting = ['maxProperties', 'oneOf', 'not', 'enum'].find((key) => after[key] !== undefined);
  const filled = counting
    ? fresh.filter(defaulted).map((name) => `gives ${name} a default, which its ${counting} may refuse`)
    : [];
  const refusing = [newValueRules, newBounds, newListRules, newJunctors].flatMap((find) =>
    find(before, after),
  );
  const as = (effect: Effect) => (rule: string) => ({ rule, effect });
  return [
    ...[...refusing, ...filled].map(as('refuses')),
    ...[...(hasFormat ? [`now has the format ${show(after.format)}`] : []), ...celRules].map(as('untried')),
  ];
}

export function changedDefault(before: Schema, after: Schema): NewRule[] {
  if (sameJson(before.default, after.default)) return [];
  const [from, to] = [before, after].map((schema) =>
    schema.default === undefined ? 'none' : oneLine(toJson(schema.default), 80),
  );
  return [{ rule: `changes its default from ${from} to ${to}`, effect: 'default' }];
}
