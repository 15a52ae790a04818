// Pieces of the CEL expressions by which the API server decides what to send us. CEL reads JSON literals.
import { FIELD_MANAGER } from '../api/names.ts';

export function isOneOf(expression: string, values: readonly string[]): string {
  return `${expression} in ${JSON.stringify([...new Set(values)].toSorted())}`;
}

/** Read from the object, because a request for a collection, or for a generated name, has no name. */
export function named(object: 'object' | 'oldObject', names: readonly string[]): string {
  return isOneOf(`${object}.metadata.?name.orValue('')`, names);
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
