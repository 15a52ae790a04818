// A stored object can fail our schema: it was written under another CRD, such as Lifecycle Manager's. It must fail
// only itself, so those who look at it as one among many get its sound fields, and nobody acts on it or writes it back.
import { isRecord, sameJson } from '../base/json.ts';
import { memoizeByObject } from '../base/memoize.ts';
import { InputError } from '../problems/errors.ts';
import type { Explanation } from '../problems/problem.ts';
import { describeObject, kubectl } from './describe.ts';
import { fieldAt, type FieldPath, type KubeObject, listAt } from './object.ts';
import { checker } from './validation/validate.ts';

// Symbols, so that a copy made by spreading has them too, and JSON does not.
const FAULT = Symbol('fault');
const STORED = Symbol('stored');

const checkerOf = memoizeByObject(checker);

/** Why the stored object is invalid, where this is only the sound part of it. */
export function faultOf(object: KubeObject | undefined): Explanation | undefined {
  return (object as { [FAULT]?: Explanation } | undefined)?.[FAULT];
}

export function assertWhole(object: KubeObject): void {
  const fault = faultOf(object);
  if (fault) throw new InputError(fault.message, fault);
}

/** Whether the stored object has something at this path that is missing or different here. */
export function lacksPartOf(object: KubeObject, path: FieldPath): boolean {
  const stored = (object as { [STORED]?: KubeObject })[STORED];
  return stored !== undefined && !sameJson(fieldAt(stored, path), fieldAt(object, path));
}

/** Leaves out as little as it can. Undefined where that is all of it, or a field that it requires. */
function soundPart(
  value: unknown,
  schema: unknown,
  isOptional: (name: string) => boolean = () => false,
): unknown {
  if (!isRecord(schema) || checkerOf(schema)(value) === undefined) return value;
  if (Array.isArray(value) && schema.type === 'array')
    return value.map((item) => soundPart(item, schema.items)).filter((item) => item !== undefined);
  if (!isRecord(value) || !isRecord(schema.properties)) return undefined;
  const fields = Object.entries(value).map(
    ([name, field]) => [name, soundPart(field, fieldAt(schema, ['properties', name]))] as const,
  );
  const sound = Object.fromEntries(fields.filter(([, field]) => field !== undefined));
  return listAt(schema, ['required'])
    .map(String)
    .every((name) => name in sound || isOptional(name))
    ? sound
    : undefined;
}

/** The object without the parts of its spec and status that are invalid. `error` begins with the first such field. */
export function soundPartOf(object: KubeObject, schema: object, error: string): KubeObject {
  const [spec, status] = ['spec', 'status'].map((part) => {
    const own = fieldAt(schema, ['properties', part]);
    // A state or a channel that cannot be read must not cost all that stands beside it.
    return soundPart(
      fieldAt(object, [part]),
      own,
      (name) => fieldAt(own, ['properties', name, 'type']) !== 'object',
    );
  });
  const fault: Explanation = {
    message: `${describeObject(object)} is invalid: ${error}`,
    remedy: 'Correct that field',
    command: kubectl('edit', [object], ...(error.startsWith('status') ? ['--subresource=status'] : [])),
  };
  return Object.assign({ ...object, spec, status }, { [FAULT]: fault, [STORED]: object });
}
