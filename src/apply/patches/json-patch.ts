// JSON patches (RFC 6902).
import { applyPatch, type Operation } from 'rfc6902';
import { fieldAt } from '../../api/object.ts';
import { pointerPath } from '../../api/validation/validate.ts';
import { isRecord, toJson } from '../../base/json.ts';
import { InputError } from '../../problems/errors.ts';

// Each copy can double an object. No object may be larger than this anyway.
const MAX_COPIED_CHARACTERS = 3 * 1024 * 1024;
const REQUIRED_FIELD = new Map([
  ['add', 'value'],
  ['replace', 'value'],
  ['test', 'value'],
  ['move', 'from'],
  ['copy', 'from'],
  ['remove', 'path'],
]);

export function readOperation(written: unknown, index: number): Operation {
  const fields = isRecord(written) ? written : {};
  const needed = REQUIRED_FIELD.get(fields.op as string);
  const invalid = (what: string): InputError => new InputError(`its operation ${index + 1} ${what}`);
  if (needed === undefined) throw invalid(`needs an op of ${[...REQUIRED_FIELD.keys()].join(', ')}`);
  if (!(needed in fields)) throw invalid(`needs a ${needed}`);
  for (const key of needed === 'from' ? ['path', 'from'] : ['path']) {
    const pointer = fields[key];
    if (typeof pointer !== 'string' || !pointer.startsWith('/'))
      throw invalid(`needs a ${key} that starts with /`);
    // The library would pass over these steps, and patch the wrong field.
    if (pointerPath(pointer).some((step) => ['__proto__', 'constructor', 'prototype'].includes(step)))
      throw invalid(`has a ${key} that cannot be used`);
  }
  return fields as unknown as Operation;
}

/** The operation that does what kustomize would, or undefined where it leads nowhere. */
function resolved(document: unknown, operation: Operation): Operation | undefined {
  const steps = pointerPath(operation.path);
  const [parent, last = ''] = [fieldAt(document, steps.slice(0, -1)), steps.at(-1)];
  // kustomize lets replace set a field that is not there yet, and people rely on that.
  if (isRecord(parent)) return operation.op === 'replace' ? { ...operation, op: 'add' } : operation;
  if (!Array.isArray(parent)) return undefined;
  const inserts = ['add', 'move', 'copy'].includes(operation.op);
  const inRange = /^\d+$/.test(last) && Number(last) < parent.length + Number(inserts);
  return inRange || (inserts && last === '-') ? operation : undefined;
}

export function applyOperations(object: unknown, operations: readonly Operation[]): unknown {
  const document = unshared(object);
  let copied = 0;
  for (const written of operations) {
    if (written.op === 'copy') copied += toJson(fieldAt(document, pointerPath(written.from)) ?? null).length;
    if (copied > MAX_COPIED_CHARACTERS) throw new InputError('it copies more than the limit of 3 MiB');
    const operation = resolved(document, written);
    const [failure] = operation ? applyPatch(document, [operation]) : ['missing'];
    if (!failure) continue;
    const where = 'from' in written && operation ? written.from : written.path;
    throw new InputError(
      written.op === 'test' ? `its test of ${where} fails` : `there is no ${where} to ${written.op}`,
    );
  }
  return document;
}

// A deep copy. structuredClone would keep what YAML aliases share as one, and it would be patched in both places.
function unshared(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(unshared);
  return isRecord(value)
    ? Object.fromEntries(Object.entries(value).map(([key, field]) => [key, unshared(field)]))
    : value;
}
