// Pieces of the CEL expressions by which the API server decides what to send us. CEL reads JSON literals.
import { FIELD_MANAGER } from '../api/names.ts';
import type { ObjectRef } from '../api/object.ts';

export function isOneOf(expression: string, values: readonly string[]): string {
  return `${expression} in ${JSON.stringify([...new Set(values)].toSorted())}`;
}

/** Read from the object, because a request for a collection, or for a generated name, has no name. */
export function named(object: 'object' | 'oldObject', names: readonly string[]): string {
  return isOneOf(`${object}.metadata.?name.orValue('')`, names);
}

// An expression may have 100,000 characters, and one holds the lists of several kinds.
const LONGEST_LIST = 8000;

/** True where the list would be too long. The contract is then shown more than it needs, and never less. */
export function isOneOfFew(expression: string, values: readonly string[]): string {
  const test = isOneOf(expression, values);
  return test.length > LONGEST_LIST ? 'true' : test;
}

export function metadataOf(map: 'labels' | 'annotations', key: string): string {
  return `oldObject.metadata.?${map}[?${JSON.stringify(key)}].orValue('')`;
}

/** Whether the old object is one of these, which are all of one kind. */
export function isAmong(refs: readonly Pick<ObjectRef, 'namespace' | 'name'>[]): string {
  return isOneOfFew(
    "oldObject.metadata.?namespace.orValue('') + '/' + oldObject.metadata.name",
    refs.map(({ namespace, name }) => `${namespace}/${name}`),
  );
}

export function holdsFinalizer(object: 'object' | 'oldObject', finalizer: string): string {
  return `${JSON.stringify(finalizer)} in ${object}.metadata.?finalizers.orValue([])`;
}

function differs(field: string): string {
  return `request.operation != 'UPDATE' || object.${field} != oldObject.${field}`;
}

/** Keeps out edits of finalizers and labels. Status is a subresource, which no rule names. */
export const SPEC_CHANGES = differs('?spec');

export const METADATA_CHANGES = `${differs('metadata.?labels')} || ${differs('metadata.?annotations')}`;

export function annotationChanges(key: string): string {
  return differs(`metadata.?annotations[?${JSON.stringify(key)}]`);
}

export const NOT_OUR_FIELD_MANAGER = `request.?options.?fieldManager.orValue('') != '${FIELD_MANAGER.own}'`;
